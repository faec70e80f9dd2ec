/** Extra request headers. Each belongs to one origin, since many are credentials. */
import * as z from 'zod';
import type { Session } from '../../browser/session.js';
import { TabwrightError } from '../../errors.js';
import { literal, type PlaywrightCode, type Support } from '../playwright.js';
import { isSecretValue, keptValue, valueFor } from './credentials.js';
import { refuseInPersonsBrowser } from './own-browser.js';

type Values = Record<string, string>;
type ByOrigin = Record<string, Values>;

const NAME = /^[\w!#$%&'*+.^`|~-]{1,200}$/;
/** The browser sets these itself, and drops a request that changes them. */
const BROWSERS_OWN =
  /^(host|cookie2?|connection|content-length|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*)$/i;
const Value = z.string().regex(/^[\t -~]{0,8000}$/, 'expected at most 8,000 ASCII characters on one line');

export const HeaderValues = z.record(z.string().regex(NAME), Value);

/** By origin, or plain names for the open page's origin. */
export const ExtraHeaders = z.record(z.string(), z.union([Value, HeaderValues]));

function originOf(address: string): string {
  const url = URL.parse(address);
  if (url && /^https?:$/.test(url.protocol) && !address.includes('*')) return url.origin;
  throw new TabwrightError(
    'BAD_INPUT',
    'headers need the origin that may have them.',
    'Give {"https://example.com": {"X-Name": "value"}}, or open the site first.',
  );
}

function mapValues(headers: ByOrigin, change: (origin: string, name: string, value: string) => string): ByOrigin {
  const changed = (origin: string, values: Values): Values =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(origin, name, value)]));
  return Object.fromEntries(Object.entries(headers).map(([origin, values]) => [origin, changed(origin, values)]));
}

export function headersByOrigin({ active }: Session, given: z.output<typeof ExtraHeaders>): ByOrigin {
  const byOrigin: ByOrigin = {};
  for (const [key, value] of Object.entries(given)) {
    const isPlain = typeof value === 'string';
    const origin = originOf(isPlain ? (active?.url ?? '') : key);
    byOrigin[origin] = { ...byOrigin[origin], ...(isPlain ? { [key]: value } : value) };
  }
  const names = Object.values(byOrigin).flatMap((values) => Object.keys(values));
  const stray = names.find((name) => !NAME.test(name) || BROWSERS_OWN.test(name));
  if (stray !== undefined) throw new TabwrightError('BAD_INPUT', `${literal(stray)} is not a header that can be set.`);
  return byOrigin;
}

/** As the journal keeps them. */
export function keptHeaders(session: Session, headers: ByOrigin): ByOrigin {
  return mapValues(headers, (_, name, value) => keptValue(session, name, value));
}

/** As they are sent. */
export function sentHeaders(session: Session, headers: ByOrigin): ByOrigin {
  refuseInPersonsBrowser(session, 'add headers');
  return mapValues(headers, (origin, name, given) => {
    const value = valueFor(session, origin, given);
    if (!Value.safeParse(value).success)
      throw new TabwrightError('BAD_INPUT', `The secret in the header ${name} is not one line of ASCII.`);
    // A server may echo a token without the scheme before it.
    const parts = [value, value.replace(/^\w+ /, '')];
    if (isSecretValue(name, value)) for (const part of parts) session.redactor.add(part);
    return value;
  });
}

const EXTRA_HEADERS: Support = {
  setUp: ['let extraHeaders = {};', 'await context.route("**", (route) => addHeaders(extraHeaders, route));'],
  functions: `/** Fetches one hop only, since Playwright would carry the headers through a redirect to another origin. */
async function addHeaders(byOrigin, route) {
  const request = route.request();
  const added = byOrigin[new URL(request.url()).origin];
  if (!added) return route.fallback();
  const headers = { ...(await request.allHeaders()), ...added };
  return route.fulfill({ response: await route.fetch({ headers, maxRedirects: 0 }) });
}`,
};

export function headersCode(headers: z.output<typeof ExtraHeaders>, code: PlaywrightCode): string {
  code.needs(EXTRA_HEADERS);
  const origins = Object.entries(headers).map(([origin, values]) => {
    const pairs = Object.entries(values).map(([name, value]) => `${literal(name.toLowerCase())}: ${code.text(value)}`);
    return `${literal(origin)}: { ${pairs.join(', ')} }`;
  });
  return `extraHeaders = { ${origins.join(', ')} };`;
}
