/** Does one step of a scenario, and judges what came back. */

import { readFile } from 'node:fs/promises';
import type { ActionContext } from '../actions/action.js';
import { toTabwrightError } from '../errors.js';
import type { StepResult } from '../protocol/scenario-result.js';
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
  return call.action === visualCompare ? { action: visualUpdate, input } : call;
}

export async function runStep(context: ActionContext, { action, input }: StepCall): Promise<StepOutcome> {
  try {
    const { verdict, text, images } = await context.run(action, input);
    if (verdict?.pass === false) {
      const { message, expected, actual, diffPath } = verdict;
      return { failure: { error: message ?? text, expected, actual, diffPath } };
    }
    const saved = images.find(({ path }) => path)?.path;
    return { picture: saved ? await readFile(saved) : undefined };
  } catch (error) {
    context.signal.throwIfAborted();
    const { code, message } = toTabwrightError(error);
    return { failure: { code, error: message } };
  }
}
