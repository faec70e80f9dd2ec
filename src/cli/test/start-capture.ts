import { state } from '../../actions/conditions/state.js';
import { navigate } from '../../actions/navigating/navigation.js';
import type { Session } from '../../browser/session.js';
import { Capture } from '../../capsule/capture/capture.js';
import type { Runtime } from '../../runtime.js';
import { stepTitle } from '../../testing/runner/step-title.js';
import { withUniqueValue } from '../../testing/runner/unique.js';
import { callOf, type Scenario, type Step, type StepCall } from '../../testing/scenario.js';

/** Keeps a step's name and number, and does nothing. */
export function placeholderFor(step: Step, call: StepCall): Step {
  return { name: stepTitle(step, call), action: 'sleep', ms: 0 };
}

/**
 * Returns the steps that are left to run. A capsule holds only the state that it starts with, and only of the site that
 * it starts on. So a scenario that begins by loading a state and opening a page has both done here.
 */
export async function startCapture(
  runtime: Runtime,
  session: Session,
  scenario: Scenario,
): Promise<{ capture: Capture; steps: Step[] }> {
  const { steps } = withUniqueValue(scenario.steps);
  const toCall = (step: Step): StepCall => callOf(runtime.runner.actions, step, scenario.baseUrl);
  const [first, second] = steps.slice(0, 2).map(toCall);
  if (first?.action !== state || !first.input.load || second?.action !== navigate)
    return { capture: await Capture.start(session), steps };
  await runtime.run(session, state.name, first.input);
  const capture = await Capture.start(session, { url: String(second.input.url) });
  return { capture, steps: steps.map((step, index) => (index < 2 ? placeholderFor(step, toCall(step)) : step)) };
}
