/** Fills one field of any kind, by the action that the kind needs. */

import * as z from 'zod';
import type { Frame } from '../../browser/frames.js';
import { retryUntilActionable } from '../../browser/input/aim.js';
import { inFrameOf } from '../../browser/reading/snapshots.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode, TabwrightError } from '../../errors.js';
import { SECRET_PLACEHOLDER } from '../../policy/redactor.js';
import { type FieldPlan, YES_WORDS } from '../../protocol/fields.js';
import { quote } from '../../protocol/text.js';
import { parseLine, type ViewLine } from '../../protocol/view-line.js';
import type { ActionContext } from '../action.js';
import { selector } from '../input.js';
import { renderEffect } from '../wording/report.js';
import type { FieldReport } from './read-back.js';

const LAST_TRY_MS = 250;

export const FormField = z
  .strictObject({
    selector,
    value: z.string().optional(),
    values: z.array(z.string()).max(200).optional(),
    type: z.enum(['text', 'select', 'checkbox', 'radio']).optional().meta({ unlisted: true }),
  })
  .refine(({ value, values }) => (value === undefined) !== (values === undefined), 'Give value or values');

export interface Filling {
  /** Where the field is. */
  frame: Frame;
  /** The first line of each action's reply. */
  summaries: string[];
  /** What those replies said besides that the field took its value. */
  changes: string[];
}

interface FillOptions {
  timeout: number;
  append?: boolean;
  /** Runs before a toggle is set, and throws to hold it back. */
  beforeCheck?(selector: string): Promise<void>;
}

type Field = z.output<typeof FormField>;

/** A kind that the caller gave settles only what the page leaves open. */
function kindOf({ type, value }: Field, { kind }: FieldPlan): FieldPlan['kind'] {
  if ((type === 'checkbox' || type === 'radio') && kind !== 'check')
    throw new TabwrightError('BAD_INPUT', `It is not a ${type === 'radio' ? 'radio button' : 'checkbox'}.`);
  if (kind === 'suggest' && (type === 'text' || !value || value.match(SECRET_PLACEHOLDER))) return 'text';
  return type === 'select' && (kind === 'text' || kind === 'suggest') ? 'select' : kind;
}

export async function fillField(context: ActionContext, field: Field, options: FillOptions): Promise<Filling> {
  const { selector, value = '', values } = field;
  const { append, beforeCheck } = options;
  let { timeout } = options;
  const turn = await context.turn();
  const request = { selector, first: context.first, values: values ?? [value], isList: values !== undefined };
  const [frame, plan] = await retryUntilActionable(turn, selector, timeout, () =>
    inFrameOf(turn, selector, (each) => turn.call(each, 'planField', request)),
  ).catch((error): [Frame, FieldPlan] => {
    if (!hasCode(error, 'NOT_FOUND')) throw error;
    // The action then fails in its turn, and a recording keeps it as a step.
    timeout = Math.min(timeout, LAST_TRY_MS);
    return [turn.tab.frames.main, planUnseen(field)];
  });
  const kind = kindOf(field, plan);
  const filling: Filling = { frame, summaries: [], changes: [] };
  const run = async (action: string, input: object): Promise<void> => {
    const { data, text } = await context.run<Partial<FieldReport>>(action, { selector, timeout, ...input });
    const [summary = '', ...changes] = text.split('\n');
    filling.summaries.push(summary);
    filling.changes.push(...(data.isExact === false ? [summary] : []), ...changes);
  };

  for (const { ref = selector, checked } of plan.kind === 'check' ? plan.toggles : []) {
    await beforeCheck?.(ref);
    await run('browser_check', { selector: ref, checked });
  }
  if (kind === 'file') await run('browser_upload', { paths: request.values });
  if (kind === 'select') await run('browser_select_option', values ? { values } : { value });
  if (kind === 'text' || kind === 'suggest') await run('browser_type', { value, ...(append && { append }) });
  if (kind === 'suggest' && (await offers(await context.turn(), frame, value))) {
    const { data, text } = await context.run<FieldReport>('browser_select_option', { selector, value, timeout });
    filling.summaries = [data.summary];
    // The list that the text brought up has closed again, so neither its coming nor its going is news.
    const isOutdated = ({ role, ref = 0 }: ViewLine): boolean => role === 'listbox' || data.goneRefs.includes(ref);
    const notes = text.split('\n').slice(renderEffect(data).split('\n').length);
    const changes = renderEffect({ ...data, goneRefs: [], goneText: 0 })
      .split('\n')
      .slice(data.isExact ? 1 : 0);
    filling.changes = [...filling.changes.filter((line) => !isOutdated(parseLine(line))), ...changes, ...notes];
  } else if (kind === 'suggest') filling.changes.push(`No option matches ${quote(value)}, so it is only typed.`);
  return filling;
}

/** For a field that is not in the page, only the caller can say what kind it is. */
function planUnseen({ type, value = '', values }: Field): FieldPlan {
  if (type === 'checkbox' || type === 'radio')
    return { kind: 'check', toggles: [{ ref: undefined, checked: type === 'radio' || YES_WORDS.test(value.trim()) }] };
  return { kind: values ? 'select' : 'text' };
}

/** Whether the field that has just been typed into offers its text as an option. */
async function offers(turn: TabCall, frame: Frame, text: string): Promise<boolean> {
  const dropdown = await turn.call(frame, 'drawnDropdown');
  return Boolean(dropdown?.isOpen && (await turn.call(frame, 'findOption', text)));
}
