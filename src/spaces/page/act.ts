/** Runs a list of steps, and stops at the first that fails, does nothing or would commit to something. */
import type { ActionContext } from '../../actions/action.js';
import { query } from '../../actions/extras/query.js';
import { fillField } from '../../actions/fields/fill.js';
import { navigate } from '../../actions/navigating/navigation.js';
import { cut } from '../../actions/translation.js';
import type { Frame } from '../../browser/frames.js';
import { fromChild } from '../../browser/reading/snapshots.js';
import { hasCode, TabwrightError, toTabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import { ask, perform } from './calls.js';
import { holds, unmetOf } from './checks.js';
import * as effects from './effects.js';
import { spaceErrorCode } from './error-code.js';
import { hasTarget, type Parsed } from './inputs.js';
import { arrivalNote, snap } from './snap.js';
import { selectorOf } from './target.js';
import type { ActOptions, ActResult, ActStop, Condition, PlainStep, TargetFields, Timed } from './types.js';
import { appearance, idleness } from './waiting.js';

type StepOf<Kind> = PlainStep & { do: Kind };
type Done = Omit<ActResult['steps'][number], 'do'>;

const MAX_EXECUTED = 60;
const READ_CHARS = 20_000;

class Stop extends Error {
  constructor(
    readonly reason: ActStop,
    message: string,
  ) {
    super(message);
  }
}

function gateOf(context: ActionContext): effects.Gate {
  return async (at, by) => {
    const label = await ask(context, async (turn) => {
      const { frames } = turn.tab;
      const focusedIn = (frame: Frame) => fromChild(turn.call(frame, 'consequence', 'focus', by));
      if (at === 'focus') return (await Promise.all(frames.all().map(focusedIn))).find(Boolean);
      if ('frame' in at) return turn.call(at.frame, 'consequence', 'target', by);
      // What lies under a point inside a frame is not known, so it counts as consequential.
      const under = await turn.call(frames.main, 'describePoint', at);
      return under.isEmbedded ? under.label : turn.call(frames.main, 'consequence', at, by);
    });
    if (label)
      throw new Stop('sensitive', `${label} may submit, pay or delete. Use it by itself, or pass allowSensitive.`);
  };
}

function judged({ note, changed, unmet }: Pick<effects.Effect, 'note' | 'changed' | 'unmet'>): Done {
  if (unmet?.length) throw new Stop('expect', `${note}, but ${unmet.join('; ')}.`);
  if (!changed && !unmet) throw new Stop('no-effect', `${note}, but no change was seen.`);
  return { note };
}

async function read(context: ActionContext, { attr, contains }: StepOf<'read'>, selector: string): Promise<Done> {
  const extract = { value: attr ? `@${attr}` : '.' };
  const [row] = (await context.run(query, { selector, contains, extract, limit: 1 })).data.rows;
  if (typeof row !== 'object') throw new TabwrightError('NOT_FOUND', `There is nothing to read at ${quote(selector)}.`);
  const value = typeof row.value === 'string' ? cut(context, row.value, READ_CHARS).text : null;
  return { note: `Read ${JSON.stringify(value)}`, value };
}

class StepRun {
  readonly done: ActResult['steps'] = [];

  constructor(
    private readonly context: ActionContext,
    private readonly options: ActOptions,
  ) {}

  async take(step: Parsed<'act'>['steps'][number]): Promise<void> {
    if (step.do === 'if') return this.#all((await this.#holds(step.cond)) ? step.then : step.else);
    if (step.do !== 'repeat') return this.#all([step]);
    const isOver = async (): Promise<boolean> => step.until !== undefined && this.#holds(step.until);
    for (let round = 0; round < step.max; round++) {
      if (await isOver()) return;
      await this.#all(step.steps);
    }
    if (step.until && !(await isOver())) throw new Stop('until', `until did not hold after ${step.max} rounds.`);
  }

  async #all(list: PlainStep[] = []): Promise<void> {
    for (const step of list) {
      if (this.done.length >= MAX_EXECUTED) throw new Stop('limit', `An act runs ${MAX_EXECUTED} steps at most.`);
      const timeout = 'timeout' in step ? step.timeout : undefined;
      const context = timeout === undefined ? this.context : { ...this.context, timeoutMs: timeout, waitMs: timeout };
      this.done.push({ do: step.do, ...(await this.#one(context, step)) });
      context.progress(step.do, this.done.length);
    }
  }

  #target({ ref, snapshotId = this.options.snapshotId, selector, find }: TargetFields & Timed): TargetFields {
    return { ref, snapshotId, selector, find };
  }

  #holds(condition: Condition): Promise<boolean> {
    return holds(this.context, { ...condition, ...this.#target(condition) });
  }

  async #one(context: ActionContext, step: PlainStep): Promise<Done> {
    const gate = this.options.allowSensitive ? undefined : gateOf(context);
    const target = this.#target(step.do === 'assert' ? {} : step);
    const aimed = hasTarget(target) ? target : undefined;
    switch (step.do) {
      case 'click':
        return judged(await effects.clickEffect(context, { ...step, target: aimed }, gate));
      case 'type':
        return judged(await effects.fillEffect(context, { ...step, target }, gate));
      case 'select':
        return judged(await effects.selectEffect(context, { ...step, target }));
      case 'key': {
        const effect = await effects.pressEffect(context, { ...step, target: aimed }, gate);
        // Most keys move only the focus or the caret, which no view shows.
        return judged({ ...effect, changed: effect.changed || !/enter$/i.test(String(step.key)) });
      }
      case 'fill':
        return this.#fill(context, step, gate);
      case 'read':
        return read(context, step, await selectorOf(context, aimed ?? 'body'));
      case 'scroll':
        return { note: await effects.scrollEffect(context, { ...step, snapshotId: target.snapshotId }) };
      case 'wait': {
        const { for: kind = 'selector', value } = step;
        return { note: await (kind === 'idle' || !value ? idleness(context) : appearance(context, kind, value)) };
      }
      case 'navigate': {
        const arrival = await perform(context, navigate, { url: step.url });
        if (!arrival.arrived) throw new Stop('no-effect', arrivalNote(arrival));
        return { note: arrivalNote(arrival) };
      }
      case 'assert':
        if (await this.#holds(step.cond)) return { note: 'The condition holds' };
        throw new Stop('assert', `The condition ${JSON.stringify(step.cond)} does not hold.`);
    }
  }

  async #fill(context: ActionContext, { fields, expect }: StepOf<'fill'>, gate?: effects.Gate): Promise<Done> {
    const notes: string[] = [];
    const beforeCheck = async (toggle: string): Promise<void> => gate?.(await effects.picked(context, toggle), 'click');
    for (const field of fields) {
      const { checked, clear, text = field.value ?? '' } = field;
      const selector = await selectorOf(context, this.#target(field));
      const entry = checked === undefined ? { value: text } : { value: String(checked), type: 'checkbox' as const };
      const options = { timeout: context.waitMs, append: clear === false, beforeCheck };
      notes.push(...(await fillField(context, { selector, ...entry }, options)).summaries);
    }
    return judged({ note: notes.join('; '), changed: true, unmet: expect && (await unmetOf(context, expect)) });
  }
}

function stopAt(index: number, error: unknown): NonNullable<ActResult['stopped']> {
  if (error instanceof Stop) return { index, reason: error.reason, message: error.message };
  return { index, reason: 'error', message: toTabwrightError(error).message, code: spaceErrorCode(error) };
}

export async function act(context: ActionContext, { steps, ...options }: Parsed<'act'>): Promise<ActResult> {
  const run = new StepRun(context, options);
  let stopped: ActResult['stopped'];
  for (const [index, step] of steps.entries()) {
    try {
      await run.take(step);
    } catch (error) {
      // Without control of the page there is no snapshot to return.
      if (context.signal.aborted || hasCode(error, 'SPACE_STOPPED', 'STOPPED', 'DISCONNECTED')) throw error;
      stopped = stopAt(index, error);
      break;
    }
  }
  const doneCount = run.done.length;
  const lead = [
    stopped ? `Stopped at step ${stopped.index + 1}: ${stopped.message}` : `Completed ${doneCount} steps`,
    ...run.done.map(({ note }, index) => `${index + 1}. ${note}`),
  ];
  const page = await snap(context, lead).catch((error) => {
    const { code, reason, hint } = toTabwrightError(error);
    throw new TabwrightError(code, `${reason} Before that, ${doneCount} steps were done.`, hint);
  });
  return { ...page, completed: !stopped, doneCount, steps: run.done, ...(stopped && { stopped }) };
}
