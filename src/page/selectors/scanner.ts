import { quote } from '../../protocol/text.js';

export const CSS_STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/s;

export function cssStringValue(quoted: string): string {
  return quoted
    .slice(1, -1)
    .replace(/\\(?:([\da-f]{1,6})\s?|(.))/gis, (_, hex: string | undefined, char: string) =>
      hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : char,
    );
}

/** Generated locators are quoted as JSON, which has escapes of its own for control characters. */
export function stringValue(quoted: string): string {
  return quoted
    .slice(1, -1)
    .replace(/\\(u[\da-fA-F]{4}|.)/gs, (sequence) =>
      /^\\(u....|[bfnrt])$/.test(sequence) ? JSON.parse(`"${sequence}"`) : sequence.slice(1),
    );
}

/** Reads a selector from left to right. Like all of the parsers here, it throws a `SyntaxError` that names the fault. */
export class Scanner {
  #at = 0;

  constructor(private readonly source: string) {}

  get rest(): string {
    return this.source.slice(this.#at);
  }

  /** Moves past the pattern and returns its text, if it comes next. */
  take(pattern: RegExp): string | undefined {
    const sticky = new RegExp(pattern.source, `${pattern.flags}y`);
    sticky.lastIndex = this.#at;
    const text = sticky.exec(this.source)?.[0];
    this.#at += text?.length ?? 0;
    return text;
  }

  /** Reads `/pattern/flags`, if that comes next. */
  takePattern(): RegExp | undefined {
    const slashed = this.take(/\/(?:\\.|\[(?:\\.|[^\]\\])*]|[^/\\[])+\//s);
    return slashed === undefined ? undefined : new RegExp(slashed.slice(1, -1), this.take(/[a-z]*/));
  }

  expect(pattern: RegExp, what: string): string {
    const text = this.take(pattern);
    if (text !== undefined) return text;
    throw new SyntaxError(`expected ${what} ${this.rest ? `at ${quote(this.rest, 30)}` : 'at the end'}`);
  }
}
