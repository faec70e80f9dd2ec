/** Joins the replies of a batch's steps, without what later steps have outdated. */
import type { Session } from '../../browser/session.js';
import { charsWithin, estimateTokens, shorten } from '../../protocol/text.js';
import type { Reply } from '../action.js';
import { type Report, viewLines } from '../wording/report.js';
import { saveText } from '../wording/saved-text.js';

export type Done = Pick<Reply, 'text' | 'data'>;

/** A change of so few lines is kept whole, whatever came after it. */
const FEW_LINES = 6;
const NEW_TEXTS_KEPT = 3;
const ANNOUNCEMENT = /^ *- (alert|alertdialog|status)\b/;
const REF = / \[ref=e(\d+)\]/;

/** What a step that acted or waited reports. A step that read has none, and is never abridged. */
function reportOf({ data }: Done): Report | undefined {
  const isReport = typeof data === 'object' && data !== null && 'lines' in data && 'pending' in data;
  return isReport ? (data as Report) : undefined;
}

const refIn = (line: string): number => Number(REF.exec(line)?.[1]);
const depthOf = (line: string): number => line.search(/\S/);

/** Alerts and status lines, with all that is under them. */
function announcements(lines: string[]): string[] {
  let depth = Infinity;
  return lines.filter((line) => {
    if (depthOf(line) <= depth) depth = ANNOUNCEMENT.test(line) ? depthOf(line) : Infinity;
    return depth !== Infinity;
  });
}

/** Of a page that has been left, only its messages still matter: announcements, and words that no other page had. */
function messagesIn(lines: string[], others: Report[], textsKept: number): string[] {
  const elsewhere = new Set(others.flatMap((other) => other.lines));
  const texts = lines.filter((line) => /^ *- text\b/.test(line) && !elsewhere.has(line));
  return [...announcements(lines), ...texts.slice(0, textsKept)];
}

/** @param isPaging whether the steps repeat and read, so that the reads hold what each round showed */
function keptLines(report: Report, reports: Report[], isPaging: boolean): string[] {
  const { lines, moved } = report;
  const later = reports.slice(reports.indexOf(report) + 1);
  if (!later.length) return lines;
  if (isPaging) return announcements(lines);
  const isLeft = later.some((each) => each.moved === 'document');
  if (moved === 'document' && isLeft) {
    const others = reports.filter((each) => each !== report);
    const isAnswer = report.receipts.some(({ kind }) => kind === 'sent');
    return messagesIn(lines, others, isAnswer ? NEW_TEXTS_KEPT : 0);
  }
  if (moved !== 'document' && lines.length <= FEW_LINES) return lines;
  const outdated = new Set(later.flatMap((each) => [...each.goneRefs, ...each.lines.map(refIn)]));
  const isCurrent = (line: string): boolean => !REF.test(line) || !(isLeft || outdated.has(refIn(line)));
  const saysMore = (line: string): boolean => moved !== 'document' && /\]: |\[(checked|selected|invalid)/.test(line);
  return [...announcements(lines), ...lines.filter((line) => isCurrent(line) || saysMore(line))];
}

function abridged(done: Done, reports: Report[], isPaging: boolean): string {
  const report = reportOf(done);
  if (!report) return done.text;
  const kept = new Set(keptLines(report, reports, isPaging));
  const count = report.lines.filter((line) => !kept.has(line)).length;
  if (count < 2) return done.text;
  const dropped = new Set((kept.size > FEW_LINES ? report.lines : viewLines(report)).filter((line) => !kept.has(line)));
  const lines = done.text.split('\n').filter((line) => !dropped.has(line));
  return [...lines, `(${count} outdated lines left out)`].join('\n');
}

/** Cuts the longest texts to one length, so that each step keeps its first lines. */
function cutToFit(texts: string[], budget: number): string[] {
  const cut = (share: number): string[] => texts.map((text) => shorten(text, charsWithin(text, share)));
  let share = budget;
  while (share > 1 && estimateTokens(cut(share).join('\n')) > budget) share *= 0.8;
  return cut(share);
}

/** What does not fit in `budget` tokens is cut, and the whole is then saved to a file. */
export async function transcript(session: Session, done: Done[], isRepeated: boolean, budget: number): Promise<string> {
  const reports = done.flatMap((each) => reportOf(each) ?? []);
  const isPaging = isRepeated && reports.length < done.length;
  const texts = done.map((each, index) => `${index + 1}. ${abridged(each, reports, isPaging)}`);
  const whole = texts.join('\n');
  if (estimateTokens(whole) <= budget) return whole;
  const { path } = await saveText(session, 'batch', whole, '.txt');
  return [...cutToFit(texts, budget), '(Cut to fit. The file has all of it.)', `Saved: ${path}`].join('\n');
}
