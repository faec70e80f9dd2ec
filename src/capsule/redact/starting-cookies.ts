import { appliesTo } from '../../browser/conditions/cookies.js';
import type { Draft } from '../file/draft.js';
import type { InitialState } from '../file/format.js';
import { standInFor } from './stand-ins.js';

const TOKEN_LIKE = /^(?=.*\d)(?=.*[a-z]).{8}/i;

/**
 * A replay answers requests itself, so a cookie matters only to a script that reads it: one of a document of its host.
 * With `keepCredentials`, a live server gets the cookies of each host that the capture asked.
 */
export function startingCookies({ start, requests, isCookieRead, keepCredentials }: Draft): InitialState['cookies'] {
  const { url, localStorage, cookies } = start.initialState;
  const asked = requests.filter(({ resourceType }) => keepCredentials || resourceType === 'Document');
  const addresses = [url, ...localStorage.map(({ origin }) => origin), ...asked.map((each) => each.url)];
  const origins = [...new Set(addresses.flatMap((address) => URL.parse(address)?.origin ?? []))];
  const used = cookies.filter((cookie) => appliesTo(origins, cookie));
  if (keepCredentials) return used;
  return used.map((cookie) => {
    const isUnread = cookie.httpOnly || (!isCookieRead && TOKEN_LIKE.test(cookie.value));
    return isUnread ? { ...cookie, value: standInFor(cookie.value) } : cookie;
  });
}
