/** Which texts of a capture are credentials, and of what kind. */
import { unescape as percentDecoded } from 'node:querystring';
import type { Draft } from '../file/draft.js';
import { standInFor, wordToWildcard } from './stand-ins.js';

export interface Secret {
  name: string;
  value: string;
  standIn: string;
  isTyped: boolean;
  /** It may be one of the app's own words, and replacing those would break the app. */
  isWeak: boolean;
}

export const CREDENTIAL_HEADER = /^((proxy-)?authorization|(set-)?cookie|x-(api-key|csrf-token|auth-token))$/;
const STRONG_CHARS = 8;
/** A shorter secret that was never typed is in a page only by chance. */
const UNTYPED_CHARS = 4;

function isServedBefore({ requests }: Draft, value: string, at: number): boolean {
  const rewrite = wordToWildcard(value);
  const holds = (text = ''): boolean => text.includes(value) || rewrite(text) !== text;
  return requests.some(
    ({ timestamp, body, response }) =>
      timestamp < at && holds(response?.body.toString('latin1')) && !holds(body?.toString('latin1')),
  );
}

/** Longest first, since one may hold another. */
export function secretsOf(draft: Draft): Secret[] {
  const typings = draft.log.flatMap((entry) => (entry.kind === 'act' ? entry : []));
  const standIns = new Map([...draft.secrets.values()].map((value) => [value, standInFor(value)]));
  const secrets = [...draft.secrets].map(([name, value]): Secret => {
    const typing = typings.find(({ input }) => JSON.stringify(input).includes(`{{secret:${name}}}`));
    // With no typing to tell the app's own words from an echo, only a plain word is taken for one.
    const mayBeOwn = Boolean(typing) || /^[a-z]+$/i.test(value);
    const isWeak = value.length < STRONG_CHARS || (mayBeOwn && isServedBefore(draft, value, typing?.at ?? Infinity));
    return { name, value, standIn: String(standIns.get(value)), isTyped: Boolean(typing), isWeak };
  });
  return secrets
    .filter(({ value, isTyped }) => value.length >= (isTyped ? 1 : UNTYPED_CHARS))
    .sort((a, b) => b.value.length - a.value.length);
}

function cookieValue(pair: string): string {
  return pair
    .slice(pair.indexOf('=') + 1)
    .trim()
    .replace(/^"(.*)"$/, '$1');
}

/** Reads a `Set-Cookie` line. */
export function cookieOf(line: string): { name: string; value: string; httpOnly: boolean } {
  const pair = line.replace(/;.*/s, '');
  return { name: pair.replace(/=.*/s, ''), value: cookieValue(pair), httpOnly: /;\s*httponly\s*([;=]|$)/i.test(line) };
}

function tokensIn([name, value]: [string, string]): string[] {
  if (!CREDENTIAL_HEADER.test(name) || name === 'set-cookie') return [];
  if (name === 'cookie') return value.split(';').map(cookieValue);
  return [name.endsWith('authorization') ? value.replace(/^\S+ +/, '') : value];
}

/** The values of credential headers and of cookies, longest first. */
export function tokensOf({ requests, start }: Draft): string[] {
  const inTraffic = requests.flatMap(({ headers, response }) => [
    ...[...Object.entries(headers), ...Object.entries(response?.headers ?? {})].flatMap(tokensIn),
    ...(response?.cookies ?? []).map((line) => cookieOf(line).value),
  ]);
  const values = [...inTraffic, ...start.initialState.cookies.map(({ value }) => value)];
  return [...new Set(values.flatMap((value) => [value, percentDecoded(value)]))]
    .filter(({ length }) => length >= STRONG_CHARS)
    .sort((a, b) => b.length - a.length);
}
