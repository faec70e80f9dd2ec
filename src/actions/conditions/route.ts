import * as z from 'zod';
import { type Answer, type Route, routeGlob } from '../../browser/conditions/routes.js';
import { TabwrightError } from '../../errors.js';
import { shorten } from '../../protocol/text.js';
import { defineAction } from '../action.js';
import { literal, type PlaywrightCode, type Support } from '../playwright.js';
import { HeaderValues } from './headers.js';
import { refuseInPersonsBrowser } from './own-browser.js';

const MAX_ROUTES = 100;

const OBJECT = { type: 'object', additionalProperties: true };
/** Any JSON is taken, but Gemini refuses a schema with no type, so the usual kinds are listed. */
const LISTED_JSON = {
  anyOf: [OBJECT, { type: 'array', items: { anyOf: [OBJECT, { type: 'string' }, { type: 'number' }] } }],
};

const Fields = z.strictObject({
  url: z.string().trim().min(1).max(2000).optional(),
  method: z
    .string()
    .regex(/^[a-z]+$/i, 'expected a method such as POST')
    .optional(),
  status: z.int().min(200).max(599).optional(),
  json: z.unknown().meta(LISTED_JSON).optional(),
  body: z.string().max(5_000_000).optional(),
  headers: HeaderValues.optional(),
  delay: z.number().min(0).max(600_000).optional().describe('ms'),
  abort: z.boolean().optional(),
  times: z.int().min(1).optional(),
  clear: z.boolean().optional(),
});
type Input = z.output<typeof Fields>;

function answers({ status, json, body, headers }: Input): boolean {
  return [status, json, body, headers].some((each) => each !== undefined);
}

function faultIn(input: Input): string | undefined {
  const hasEffect = answers(input) || input.abort || input.delay !== undefined;
  if (input.clear) return hasEffect ? 'clear takes only url and method' : undefined;
  if (!input.url) return Object.keys(input).length ? 'url is required' : undefined;
  if (!hasEffect) return 'Give status, json, body, delay or abort';
  if (input.json !== undefined && input.body !== undefined) return 'Give json or body, not both';
  return input.abort && answers(input) ? 'abort sends no answer, so leave out status, json, body, headers' : undefined;
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    // A SyntaxError: it is ordinary text.
    return false;
  }
}

/** Many clients send a field without a type as a string, so an object or a list in a string is taken as that. */
function answerIn({ status = 200, json, body = '', headers = {} }: Input): Omit<Answer, 'body'> & { body: string } {
  const asJson = typeof json === 'string' && isJson(json) ? json : JSON.stringify(json);
  const text = json === undefined ? body : asJson;
  const textType = /^\s*</.test(text) ? 'text/html' : 'text/plain';
  const type = json !== undefined || isJson(text) ? 'application/json' : `${textType}; charset=utf-8`;
  const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return { status, headers: { 'content-type': type, ...Object.fromEntries(given) }, body: text };
}

function routeIn(input: Input, url: string): Route {
  const answer = answers(input) ? answerIn(input) : undefined;
  return {
    url,
    method: input.method?.toUpperCase(),
    answer: input.abort ? 'abort' : answer && { ...answer, body: Buffer.from(answer.body) },
    delayMs: input.delay ?? 0,
    times: input.times,
    hits: 0,
  };
}

function outcomeOf({ answer, delayMs }: Route): string {
  if (!answer) return `delayed ${delayMs} ms`;
  return `${answer === 'abort' ? 'fails' : answer.status}${delayMs ? ` after ${delayMs} ms` : ''}`;
}

const ROUTES: Support = {
  setUp: ['let routes = [];', 'await context.route("**", (route) => applyRoutes(routes, route));'],
  functions: `/** The newest route that matches answers, delays or fails a request. */
async function applyRoutes(routes, route) {
  const request = route.request();
  const rule = routes.findLast(
    ({ pattern, method, times }) => times !== 0 && (!method || method === request.method()) && pattern.test(request.url()),
  );
  if (!rule) return route.fallback();
  if (rule.times) rule.times--;
  if (rule.delay) await pause(rule.delay);
  if (rule.abort) return route.abort();
  return rule.answer ? route.fulfill(rule.answer) : route.fallback();
}`,
};

