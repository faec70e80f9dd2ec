/** The steps that go before a scenario's own: its state, and those of its set-up files. */
import { realpath } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import { PATH, state } from '../../actions/conditions/state.js';
import type { ActionRegistry } from '../../actions/registry.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import { stepTitle } from '../runner/step-title.js';
import { addressField, callOf, MAX_STEPS, readScenarioFile, type Scenario, type Step } from '../scenario.js';

interface Options {
  actions: ActionRegistry;
  /** Replaces every file's own. */
  baseUrl: string | undefined;
}

export interface Setup {
  steps: Step[];
  /** The real paths of the files that they come from. */
  files: Set<string>;
}

/** A step that no longer depends on its file, and says where it comes from. */
function borrowed(step: Step, from: Scenario, actions: ActionRegistry): Step {
  const call = callOf(actions, step, from.baseUrl);
  const field = addressField(call.action, call.input);
  const placed = field in call.input ? { ...step, [field]: call.input[field] } : step;
  return 'name' in call.action.input.shape ? placed : { ...placed, name: `${from.name}: ${stepTitle(step, call)}` };
}

function loading(saved: string, file: string): Step {
  const load = PATH.test(saved) ? resolve(dirname(file), saved.replaceAll('\\', '/')) : saved;
  return { name: `Load the state ${quote(saved)}`, action: state.name, load };
}

/** A file that is reached in two ways runs once. One with no `baseUrl` takes that of the scenario. */
export async function setupOf(file: string, scenario: Scenario, { actions, baseUrl }: Options): Promise<Setup> {
  const setup: Setup = { steps: [], files: new Set() };
  const visit = async (path: string, { state: saved, setup: names = [] }: Scenario, outer: string[]): Promise<void> => {
    if (saved) setup.steps.push(loading(saved, path));
    for (const name of names) {
      const named = relative('.', resolve(dirname(path), name.replaceAll('\\', '/')));
      // A file that cannot be found is named when it is read.
      const real = await realpath(named).catch(() => named);
      if (outer.includes(real)) throw new Error(`${named} is, in the end, its own set-up.`);
      if (setup.files.has(real)) continue;
      setup.files.add(real);
      const read = await readScenarioFile(named, actions);
      await visit(real, read, [...outer, real]);
      setup.steps.push(
        ...read.steps.map((step) => borrowed(step, { ...read, baseUrl: baseUrl ?? read.baseUrl }, actions)),
      );
      if (setup.steps.length + scenario.steps.length > MAX_STEPS)
        throw new Error(`a scenario has ${MAX_STEPS} steps at most, with those of its set-up.`);
    }
  };
  const own = await realpath(file);
  await visit(own, scenario, [own]).catch((error) => {
    throw new TabwrightError('BAD_INPUT', `${file}: setup: ${messageOf(error)}`);
  });
  return setup;
}
