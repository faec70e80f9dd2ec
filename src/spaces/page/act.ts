/** Runs a list of steps, and stops at the first that fails, does nothing or would commit to something. */
import * as z from 'zod';
import type { ActionContext } from '../../actions/action.js';
import { fillField } from '../../actions/fields/fill.js';
import { navigate } from '../../actions/navigating/navigation.js';
import { pick } from '../../browser/input/aim.js';
import { fromChild } from '../../browser/reading/snapshots.js';
import { hasCode, TabwrightError, toTabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import { holds, unmetOf } from './checks.js';
import { clickEffect, type Effect, fillEffect, type Gate, pressEffect, scrollEffect, selectEffect } from './effects.js';
import { spaceErrorCode } from './error-code.js';
import { arrivalNote } from './interaction.js';
import { ask, cut, operation, perform } from './operation.js';
import { rowsOf } from './reading.js';
import { snap } from './snap.js';
import { type ParsedPlainStep, type ParsedStep, steps } from './steps.js';
import { hasTarget, selectorOf } from './target.js';
import type { ActOptions, ActResult, ActStop, Condition, TargetFields } from './types.js';
import { appearance, idleness } from './waiting.js';

type StepOf<Kind> = ParsedPlainStep & { do: Kind };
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

function gateOf(context: ActionContext): Gate {
  return async (at, by) => {
    const label = await ask(context, async (turn) => {
      const { frames } = turn.tab;
      if (at === 'focus')
        return (
          await Promise.all(frames.all().map((frame) => fromChild(turn.call(frame, 'consequence', at, by))))
        ).find(Boolean);
      if ('frame' in at) return turn.call(at.frame, 'consequence', 'target', by);
      // What lies under a point inside a frame is not known, so it counts as consequential.
      const under = await turn.call(frames.main, 'describePoint', at);
      return under.isEmbedded ? under.label : turn.call(frames.main, 'consequence', at, by);
    });
    if (label)
      throw new Stop('sensitive', `${label} may submit, pay or delete. Use it by itself, or pass allowSensitive.`);
  };
}

function judged({ note, changed, unmet }: Effect, mustChange = true): Done {
  if (unmet?.length) throw new Stop('expect', `${note}, but ${unmet.join('; ')}.`);
  if (mustChange && !changed && !unmet) throw new Stop('no-effect', `${note}, but no change was seen.`);
  return { note };
}

class StepRun {
  readonly done: ActResult['steps'] = [];

  constructor(
    private readonly context: ActionContext,
    private readonly options: ActOptions,
  ) {}

  async take(step: ParsedStep): Promise<void> {
    if (step.do === 'if') return this.#all((await this.#holds(step.cond)) ? step.then : step.else);
    if (step.do !== 'repeat') return this.#all([step]);
    const isOver = async (): Promise<boolean> => step.until !== undefined && this.#holds(step.until);
    for (let round = 0; round < step.max; round++) {
      if (await isOver()) return;
      await this.#all(step.steps);
    }
    if (step.until && !(await isOver())) throw new Stop('until', `until did not hold after ${step.max} rounds.`);
  }

  async #all(list: ParsedPlainStep[] = []): Promise<void> {
    for (const step of list) {
      if (this.done.length >= MAX_EXECUTED) throw new Stop('limit', `An act runs ${MAX_EXECUTED} steps at most.`);
      const timeout = 'timeout' in step ? step.timeout : undefined;
      const context = timeout === undefined ? this.context : { ...this.context, timeoutMs: timeout, waitMs: timeout };
      this.done.push({ do: step.do, ...(await this.#one(context, step)) });
      context.progress(step.do, this.done.length);
    }
  }

  #target({ ref, snapshotId = this.options.snapshotId, selector, find }: TargetFields): TargetFields {
    return { ref, snapshotId, selector, find };
  }

  #holds(condition: Condition): Promise<boolean> {
    return holds(this.context, { ...condition, ...this.#target(condition) });
  }

  #gate(context: ActionContext): Gate | undefined {
    return this.options.allowSensitive ? undefined : gateOf(context);
  }

  async #one(context: ActionContext, step: ParsedPlainStep): Promise<Done> {
    const gate = this.#gate(context);
    const aimed = (fields: TargetFields): TargetFields | undefined =>
      hasTarget(fields) ? this.#target(fields) : undefined;
    switch (step.do) {
      case 'click':
        return judged(await clickEffect(context, { ...step, target: aimed(step) }, gate));
      case 'type':
        return judged(await fillEffect(context, { ...step, target: this.#target(step) }, gate));
      case 'select':
        return judged(await selectEffect(context, { ...step, target: this.#target(step) }));
      case 'key':
        // Most keys move only the focus or the caret, which no view shows.
        return judged(
          await pressEffect(context, { ...step, target: aimed(step) }, gate),
          /enter$/i.test(String(step.key)),
        );
      case 'fill':
        return this.#fill(context, step);
      case 'read':
        return this.#read(context, step);
      case 'scroll':
        return { note: await scrollEffect(context, { ...step, snapshotId: this.#target(step).snapshotId }) };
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

  async #fill(context: ActionContext, { fields, expect }: StepOf<'fill'>): Promise<Done> {
    const notes: string[] = [];
    for (const field of fields) {
      const { checked, clear, text = field.value ?? '' } = field;
      const selector = await selectorOf(context, this.#target(field));
      const given =
        checked === undefined
          ? { selector, value: text }
          : { selector, value: String(checked), type: 'checkbox' as const };
      const gate = this.#gate(context);
      const beforeCheck = async (toggle: string): Promise<void> => {
        const { frame } = await ask(context, (turn) => pick(turn, { selector: toggle }, context.waitMs));
        await gate?.({ selector: toggle, frame }, 'click');
      };
      const { summaries } = await fillField(context, given, {
        timeout: context.waitMs,
        append: clear === false,
        beforeCheck,
      });
      notes.push(...summaries);
    }
    const unmet = expect && (await unmetOf(context, expect, undefined));
    const note = notes.join('; ');
    return judged({ note, unmet, changed: true, navigated: false, cameAndWent: [] });
  }

  async #read(context: ActionContext, step: StepOf<'read'>): Promise<Done> {
    const { attr, contains } = step;
    const selector = await selectorOf(context, hasTarget(step) ? this.#target(step) : 'body');
    const request = { selector, contains, limit: 1, extract: { value: attr ? `@${attr}` : '.' } };
    const [row] = await ask(context, (turn) => rowsOf(turn, request));
    if (typeof row !== 'object')
      throw new TabwrightError('NOT_FOUND', `There is nothing to read at ${quote(selector)}.`);
    const value = typeof row.value === 'string' ? cut(context, row.value, READ_CHARS).text : null;
    return { note: `Read ${JSON.stringify(value)}`, value };
  }
}

export const act = operation('act', {
  description: 'Run several steps, with repeat, if and assert.',
  input: z.strictObject({ steps, snapshotId: z.string().optional(), allowSensitive: z.boolean().optional() }),
  effect: 'act',
  async run(context, { steps: given, ...options }) {
    // Only the inner actions learn which fields are passwords.
    context.journalAs({ ...options, steps: given.map((step) => step.do) });
    const run = new StepRun(context, options);
    let stopped: ActResult['stopped'];
    for (const [index, step] of given.entries()) {
      try {
        await run.take(step);
      } catch (error) {
        // Without control of the page there is no snapshot to return.
        if (context.signal.aborted || hasCode(error, 'SPACE_STOPPED', 'STOPPED', 'DISCONNECTED')) throw error;
        stopped =
          error instanceof Stop
            ? { index, reason: error.reason, message: error.message }
            : {
                index,
                reason: 'error',
                message: toTabwrightError(error).message,
                code: spaceErrorCode(error),
              };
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
  },
});
