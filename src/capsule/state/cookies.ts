/** The cookies of a starting state. */
import { CdpError } from '../../browser/cdp.js';
import { appliesTo, cookiesOf, deleteCookies } from '../../browser/conditions/cookies.js';
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import type { InitialState } from '../file/format.js';

type Cookie = InitialState['cookies'][number];

export async function readCookies(turn: TabCall, origins: string[]): Promise<{ cookies: Cookie[]; lacks: string[] }> {
  const all = await cookiesOf(turn, origins);
  const cookies = all
    .filter(({ partitionKey }) => !partitionKey)
    .map(({ name, value, domain, path, expires, httpOnly, secure, sameSite }) => ({
      ...{ name, value, domain, path, expires, httpOnly, secure },
      ...(sameSite && { sameSite }),
    }));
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
    const { success } = await turn
      .send('Network.setCookie', cookie)
      .catch((error) => (error instanceof CdpError ? { success: false } : Promise.reject(error)));
    if (!success)
      throw new TabwrightError('BAD_INPUT', `The browser refuses the capsule's cookie ${quote(cookie.name)}.`);
  }
}
