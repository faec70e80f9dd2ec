import * as z from 'zod';
import { aim, pick } from '../browser/aim.js';
import type { Frame } from '../browser/frames.js';
import { chord, goToEnd, keystrokes, selectAll, sendKeys } from '../browser/keyboard.js';
import { arm, isInterruption, settle } from '../browser/settle.js';
import { DocumentGone, type Turn } from '../browser/turn.js';
import { pause } from '../browser/waiting.js';
import { TabwrightError } from '../errors.js';
import type { Field, Place, Typed } from '../protocol/page.js';
import { quote, tidy } from '../protocol/text.js';
import { defineAction } from './action.js';
import { selector } from './input.js';
import { literal } from './playwright.js';
import { act } from './pointer.js';
import { type Report, renderEffect, renderReport } from './report.js';
import { KeyInput, TextInput } from './secrets.js';

/** Longer text goes in as a paste would, since nobody's key handlers need each letter of an essay. */
const MOST_KEYS = 120;
const KEY_SETTLE_MS = 300;
const MASK_SETTLE_MS = 30;
const DRAWN_LINES = 3;
const PICKER_TYPES = ['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range'];

interface Entry {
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

function settleFrame(turn: Turn, frame: Frame, capMs: number, atLeastMs = 0): Promise<unknown> {
  const { lapse, patience } = turn.pace;
  const { isDrawn } = turn.tab;
  return lapse(() =>
    Promise.all([
      turn.call(frame, 'settle', { capMs: patience(capMs), isDrawn }),
      pause(patience(atLeastMs), turn.signal),
    ]),
  );
}

async function enter(turn: Turn, { frame, field, text, place, delay, paste }: Entry): Promise<void> {
  turn.acted = true;
  if (field.entry === 'picker') return turn.call(frame, 'setValue', text);
  const isPasted =
    ((paste || field.entry === 'text') && text !== '' && !delay) || text.length > MOST_KEYS || /[\n\r\t]/.test(text);
  const before = {
    all: [...(field.multiline ? selectAll() : []), ...(isPasted ? [] : chord('Backspace'))],
    end: field.editor && field.multiline ? goToEnd() : [],
    caret: [],
  };
  const clear = field.empty ? [] : before[place];
  if (isPasted) {
    await sendKeys(turn, clear);
    await turn.send('Input.insertText', { text });
  } else if (field.narrow || delay || mayBeMasked(text)) {
    const capMs = field.narrow ? KEY_SETTLE_MS : MASK_SETTLE_MS;
    await sendKeys(turn, clear);
    for (const char of text) {
      await sendKeys(turn, keystrokes(char));
      await settleFrame(turn, frame, capMs, delay);
    }
  } else await sendKeys(turn, [...clear, ...keystrokes(text)]);
}

function essence(words: string): string {
  return words
    .normalize('NFKC')
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();
}

/** Editors indent as they see fit, which changes what some code means. */
function indents(text: string): string {
  return String(
    text
      .split('\n')
      .filter(tidy)
      .map((line) => line.search(/\S/)),
  );
}

/** An editor that draws only the lines near its caret shows no more than the end of a long text. */
function drewEnd(held: string, text: string): boolean {
  const last = text.split('\n').filter(tidy).slice(-DRAWN_LINES);
  return last.length > 0 && last.every((line) => took(held, line));
}

/** A mask may add or drop punctuation and change case. Losing a letter or a digit is a refusal. */
function took(held: string, text: string): boolean {
  if (!tidy(text)) return !/[\p{L}\p{N}]/u.test(held);
  return essence(text) ? essence(held).includes(essence(text)) : tidy(held).includes(tidy(text));
}

/** What to add to the first line about the value that was read back. */
function verdict(typed: Typed, { text, field, place }: Entry, label: string): string {
  const { value, received, spread, excerpt } = typed;
  const adds = place !== 'all';
  const shown = (held: string): string => (field.secret ? `${held.length} characters` : quote(excerpt ?? held, 210));
  if (value !== undefined && adds && !text) return '';
  // Words that were there already are no proof that they were added.
  if (value !== undefined && !(adds && typed.unchanged)) {
    const isExact = tidy(value) === tidy(text) && (!field.multiline || indents(value) === indents(text));
    if (isExact && (place !== 'end' || field.empty)) return '';
    const isTaken = took(value, text) || (adds && !tidy(text));
    if (isTaken && (adds || !field.secret)) return `; it now holds ${shown(value)}`;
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

export const type = defineAction({
  name: 'browser_type',
  description: "Replace a field's text. {{secret:NAME}} enters a stored secret.",
  manual: {
    about: 'The text is then read back.',
    selector: 'The field',
    value: 'The text',
    text: 'Another name for `value`',
    append: 'Keep the text that is there',
    atCaret: 'Type at the caret, over any selection',
    delay: 'Milliseconds between keys',
    paste: 'Enter the text at once, with no keys',
  },
  input: z
    .strictObject({
      selector,
      value: z.string().max(1_000_000).optional(),
      text: z.string().max(1_000_000).optional(),
      submit: z.boolean().optional().describe('then press Enter'),
      append: z.boolean().optional(),
      atCaret: z.boolean().optional(),
      delay: z.number().min(0).max(10_000).optional().meta({ unlisted: true }),
      paste: z.boolean().optional().meta({ unlisted: true }),
    })
    .refine(
      ({ value, text }) => (value ?? text) !== undefined && (value ?? text) === (text ?? value),
      'Give value or text',
    )
    .refine(({ append, atCaret }) => !(append && atCaret), 'Give append or atCaret, not both'),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ text = '', value = text, append, atCaret, submit }, code) {
      const isFilled = PICKER_TYPES.includes(code.inputType() ?? '') || (!append && !atCaret && /^$|\n/.test(value));
      const start = atCaret ? 'focus()' : append ? 'press("ControlOrMeta+End")' : `clear(${code.options()})`;
      const entry = isFilled
        ? [`await ${code.one()}.fill(${code.text(value)});`]
        : [`await ${code.one()}.${start};`, `await page.keyboard.type(${code.text(value)});`];
      return submit ? [...entry, 'await page.keyboard.press("Enter");'] : entry;
    },
  },
  timing: 'waits',
  async run(context, { value, text: alias, ...input }): Promise<Report> {
    const { first, waitMs } = context;
    const { selector, submit, append, atCaret, delay = 0, paste = false } = input;
    const place: Place = atCaret ? 'caret' : append ? 'end' : 'all';
    const given = new TextInput(context, value ?? alias ?? '', (kept) => ({ ...input, value: kept }));
    const turn = await context.turn();
    const focus = given.usesSecret ? undefined : place;
    const { frame, label, field: focused } = await aim(turn, { selector, first, purpose: 'type', focus }, waitMs);
    const text = given.textFor(frame);
    const field = focused ?? (await turn.call(frame, 'focusField', place));
    await given.noteField(turn, field, label);

    const { world } = frame;
    const entry = { frame, field, text, place, delay, paste };
    const summary = (): string => `Typed ${given.shown} into ${label}`;
    let readBack: string | undefined;
    const check = async (told?: Typed): Promise<void> => {
      const typed = told ?? (await turn.call(frame, 'typed'));
      // Some fields turn into a password only once they have the focus, or text.
      field.secret ||= typed.secret;
      await given.noteField(turn, field, label);
      readBack = verdict(typed, entry, label);
    };
    try {
      await enter(turn, entry);
      if (submit) {
        await settleFrame(turn, frame, KEY_SETTLE_MS);
        await check();
        return {
          ...(await act(turn, () => sendKeys(turn, chord('Enter')))),
          summary: `${summary()} and pressed Enter${readBack}`,
        };
      }
    } catch (error) {
      if (!isInterruption(error) && !(error instanceof DocumentGone)) throw error;
    }
    const outcome = await settle(turn, {
      readBack: !frame.parent,
      check: ({ typed }) => (frame.world === world ? check(typed) : undefined),
    });
    readBack ??= `; ${turn.tab.dialog ? 'a dialog opened' : 'the page moved on'} before it could be read back`;
    return { ...outcome, summary: summary() + readBack };
  },
  render: renderEffect,
});

export const pressKey = defineAction({
  name: 'browser_press_key',
  aliases: ['press'],
  description: 'Press a key, such as Enter or Control+a.',
  manual: { key: 'A key, or several joined by `+`', selector: 'An element to focus first' },
  input: z.strictObject({ key: z.string().min(1).max(100), selector: selector.optional().meta({ unlisted: true }) }),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright: ({ key, selector }, code) =>
      `await ${selector ? code.one() : 'page.keyboard'}.press(${literal(key.replace(/^ctrl\+/i, 'Control+'))});`,
  },
  async run(context, input): Promise<Report> {
    const { key, selector } = input;
    const given = new KeyInput(context, input);
    const turn = await context.turn();
    await turn.arrived(turn.tab.frames.main);
    const target = selector && (await pick(turn, { selector, first: context.first }, context.waitMs));
    if (target) await turn.call(target.frame, 'focusTarget');
    const events = await given.eventsFor(turn);
    await arm(turn);
    const mayScroll = /Page|Home|End|Arrow|Space|Escape|Tab| /i.test(key);
    return {
      ...(await act(turn, () => sendKeys(turn, events), { frame: mayScroll })),
      summary: `Pressed key: ${given.shown}`,
    };
  },
  render: renderReport,
});
