/** Short pieces of two texts that show how they differ. */
import { shorten } from '../../protocol/text.js';

export interface Excerpts {
  expected: string;
  actual: string;
}

const CHARS = 160;
const LEAD = 60;
const LINES = 4;

export function sharedStart(a: ArrayLike<string>, b: ArrayLike<string>): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return index;
}

/** Both texts whole if they are short, else from just before their first difference. */
export function aroundDifference(expected: string, actual: string): Excerpts {
  const start = Math.max(expected.length, actual.length) > CHARS ? sharedStart(expected, actual) - LEAD : 0;
  const cut = (text: string): string => shorten(start > 0 ? `…${text.slice(start)}` : text, CHARS);
  return { expected: cut(expected), actual: cut(actual) };
}

/** The lines that `others` lacks, or has fewer of. */
export function surplus(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count <= 0;
  });
}

export function firstLines(expected: string[], actual: string[]): Excerpts {
  const listed = (lines: string[], side: keyof Excerpts): string => {
    const shown = lines.slice(0, LINES).map((_, at) => aroundDifference(expected[at] ?? '', actual[at] ?? '')[side]);
    return [...shown, ...(lines.length > LINES ? [`and ${lines.length - LINES} more`] : [])].join('\n');
  };
  return { expected: listed(expected, 'expected'), actual: listed(actual, 'actual') };
}
