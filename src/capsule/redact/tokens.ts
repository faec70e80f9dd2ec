/** Finds the tokens that a page is given and only passes on, so that a replay works as well with others. */
import { unescape as percentDecoded } from 'node:querystring';
import { isCredential, isOrdinary, looksRandom, replaceUrlCredentials } from '../../policy/credentials.js';
import type { Rewrite } from '../../policy/echoes.js';
import type { Draft } from '../file/draft.js';
import { CREDENTIAL_HEADER, cookieOf } from './credentials.js';
import { tokenStandIn } from './stand-ins.js';

const PART_CHARS = 8;
const LONGEST_PART = 2000;
/** In JSON, which may itself be in a JSON string. */
const PROPERTY = /"([\w-]{1,40})\\*":\s*\\*"([\w.~+/=%:|-]{16,8000})\\*"/g;
const CODE = new Set(['Script', 'Stylesheet']);

/**
 * The runs of a token that no encoder changes. Its punctuation stays, and so does base64 of JSON, such as a JWT's
 * claims, since a page may read them. Without its signature a JWT signs nobody in.
 */
function partsOf(token: string): string[] {
  return percentDecoded(token)
    .split(/[^\w-]+/)
    .flatMap((part) => (/^(base64-)?eyJ/.test(part) ? [] : (part.match(new RegExp(`.{1,${LONGEST_PART}}`, 'g')) ?? [])))
    .filter((part) => part.length >= PART_CHARS && !isOrdinary(part) && !/^\d{1,15}$/.test(part));
}

function inHeaders(headers: Record<string, string>): string[] {
  return Object.entries(headers)
    .filter(([name, value]) => !name.endsWith('cookie') && (CREDENTIAL_HEADER.test(name) || isCredential(name, value)))
    .map(([, value]) => value.replace(/^\S+ +/, ''));
}

function inAddress(url: string): string[] {
  const found: string[] = [];
  replaceUrlCredentials(url, (value) => String(found.push(value)));
  return found.filter(looksRandom);
}

function inJson(text: string): string[] {
  return [...text.matchAll(PROPERTY)].flatMap(([, name = '', value = '']) =>
    looksRandom(value) && isCredential(name, value) ? value : [],
  );
}

function candidatesOf({ requests, start: { initialState }, log, isCookieRead }: Draft): string[] {
  const cookies = [
    ...initialState.cookies,
    ...requests.flatMap(({ response }) => response?.cookies.map(cookieOf) ?? []),
  ];
  const stored = [...initialState.localStorage, ...initialState.sessionStorage].flatMap(({ entries }) => entries);
  const texts = [
    JSON.stringify(initialState),
    ...log.flatMap((entry) => (entry.kind === 'socket' ? (entry.event.data ?? []) : [])),
    ...requests.flatMap(({ resourceType, response }) =>
      /json|html|plain/.test(response?.headers['content-type'] ?? 'plain') && !CODE.has(resourceType)
        ? (response?.body.toString('latin1') ?? [])
        : [],
    ),
  ];
  const tokens = [
    ...requests.flatMap(({ url, headers, response }) => [
      ...inAddress(url),
      ...inHeaders(headers),
      ...inHeaders(response?.headers ?? {}),
    ]),
    ...inAddress(initialState.url),
    ...texts.flatMap(inJson),
    ...stored.filter(({ name, value }) => looksRandom(value) && isCredential(name, value)).map(({ value }) => value),
  ];
  // A cookie also holds settings and names, which the page may have from elsewhere.
  const inCookies = cookies
    .filter(({ name, value, httpOnly }) => httpOnly || !isCookieRead || isCredential(name, value))
    .flatMap(({ value }) => partsOf(value))
    .filter(looksRandom);
  return [...new Set([...tokens.flatMap(partsOf), ...inCookies])];
}

function patternOf(parts: string[]): RegExp {
  return new RegExp(parts.toSorted((a, b) => b.length - a.length).join('|'), 'g');
}

/** A token that the page sent before anyone gave it one is of its own making, and a replay makes the same again. */
function givenOf(parts: string[], { requests, start, log }: Draft): string[] {
  const pattern = patternOf(parts);
  const partsIn = (head: unknown, body?: Buffer): string[] =>
    `${JSON.stringify(head)}\n${body?.toString('latin1')}`.match(pattern) ?? [];
  // The browser refuses changed code whose hash a page has given.
  const checksCode = requests.some(
    ({ resourceType, response }) => resourceType === 'Document' && response?.body.includes('integrity='),
  );
  const sightings = [
    { at: 0, isGiven: true, parts: partsIn(start.initialState) },
    ...log.flatMap((entry) =>
      entry.kind === 'act' || entry.kind === 'socket' ? { at: entry.at, isGiven: true, parts: partsIn(entry) } : [],
    ),
    ...requests.flatMap(({ timestamp: at, url, headers, body, response, resourceType }) => {
      const given = partsIn([response?.headers, response?.cookies], response?.body);
      return [
        { at, isGiven: false, parts: partsIn([url, headers], body) },
        checksCode && CODE.has(resourceType)
          ? { at: -1, isGiven: false, parts: given }
          : { at, isGiven: true, parts: given },
      ];
    }),
  ];
  const first = new Map<string, boolean>();
  for (const { isGiven, parts: seen } of sightings.sort((a, b) => a.at - b.at))
    for (const part of seen) if (!first.has(part)) first.set(part, isGiven);
  return parts.filter((part) => first.get(part));
}

/** Undefined if the capture has no such token. */
export function tokensToStandIns(draft: Draft): Rewrite | undefined {
  const candidates = candidatesOf(draft);
  const given = candidates.length ? givenOf(candidates, draft) : [];
  if (!given.length) return undefined;
  const standIns = new Map(given.map((part) => [part, tokenStandIn(part)]));
  const pattern = patternOf(given);
  return (text) => text.replace(pattern, (part) => standIns.get(part) ?? part);
}
