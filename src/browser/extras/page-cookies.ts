/** The cookies of the open page. Only what is given is sent, since the extension allows no attributes. */
import { CdpError } from '../cdp.js';
import type { TabCall } from '../tab-call.js';

export interface PageCookie {
  name: string;
  value: string;
  domain?: string | undefined;
  path?: string | undefined;
  expires?: number | undefined;
  httpOnly?: boolean | undefined;
  secure?: boolean | undefined;
  sameSite?: 'Strict' | 'Lax' | 'None' | undefined;
}

/** @param path in place of the page's own */
export async function pageCookies(turn: TabCall, path?: string): Promise<PageCookie[]> {
  const url = new URL(turn.tab.url);
  if (path) url.pathname = path;
  const { cookies } = await turn.send('Network.getCookies', { urls: [url.href] });
  return cookies.map(({ name, value, domain, path, expires, httpOnly, secure, sameSite }) => {
    return { name, value, domain, path, expires, httpOnly, secure, sameSite };
  });
}

/** Chromium refuses some cookies aloud and drops others silently, so the caller reads it back. */
export async function setPageCookie(turn: TabCall, cookie: PageCookie): Promise<void> {
  const place = turn.session.source.isPersonal ? {} : { path: '/' };
  await turn.send('Network.setCookie', { ...place, ...cookie, url: turn.tab.url }).catch((error) => {
    if (!(error instanceof CdpError)) throw error;
  });
}

export async function deletePageCookie(turn: TabCall, { name, domain, path }: PageCookie): Promise<void> {
  const place = turn.session.source.isPersonal ? { url: turn.tab.url } : { domain, path };
  await turn.send('Network.deleteCookies', { name, ...place });
}
