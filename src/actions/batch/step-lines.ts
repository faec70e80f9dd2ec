/** Picks lines out of the replies of a batch's steps. */
import { parseLine, type ViewLine, withoutRefs } from '../../protocol/view-line.js';
import type { Reply } from '../action.js';
import type { Report } from '../wording/report.js';

export type Done = Pick<Reply, 'text' | 'data'>;

export const NEW_TEXTS_KEPT = 3;

const isWords = ({ role, name, value }: ViewLine): boolean =>
  ['text', 'heading', 'row'].includes(role) && Boolean(name || value);
const isAnnouncement = ({ role }: ViewLine): boolean => ['alert', 'alertdialog', 'status'].includes(role);

/** What a step that acted or waited reports. A step that read has none, and is never abridged. */
export function reportOf({ data }: Done): Report | undefined {
  const isReport = typeof data === 'object' && data !== null && 'lines' in data && 'pending' in data;
  return isReport ? (data as Report) : undefined;
}

const depthOf = (line: string): number => line.search(/\S/);
const bare = (line: string): string => withoutRefs(line).trimStart();

/** Alerts and status lines, or those of another kind, with all that is under them. */
export function announcements(lines: string[], isOfKind = isAnnouncement): string[] {
  let depth = Infinity;
  return lines.filter((line) => {
    if (depthOf(line) <= depth) depth = isOfKind(parseLine(line)) ? depthOf(line) : Infinity;
    return depth !== Infinity;
  });
}

/** Announcements, and the first words that no other page had. */
export function messagesIn(lines: string[], others: Report[], textsKept: number): string[] {
  const elsewhere = new Set(others.flatMap((other) => other.lines.map(bare)));
  const texts = lines.filter((line) => isWords(parseLine(line)) && !elsewhere.has(bare(line)));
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
