/** The routes that act on a session's page, each a translation to an action and back. */

import * as z from 'zod';
import type { Action, Reply } from '../../actions/action.js';
import { evaluate } from '../../actions/debug/evaluate.js';
import { dialog } from '../../actions/dialog.js';
import { type } from '../../actions/fields/typing.js';
import { parseLeniently } from '../../actions/input.js';
import { navigate, reload } from '../../actions/navigating/navigation.js';
import { resubmit } from '../../actions/navigating/resubmit.js';
import { click } from '../../actions/pointing/pointer.js';
import type { Arrival } from '../../browser/navigation.js';
import { LOAD_STATES } from '../../browser/settling/load-state.js';
import { hasCode, TabwrightError } from '../../errors.js';
import { appear, query } from './looks.js';

export type Run = <Data>(action: Action<z.ZodObject, Data>, input: object) => Promise<Reply<Data>>;

/** Reads the body first, so that a mistake in it is named whether or not the session exists. */
type PageRoute = (body: Record<string, unknown>) => (run: Run) => Promise<object>;

const LONGEST_MS = 3_600_000;
const NAVIGATION_MS = 30_000;
/** What the page may take over each key of slow typing. */
const KEY_MS = 300;

/** As in Puppeteer, 0 switches the timeout off. */
const timeout = (usual: number): z.ZodType<number> =>
  z
    .number()
    .min(0)
    .max(LONGEST_MS)
    .default(usual)
    .transform((ms) => ms || LONGEST_MS);
const selector = z.string();
/** Puppeteer also takes a list, of which the last to come decides. */
const waitUntil = z.preprocess(
  (given) =>
    Array.isArray(given) && given.every((each) => LOAD_STATES.includes(each))
      ? LOAD_STATES.findLast((state) => given.includes(state))
      : given,
  z.enum(LOAD_STATES).optional(),
);

const PUPPETEERS_OWN = /^(text|xpath|aria|pierce)[/=]|::-p-|>>>/;

/** With no engine named, a word that matches no tag would be taken for visible text. */
const withEngine = (source: string): string =>
  PUPPETEERS_OWN.test(source) ? `puppeteer=${JSON.stringify(source)}` : `css=${source}`;

function route<Shape extends z.ZodRawShape>(
  required: string[],
  shape: Shape,
  answer: (run: Run, input: z.output<z.ZodObject<Shape>>) => Promise<object>,
): PageRoute {
  const schema = z.object(shape);
  return (body) => {
    if (required.some((name) => (body[name] ?? undefined) === undefined || (body[name] === '' && name !== 'text')))
      throw new TabwrightError('BAD_INPUT', `${required.join(' and ')} ${required.length > 1 ? 'are' : 'is'} required`);
    const input = parseLeniently(schema, body);
    return (run) => answer(run, input);
  };
}

async function arrive(trip: Promise<Reply<Arrival>>, ms: number): Promise<object> {
  const { data, text } = await trip.catch((error) => {
    throw hasCode(error, 'TIMEOUT') ? new TabwrightError('TIMEOUT', `Navigation timeout of ${ms} ms exceeded`) : error;
  });
  if (!data.arrived) throw new TabwrightError('NAVIGATION_FAILED', text);
  return { success: true, currentUrl: data.url };
}

export const PAGE_ROUTES: Record<string, PageRoute> = {
  navigate: route(['url'], { url: z.string(), waitUntil, timeout: timeout(NAVIGATION_MS) }, (run, input) =>
    arrive(run(navigate, input), input.timeout),
  ),

  reload: route([], { waitUntil, resubmit, timeout: timeout(NAVIGATION_MS) }, (run, input) =>
    arrive(run(reload, input), input.timeout),
  ),

  click: route(['selector'], { selector, timeout: timeout(5000) }, async (run, { selector, timeout }) => {
    const { text: report } = await run(click, { selector: withEngine(selector), timeout });
    return { success: true, selector, report };
  }),

  type: route(
    ['selector', 'text'],
    { selector, text: z.string(), timeout: timeout(5000), delay: z.number().min(0).max(10_000).default(0) },
    async (run, { selector, text, timeout, delay }) => {
      // The caller's timeout is for finding the field; slow typing gets its own time on top.
      if (delay) await run(appear, { selector: withEngine(selector), visible: true, timeout });
      const allowed = Math.min(LONGEST_MS, timeout + (delay && text.length * (delay + KEY_MS)));
      const { text: report } = await run(type, { selector: withEngine(selector), text, delay, timeout: allowed });
      return { success: true, selector, text, report };
    },
  ),

  wait: route(
    ['selector'],
    { selector, timeout: timeout(10_000), visible: z.boolean().default(true) },
    async (run, input) => {
      const startedAt = Date.now();
      await run(appear, { ...input, selector: withEngine(input.selector) });
      return { success: true, selector: input.selector, found: true, duration: Date.now() - startedAt };
    },
  ),

  evaluate: route(['script'], { script: z.string() }, async (run, input) => {
    const { data, text } = await run(evaluate, input);
    if (data.interrupted) throw new TabwrightError('UNCERTAIN', text);
    return { result: data.result };
  }),

  query: route(
    ['selector'],
    { selector, multiple: z.boolean().default(false) },
    async (run, { selector, multiple }) => {
      const missing = new TabwrightError('NOT_FOUND', `Element not found: ${selector}`);
      const { data: elements } = await run(query, { selector: withEngine(selector), multiple }).catch((error) => {
        throw !multiple && hasCode(error, 'BAD_INPUT') ? missing : error;
      });
      if (multiple) return { elements, count: elements.length };
      if (!elements.length) throw missing;
      return { element: elements[0] };
    },
  ),

  dialog: route([], dialog.input.shape, async (run, input) => ({
    success: true,
    report: (await run(dialog, input)).text,
  })),
};
