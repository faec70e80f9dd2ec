import * as z from 'zod';
import type { Frame } from '../../browser/frames.js';
import { aim, pick, retryUntilActionable } from '../../browser/input/aim.js';
import { chord, sendKeys, standardChord } from '../../browser/input/keyboard.js';
import { clickAt } from '../../browser/input/mouse.js';
import { linkFrames } from '../../browser/reading/snapshots.js';
import { beginTracking, isInterruption, settle } from '../../browser/settling/settle.js';
import { DocumentGone, type TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import type { PageApi, Place, Typed } from '../../protocol/page.js';
import { defineAction } from '../action.js';
import { selector } from '../input.js';
import { args, literal, type PlaywrightCode, type Support } from '../playwright.js';
import { act } from '../pointing/pointer.js';
import { type Report, renderEffect, renderReport } from '../wording/report.js';
import { enter, KEY_SETTLE_MS, settleFrame } from './entry.js';
import { type FieldReport, readBackRemark, UNREAD } from './read-back.js';
import { KeyInput, TextInput } from './secrets.js';

const PICKER_TYPES = ['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range'];

const PASTE: Support = {
  functions: `async function paste(page, editor, text) {
  const isTaken = await editor.evaluate((field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    return !field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
  if (!isTaken) await page.keyboard.insertText(text);
}`,
};

function entryCode(value: string, place: Place, code: PlaywrightCode): string[] {
  const kind = code.inputType() ?? '';
  const keys = `await page.keyboard.type(${code.text(value)});`;
  const focus = `await ${code.one()}.focus(${code.options()});`;
  if (kind === 'terminal' || (place === 'caret' && !value.includes('\n'))) return [focus, keys];
  const move = { all: 'ControlOrMeta+a', end: 'ControlOrMeta+End', caret: undefined }[place];
  const start = move ? `await ${code.one()}.press(${args(literal(move), code.options())});` : focus;
  if (kind === 'drawn') {
    if (!value) return place === 'all' ? [start, 'await page.keyboard.press("Backspace");'] : [start];
    code.needs(PASTE);
    return [start, `await paste(page, ${code.one()}, ${code.text(value)});`];
  }
  if (PICKER_TYPES.includes(kind) || (place === 'all' && /^$|\n/.test(value)))
    return [`await ${code.one()}.fill(${args(code.text(value), code.options())});`];
  if (value.includes('\n')) return [start, `await page.keyboard.insertText(${code.text(value)});`];
  return [place === 'all' ? `await ${code.one()}.clear(${code.options()});` : start, keys];
}

function placeOf(input: { selector?: string; append?: boolean; atCaret?: boolean }): Place {
  if (input.append) return 'end';
  return input.atCaret || !input.selector ? 'caret' : 'all';
}

/** Follows the focus down through the frames. */
async function focusedIn(
  turn: TabCall,
): Promise<{ frame: Frame; label: string; field?: undefined; point?: undefined }> {
  const { frames } = turn.tab;
  await turn.arrived(frames.main);
  await linkFrames(turn);
  for (let frame: Frame | undefined = frames.main; frame; ) {
    const found: ReturnType<PageApi['pickFocused']> = await turn.call(frame, 'pickFocused');
    if ('label' in found) {
      turn.target ??= found.label;
      await beginTracking(turn);
      return { frame, label: found.label };
    }
    frame = frames.get(found.frameId);
  }
  throw new TabwrightError('NOT_FOUND', 'The frame that had the focus has gone.', 'Give a selector.');
}

export const type = defineAction({
  name: 'browser_type',
  description: "Replace a field's text, or with no selector type at the focus. {{secret:NAME}} enters a stored secret.",
  manual: {
    about: 'The text is then read back.',
    selector: 'The field. Without it, keys go to whatever has the focus, at the caret',
    value: 'The text',
    text: 'Another name for `value`',
    append: 'Keep the text that is there',
    atCaret: 'Type at the caret, over any selection',
    delay: 'Milliseconds between keys',
    paste: 'Enter the text at once, with no keys',
  },
  input: z
    .strictObject({
      selector: selector.optional(),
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
    playwright({ text = '', value = text, ...input }, code) {
      const place = placeOf(input);
      const toEnd = place === 'end' ? ['await page.keyboard.press("ControlOrMeta+End");'] : [];
      const entry = input.selector
        ? entryCode(value, place, code)
        : [...toEnd, `await page.keyboard.type(${code.text(value)});`];
      return input.submit ? [...entry, 'await page.keyboard.press("Enter");'] : entry;
    },
  },
  timing: 'waits',
  async run(context, { value, text: alias, ...input }): Promise<FieldReport> {
    const { first, waitMs } = context;
    const { selector, submit, delay = 0, paste = false } = input;
    const place = placeOf(input);
    const given = new TextInput(context, value ?? alias ?? '', (kept) => ({ ...input, value: kept }));
    const turn = await context.turn();
    const focus = given.usesSecret ? undefined : place;
    const target = selector
      ? await aim(turn, { selector, first, purpose: 'type', focus }, waitMs)
      : await focusedIn(turn);
    const { frame, label, point } = target;
    const text = given.textFor(frame);
    // A field may be read-only for a moment.
    const field =
      target.field ?? (await retryUntilActionable(turn, '', waitMs, () => turn.call(frame, 'focusField', place)));
    if (field.entry === 'none' && selector) {
      const hint = label.startsWith('slider')
        ? 'Use browser_press_key with ArrowRight or ArrowLeft on it, or browser_drag with a path.'
        : 'Use browser_select_option, browser_upload or browser_click. Without a selector, keys go to the focus.';
      throw new TabwrightError('NOT_INTERACTABLE', `${label} does not take text.`, hint);
    }
    await given.noteField(turn, field, label);

    const { world } = frame;
    const summary = (): string => `Typed ${given.shown} into ${label}`;
    let remark = field.entry === 'none' ? UNREAD : undefined;
    const check = async (told?: Typed): Promise<void> => {
      if (field.entry === 'none') return;
      const typed = told ?? (await turn.call(frame, 'typed', submit));
      // Some fields turn into a password only once they have the focus, or text.
      field.secret ||= typed.secret;
      await given.noteField(turn, field, label);
      remark = readBackRemark(typed, field, text, place, label);
    };
    try {
      if (field.needsPress && point) await clickAt(turn, point, {});
      await enter(turn, { frame, field, text, place, delay, paste });
      if (submit) {
        await settleFrame(turn, frame, KEY_SETTLE_MS);
        await check();
        const outcome = await act(turn, () => sendKeys(turn, chord('Enter')));
        return { ...outcome, summary: `${summary()} and pressed Enter${remark}`, isExact: remark === '' };
      }
    } catch (error) {
      if (!isInterruption(error) && !(error instanceof DocumentGone)) throw error;
    }
    const outcome = await settle(turn, {
      readBack: !frame.parent,
      check: ({ typed }) => (frame.world === world ? check(typed) : undefined),
    });
    remark ??= `; ${turn.tab.dialog ? 'a dialog opened' : 'the page moved on'} before it could be read back`;
    return { ...outcome, summary: summary() + remark, isExact: remark === '' };
  },
  render: renderEffect,
});

export const pressKey = defineAction({
  name: 'browser_press_key',
  aliases: ['press'],
  description: 'Press a key, such as Enter or ControlOrMeta+a.',
  manual: { key: 'A key, or several joined by `+`', selector: 'An element to focus first' },
  input: z.strictObject({ key: z.string().min(1).max(100), selector: selector.optional().meta({ unlisted: true }) }),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright: ({ key, selector }, code) =>
      `await ${selector ? code.one() : 'page.keyboard'}.press(${literal(standardChord(key))});`,
  },
  async run(context, input): Promise<Report> {
    const { key, selector } = input;
    const given = new KeyInput(context, input);
    const turn = await context.turn();
    await turn.arrived(turn.tab.frames.main);
    const target = selector && (await pick(turn, { selector, first: context.first }, context.waitMs));
    if (target) await turn.call(target.frame, 'focusTarget');
    const events = await given.eventsFor(turn);
    await beginTracking(turn);
    const mayScroll = /Page|Home|End|Arrow|Space|Escape|Tab| /i.test(key);
    return {
      ...(await act(turn, () => sendKeys(turn, events), { frame: mayScroll })),
      summary: `Pressed key: ${given.shown}`,
    };
  },
  render: renderReport,
});
