/** Input to the page, sent once, and what came of it. Single operations and the steps of `act` share it. */

import * as z from 'zod';
import type { ActionContext } from '../../actions/action.js';
import { selectOption } from '../../actions/fields/select.js';
import { pressKey, type } from '../../actions/fields/typing.js';
import { drag } from '../../actions/pointing/drag.js';
import { click } from '../../actions/pointing/pointer.js';
import { scroll } from '../../actions/pointing/scroll.js';
import { hasEffect, type Report } from '../../actions/wording/report.js';
import { poll } from '../../async/waiting.js';
import { pick } from '../../browser/input/aim.js';
import { chord } from '../../browser/input/keyboard.js';
import { inspect } from '../../browser/reading/inspect.js';
import { snapshot } from '../../browser/reading/snapshots.js';
import { TabwrightError } from '../../errors.js';
import { VIEW_BUDGET } from '../../protocol/text.js';
import { expectation, type Subject, unmetOf } from './checks.js';
import { ask, perform } from './operation.js';
import { selectorOf, target, targetFields } from './target.js';
import type { EffectOptions, PageInputs, Target } from './types.js';

export interface Effect {
  note: string;
  navigated: boolean;
  changed: boolean;
  cameAndWent: string[];
  unmet: string[] | undefined;
}

/** Runs before each piece of input that could commit to something, and throws to hold it back. */
export type Gate = (at: Subject | 'focus' | { x: number; y: number }, by: 'click' | 'enter') => Promise<void>;

const CLICKED_FIELD =
  'css=:is(:read-write, select, [role=textbox], [role=searchbox], [role=combobox], [role=spinbutton]):focus:hover';
const FAR = 10_000_000;
const key = z.string().min(1).max(100);
const effectFields = { expect: expectation.optional(), real: z.boolean().optional() };

export const fields = {
  click: { ...effectFields, x: z.number().optional(), y: z.number().optional(), dragTo: target.optional() },
  fill: {
    ...effectFields,
    text: z.string().max(1_000_000),
    clear: z.boolean().optional(),
    submit: z.boolean().optional(),
  },
  select: { ...effectFields, value: z.string() },
  press: {
    ...effectFields,
    key: z.union([key, z.array(key).min(1).max(50)]),
    repeat: z.int().min(1).max(50).optional(),
  },
  scroll: {
    to: z.enum(['top', 'bottom']).optional(),
    times: z.int().min(1).max(50).optional(),
    wait: z.number().min(0).max(10_000).optional(),
    ref: targetFields.ref,
    snapshotId: targetFields.snapshotId,
  },
};

async function subjectOf(context: ActionContext, given: Target): Promise<Subject> {
  const selector = await selectorOf(context, given);
  const { frame } = await ask(context, (turn) => pick(turn, { selector }, context.waitMs));
  return { selector, frame };
}

async function observed(
  context: ActionContext,
  { expect }: EffectOptions,
  subject: Subject | undefined,
  send: () => Promise<Report[]>,
): Promise<Effect> {
  const { journal } = context.session;
  // The engine reports the difference from its last view, and earlier changes are not this input's doing.
  const tab = await ask(context, (turn) =>
    snapshot(turn, { budget: VIEW_BUDGET, extent: 'default' }).then(() => turn.tab),
  );
  const [{ document, url }, { seq }] = [tab, journal];
  const reports = await send();
  const unmet = expect && (await unmetOf(context, expect, subject));
  const navigated = tab.document !== document || tab.url !== url;
  const cameAndWent = reports.flatMap((report) => report.cameAndWent);
  const changed =
    navigated ||
    reports.some(hasEffect) ||
    journal.since(seq, 'request', 'dialog', 'tab', 'download', 'chooser').length > 0;
  const note = [...new Set(reports.map(({ summary }) => summary))].join('; ');
  return { note, navigated, changed, cameAndWent, unmet };
}

