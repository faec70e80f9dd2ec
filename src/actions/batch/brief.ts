/** Tells a batch by its outcome: writes, messages, warnings and what it read. */
import { parseLine } from '../../protocol/view-line.js';
import { changeLines, movedLines, outcomeLines, type Report } from '../wording/report.js';
import { announcements, type Done, hasSent, messagesIn, NEW_TEXTS_KEPT, replaceLines, reportOf } from './step-lines.js';

/** A last change of so few lines is kept whole. */
const FEW_LINES = 6;
const VALUE_CHARS = 30;
const CONTAINERS = ['generic', 'group', 'region', 'toolbar', 'tabpanel', 'navigation', 'form'];

/** What was just saved often shows as a link or a chip, and not as text. */
function isTag(line: string): boolean {
  const { role, name } = parseLine(line);
  return Boolean(name) && (role === 'link' || role === 'clickable');
}

/** @param isOutcome whether nothing follows this step, so that it must also tell where the batch has led */
function briefly(text: string, report: Report, reports: Report[], isOutcome: boolean): string {
  const isLast = report === reports.at(-1);
  const earlier = reports.slice(0, reports.indexOf(report));
  // All of a first page is new, so none of it stands out as a message.
  const isAnswer = hasSent(report) && (earlier.length > 0 || report.moved !== 'document');
  const messages = messagesIn(report.lines, earlier, isOutcome ? FEW_LINES : Number(isAnswer) * NEW_TEXTS_KEPT);
  const dialogs = isLast ? announcements(report.lines, ({ role }) => role === 'dialog') : [];
  const refusals = announcements(report.lines, ({ states }) => states.includes('[invalid'));
  const tags = isOutcome && report.moved !== 'document' ? report.lines.filter(isTag).slice(0, NEW_TEXTS_KEPT) : [];
  const kept = new Set([...messages, ...tags, ...refusals, ...dialogs]);
  const isWhole = isOutcome && report.lines.length <= FEW_LINES;
  const isTold = (kind: string): boolean => kind === 'sent' || kind === 'copied' || (isOutcome && !report.lines.length);
  const now = changeLines({
    ...report,
    lines: report.lines.filter((line) => isWhole || kept.has(line)),
    above: false,
    cursor: undefined,
    goneRefs: isWhole ? report.goneRefs : [],
    goneText: isWhole ? report.goneText : 0,
    receipts: report.receipts.filter(({ kind }) => isTold(kind)),
    pending: isLast ? report.pending : [],
  });
  return replaceLines(text, outcomeLines(report), [...(isOutcome ? movedLines(report) : []), ...now]);
}

/** A text for each step. It is empty for one that has nothing to tell, unless the batch failed after it. */
export function briefTexts(done: Done[], hasFailed: boolean): string[] {
  const reports = done.flatMap((each) => reportOf(each) ?? []);
  return done.map((each) => {
    const report = reportOf(each);
    if (!report) return each.text;
    const isOutcome = each === done.at(-1) && !hasFailed;
    const text = briefly(each.text, report, reports, isOutcome);
    const isPlain = !text.includes('\n') && !('isExact' in report && !report.isExact);
    return isPlain && !isOutcome && !hasFailed ? '' : text;
  });
}

/** A view's controls, on a line for each role. One that its name tells apart needs no ref. */
export function controlNames(lines: string[]): string[] {
  const controls = lines.map(parseLine).filter(({ role, ref }) => ref !== undefined && !CONTAINERS.includes(role));
  const byRole = new Map<string, string[]>();
  for (const { role, name, states, ref, value } of controls) {
    const isTelling = name && controls.filter((other) => other.name === name).length === 1;
    const words = isTelling ? name : `e${ref} ${name || value.slice(0, VALUE_CHARS) || states.trim()}`.trim();
    byRole.set(role, [...(byRole.get(role) ?? []), words]);
  }
  return [...byRole].map(([role, names]) => `${role}: ${names.join(', ')}`);
}
