/** The scenario format, and the action that each step stands for. */

import * as z from 'zod';
import type { Action } from '../actions/action.js';
import { parseInput, parseLeniently } from '../actions/input.js';
import type { ActionRegistry } from '../actions/registry.js';
import { screenshot } from '../actions/screenshot.js';
import type { Config } from '../config.js';
import { TabwrightError, toTabwrightError } from '../errors.js';
import { readJsonc } from '../files/jsonc.js';
import { SECRET_PLACEHOLDER } from '../policy/redactor.js';
import { quote } from '../protocol/text.js';
import { DESCRIPTIVE, descriptiveFields, unusedFields, without } from './runner/step-fields.js';

const VERSION = 1;
const MAX_FILE_BYTES = 5_000_000;
export const MAX_STEPS = 1000;
export const SCENARIO_RUN = 'test_scenario_run';

export const Step = z.looseObject({
  name: z.string().optional(),
  action: z.string().min(1).describe('A step such as navigate, click or assert, or the name of any tool'),
  timeout: z.number().min(0).max(3_600_000).optional().describe('Milliseconds'),
});
export type Step = z.output<typeof Step>;

export const Scenario = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(VERSION).optional(),
  name: z.string().min(1),
  description: z.unknown().optional(),
  tags: z.array(z.string()).optional().describe('--grep finds each as @tag'),
  baseUrl: z.string().optional().describe('Goes before each url that starts with /'),
  state: z
    .string()
    .trim()
    .min(1)
    .max(1000)
    .optional()
    .describe('A saved sign-in to start from: its name, or a path from this file'),
  setup: z.array(z.string().min(1)).max(20).optional().describe('Scenario files whose steps run first'),
  steps: z.array(Step).min(1).max(MAX_STEPS),
});
export type Scenario = z.output<typeof Scenario>;

export interface StepCall {
  action: Action;
  input: Record<string, unknown>;
  /** The step's fields that would mean something on another step, and are left out of `input`. */
  unused: string[];
}

export function addressField(action: Action, input: Record<string, unknown>): string {
  return action.addressField?.(input) ?? 'url';
}

export function callOf(actions: ActionRegistry, step: Step, baseUrl?: string): StepCall {
  const { name, action: written, ...fields } = step;
  const action = actions.find(written);
  const given = without(fields, descriptiveFields(fields, action.input.shape));
  if (action === screenshot) {
    parseLeniently(z.object({ screenshotName: z.string().optional() }), given);
    delete given.screenshotName;
  }
  const unused = unusedFields(written, action, given);
  const input = without(given, unused);
  if (name !== undefined && 'name' in action.input.shape) input.name = name;
  const field = addressField(action, input);
  const address = input[field];
  if (baseUrl && typeof address === 'string' && address.startsWith('/'))
    input[field] = baseUrl.replace(/(?<!\/)\/+$/, '') + address;
  return { action, input, unused: unused.filter((each) => given[each] !== '' && given[each] !== null) };
}

/** Makes a fault in `work` one of the input, at `place`. */
export function atPlace<Value>(place: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    const { reason, hint } = toTabwrightError(error);
    throw new TabwrightError('BAD_INPUT', `${place}: ${reason}`, hint);
  }
}

/** Parses every step and checks its input, so that a mistake in the last is found before the first runs. */
export function checkedSteps(given: unknown[], actions: ActionRegistry): Step[] {
  return given.map((each, index) => {
    const name = z.object({ name: z.string() }).safeParse(each).data?.name;
    return atPlace(`step ${index + 1}${name ? ` (${quote(name, 80)})` : ''}`, () => {
      const step = parseLeniently(Step, each);
      const { action, input } = callOf(actions, step);
      if (action.name === SCENARIO_RUN) throw new TabwrightError('BAD_INPUT', 'A scenario cannot run another.');
      parseInput(action, input);
      return step;
    });
  });
}

export async function readScenarioFile(path: string, actions: ActionRegistry): Promise<Scenario> {
  const json = await readJsonc(path, MAX_FILE_BYTES);
  return atPlace(path, () => {
    const fields = parseLeniently(z.looseObject({ version: z.number().optional() }), json);
    const { version } = fields;
    if (version !== undefined && version > VERSION) {
      const reason = `version ${version} is newer than this Tabwright reads (${VERSION}).`;
      throw new TabwrightError('BAD_INPUT', reason, 'Update Tabwright.');
    }
    const Outline = Scenario.extend({ steps: z.array(z.unknown()).min(1).max(MAX_STEPS) });
    const outline = parseLeniently(Outline, without(fields, descriptiveFields(fields, Scenario.shape)));
    return { ...outline, steps: checkedSteps(outline.steps, actions) };
  });
}

/** The variables, such as `BROWSER_SECRET_PASSWORD`, that the steps need and that are not set. */
export function missingSecrets({ steps }: Pick<Scenario, 'steps'>, { secrets }: Pick<Config, 'secrets'>): string[] {
  const names = [...JSON.stringify(steps).matchAll(SECRET_PLACEHOLDER)].map(([, name = '']) => name);
  return [...new Set(names)].filter((name) => !secrets.has(name)).map((name) => `BROWSER_SECRET_${name}`);
}

/** @public The build calls this. */
export function scenarioJsonSchema(): Record<string, unknown> {
  const Written = Scenario.extend({ setup: z.union([z.string(), Scenario.shape.setup.unwrap()]).optional() });
  return {
    title: 'Tabwright scenario',
    ...z.toJSONSchema(Written, { io: 'input', target: 'draft-7' }),
    patternProperties: { [DESCRIPTIVE.source]: {} },
    // VS Code reads these two.
    allowComments: true,
    allowTrailingCommas: true,
  };
}