export async function clickEffect(context: ActionContext, input: PageInputs['click'], gate?: Gate): Promise<Effect> {
  const { x, y, dragTo } = input;
  const point = x !== undefined && y !== undefined ? { x, y } : undefined;
  const isValid = input.target ? (x ?? y) === undefined : point && !dragTo;
  if (!isValid) throw new TabwrightError('BAD_INPUT', 'Give either a target, or both x and y. dragTo needs a target.');
  const targetSelector = dragTo && (await selectorOf(context, dragTo));
  const subject = input.target ? await subjectOf(context, input.target) : undefined;
  await gate?.(subject ?? point ?? 'focus', 'click');
  const selector = subject?.selector;
  const effect = await observed(context, input, subject, async () => [
    await (targetSelector
      ? perform(context, drag, { sourceSelector: selector, targetSelector })
      : perform(context, click, { selector, ...point })),
  ]);
  if (effect.changed) return effect;
  // A field takes the focus, which no view shows.
  return { ...effect, changed: (await ask(context, (turn) => inspect(turn, CLICKED_FIELD, 0))).count > 0 };
}

export async function fillEffect(context: ActionContext, input: PageInputs['fill'], gate?: Gate): Promise<Effect> {
  const { text, submit, clear = true } = input;
  const selector = await selectorOf(context, input.target);
  const subject = input.expect || (gate && submit) ? await subjectOf(context, input.target) : undefined;
  if (subject && submit) await gate?.(subject, 'enter');
  const send = async (): Promise<Report[]> => [
    await perform(context, type, { selector, text, submit, append: !clear }),
  ];
  return { ...(await observed(context, input, subject, send)), changed: true };
}

export async function selectEffect(context: ActionContext, input: PageInputs['select']): Promise<Effect> {
  const subject = input.expect && (await subjectOf(context, input.target));
  const selector = subject?.selector ?? (await selectorOf(context, input.target));
  const send = async (): Promise<Report[]> => [await perform(context, selectOption, { selector, value: input.value })];
  return { ...(await observed(context, input, subject, send)), changed: true };
}

export async function pressEffect(context: ActionContext, input: PageInputs['press'], gate?: Gate): Promise<Effect> {
  const keys = Array.from({ length: input.repeat ?? 1 }, () => input.key).flat();
  // A misspelt key must fail before the ones ahead of it are sent.
  for (const each of keys) chord(each);
  const subject = input.target ? await subjectOf(context, input.target) : undefined;
  if (subject && !(await ask(context, (turn) => turn.call(subject.frame, 'focusTarget'))))
    throw new TabwrightError('NOT_INTERACTABLE', 'The target does not take the focus.', 'Click it instead.');
  return observed(context, input, subject, async () => {
    const reports: Report[] = [];
    for (const each of keys) {
      if (/(enter|return|[\r\n])$/i.test(each)) await gate?.('focus', 'enter');
      if (/(space(bar)?| )$/i.test(each) && !/backspace$/i.test(each)) await gate?.('focus', 'click');
      reports.push(await perform(context, pressKey, { key: each }));
    }
    return reports;
  });
}

/** Stops early at an end that does not grow within `wait`. */
export async function scrollEffect(context: ActionContext, input: PageInputs['scroll']): Promise<string> {
  const { to = 'bottom', times = 1, wait = 700, ref, snapshotId } = input;
  if (ref)
    return (await perform(context, scroll, { selector: await selectorOf(context, { ref, snapshotId }) })).summary;
  const once = () => perform(context, scroll, { direction: to === 'top' ? 'up' : 'down', pixels: FAR });
  let note = (await once()).summary;
  for (let count = 1; count < times; count++) {
    const next = await poll(once, ({ scrolled }) => scrolled, wait, context.signal);
    if (!next.scrolled) return `${note}; the end came after ${count} of ${times}`;
    note = next.summary;
  }
  return note;
}
