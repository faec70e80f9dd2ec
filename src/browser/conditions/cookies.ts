import type { Protocol } from 'devtools-protocol';
import { CdpError } from '../cdp.js';
import type { TabCall } from '../tab-call.js';

export interface Cookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** Epoch seconds, or -1 for a cookie that ends with the browser. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: 'Strict' | 'Lax' | 'None' | undefined;
}

export function plainCookie({ name, value, domain, path, expires, httpOnly, secure, sameSite }: Cookie): Cookie {
  return { name, value, domain, path, expires, httpOnly, secure, ...(sameSite && { sameSite }) };
}

/** Resolves to false if the browser refused it aloud. Some it drops silently. */
export async function setCookie(turn: TabCall, cookie: Protocol.Network.SetCookieRequest): Promise<boolean> {
  try {
    return (await turn.send('Network.setCookie', cookie)).success;
  } catch (error) {
    if (error instanceof CdpError) return false;
    throw error;
  }
}

export function appliesTo(origins: string[], { domain }: { domain: string }): boolean {
  const hosts = origins.flatMap((origin) => URL.parse(origin)?.hostname ?? []);
  return hosts.some((host) => (domain.startsWith('.') ? `.${host}`.endsWith(domain) : host === domain));
}

/** Of a profile, which holds a person's other sign-ins too, only the cookies of these origins. */
export async function cookiesOf(turn: TabCall, origins: string[]): Promise<Protocol.Network.Cookie[]> {
  // Unlike `Network.getCookies`, this keeps the order that `document.cookie` has.
  const { cookies } = await turn.send('Network.getAllCookies');
  return cookies.filter((cookie) => turn.tab.target.isolated || appliesTo(origins, cookie));
}

export async function deleteCookies(turn: TabCall, cookies: Protocol.Network.Cookie[]): Promise<void> {
  await Promise.all(
    cookies.map(({ name, domain, path, partitionKey }) =>
      turn.send('Network.deleteCookies', { name, domain, path, partitionKey }),
    ),
  );
}
