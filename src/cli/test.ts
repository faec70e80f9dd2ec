import { mkdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { readVariables, whole } from '../config.js';
import { messageOf, TabwrightError } from '../errors.js';
import { dataFolder } from '../files/data-directory.js';
import { writeAtomically } from '../files.js';
import { durationText } from '../protocol/report.js';
import type { ScenarioRun } from '../protocol/scenario-result.js';
import { createRuntime, type Runtime } from '../runtime.js';
import { htmlReport } from '../testing/suite/html.js';
import { junitReport } from '../testing/suite/junit.js';
import { type PlannedScenario, planSuite } from '../testing/suite/plan.js';
import { runSuite, type SuiteResult } from '../testing/suite/run.js';
import { tally } from '../testing/suite/wording.js';
import { exitAfter } from './lifetime.js';
import { TestProgress } from './test-progress.js';

export interface TestOptions {
  baseUrl?: string;
  workers?: string;
  headed?: boolean;
  updateBaselines?: boolean;
  reportDir?: string;
}

const EXIT_CODES = { pass: 0, fail: 1, error: 2 };
const REPORTS: Record<string, (result: SuiteResult) => string | Promise<string>> = {
  'report.html': htmlReport,
  'report.json': (result) => `${JSON.stringify(result, null, 2)}\n`,
  'junit.xml': junitReport,
};

const Flags = z.object({
  '--workers': whole(1, 64).default(1),
  '--base-url': z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }).optional(),
});

/** A run that never ends must not leave an earlier run's verdict to be read as its own. */
async function clearReports(folder: string, files: string[]): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await Promise.all(files.map((file) => rm(file, { force: true })));
  } catch (error) {
    throw new TabwrightError('BAD_CONFIG', `Reports cannot be written to ${folder}: ${messageOf(error)}.`);
  }
}

async function runAlone(
  runtime: Runtime,
  { scenario: { name, baseUrl, steps } }: PlannedScenario,
  { updateBaselines }: TestOptions,
  progress: TestProgress,
): Promise<ScenarioRun> {
  const session = runtime.openSession();
  try {
    await session.connect();
    const onProgress = (message: string): void => progress.running(`${name}: ${message}`);
    const input = { name, baseUrl, steps, updateBaselines };
    return (await runtime.run(session, 'test_scenario_run', input, { onProgress })).data as ScenarioRun;
  } finally {
    await session.close();
  }
}

export async function test(paths: string[], options: TestOptions): Promise<number> {
  const flags = readVariables(Flags, { '--workers': options.workers, '--base-url': options.baseUrl });
  const runtime = createRuntime({
    env: {
      ...process.env,
      BROWSER_RATE_LIMIT: process.env.BROWSER_RATE_LIMIT?.trim() || '0',
      ...(options.headed && { BROWSER_HEADLESS: 'false' }),
    },
  });
  const folder = resolve(options.reportDir ?? join(runtime.config.dataDir, 'reports'));
  const reportFiles = Object.keys(REPORTS).map((name) => join(folder, name));
  await clearReports(folder, reportFiles);
  if (!options.reportDir) await dataFolder(runtime.config.dataDir, 'reports');
  const plan = await planSuite(paths, {
    config: runtime.config,
    baseUrl: flags['--base-url'],
    reportFiles,
    actions: runtime.runner.actions,
  });

  const progress = new TestProgress(process.stdout, plan.length);
  const stop = new AbortController();
  exitAfter(() => {
    stop.abort(new TabwrightError('CANCELLED', 'The run was interrupted.'));
    return runtime.close();
  }, EXIT_CODES.error);
  try {
    // A browser that cannot start is then said once, rather than for each scenario.
    const first = runtime.openSession();
    first.onProgress = (line) => progress.running(line);
    await first.connect();
    const result = await runSuite(plan, {
      workers: flags['--workers'],
      signal: stop.signal,
      run: (planned) => runAlone(runtime, planned, options, progress),
      onOutcome: (outcome) => progress.ended(outcome),
    });
    for (const [name, render] of Object.entries(REPORTS))
      await writeAtomically(join(folder, name), await render(result));
    console.log(`\n${tally(result)} in ${durationText(result.duration)}\nReport: ${reportFiles[0]}`);
    return EXIT_CODES[result.status];
  } finally {
    progress.clear();
    await runtime.close();
  }
}
