/** The cookies of a starting state. */
import type { Protocol } from 'devtools-protocol';
import { CdpError } from '../../browser/cdp.js';
import type { Turn } from '../../browser/turn.js';
import { TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import type { InitialState } from '../file/format.js';

type Cookie = InitialState['cookies'][number];

export function appliesTo(origins: string[], { domain }: Cookie): boolean {
  const hosts = origins.flatMap((origin) => URL.parse(origin)?.hostname ?? []);
  return hosts.some((host) => (domain.startsWith('.') ? `.${host}`.endsWith(domain) : host === domain));
}

/** Of a profile, which holds a person's other sign-ins too, only the cookies of these origins. */
async function cookiesOf(turn: Turn, origins: string[]): Promise<Protocol.Network.Cookie[]> {
  // Unlike `Network.getCookies`, this keeps the order that `document.cookie` has.
  const { cookies } = await turn.send('Network.getAllCookies');
  return cookies.filter((cookie) => turn.tab.target.isolated || appliesTo(origins, cookie));
}

export async function readCookies(turn: Turn, origins: string[]): Promise<{ cookies: Cookie[]; lacks: string[] }> {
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

export async function restoreCookies(turn: Turn, origins: string[], cookies: Cookie[]): Promise<void> {
  const held = await cookiesOf(turn, origins);
  await Promise.all(
    held.map(({ name, domain, path, partitionKey }) =>
      turn.send('Network.deleteCookies', { name, domain, path, partitionKey }),
    ),
  );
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
