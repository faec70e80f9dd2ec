/** Everything that can be found wrong with a suite before a browser starts. */

import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import type { ActionRegistry } from '../../actions/registry.js';
import type { Config } from '../../config.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { callOf, missingSecrets, readScenarioFile, type Scenario } from '../scenario.js';
import { type Setup, setupOf } from './setup.js';

export interface PlannedScenario {
  /** Relative to the working directory. */
  file: string;
  /** With the steps of its set-up before its own. */
  scenario: Scenario;
  setupSteps: number;
}

interface PlanOptions {
  config: Config;
  /** Replaces each scenario's own. */
  baseUrl: string | undefined;
  /** For a scenario that has none. */
  defaultBaseUrl?: string | undefined;
  grep?: RegExp | undefined;
  notScenarios?: string[];
  actions: ActionRegistry;
}

const NOT_SCENARIOS = /^(package(-lock)?|[jt]sconfig.*|.*\.schema|tabwright\.dev)\.jsonc?$/;
const IN_A_PROJECT = /^scenarios[\\/]|\.scenario\.jsonc?$/i;

const isInScenarios = (path: string): boolean => IN_A_PROJECT.test(relative('.', path) + sep);

/** A link that leads nowhere may have been meant to lead to scenarios, so it is named. */
async function isFolder(entry: Dirent, path: string, mayHoldScenarios: boolean): Promise<boolean> {
  if (!entry.isSymbolicLink()) return entry.isDirectory();
  try {
    return (await stat(path)).isDirectory();
  } catch (error) {
    if (!mayHoldScenarios) return false;
    throw new TabwrightError('BAD_INPUT', `The link ${relative('.', path)} cannot be followed: ${messageOf(error)}.`);
  }
}

interface Search {
  /** What Tabwright itself writes. */
  ours: string[];
  /** Whether any JSON file in this folder would be run. */
  takesAll(folder: string): boolean;
}

/** @param outer the real paths of the folders around this one, so that a link back to one ends there */
async function jsonFilesUnder(folder: string, search: Search, outer: string[] = []): Promise<string[]> {
  const real = await realpath(folder);
  if (outer.some((each) => each === real || each.startsWith(join(real, sep)))) return [];
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const { name } = entry;
    const path = join(folder, name);
    if (name.startsWith('.') || name === 'node_modules' || search.ours.includes(path)) continue;
    if (await isFolder(entry, path, search.takesAll(path)))
      files.push(...(await jsonFilesUnder(path, search, [...outer, real])));
    else if (/\.jsonc?$/i.test(name) && !NOT_SCENARIOS.test(name)) files.push(path);
  }
  return files.sort();
}

/** A file that links make reachable by several paths is run once. */
async function withoutRepeats(files: string[]): Promise<string[]> {
  // A file that cannot be found is named when it is read.
  const reals = await Promise.all(files.map((file) => realpath(file).catch(() => file)));
  return files.filter((_, index) => reals.indexOf(reals[index] ?? '') === index);
}

async function filesAt(path: string, search: Search): Promise<string[]> {
  const found = await stat(path).catch((error) => {
    throw new TabwrightError('BAD_INPUT', `${path} cannot be read: ${messageOf(error)}.`);
  });
  const files = found.isDirectory() ? await jsonFilesUnder(resolve(path), search) : [path];
  return files.map((file) => relative('.', file));
}

async function findFiles(paths: string[], ours: string[]): Promise<string[]> {
  const groups = paths.length
    ? await Promise.all(paths.map((path) => filesAt(path, { ours, takesAll: () => true })))
    : [(await filesAt('.', { ours, takesAll: isInScenarios })).filter((file) => IN_A_PROJECT.test(file))];
  const empty = groups.findIndex((files) => files.length === 0);
  if (empty < 0) return withoutRepeats(groups.flat());
  const hint = 'Name a file or a folder of .json files. By default, scenarios/ and *.scenario.json are run.';
  throw new TabwrightError('BAD_INPUT', `No scenario files in ${paths[empty] ?? 'this folder'}.`, hint);
}

interface ReadFile {
  file: string;
  scenario: Scenario;
  setup: Setup;
}

function planOne({ file, scenario: read, setup }: ReadFile, options: PlanOptions): PlannedScenario {
  const baseUrl = options.baseUrl ?? read.baseUrl ?? options.defaultBaseUrl;
  const scenario = { ...read, baseUrl, steps: [...setup.steps, ...read.steps] };
  const missing = missingSecrets(scenario, options.config);
  if (missing.length) throw new TabwrightError('MISSING_SECRET', `${file}: set ${missing.join(', ')}.`);
  const setupSteps = setup.steps.length;
  const unplaced = scenario.steps.findIndex((step) =>
    String(callOf(options.actions, step, baseUrl).input.url).startsWith('/'),
  );
  if (unplaced < 0) return { file, scenario, setupSteps };
  const place = unplaced < setupSteps ? 'setup' : `step ${unplaced - setupSteps + 1}`;
  const reason = `${file}: ${place}: url starts with / and there is no base URL.`;
  throw new TabwrightError('BAD_INPUT', reason, 'Give baseUrl or --base-url.');
}

function isPicked({ file, scenario: { name, tags = [] } }: ReadFile, grep: RegExp | undefined): boolean {
  const tagged = tags.map((tag) => `@${tag.replace(/^@/, '')}`);
  const path = file.replaceAll(sep, '/');
  return !grep || [name, path, [path, name, ...tagged].join(' ')].some((text) => grep.test(text));
}

/** A set-up runs by itself only if it is named. */
async function withoutSetups(files: ReadFile[], named: string[]): Promise<ReadFile[]> {
  const setups = new Set(files.flatMap(({ setup }) => [...setup.files]));
  const reals = await Promise.all(files.map(({ file }) => realpath(file)));
  const isNamed = (file: string): boolean => named.some((path) => relative(path, file) === '');
  return files.filter(({ file }, index) => !setups.has(reals[index] ?? '') || isNamed(file));
}

/** Throws one error that names every faulty file. */
export async function planSuite(paths: string[], options: PlanOptions): Promise<PlannedScenario[]> {
  const { actions, config, grep, notScenarios = [] } = options;
  const faults: string[] = [];
  const files: ReadFile[] = [];
  for (const file of await findFiles(paths, [config.dataDir, ...notScenarios])) {
    try {
      const scenario = await readScenarioFile(file, actions);
      files.push({ file, scenario, setup: await setupOf(file, scenario, options) });
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  const plan: PlannedScenario[] = [];
  for (const read of await withoutSetups(files, paths)) {
    try {
      if (isPicked(read, grep)) plan.push(planOne(read, options));
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  if (faults.length) throw new TabwrightError('BAD_INPUT', faults.join('\n'));
  if (plan.length) return plan;
  throw new TabwrightError('BAD_INPUT', `No scenario's name, file or tags match --grep ${grep?.source}.`);
}

/** The input of `test_scenario_run`. */
export function runInput({ scenario: { name, baseUrl, steps }, setupSteps }: PlannedScenario): object {
  return { name, baseUrl, steps, setupSteps };
}
