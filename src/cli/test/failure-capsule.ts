/** A capture runs the page on a clock of its own, which could change a verdict. So it has a run of its own. */

import { state } from '../../actions/conditions/state.js';
import type { ActionRegistry } from '../../actions/registry.js';
import type { Session } from '../../browser/session.js';
import { saveCapsule } from '../../capsule/file/archive.js';
import { checkCapture } from '../../capsule/replay/self-check.js';
import { messageOf } from '../../errors.js';
import { SECRET_PLACEHOLDER } from '../../policy/redactor.js';
import type { ScenarioRun, StepResult } from '../../protocol/saved-work/scenario-result.js';
import type { Runtime } from '../../runtime.js';
import { assert } from '../../testing/assert.js';
import { stepHook } from '../../testing/run-scenario.js';
import { callOf, SCENARIO_RUN, type Step } from '../../testing/scenario.js';
import { type PlannedScenario, runInput } from '../../testing/suite/plan.js';
import type { FailureCapsule, Outcome } from '../../testing/suite/stored.js';
import { stepLine } from '../../testing/suite/wording.js';
import { placeholderFor, startCapture } from './start-capture.js';

interface Options {
  path: string;
  firstMatch: boolean | undefined;
  signal: AbortSignal;
}

/** A baseline or a state that the judged run saved must stay as it is. */
function withoutSaving(step: Step, actions: ActionRegistry): Step {
  const call = callOf(actions, step);
  const { action, input } = call;
  const saves = action === state ? input.save : action.effect === 'save' && action.replay.as === 'nothing';
  return saves ? placeholderFor(step, call) : step;
}

function firstFailure({ steps }: { steps: StepResult[] }): StepResult | undefined {
  return steps.find(({ status }) => status === 'fail');
}

/** Which step failed first, and in which way. What it found may hold a time or an id. */
function kindOfFailure(run: { steps: StepResult[] }): string {
  const { stepIndex, code } = firstFailure(run) ?? {};
  return `${stepIndex} ${code}`;
}

/** The input of the assertion that has just failed. A replay has no secret to compare with. */
function failedAssertion({ journal }: Session): Record<string, unknown> | undefined {
  const last = journal.since(0, 'action').at(-1);
  const isRepeatable = last?.action === assert.name && !JSON.stringify(last.input).match(SECRET_PLACEHOLDER);
  return isRepeatable && last.passed === false ? last.input : undefined;
}

export async function captureFailure(
  runtime: Runtime,
  planned: PlannedScenario,
  judged: Outcome,
  { path, firstMatch, signal }: Options,
): Promise<FailureCapsule> {
  const session = runtime.openSession();
  try {
    const { capture, steps: left } = await startCapture(runtime, session, planned.scenario);
    const assertions: ReturnType<typeof failedAssertion>[] = [];
    session.state(stepHook).after = async (stepName) => {
      assertions.push(failedAssertion(session));
      await capture.step(stepName);
    };
    const steps = left.map((step) => withoutSaving(step, runtime.runner.actions));
    const run = (await runtime.run(session, SCENARIO_RUN, { ...runInput(planned), steps, firstMatch }))
      .data as ScenarioRun;
    const failed = firstFailure(run);
    if (!failed) return { run: 'passed' };
    const archive = await capture.finish();
    archive.manifest.failure = {
      step: failed.stepIndex,
      message: failed.error ?? '',
      assertion: assertions[failed.stepIndex],
    };
    await saveCapsule(path, archive);
    await session.close();
    const check = await checkCapture(session, archive, { signal });
    const warnings = [...archive.manifest.warnings, ...(check.status === 'stable' ? [] : [check.lines.join('\n')])];
    const isSame = kindOfFailure(run) === kindOfFailure(judged);
    return { run: isSame ? 'same' : 'different', path, failure: stepLine(failed), warnings };
  } catch (error) {
    return { run: 'error', error: messageOf(error) };
  } finally {
    await session.close();
  }
}
