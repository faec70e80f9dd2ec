/** Input to the page, sent once, and what came of it. Single operations and the steps of `act` share it. */
import type { ActionContext } from '../../actions/action.js';
import { dialog } from '../../actions/dialog.js';
import { selectOption } from '../../actions/fields/select.js';
import { pressKey, type } from '../../actions/fields/typing.js';
import { upload } from '../../actions/fields/upload.js';
import { drag } from '../../actions/pointing/drag.js';
import { click, hover } from '../../actions/pointing/pointer.js';
import { scroll } from '../../actions/pointing/scroll.js';
import { hasEffect, type Report } from '../../actions/wording/report.js';
import { poll } from '../../async/waiting.js';
import { pick } from '../../browser/input/aim.js';
import { chord } from '../../browser/input/keyboard.js';
import { inspect } from '../../browser/reading/inspect.js';
import { snapshot } from '../../browser/reading/snapshots.js';
import { TabwrightError } from '../../errors.js';
import type { Point } from '../../protocol/page.js';
import { VIEW_BUDGET } from '../../protocol/text.js';
import { ask, perform } from './calls.js';
import { type Subject, unmetOf } from './checks.js';
import { scripted } from './reading.js';
import { selectorOf } from './target.js';
import type { EffectOptions, PageInputs, Target } from './types.js';

export interface Effect {
  note: string;
  navigated: boolean;
  changed: boolean;
  cameAndWent: string[];
  unmet: string[] | undefined;
}

/** Runs before each piece of input that could commit to something, and throws to hold it back. */
export type Gate = (at: Subject | 'focus' | Point, by: 'click' | 'enter') => Promise<void>;

const CLICKED_FIELD =
  'css=:is(:read-write, select, [role=textbox], [role=searchbox], [role=combobox], [role=spinbutton]):focus:hover';
const FAR = 10_000_000;

export async function picked(context: ActionContext, selector: string): Promise<Subject> {
  const { frame } = await ask(context, (turn) => pick(turn, { selector }, context.waitMs));
  return { selector, frame };
}

async function subjectOf(context: ActionContext, given: Target | undefined): Promise<Subject | undefined> {
  return given ? picked(context, await selectorOf(context, given)) : undefined;
}

async function observed(
  context: ActionContext,
  { expect }: EffectOptions,
  subject: Subject | undefined,
  send: () => Promise<Report | Report[]>,
): Promise<Effect> {
  const { journal } = context.session;
  const tab = await context.session.currentTab();
  // The engine reports the difference from its last view, and cannot tell who loaded a page or set a field since then.
  const isStale =
    context.session.state(scripted).delete(tab) || tab.told.document !== tab.document || tab.told.url !== tab.url;
  if (isStale && !tab.dialog) await ask(context, (turn) => snapshot(turn, { budget: VIEW_BUDGET, extent: 'default' }));
  const { document, url } = tab;
  const { seq } = journal;
  const reports = [await send()].flat();
  const unmet = expect && (await unmetOf(context, expect, subject));
  const navigated = tab.document !== document || tab.url !== url;
  const events = journal.since(seq, 'request', 'dialog', 'tab', 'download', 'chooser');
  const changed = navigated || reports.some(hasEffect) || events.length > 0;
  const note = [...new Set(reports.map(({ summary }) => summary))].join('; ');
  return { note, navigated, changed, unmet, cameAndWent: reports.flatMap((report) => report.cameAndWent) };
}

export async function clickEffect(context: ActionContext, input: PageInputs['click'], gate?: Gate): Promise<Effect> {
  const { x, y, dragTo } = input;
  const point = x !== undefined && y !== undefined ? { x, y } : undefined;
  const isValid = input.target ? (x ?? y) === undefined : point && !dragTo;
  if (!isValid) throw new TabwrightError('BAD_INPUT', 'Give either a target, or both x and y. dragTo needs a target.');
  const targetSelector = dragTo && (await selectorOf(context, dragTo));
  const subject = await subjectOf(context, input.target);
  await gate?.(subject ?? point ?? 'focus', 'click');
  const effect = await observed(context, input, subject, () =>
    targetSelector
      ? perform(context, drag, { sourceSelector: subject?.selector, targetSelector })
      : perform(context, click, { selector: subject?.selector, ...point }),
  );
  // A field takes the focus, which no view shows.
  effect.changed ||= (await ask(context, (turn) => inspect(turn, CLICKED_FIELD, 0))).count > 0;
  return effect;
}

export async function hoverEffect(context: ActionContext, { x, y, ...input }: PageInputs['hover']): Promise<Effect> {
  const subject = await subjectOf(context, input.target);
  return observed(context, input, subject, () => perform(context, hover, { selector: subject?.selector, x, y }));
}

export async function fillEffect(context: ActionContext, input: PageInputs['fill'], gate?: Gate): Promise<Effect> {
  const { text, submit, clear = true } = input;
  const subject = input.expect || (gate && submit) ? await subjectOf(context, input.target) : undefined;
  const selector = subject?.selector ?? (await selectorOf(context, input.target));
  if (subject && submit) await gate?.(subject, 'enter');
  const send = (): Promise<Report> => perform(context, type, { selector, text, submit, append: !clear });
  return { ...(await observed(context, input, subject, send)), changed: true };
}

export async function selectEffect(context: ActionContext, input: PageInputs['select']): Promise<Effect> {
  const subject = input.expect && (await subjectOf(context, input.target));
  const selector = subject?.selector ?? (await selectorOf(context, input.target));
  const send = (): Promise<Report> => perform(context, selectOption, { selector, value: input.value });
  return { ...(await observed(context, input, subject, send)), changed: true };
}

export async function uploadEffect(context: ActionContext, { paths, ...input }: PageInputs['upload']): Promise<Effect> {
  const subject = await subjectOf(context, input.target);
  return observed(context, input, subject, () => perform(context, upload, { selector: subject?.selector, paths }));
}

export async function dialogEffect(context: ActionContext, input: PageInputs['dialog']): Promise<Effect> {
  // The engine would go on to the dialog of another page, which may be another space's.
  if (!context.session.active?.dialog) throw new TabwrightError('NO_DIALOG', 'No dialog is open in this page.');
  const send = (): Promise<Report> => perform(context, dialog, { accept: input.accept, text: input.text });
  return { ...(await observed(context, input, undefined, send)), changed: true };
}

export async function pressEffect(context: ActionContext, input: PageInputs['press'], gate?: Gate): Promise<Effect> {
  const keys = Array.from({ length: input.repeat ?? 1 }, () => input.key).flat();
  // A misspelt key must fail before the ones ahead of it are sent.
  for (const each of keys) chord(each);
  const subject = await subjectOf(context, input.target);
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
