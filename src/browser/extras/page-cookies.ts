import { type Cookie, plainCookie, setCookie } from '../conditions/cookies.js';
import type { TabCall } from '../tab-call.js';

export type PageCookie = Pick<Cookie, 'name' | 'value'> & Partial<Cookie>;

/** @param path in place of the page's own */
export async function pageCookies(turn: TabCall, path?: string): Promise<PageCookie[]> {
  const url = new URL(turn.tab.url);
  if (path) url.pathname = path;
  const { cookies } = await turn.send('Network.getCookies', { urls: [url.href] });
  return cookies.map(plainCookie);
}

/** Chromium refuses some cookies aloud and drops others silently, so the caller reads it back. */
export async function setPageCookie(turn: TabCall, cookie: PageCookie): Promise<void> {
  const place = turn.session.source.isPersonal ? {} : { path: '/' };
  await setCookie(turn, { ...place, ...cookie, url: turn.tab.url });
}

export async function deletePageCookie(turn: TabCall, { name, domain, path }: PageCookie): Promise<void> {
  const place = turn.session.source.isPersonal ? { url: turn.tab.url } : { domain, path };
  await turn.send('Network.deleteCookies', { name, ...place });
}
