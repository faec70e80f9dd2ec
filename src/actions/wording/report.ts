/** Words for what an action changed. */

import type { Joined } from '../../browser/reading/snapshots.js';
import type { Outcome } from '../../browser/settling/settle.js';
import { counted, quote, shorten, tidy } from '../../protocol/text.js';
import { joinLikeControls } from './like-controls.js';
import { receiptLines } from './receipt-lines.js';

/** What was done, in one line, and what came of it. */
export interface Report extends Outcome {
  summary: string;
}

export function titleLine(title: string): string {
  return `Title: ${shorten(tidy(title), 150)}`;
}

export function viewLines({ lines, above, cursor }: Pick<Joined, 'lines' | 'above' | 'cursor'>): string[] {
  const ways = [above && 'above: cursor="top"', cursor && `below: cursor="${cursor}"`].filter(Boolean).reverse();
  return ways.length
    ? [...lines, `(More ${ways.join('; ')}. Pass it to snapshot, or use find, selector or full.)`]
    : lines;
}

export function arrival(outcome: Outcome, verb = 'Navigated to'): string[] {
  const status = outcome.status && outcome.status >= 400 ? [`HTTP status: ${outcome.status}`] : [];
  return [`${verb}: ${shorten(outcome.url, 500)}`, titleLine(outcome.title), ...status];
}

export function changeLines(outcome: Outcome): string[] {
  const { goneRefs, goneText, cameAndWent, pending } = outcome;
  const gone = [...ranges(goneRefs), ...(goneText ? [counted(goneText, 'text line')] : [])];
  return [
    ...joinLikeControls(viewLines(outcome)),
    ...(gone.length ? [`Gone: ${gone.join(', ')}`] : []),
    ...cameAndWent.map((text) => `Came and went: ${quote(text)}`),
    ...receiptLines(outcome.receipts, outcome.url),
    ...pendingLines(pending),
  ];
}

function pendingLines(pending: string[]): string[] {
  const named = pending.slice(0, 3).map((each) => shorten(tidy(each), 100));
  if (pending.length > named.length) named.push(`${pending.length - named.length} more`);
  return named.length ? [`Still pending: ${named.join('; ')}`] : [];
}

/** Whether the page did anything because of the action. Lines that a busy page changed by itself do not count. */
export function hasEffect({ moved, caused, cameAndWent, receipts }: Outcome): boolean {
  return moved !== undefined || caused || cameAndWent.length + receipts.length > 0;
}

export function movedLines(outcome: Outcome): string[] {
  if (outcome.moved === 'document') return arrival(outcome);
  return outcome.moved ? [`URL: ${shorten(outcome.url, 500)}`] : [];
}

export function outcomeLines(outcome: Outcome): string[] {
  return [...movedLines(outcome), ...changeLines(outcome)];
}

/** For actions whose first line already states a checked effect, such as a value that was read back. */
export function renderEffect(report: Report): string {
  return [report.summary, ...outcomeLines(report)].join('\n');
}

export function renderReport(report: Report, notes: readonly string[]): string {
  if (hasEffect(report) || report.pending.length || notes.length) return renderEffect(report);
  const meanwhile = report.lines.length || report.goneRefs.length || report.goneText ? changeLines(report) : [];
  const heading = meanwhile.length ? ['Meanwhile, the page changed by itself:'] : [];
  return [report.summary, 'No change seen yet', ...heading, ...meanwhile].join('\n');
}

function ranges(refs: number[]): string[] {
  const runs: [number, number][] = [];
  for (const ref of [...new Set(refs)].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last?.[1] === ref - 1) last[1] = ref;
    else runs.push([ref, ref]);
  }
  if (runs.length > 12) return [`${refs.length} elements`];
  return runs.map(([from, to]) => (from === to ? `e${from}` : `e${from}-e${to}`));
}
