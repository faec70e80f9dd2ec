/** The capsule of a failed scenario matches itself, and must fail all the same for as long as the fault is there. */
import type { Verdict } from '../../actions/action.js';
import { Runner } from '../../actions/run.js';
import type { Session } from '../../browser/session.js';
import { messageOf } from '../../errors.js';
import { assert } from '../../testing/assert.js';
import { type StepCompared, withDivergences } from '../compare/compare-step.js';
import type { Divergence, Manifest } from '../file/format.js';

/** Makes the failed assertion again, if the replay has just reached its step. */
export async function assertAgain(session: Session, { failure }: Manifest, step: number): Promise<Verdict | undefined> {
  if (failure?.step !== step || !failure.assertion) return undefined;
  return new Runner([assert]).run(session, assert, { ...failure.assertion, timeout: 0 }, {}, 1).then(
    ({ verdict }) => verdict,
    (error) => ({ pass: false, message: messageOf(error) }),
  );
}

/** Any failure but an assertion's stands for as long as its step is as it was captured. */
export function withScenarioFailure(
  steps: StepCompared[],
  { failure }: Manifest,
  asserted: Verdict | undefined,
): StepCompared[] {
  return steps.map((step) => {
    if (failure?.step !== step.index || (asserted ? asserted.pass : !step.matched)) return step;
    const divergence: Divergence = {
      step: step.index,
      type: 'scenario_failed',
      details: `The scenario fails here, as it did when it was captured: ${asserted?.message ?? failure.message}`,
      ...(asserted?.actual !== undefined && { expected: String(asserted.expected), actual: String(asserted.actual) }),
    };
    return withDivergences(step, [divergence, ...step.divergences]);
  });
}
