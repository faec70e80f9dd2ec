/** Does one step of a scenario, and judges what came back. */

import { readFile } from 'node:fs/promises';
import type { ActionContext } from '../actions/action.js';
import { toTabwrightError } from '../errors.js';
import type { StepResult } from '../protocol/saved-work/scenario-result.js';
import { withoutRefs } from '../protocol/view-line.js';
import { answersDialog, DIALOGS_A_STEP, dismissDialogs } from './runner/dialogs.js';
import { ambiguityText, withoutAdvice } from './runner/failure-text.js';
import type { StepCall } from './scenario.js';
import { visualCompare, visualUpdate } from './visual/actions.js';

type Failure = Pick<StepResult, 'code' | 'expected' | 'actual' | 'diffPath'> & { error: string };

export interface StepOutcome {
  failure?: Failure | undefined;
  /** What a screenshot step took. */
  picture?: Buffer | undefined;
}

export function asBaseline(call: StepCall): StepCall {
  const { threshold: _, ...input } = call.input;
  return call.action === visualCompare ? { ...call, action: visualUpdate, input } : call;
}

async function attempt(context: ActionContext, call: StepCall): Promise<StepOutcome> {
  try {
    const { verdict, text, images } = await context.run(call.action, call.input);
    if (verdict?.pass === false) {
      const { message, expected, actual, diffPath } = verdict;
      return { failure: { error: withoutRefs(message ?? text), expected, actual, diffPath } };
    }
    const saved = images.find(({ path }) => path)?.path;
    return { picture: saved ? await readFile(saved) : undefined };
  } catch (error) {
    context.signal.throwIfAborted();
    const cause = toTabwrightError(error);
    const { code } = cause;
    const choices = code === 'AMBIGUOUS' ? await ambiguityText(context, call) : undefined;
    return { failure: { code, error: choices ?? withoutRefs(withoutAdvice(cause)) } };
  }
}

/**
 * Dismisses each dialog that opens before, during or after the step, unless a step is about to answer it.
 * @param later the steps after this one
 */
export async function runStep(
  context: ActionContext,
  call: StepCall,
  later: StepCall[],
): Promise<StepOutcome & { notes: string[] }> {
  const { journal } = context.session;
  const notes = call.unused.length ? [`Not used by this step: ${call.unused.join(', ')}`] : [];
  const isAnsweredNow = answersDialog(context, [call, ...later]);
  const isAnsweredLater = answersDialog(context, later);
  let outcome: StepOutcome = {};
  for (let tries = 0; tries < DIALOGS_A_STEP; tries++) {
    if (!isAnsweredNow) await dismissDialogs(context, notes);
    const before = journal.seq;
    outcome = await attempt(context, call);
    const hasActed = journal.since(before, 'action').some(({ acted }) => acted);
    // Input that has reached the page is never sent again.
    if (outcome.failure?.code !== 'DIALOG_OPEN' || hasActed || isAnsweredNow) break;
  }
  if (!isAnsweredLater) await dismissDialogs(context, notes);
  return { ...outcome, notes: [...new Set(notes)] };
}
