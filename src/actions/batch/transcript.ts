/** Joins the replies of a batch's steps, without what later steps have outdated. */
import type { Session } from '../../browser/session.js';
import { charsWithin, estimateTokens, shorten } from '../../protocol/text.js';
import type { Reply } from '../action.js';
import { joinLikeControls } from '../wording/like-controls.js';
import { changeLines, movedLines, outcomeLines, type Report, viewLines } from '../wording/report.js';
import { saveText } from '../wording/saved-text.js';

export type Done = Pick<Reply, 'text' | 'data'>;

export interface Manner {
  isRepeated: boolean;
  /** Which steps are told by their messages alone. */
  brief: 'none' | 'all' | 'all but the last page';
  /** In tokens. What does not fit is cut, and the whole is then saved to a file. */
  budget: number;
}

/** A change of so few lines is kept whole, whatever came after it. */
const FEW_LINES = 6;
const NEW_TEXTS_KEPT = 3;
const BRIEF_LINES = 10;
const WORDS = /^ *- (text|heading|row)\b.*[":]/;
const ANNOUNCEMENT = /^ *- (alert|alertdialog|status)\b/;
const NEEDS_ANSWER = /^ *- dialog\b| \[invalid\b/;
const REF = / \[ref=e(\d+)\]/;

/** What a step that acted or waited reports. A step that read has none, and is never abridged. */
function reportOf({ data }: Done): Report | undefined {
  const isReport = typeof data === 'object' && data !== null && 'lines' in data && 'pending' in data;
  return isReport ? (data as Report) : undefined;
}

const refIn = (line: string): number => Number(REF.exec(line)?.[1]);
const depthOf = (line: string): number => line.search(/\S/);

/** Alerts and status lines, or those of another kind, with all that is under them. */
function announcements(lines: string[], kind = ANNOUNCEMENT): string[] {
  let depth = Infinity;
  return lines.filter((line) => {
    if (depthOf(line) <= depth) depth = kind.test(line) ? depthOf(line) : Infinity;
    return depth !== Infinity;
  });
}

const bare = (line: string): string => line.replace(REF, '').trimStart();

/** Of a page that has been left, only its messages still matter: announcements, and words that no other page had. */
function messagesIn(lines: string[], others: Report[], textsKept: number): string[] {
  const elsewhere = new Set(others.flatMap((other) => other.lines.map(bare)));
  const texts = lines.filter((line) => WORDS.test(line) && !elsewhere.has(bare(line)));
  return [...announcements(lines), ...texts.slice(0, textsKept)];
}

const hasSent = ({ receipts }: Report): boolean => receipts.some(({ kind }) => kind === 'sent');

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
  const isCurrent = (line: string): boolean => !REF.test(line) || !(isLeft || outdated.has(refIn(line)));
  const saysMore = (line: string): boolean => moved !== 'document' && /\]: |\[(checked|selected|invalid)/.test(line);
  return [...announcements(lines), ...lines.filter((line) => isCurrent(line) || saysMore(line))];
}

/** Puts `now` in the place of a reply's lines `old`. Its first line always stays. */
function replaceLines(text: string, old: string[], now: string[]): string {
  const [first = '', ...rest] = text.split('\n');
  const place = rest.findIndex((line) => old.includes(line));
  if (place < 0) return text;
  const others = rest.filter((line) => !old.includes(line));
  return [first, ...others.toSpliced(place, 0, ...now.filter((line) => line !== first))].join('\n');
}

function abridged(text: string, report: Report, reports: Report[], isPaging: boolean): string {
  const kept = new Set(keptLines(report, reports, isPaging));
  const lines = report.lines.filter((line) => kept.has(line));
  const count = report.lines.length - lines.length;
  if (count < 2) return text;
  const now = joinLikeControls(kept.size > FEW_LINES ? viewLines({ ...report, lines }) : lines);
  return `${replaceLines(text, joinLikeControls(viewLines(report)), now)}\n(${count} outdated lines left out)`;
}

/** A step's writes and messages. The last one also says where it led and what is not finished. */
function briefly(text: string, report: Report, reports: Report[]): string {
  const isLast = report === reports.at(-1);
  const earlier = reports.slice(0, reports.indexOf(report));
  const messages = messagesIn(report.lines, earlier, isLast || hasSent(report) ? BRIEF_LINES : 0);
  const kept = new Set([...messages, ...(isLast ? announcements(report.lines, NEEDS_ANSWER) : [])]);
  const isWhole = isLast && report.lines.length <= BRIEF_LINES;
  const now = changeLines({
    ...report,
    lines: report.lines.filter((line) => isWhole || kept.has(line)),
    above: false,
    cursor: undefined,
    goneRefs: isWhole ? report.goneRefs : [],
    goneText: isWhole ? report.goneText : 0,
    receipts: report.receipts.filter(({ kind }) => isLast || kind === 'sent' || kind === 'copied'),
    pending: isLast ? report.pending : [],
  });
  return replaceLines(text, outcomeLines(report), [...(isLast ? movedLines(report) : []), ...now]);
}

function stepTexts(done: Done[], { isRepeated, brief }: Manner): string[] {
  const reports = done.flatMap((each) => reportOf(each) ?? []);
  const isPaging = isRepeated && reports.length < done.length;
  const lastPage = reports.findLastIndex(({ moved }) => moved === 'document');
  const briefCount = { none: 0, all: reports.length, 'all but the last page': lastPage }[brief];
  return done.map((each) => {
    const report = reportOf(each);
    if (!report) return each.text;
    if (reports.indexOf(report) < briefCount) return briefly(each.text, report, reports);
    return abridged(each.text, report, reports, isPaging);
  });
}

/** Cuts the longest texts to one length, so that each step keeps its first lines. */
function cutToFit(texts: string[], budget: number): string[] {
  const cut = (share: number): string[] => texts.map((text) => shorten(text, charsWithin(text, share)));
  let share = budget;
  while (share > 1 && estimateTokens(cut(share).join('\n')) > budget) share *= 0.8;
  return cut(share);
}

export async function transcript(session: Session, done: Done[], manner: Manner): Promise<string> {
  const { budget } = manner;
  const texts = stepTexts(done, manner).map((text, index) => `${index + 1}. ${text}`);
  if (manner.brief === 'all') texts.push('(Brief: snapshot shows the rest of the page.)');
  const whole = texts.join('\n');
  if (estimateTokens(whole) <= budget) return whole;
  const { path } = await saveText(session, 'batch', whole, '.txt');
  return [...cutToFit(texts, budget), '(Cut to fit. The file has all of it.)', `Saved: ${path}`].join('\n');
}
