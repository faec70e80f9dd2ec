/** Puts text into the field that has the focus, in the way that its kind needs. */

import { pause } from '../../async/waiting.js';
import type { Frame } from '../../browser/frames.js';
import { chord, goToEnd, insertText, keystrokes, selectAll, sendKeys } from '../../browser/input/keyboard.js';
import type { TabCall } from '../../browser/tab-call.js';
import type { Field, Place } from '../../protocol/page.js';

/** Longer text goes in as a paste would, since nobody's key handlers need each letter of an essay. */
const MOST_KEYS = 120;
export const KEY_SETTLE_MS = 300;
const MASK_SETTLE_MS = 30;

export interface Entry {
  frame: Frame;
  field: Field;
  text: string;
  place: Place;
  delay: number;
  paste: boolean;
}

/** Masks for phones, cards and dates often put the caret right only a moment after each key. */
function mayBeMasked(text: string): boolean {
  return /^[\d\s()+./:-]{4,30}$/.test(text);
}

/** Waits out a step in the middle of an action, and leaves its changes for the action's reply. */
export function settleFrame(turn: TabCall, frame: Frame, capMs: number, atLeastMs = 0): Promise<unknown> {
  const { whileClockRuns, waitBudget } = turn.clock;
  const { isDrawn } = turn.tab;
  return whileClockRuns(() =>
    Promise.all([
      turn.call(frame, 'settle', { capMs: waitBudget(capMs), isDrawn }),
      pause(waitBudget(atLeastMs), turn.signal),
    ]),
  );
}

async function oneByOne(turn: TabCall, { frame, field, delay }: Entry, text: string): Promise<void> {
  for (const char of text) {
    await sendKeys(turn, keystrokes(char));
    await settleFrame(turn, frame, field.narrow ? KEY_SETTLE_MS : MASK_SETTLE_MS, delay);
  }
}

/** Where there is no value to replace, each key counts as it is, and a line break is Enter. */
async function stream(turn: TabCall, entry: Entry): Promise<void> {
  for (const piece of entry.text.split(/(\r\n|[\r\n\t])/).filter(Boolean)) {
    const isInserted = entry.field.entry === 'terminal' && (piece.length > MOST_KEYS || /[^ -~]/.test(piece));
    if (/^[\r\n\t]/.test(piece)) await sendKeys(turn, chord(piece === '\t' ? 'Tab' : 'Enter'));
    else if (entry.delay) await oneByOne(turn, entry, piece);
    else if (isInserted) await insertText(turn, piece);
    else await sendKeys(turn, keystrokes(piece));
  }
}

async function clearingKeys(
  turn: TabCall,
  { field, place }: Entry,
  deletes: boolean,
): Promise<ReturnType<typeof chord>> {
  if (field.empty || place === 'caret') return [];
  if (place === 'end') return field.editor && field.multiline ? goToEnd(turn) : [];
  return [...(field.multiline ? selectAll() : []), ...(deletes ? chord('Backspace') : [])];
}

export async function enter(turn: TabCall, entry: Entry): Promise<void> {
  const { frame, field, text, place, delay, paste } = entry;
  turn.acted = true;
  if (field.entry === 'picker') return turn.call(frame, 'setValue', text);
  if (field.entry === 'terminal' || field.entry === 'none') return stream(turn, entry);
  const isDrawn = field.entry === 'drawn';
  // A code editor indents, closes brackets and accepts suggestions as keys come. Only at the caret is that wanted.
  const needsNoKeys = paste || field.entry === 'text' || (isDrawn && place !== 'caret');
  const isPasted = (needsNoKeys && text !== '' && !delay) || text.length > MOST_KEYS || /[\n\r\t]/.test(text);
  const clear = await clearingKeys(turn, entry, !isPasted);
  if (isPasted) {
    await sendKeys(turn, clear);
    const isTaken = isDrawn && (await turn.call(frame, 'paste', text));
    if (!isTaken) await insertText(turn, text);
  } else if (field.narrow || delay || mayBeMasked(text)) {
    await sendKeys(turn, clear);
    await oneByOne(turn, entry, text);
  } else await sendKeys(turn, [...clear, ...keystrokes(text)]);
}
