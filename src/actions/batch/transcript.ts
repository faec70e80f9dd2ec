/** Joins the replies of a batch's steps, without what later steps have outdated. */

import type { Session } from '../../browser/session.js';
import { charsWithin, estimateTokens, shorten } from '../../protocol/text.js';
import { parseLine } from '../../protocol/view-line.js';
import { joinLikeControls } from '../wording/like-controls.js';
import { type Report, viewLines } from '../wording/report.js';
import { saveText } from '../wording/saved-text.js';
import { announcements, type Done, hasSent, messagesIn, NEW_TEXTS_KEPT, replaceLines, reportOf } from './step-lines.js';

/** A change of so few lines is kept whole, whatever came after it. */
const FEW_LINES = 6;

const refIn = (line: string): number => parseLine(line).ref ?? 0;

/** @param isPaging whether the steps repeat and read, so that the reads hold what each round showed */
function keptLines(report: Report, reports: Report[], isPaging: boolean): string[] {
  const { lines, moved } = report;
  const later = reports.slice(reports.indexOf(report) + 1);
  if (!later.length) return lines;
  if (isPaging) return announcements(lines);
  const isLeft = later.some((each) => each.moved === 'document');
  if (moved === 'document' && isLeft) {
    const others = reports.filter((each) => each !== report);
    return messagesIn(lines, others, hasSent(report) ? NEW_TEXTS_KEPT : 0);
  }
  if (moved !== 'document' && lines.length <= FEW_LINES) return lines;
  const outdated = new Set(later.flatMap((each) => [...each.goneRefs, ...each.lines.map(refIn)]));
  const isCurrent = (line: string): boolean => !refIn(line) || !(isLeft || outdated.has(refIn(line)));
  const saysMore = (line: string): boolean => moved !== 'document' && /\]: |\[(checked|selected|invalid)/.test(line);
  return [...announcements(lines), ...lines.filter((line) => isCurrent(line) || saysMore(line))];
}

function abridged(text: string, report: Report, reports: Report[], isPaging: boolean): string {
  const kept = new Set(keptLines(report, reports, isPaging));
  const lines = report.lines.filter((line) => kept.has(line));
  const count = report.lines.length - lines.length;
  if (count < 2) return text;
  const now = joinLikeControls(kept.size > FEW_LINES ? viewLines({ ...report, lines }) : lines);
  return `${replaceLines(text, joinLikeControls(viewLines(report)), now)}\n(${count} outdated lines left out)`;
}

export function stepTexts(done: Done[], isRepeated: boolean): string[] {
  const reports = done.flatMap((each) => reportOf(each) ?? []);
  const isPaging = isRepeated && reports.length < done.length;
  return done.map((each) => {
    const report = reportOf(each);
    return report ? abridged(each.text, report, reports, isPaging) : each.text;
  });
}

/** Cuts the longest texts to one length, so that each step keeps its first lines. */
function cutToFit(texts: string[], budget: number): string[] {
  const cut = (share: number): string[] => texts.map((text) => shorten(text, charsWithin(text, share)));
  let share = budget;
  while (share > 1 && estimateTokens(cut(share).join('\n')) > budget) share *= 0.8;
  return cut(share);
}

/** Numbers the steps that have a text. What does not fit in `budget` tokens is cut, and the whole is saved to a file. */
export async function transcript(session: Session, steps: string[], budget: number): Promise<string> {
  const texts = steps.flatMap((text, index) => (text ? `${index + 1}. ${text}` : []));
  const whole = texts.join('\n');
  if (estimateTokens(whole) <= budget) return whole;
  const { path } = await saveText(session, 'batch', whole, '.txt');
  return [...cutToFit(texts, budget), '(Cut to fit. The file has all of it.)', `Saved: ${path}`].join('\n');
}
