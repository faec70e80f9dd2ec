/** Judges what a field holds against what was typed into it. */
import { TabwrightError } from '../../errors.js';
import type { Field, Place, Typed } from '../../protocol/page.js';
import { quote, tidy } from '../../protocol/text.js';
import type { Report } from '../wording/report.js';

export interface FieldReport extends Report {
  /** Whether the field was read back, and holds just what was given. */
  isExact: boolean;
}

const DRAWN_LINES = 3;
/** A mask's own characters, such as a country code or a unit, are there both before and after. */
const MASK_CHARS = 5;

export const UNREAD = '; the keys were sent, but could not be read back';

function essence(words: string): string {
  return words
    .normalize('NFKC')
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();
}

function linesOf(text: string): string[] {
  return text.split('\n').filter(tidy);
}

/** Editors indent as they see fit, which changes what some code means. */
function indents(text: string): string {
  return String(linesOf(text).map((line) => line.search(/\S/)));
}

/** A mask may add or drop punctuation and change case. Losing a letter or a digit is a refusal. */
function took(held: string, text: string): boolean {
  if (!tidy(text)) return !/[\p{L}\p{N}]/u.test(held);
  return essence(text) ? essence(held).includes(essence(text)) : tidy(held).includes(tidy(text));
}

/** An editor that draws only the lines near its caret shows no more than the end of a long text. */
function drewEnd(held: string, text: string): boolean {
  if (essence(held) && essence(text).endsWith(essence(held))) return true;
  const last = linesOf(text).slice(-DRAWN_LINES);
  return last.length > 0 && last.every((line) => took(held, line));
}

/** Whether some of what was to be replaced is still there beside the new text. */
function keptOld(held: string, text: string, before: string, { multiline }: Field): boolean {
  const wanted = essence(text);
  const extra = essence(held).replace(wanted, '');
  if (!multiline) return extra.length > MASK_CHARS && extra === essence(before);
  const oldLines = linesOf(before).map(essence);
  return oldLines.some((line) => !wanted.includes(line) && extra.includes(line));
}

/** What to add to a reply's first line about the value that was read back. It throws if the field refused the text. */
export function readBackRemark(typed: Typed, field: Field, text: string, place: Place, label: string): string {
  const { value, before, received, spread, excerpt, echo } = typed;
  const adds = place !== 'all';
  const shown = (held: string): string => (field.secret ? `${held.length} characters` : quote(excerpt ?? held, 210));
  if (value !== undefined && adds && !text) return '';
  if (field.entry === 'terminal') return !text || (!typed.unchanged && took(value ?? '', text)) ? '' : UNREAD;
  if (value === '' && tidy(text) && (typed.unreadable || took(echo, text))) return UNREAD;

  if (value !== undefined && !adds && !typed.unchanged && keptOld(value, text, before, field)) {
    const reason = `${label} kept some of its old text: it holds ${shown(value)}.`;
    throw new TabwrightError('VALUE_REJECTED', reason, 'Select the old text and delete it first.');
  }
  // Words that were there already are no proof that they were added.
  if (value !== undefined && !(adds && typed.unchanged)) {
    const isExact = tidy(value) === tidy(text) && (!field.multiline || indents(value) === indents(text));
    if (isExact && (place !== 'end' || field.empty)) return '';
    const isTaken = took(value, text) || (adds && !tidy(text));
    // A card's field may group its digits, whereas a password must stay as it was typed.
    const mayDiffer = adds || !field.secret || /^[\d -]+$/.test(text);
    if (isTaken && mayDiffer) return `; it now holds ${shown(value)}`;
    if (typed.partial && !typed.unchanged && drewEnd(value, text))
      return `; only its end could be read back: ${shown(value)}`;
  }
  // A field that hands the focus on keeps the start of the text. One that lost the focus before it got none.
  const isHandedOn = value === undefined || (spread && value !== '' && (!typed.unchanged || took(text, value)));
  const isElsewhere = took(received, text);
  if (isHandedOn && isElsewhere) return '';
  const reason = `${label} did not take the text: it holds ${shown(value ?? received)}.`;
  const hint =
    spread && isElsewhere
      ? 'The page moved the focus, and another field has the text. Take a snapshot.'
      : 'Check the format and length that it accepts.';
  throw new TabwrightError('VALUE_REJECTED', reason, hint);
}
