import * as z from 'zod';
import { deletePageCookie, type PageCookie, pageCookies, setPageCookie } from '../../browser/extras/page-cookies.js';
import { TabwrightError } from '../../errors.js';
import { MASK } from '../../policy/redactor.js';
import { quote } from '../../protocol/text.js';
import { defineAction } from '../action.js';
import { isSecretValue, keptValue, valueFor } from '../conditions/credentials.js';
import { literal } from '../playwright.js';

function lineFor({ name, value, domain, path, expires = -1, httpOnly, secure, sameSite }: PageCookie): string {
  const until = expires > 0 && `until ${new Date(expires * 1000).toISOString().slice(0, 16)}Z`;
  const flags = [httpOnly && 'HttpOnly', secure && 'Secure', sameSite && `SameSite=${sameSite}`, until];
  return [`${quote(name)}=${quote(value, 500)}`, `${domain}${path}`, ...flags].filter(Boolean).join(' ');
}

export const cookies = defineAction({
  name: 'browser_cookies',
  description: "List the page's cookies, set one (name, value), or clear one or all.",
  manual: {
    about: 'The reply lists the cookies as they then are. Through the extension, a cookie takes no attributes.',
    name: 'Only this one',
    value: 'Set it. `{{secret:NAME}}` enters a stored secret',
    path: '`/` by default',
    expires: 'In epoch seconds. By default it ends with the browser',
    httpOnly: 'Hide it from scripts',
    secure: 'For HTTPS only',
    sameSite: 'Its `SameSite` attribute',
    clear: 'Delete the named one, or all that the page is sent',
    reveal: 'Show the values that look like credentials too',
  },
  input: z
    .strictObject({
      name: z.string().min(1).max(4096).optional(),
      value: z.string().max(4096).optional(),
      path: z.string().regex(/^\//, 'expected a path that starts with /').max(1024).optional(),
      expires: z.number().min(0).max(1e11).optional(),
      httpOnly: z.boolean().optional(),
      secure: z.boolean().optional(),
      sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
      clear: z.boolean().optional(),
      reveal: z.boolean().optional(),
    })
    .refine(({ name, value, clear }) => value === undefined || (name && !clear), 'value goes with name, and not clear'),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: { none: 'browser_cookies was called. A capsule holds only the cookies that it starts with or is sent.' },
    playwright({ value, clear, reveal: _, ...cookie }, code) {
      const domain = 'domain: new URL(page.url()).hostname';
      if (clear) return `await context.clearCookies({ ${domain}, ...${literal({ name: cookie.name })} });`;
      if (value === undefined) return [];
      return `await context.addCookies([{ ${domain}, value: ${code.text(value)}, ...${literal({ path: '/', ...cookie })} }]);`;
    },
  },
  async run(context, input) {
    const { session } = context;
    const { name = '', value: given, clear, reveal, ...attributes } = input;
    if (given) context.journalAs({ ...input, value: keptValue(session, name, given) });
    const turn = await context.turn();
    const { url } = turn.tab;
    if (!/^https?:/.test(url)) throw new TabwrightError('BAD_INPUT', `${url} has no cookies.`, 'Navigate first.');
    const read = async (): Promise<PageCookie[]> =>
      (await pageCookies(turn, input.path)).filter((cookie) => !name || cookie.name === name);
    const value = given && valueFor(session, url, given);
    if (value && !reveal && isSecretValue(name, value)) session.redactor.add(value);
    if (value !== undefined) await setPageCookie(turn, { name, value, ...attributes });
    if (clear) for (const cookie of await read()) await deletePageCookie(turn, cookie);
    const found = await read();
    if (clear ? found.length : value !== undefined && !found.some((cookie) => cookie.value === value))
      throw new TabwrightError(
        'VALUE_REJECTED',
        `The browser did not ${clear ? 'delete' : 'set'} the cookie ${quote(name || (found[0]?.name ?? ''))}.`,
        'Check its name and value for semicolons and control characters.',
      );
    const isHidden = (cookie: PageCookie): boolean => !reveal && isSecretValue(cookie.name, cookie.value);
    return { cookies: found.map((cookie) => (isHidden(cookie) ? { ...cookie, value: MASK } : cookie)) };
  },
  render: ({ cookies }) => [`Cookies (${cookies.length})`, ...cookies.map(lineFor)].join('\n'),
});
