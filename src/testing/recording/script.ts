/** Boils a recording down to the steps that a test repeats. Both exports and the replay start from this. */

import type { Action } from '../../actions/action.js';
import { parseInput } from '../../actions/input.js';
import type { ActionRegistry } from '../../actions/registry.js';
import { mapSelectors } from '../../actions/selector-fields.js';
import { type Locator, selectorOf } from '../../protocol/locator.js';
import { refNumber } from '../../protocol/text.js';
import { withoutRefs } from '../../protocol/view-line.js';
import { atPlace, type Scenario } from '../scenario.js';
import { fail } from '../steps.js';
import { relativeAddresses } from './addresses.js';
import type { RecordedAction, Recording } from './recording.js';
import { hasFailed, repeatedActions } from './repeated.js';
import { joinSecretKeys } from './secret-keys.js';

export interface ScriptStep {
  action: Action;
  input: Record<string, unknown>;
  /** By the place in `input` that holds a selector, such as `selector` or `masks.0`. */
  locators: Record<string, Locator>;
  readings?: RecordedAction['readings'];
  title: string;
  /** Names the recorded action in an error. */
  place?: string;
  timeout?: number | undefined;
  /** How long it took when it was recorded. */
  duration?: number;
}

export interface Script {
  name: string;
  baseUrl: string | undefined;
  steps: ScriptStep[];
  warnings: string[];
}

const placeOf = ({ index, tool }: RecordedAction): string => `Action ${index + 1} (${tool})`;

/**
 * Undefined if a ref has no locator.
 * @param newest each selector's locator so far, since a ref's may have been noted by an earlier call
 */
function stepOf(recorded: RecordedAction, action: Action, newest: Map<string, Locator>): ScriptStep | undefined {
  const { replay } = action;
  // The file may have been edited since the runner checked this input.
  const { input: given } = atPlace(placeOf(recorded), () =>
    parseInput(action, recorded.exportAs?.input ?? recorded.args),
  );
  const isAboutAll = 'checks' in replay && replay.checks?.(given) === 'matches';
  const own = new Map(Object.entries(recorded.locators ?? {}));
  const locators: ScriptStep['locators'] = {};
  let isWhole = true;
  const input = mapSelectors(action, given, (selector, place) => {
    const isRef = refNumber(selector) !== undefined;
    const locator = isRef ? newest.get(selector) : isAboutAll ? undefined : own.get(selector);
    if (locator) {
      locators[place] = locator;
      return selectorOf(locator.steps);
    }
    isWhole &&= !isRef;
    return recorded.firstMatch && replay.as === 'input' ? `${selector} >> nth=0` : selector;
  });
  if (!isWhole) return undefined;
  const told = hasFailed(recorded) ? action.name : withoutRefs(recorded.summary);
  const title = ('title' in replay ? replay.title?.(input) : undefined) ?? told;
  return {
    action,
    input,
    locators,
    readings: recorded.readings,
    title,
    place: placeOf(recorded),
    timeout: recorded.timeout,
    duration: recorded.duration,
  };
}

export function scriptOf(recording: Recording, actions: ActionRegistry): Script {
  const { repeated, leftOut } = repeatedActions(recording, actions);
  const warnings = leftOut.map((each) => `${placeOf(each)} failed and changed nothing, so it is left out.`);
  const plain = (name: string, input: ScriptStep['input'], title: string): ScriptStep => ({
    action: actions.find(name),
    input,
    locators: {},
    title,
  });
  const newest = new Map<string, Locator>();
  const repeat = (recorded: RecordedAction): ScriptStep => {
    const failing = (problem: string): ScriptStep => {
      const message = `${placeOf(recorded)} ${problem}.`;
      warnings.push(`${message} The test fails there until you edit it.`);
      return plain(fail.name, { message }, recorded.tool);
    };
    const action = actions.get(recorded.exportAs?.action ?? recorded.tool);
    if (!action) return failing('is not an action of this Tabwright');
    if (!('playwright' in action.replay)) return failing('failed when it was recorded');
    const step = stepOf(recorded, action, newest);
    if (!step) return failing('has a ref that could not be turned into a selector');
    const masked = hasFailed(recorded)
      ? 'holds text that was taken out in case it was a password; put it back.'
      : 'holds a password that was taken out; put in a secret.';
    if (JSON.stringify(step.input).includes('••••')) warnings.push(`${placeOf(recorded)} ${masked}`);
    if (hasFailed(recorded)) warnings.push(`${placeOf(recorded)} failed when it was recorded.`);
    return step;
  };
  const steps = recording.actions.flatMap((recorded) => {
    for (const [selector, locator] of Object.entries(recorded.locators ?? {})) newest.set(selector, locator);
    const tabId = recorded.returnedTo;
    return [
      ...(repeated.has(recorded) ? [repeat(recorded)] : []),
      ...(tabId ? [plain('browser_tab_select', { tabId }, `Return to tab ${tabId}`)] : []),
    ];
  });
  if (recording.startUrl && steps[0]?.action !== actions.find('browser_navigate')) {
    steps.unshift(plain('browser_navigate', { url: recording.startUrl }, 'Open the first page'));
    warnings.push('The recording began on an open page. A test opens it without the sign-in or state that it had.');
  }
  return {
    name: recording.name || `Recording ${recording.id.slice(0, 8)}`,
    ...relativeAddresses(joinSecretKeys(steps, actions)),
    warnings,
  };
}

export function scenarioOf({ name, baseUrl, steps }: Script): Scenario {
  return {
    version: 1,
    name,
    baseUrl,
    steps: steps.map(({ action, input, title, timeout }) => ({
      name: title,
      action: action.name,
      ...input,
      ...(timeout !== undefined && { timeout }),
    })),
  };
}
