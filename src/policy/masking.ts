/** Masks the credentials in a request's headers and bodies, including those that nobody typed in this session. */
import { isCardNumber, isCredential, replaceUrlCredentials } from './credentials.js';
import { echoesOf } from './echoes.js';
import { MASK } from './redactor.js';

export type Headers = Record<string, string>;

/** A shorter value may be in a body by chance. */
const ECHO_CHARS = 8;
/** Also matches a property of JSON that is itself inside a JSON string, and a value that was cut short. */
const NESTED_PROPERTY = /\\"([\w.-]{1,60})\\"\s?:\s?\\"([^"\\]+)/g;
const PROPERTY = /"([\w.[\]-]{1,60})"\s{0,9}:\s{0,9}(?:"((?:[^"\\]|\\.){1,9000})|(\d+))/g;
const NAMED_PART = /name="([^"]{1,60})"(?:\r?\n\r?\n([^\r\n]+)|[^<>]{0,200}? (?:value|content)="([^"]+))/g;
const ELEMENT = /<(?:\w{1,20}:)?([\w.-]{1,60})>([^<]+)/g;
const WORD = /[\w.-]{15,}/g;

function credentialsIn(name: string, value: string): string[] {
  if (/authorization$/i.test(name)) return [value.replace(/^\w+ /, '')];
  if (!/^(set-)?cookie$/i.test(name)) return isCredential(name, value) ? [value] : [];
  const pairs = /^set/i.test(name) ? value.split('\n').map((line) => line.split(';')[0] ?? '') : value.split(';');
  return pairs.map((pair) => pair.slice(pair.indexOf('=') + 1).trim());
}

/** Keeps the names of cookies and the scheme of an authorization, which are often the bug. */
export function maskedHeaders(headers: Headers): Headers {
  const masked = (name: string, value: string): string => {
    if (/^cookie$/i.test(name)) return value.replace(/(^|; ?)([^=;]*=)?[^;]+/g, `$1$2${MASK}`);
    if (/^set-cookie$/i.test(name)) return value.replace(/^([^=;\n]*=)?[^;\n]+/gm, `$1${MASK}`);
    const [credential] = credentialsIn(name, value);
    if (!credential) return maskedBody(value, []);
    return /^(undefined|null)$/.test(credential) ? value : value.slice(0, -credential.length) + MASK;
  };
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, masked(name, value)]));
}

/** @param headers those of the same request, whose credentials a server may repeat */
export function maskedBody(body: string, headers: Headers[]): string {
  const byName = (whole: string, name: string, ...rest: unknown[]): string => {
    const value = rest.find((each) => each !== undefined) as string;
    return isCredential(name, value) ? whole.slice(0, -value.length) + MASK : whole;
  };
  // With a question mark ahead of it, a form's body reads as the query of an address.
  let text = replaceUrlCredentials(`?${body}`, () => MASK).slice(1);
  for (const pattern of [NESTED_PROPERTY, PROPERTY, NAMED_PART, ELEMENT]) text = text.replace(pattern, byName);
  text = text.replace(WORD, (word) => (isCredential('', word.replace(/\.$/, '')) || isCardNumber(word) ? MASK : word));
  const credentials = headers.flatMap(Object.entries).flatMap(([name, value]) => credentialsIn(name, value));
  for (const value of credentials)
    if (value.length >= ECHO_CHARS && value !== 'undefined') text = echoesOf(value)(text, () => MASK);
  return text;
}
