/** What an action's Playwright form is written with. All text goes in as a JSON string, so none of it can become code. */
import { SECRET_PLACEHOLDER } from '../policy/redactor.js';

/** Code that a test gets once, however many of its steps need it. */
export interface Support {
  /** Lines at the start of the test. */
  setUp?: string[];
  /** Functions at the end of the file. */
  functions?: string;
}

/** The test that a step is being written into. `page`, `context`, `expect` and `devices` are in scope. */
export interface PlaywrightCode {
  /** A locator for the element that a selector field means. A list's items are `masks.0` and so on. */
  one(field?: string): string;
  /** A locator for all of its matches in one frame. */
  all(field?: string): string;
  /** An expression that resolves to the number of its matches in all frames. */
  count(field?: string, only?: 'visible'): string;
  /** The same for the places where some words are shown. */
  countText(words: string): string;
  /** The `type` of the field that it found when it was recorded. */
  inputType(field?: string): string | undefined;
  /** The option `force`, for an element that Playwright would call covered by a part of its own widget. */
  force(field?: string): true | undefined;
  /** A string, in which each `{{secret:NAME}}` is read from the environment. */
  text(text: string): string;
  /** An object of the options that are defined, and the step's timeout; nothing if there are none. */
  options(given?: Record<string, unknown>): string;
  needs(support: Support): void;
  /** Adds a line ahead of the input that came before this step. */
  beforePrevious(line: string): void;
  /** Adds to `test.use`, for what Playwright fixes when it makes the context. */
  use(setting: string): void;
}

/** Statements, or why Playwright cannot do the same. */
export type PlaywrightForm = string | string[] | { none: string };

export function literal(value: unknown): string {
  return (JSON.stringify(value) ?? 'undefined').replace(
    /[\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16)}`,
  );
}

/** The last arguments of a call, without those that are empty. */
export function args(...given: string[]): string {
  return given.filter(Boolean).join(', ');
}

const SECRETS: Support = {
  functions: `function secret(name) {
  const value = process.env[\`BROWSER_SECRET_\${name}\`];
  if (!value) throw new Error(\`BROWSER_SECRET_\${name} is not set.\`);
  return value;
}`,
};

export function textCode(text: string, code: Pick<PlaywrightCode, 'needs'>, wrap = (call: string) => call): string {
  const pieces = text.split(SECRET_PLACEHOLDER);
  if (pieces.length > 1) code.needs(SECRETS);
  const parts = pieces.flatMap((piece, index) =>
    index % 2 ? wrap(`secret(${literal(piece)})`) : piece ? literal(piece) : [],
  );
  return parts.join(' + ') || '""';
}

/** Like `textCode`, for a URL, in which a secret must be escaped. */
export function addressCode(url: string, code: Pick<PlaywrightCode, 'needs'>): string {
  return textCode(url, code, (call) => `encodeURIComponent(${call})`);
}
