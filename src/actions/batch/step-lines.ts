/** Picks lines out of the replies of a batch's steps. */
import type { Reply } from '../action.js';
import type { Report } from '../wording/report.js';

export type Done = Pick<Reply, 'text' | 'data'>;

export const REF = / \[ref=e(\d+)\]/;
export const NEW_TEXTS_KEPT = 3;
const WORDS = /^ *- (text|heading|row)\b.*[":]/;
const ANNOUNCEMENT = /^ *- (alert|alertdialog|status)\b/;

/** What a step that acted or waited reports. A step that read has none, and is never abridged. */
export function reportOf({ data }: Done): Report | undefined {
  const isReport = typeof data === 'object' && data !== null && 'lines' in data && 'pending' in data;
  return isReport ? (data as Report) : undefined;
}

const depthOf = (line: string): number => line.search(/\S/);
const bare = (line: string): string => line.replace(REF, '').trimStart();

/** Alerts and status lines, or those of another kind, with all that is under them. */
export function announcements(lines: string[], kind = ANNOUNCEMENT): string[] {
  let depth = Infinity;
  return lines.filter((line) => {
    if (depthOf(line) <= depth) depth = kind.test(line) ? depthOf(line) : Infinity;
    return depth !== Infinity;
  });
}

/** Announcements, and the first words that no other page had. */
export function messagesIn(lines: string[], others: Report[], textsKept: number): string[] {
  const elsewhere = new Set(others.flatMap((other) => other.lines.map(bare)));
  const texts = lines.filter((line) => WORDS.test(line) && !elsewhere.has(bare(line)));
  return [...announcements(lines), ...texts.slice(0, textsKept)];
}

export const hasSent = ({ receipts }: Report): boolean => receipts.some(({ kind }) => kind === 'sent');

/** Puts `now` in the place of a reply's lines `old`. Its first line always stays. */
export function replaceLines(text: string, old: string[], now: string[]): string {
  const [first = '', ...rest] = text.split('\n');
  const place = rest.findIndex((line) => old.includes(line));
  if (place < 0) return text;
  const others = rest.filter((line) => !old.includes(line));
  return [first, ...others.toSpliced(place, 0, ...now.filter((line) => line !== first))].join('\n');
}
