import {
  appliesTo,
  type Cookie,
  cookiesOf,
  deleteCookies,
  plainCookie,
  setCookie,
} from '../../browser/conditions/cookies.js';
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';

export async function readCookies(turn: TabCall, origins: string[]): Promise<{ cookies: Cookie[]; lacks: string[] }> {
  const all = await cookiesOf(turn, origins);
  const cookies = all.filter(({ partitionKey }) => !partitionKey).map(plainCookie);
  const lacks = all
    .filter((cookie) => cookie.partitionKey && appliesTo(origins, cookie))
    .map(({ domain }) => `the partitioned cookies of ${domain}`);
  return { cookies, lacks: [...new Set(lacks)] };
}

export async function restoreCookies(turn: TabCall, origins: string[], cookies: Cookie[]): Promise<void> {
  await deleteCookies(turn, await cookiesOf(turn, origins));
  const isAllowed = (cookie: Cookie): boolean =>
    appliesTo(origins, cookie) ||
    ['http', 'https'].some((scheme) => !turn.session.policy.refusal(`${scheme}://${cookie.domain.replace(/^\./, '')}`));
  // One at a time, since `document.cookie` lists them by age. With no expiry, one that has lapsed since still applies.
  for (const { expires: _, ...cookie } of cookies.filter(isAllowed)) {
    if (!(await setCookie(turn, cookie)))
      throw new TabwrightError('BAD_INPUT', `The browser refuses the capsule's cookie ${quote(cookie.name)}.`);
  }
}
