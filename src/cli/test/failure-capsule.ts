/** A capture runs the page on a clock of its own, which could change a verdict. So it has a run of its own. */
import type { ActionRegistry } from '../../actions/registry.js';
import { Capture } from '../../capsule/capture/capture.js';
import { saveCapsule } from '../../capsule/file/archive.js';
import { messageOf } from '../../errors.js';
import type { ScenarioRun, StepResult } from '../../protocol/scenario-result.js';
import type { Runtime } from '../../runtime.js';
import { stepHook } from '../../testing/run-scenario.js';
import { SCENARIO_RUN, type Step } from '../../testing/scenario.js';
import { type PlannedScenario, runInput } from '../../testing/suite/plan.js';
import type { FailureCapsule, Outcome } from '../../testing/suite/run.js';
import { stepLine } from '../../testing/suite/wording.js';

interface Options {
  path: string;
  firstMatch: boolean | undefined;
}

/** A baseline or a state that the judged run saved must stay as it is. */
function withoutSaving(step: Step, actions: ActionRegistry): Step {
  const { effect, replay } = actions.find(step.action);
  return effect === 'save' && replay.as === 'nothing' ? { name: step.name, action: 'sleep', ms: 0 } : step;
}

function firstFailure({ steps }: { steps: StepResult[] }): StepResult | undefined {
  return steps.find(({ status }) => status === 'fail');
}

/** Which step failed first, and in which way. What it found may hold a time or an id. */
function kindOfFailure(run: { steps: StepResult[] }): string {
  const { stepIndex, code } = firstFailure(run) ?? {};
  return `${stepIndex} ${code}`;
}

export async function captureFailure(
  runtime: Runtime,
  planned: PlannedScenario,
  judged: Outcome,
  { path, firstMatch }: Options,
): Promise<FailureCapsule> {
  const session = runtime.openSession();
  try {
    const capture = await Capture.start(session);
    session.state(stepHook).after = async (stepName) => {
      await capture.step(stepName);
    };
    const steps = planned.scenario.steps.map((step) => withoutSaving(step, runtime.runner.actions));
    const run = (await runtime.run(session, SCENARIO_RUN, { ...runInput(planned), steps, firstMatch }))
      .data as ScenarioRun;
    const failed = firstFailure(run);
    if (!failed) return { run: 'passed' };
    const archive = await capture.finish();
    await saveCapsule(path, archive);
    const isSame = kindOfFailure(run) === kindOfFailure(judged);
    return { run: isSame ? 'same' : 'different', path, failure: stepLine(failed), warnings: archive.manifest.warnings };
  } catch (error) {
    return { run: 'error', error: messageOf(error) };
  } finally {
    await session.close();
  }
}
