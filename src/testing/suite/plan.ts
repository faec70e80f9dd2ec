/** Everything that can be found wrong with a suite before a browser starts. */

import { readdir, stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import type { ActionRegistry } from '../../actions/registry.js';
import type { Config } from '../../config.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { callOf, missingSecrets, readScenarioFile, type Scenario } from '../scenario.js';

export interface PlannedScenario {
  /** Relative to the working directory. */
  file: string;
  scenario: Scenario;
}

interface PlanOptions {
  config: Config;
  baseUrl: string | undefined;
  reportFiles: string[];
  actions: ActionRegistry;
}

const NOT_SCENARIOS = /^(package(-lock)?|[jt]sconfig.*|.*\.schema)\.json$/;
const IN_A_PROJECT = /^scenarios[\\/]|\.scenario\.json$/i;

async function jsonFilesUnder(folder: string, ours: string[]): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const { name } = entry;
    const path = join(folder, name);
    if (name.startsWith('.') || name === 'node_modules' || ours.includes(path)) continue;
    if (entry.isDirectory()) files.push(...(await jsonFilesUnder(path, ours)));
    else if (/\.json$/i.test(name) && !NOT_SCENARIOS.test(name)) files.push(path);
  }
  return files.sort();
}

async function filesAt(path: string, ours: string[]): Promise<string[]> {
  const found = await stat(path).catch((error) => {
    throw new TabwrightError('BAD_INPUT', `${path} cannot be read: ${messageOf(error)}.`);
  });
  const files = found.isDirectory() ? await jsonFilesUnder(resolve(path), ours) : [path];
  return files.map((file) => relative('.', file));
}

async function findFiles(paths: string[], ours: string[]): Promise<string[]> {
  const groups = paths.length
    ? await Promise.all(paths.map((path) => filesAt(path, ours)))
    : [(await filesAt('.', ours)).filter((file) => IN_A_PROJECT.test(file))];
  const empty = groups.findIndex((files) => files.length === 0);
  if (empty < 0) return [...new Set(groups.flat())];
  const hint = 'Name a file or a folder of .json files. By default, scenarios/ and *.scenario.json are run.';
  throw new TabwrightError('BAD_INPUT', `No scenario files in ${paths[empty] ?? 'this folder'}.`, hint);
}

async function planOne(file: string, { actions, config, baseUrl }: PlanOptions): Promise<PlannedScenario> {
  const read = await readScenarioFile(file, actions);
  const scenario = { ...read, baseUrl: baseUrl ?? read.baseUrl };
  const missing = missingSecrets(scenario, config);
  if (missing.length) throw new TabwrightError('MISSING_SECRET', `${file}: set ${missing.join(', ')}.`);
  const unplaced = scenario.steps.findIndex((step) =>
    String(callOf(actions, step, scenario.baseUrl).input.url).startsWith('/'),
  );
  if (unplaced < 0) return { file, scenario };
  const reason = `${file}: step ${unplaced + 1}: url starts with / and there is no base URL.`;
  throw new TabwrightError('BAD_INPUT', reason, 'Give baseUrl or --base-url.');
}

/** Throws one error that names every faulty file. */
export async function planSuite(paths: string[], options: PlanOptions): Promise<PlannedScenario[]> {
  const plan: PlannedScenario[] = [];
  const faults: string[] = [];
  for (const file of await findFiles(paths, [options.config.dataDir, ...options.reportFiles])) {
    try {
      plan.push(await planOne(file, options));
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  if (faults.length) throw new TabwrightError('BAD_INPUT', faults.join('\n'));
  return plan;
}