function routeCode(input: Input, code: PlaywrightCode): string[] {
  const { url, delay, abort, times, clear } = input;
  const method = input.method?.toUpperCase();
  code.needs(ROUTES);
  if (!url) return clear ? ['routes = [];'] : [];
  if (clear) {
    const otherMethod = method ? ` || each.method !== ${literal(method)}` : '';
    return [`routes = routes.filter((each) => each.url !== ${literal(url)}${otherMethod});`];
  }
  const shape = routeGlob(url);
  const escaped = shape.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace(/\*+/g, '.*');
  const pattern = `^${shape.startsWith('/') ? 'https?://[^/]+' : ''}${escaped}(\\?.*)?$`;
  const rule = { url, method, delay, abort, times, answer: answers(input) ? answerIn(input) : undefined };
  return [`routes.push({ pattern: new RegExp(${literal(pattern)}, "i"), ...${literal(rule)} });`];
}

export const route = defineAction({
  name: 'browser_route',
  description: 'Mock, delay or fail requests to a URL (path or glob).',
  manual: {
    about: 'With no input it lists the [routes](../guides/debugging.md#routes).',
    url: 'A whole path such as `/api/items`, a whole URL, or a part of one. `*` stands for anything',
    method: 'Only requests with this method',
    status: '200 by default',
    json: 'The body, as a value',
    body: 'The body, as text',
    headers: "The answer's",
    delay: 'In milliseconds. Alone, it holds back the real request',
    abort: 'Fail as a lost connection does',
    times: 'Only for this many requests',
    clear: 'Remove the routes with this `url`, or all',
  },
  input: Fields.superRefine((input, check) => {
    const fault = faultIn(input);
    if (fault) check.addIssue(fault);
  }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  // A path matches on any origin, which it would no longer do with the base URL before it.
  addressField: ({ url }) => (/^https?:\/\/[^/*]+\//.test(String(url)) ? 'url' : ''),
  replay: { as: 'input', capsule: 'observed', playwright: routeCode },
  async run({ session }, input) {
    const { gate, policy } = session;
    const { url, clear } = input;
    refuseInPersonsBrowser(session, 'answer requests');
    // A made-up page or script would run code that the caller wrote.
    if (input.body || input.headers) policy.checkScripts();
    const method = input.method?.toUpperCase();
    const before = gate.routes.list;
    if (clear) {
      const kept = before.filter((each) => (url && each.url !== url) || (method && each.method !== method));
      if (url && kept.length === before.length)
        throw new TabwrightError(
          'NOT_FOUND',
          `No route has the url ${literal(url)}.`,
          'With no input, they are listed.',
        );
      await gate.route(kept);
    } else if (url) {
      const refusal = !url.includes('*') && policy.refusal(url);
      if (refusal) throw new TabwrightError('BLOCKED', refusal, 'A route cannot answer what the URL rules refuse.');
      const kept = before.filter((each) => input.times || each.url !== url || each.method !== method);
      if (kept.length >= MAX_ROUTES)
        throw new TabwrightError('LIMIT', `A session has ${MAX_ROUTES} routes at most.`, 'Clear some.');
      await gate.route([...kept, routeIn(input, url)]);
    }
    return {
      routes: gate.routes.list.map((each) => {
        return { url: each.url, method: each.method, outcome: outcomeOf(each), hits: each.hits, times: each.times };
      }),
    };
  },
  render: ({ routes }) =>
    routes
      .map(({ url, method, outcome, hits, times }) => {
        const use = times ? ` (used ${hits} of ${times})` : hits ? ` (used ${hits}×)` : '';
        return `Route: ${method ? `${method} ` : ''}${shorten(url, 200)} -> ${outcome}${use}`;
      })
      .join('\n') || 'No routes.',
});
