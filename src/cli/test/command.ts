import { join, resolve } from 'node:path';
import { inParallel } from '../../async/queue.js';
import { TabwrightError } from '../../errors.js';
import { dataFolder } from '../../files/data-directory.js';
import { readableStem } from '../../files/names.js';
import type { ScenarioRun } from '../../protocol/saved-work/scenario-result.js';
import { Runtime } from '../../runtime.js';
import { SCENARIO_RUN } from '../../testing/scenario.js';
import { type PlannedScenario, planSuite, runInput } from '../../testing/suite/plan.js';
import { attachmentsIn, clearReports, reportFilesIn, writeReports } from '../../testing/suite/reports.js';
import { runSuite } from '../../testing/suite/run.js';
import { isOutdatedShard, shareOf, writeShard } from '../../testing/suite/shards.js';
import type { SuiteResult } from '../../testing/suite/stored.js';
import { exitAfter } from '../lifetime.js';
import { readFlags, type TestOptions } from './flags.js';
import { EXIT_CODES, TestProgress } from './progress.js';
import { ScenarioSessions } from './scenario-sessions.js';

interface Run {
  runtime: Runtime;
  sessions: ScenarioSessions;
  options: TestOptions;
  plan: PlannedScenario[];
  progress: TestProgress;
  workers: number;
  folder: string;
  signal: AbortSignal;
}

/** A browser that cannot start is then said once, rather than for each scenario. */
async function startBrowser({ runtime, progress }: Run): Promise<void> {
  const first = runtime.openSession();
  first.onProgress = (line) => progress.running(line);
  await first.connect();
}

async function runAlone(run: Run, planned: PlannedScenario): Promise<ScenarioRun> {
  const { runtime, sessions, options, progress, signal } = run;
  const session = await sessions.take(planned);
  try {
    await session.connect();
    const onProgress = (message: string, stepsDone = 0): void => {
      progress.running(`${planned.scenario.name}: ${message}`);
      // Any sooner, it would hold up this scenario's first page.
      if (stepsDone > 0) sessions.prepareNext();
    };
    const input = { ...runInput(planned), updateBaselines: options.updateBaselines, firstMatch: options.firstMatch };
    return (await runtime.run(session, SCENARIO_RUN, input, { onProgress, signal, isDataOnly: true }))
      .data as ScenarioRun;
  } finally {
    await session.close();
  }
}

/** It follows every verdict, since what a second run does to the app's data could change another scenario's. */
async function captureFailures(run: Run, { scenarios }: SuiteResult): Promise<void> {
  const { captureFailure } = await import('./failure-capsule.js');
  await inParallel(run.plan, run.workers, async (planned, index) => {
    const outcome = scenarios[index];
    if (outcome?.status !== 'fail') return;
    run.progress.running(`Capturing ${outcome.name}`);
    const path = join(attachmentsIn(run.folder), `${index + 1}-${readableStem(outcome.name)}.capsule`);
    outcome.capsule = run.signal.aborted
      ? { run: 'error', error: run.signal.reason.message }
      : await captureFailure(run.runtime, planned, outcome, {
          path,
          firstMatch: run.options.firstMatch,
          signal: run.signal,
        });
  });
}

export async function test(paths: string[], options: TestOptions): Promise<number> {
  const { workers, retries, baseUrl, shard, grep } = readFlags(options);
  const runtime = new Runtime({
    env: {
      ...process.env,
      BROWSER_RATE_LIMIT: process.env.BROWSER_RATE_LIMIT?.trim() || '0',
      ...(options.headed && { BROWSER_HEADLESS: 'false' }),
    },
  });
  const { config } = runtime;
  const folder = resolve(options.reportDir ?? join(config.dataDir, 'reports'));
  await clearReports(folder, (name) => isOutdatedShard(name, shard));
  if (!options.reportDir) await dataFolder(config.dataDir, 'reports');
  const app = options.dev ? await (await import('./dev-server.js')).DevServer.read(options.config) : undefined;
  const suite = await planSuite(paths, {
    config,
    baseUrl,
    defaultBaseUrl: app?.url,
    grep,
    notScenarios: [...reportFilesIn(folder), ...(options.config ? [resolve(options.config)] : [])],
    actions: runtime.runner.actions,
  });
  const plan = shard ? shareOf(suite, shard) : suite;

  const progress = new TestProgress(process.stdout, plan.length);
  const stop = new AbortController();
  const sessions = new ScenarioSessions(runtime, plan.length);
  const run: Run = { runtime, sessions, options, plan, progress, workers, folder, signal: stop.signal };
  const close = (): Promise<unknown> => Promise.all([runtime.close(), app?.stop()]);
  exitAfter(() => {
    stop.abort(new TabwrightError('CANCELLED', 'The run was interrupted.'));
    return close();
  }, EXIT_CODES.error);
  try {
    if (plan.length) {
      await startBrowser(run);
      await app?.start(
        (line) => progress.running(line),
        (error) => stop.abort(error),
      );
    }
    const result = await runSuite(plan, {
      workers,
      retries,
      signal: stop.signal,
      run: (planned) => runAlone(run, planned),
      onOutcome: (outcome) => progress.ended(outcome),
    });
    await writeReports(folder, result);
    if (result.failed && options.capsule) {
      await captureFailures(run, result);
      await writeReports(folder, result);
    }
    const code = progress.summarize(result, folder);
    if (shard) console.log(`Shard: ${await writeShard(folder, shard, suite, result)}`);
    return code;
  } finally {
    progress.clear();
    await close();
  }
}
