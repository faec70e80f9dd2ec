/** Replays every capsule below a folder in one browser, and writes one HTML report and JUnit. */
import { mkdir, readdir, rm } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { inParallel } from '../../async/queue.js';
import { hasCode, messageOf, TabwrightError } from '../../errors.js';
import { writeAtomically } from '../../files.js';
import type { ScenarioView } from '../../protocol/saved-work/report.js';
import { reportPage } from '../../testing/report-page.js';
import { junitReport } from '../../testing/suite/junit.js';
import { suiteResult } from '../../testing/suite/run.js';
import type { Outcome, SuiteResult } from '../../testing/suite/stored.js';
import { tally } from '../../testing/suite/wording.js';
import type { ReplayBrowser, ReplayHost } from './replay-browser.js';
import { type Replayed, type ReplayFileOptions, replayFileIn, withBrowserFor } from './replay-file.js';

interface FolderOptions extends ReplayFileOptions {
  /** The HTML report. `junit.xml` goes beside it. */
  report: string;
  workers: number;
  onOutcome(outcome: CapsuleOutcome): void;
}

export interface CapsuleOutcome {
  outcome: Outcome;
  /** Undefined if it could not be replayed. */
  replayed?: Replayed;
}

export async function capsulesIn(folder: string): Promise<string[]> {
  const isListed = (path: string): boolean =>
    /\.capsule$/i.test(path) && !path.split(sep).some((name) => name.startsWith('.') || name === 'node_modules');
  const paths = (await readdir(folder, { recursive: true })).filter(isListed).sort();
  if (paths.length) return paths.map((path) => join(folder, path));
  throw new TabwrightError('NOT_FOUND', `There is no .capsule file in ${folder}.`);
}

async function outcomeOf(
  browser: ReplayBrowser,
  folder: string,
  file: string,
  options: FolderOptions,
): Promise<CapsuleOutcome> {
  const startedAt = performance.now();
  const ended = (status: Outcome['status'], error?: string): Outcome => ({
    file,
    name: relative(folder, file),
    status,
    duration: Math.round(performance.now() - startedAt),
    steps: [],
    ...(error && { error }),
  });
  try {
    const replayed = await replayFileIn(browser, file, options, false);
    const { success, accepted } = replayed.verdict;
    return {
      replayed,
      outcome: success || accepted ? ended('pass') : ended('fail', replayed.lines.slice(1).join('\n')),
    };
  } catch (error) {
    if (options.signal.aborted || hasCode(error, 'LAUNCH_FAILED')) throw error;
    return { outcome: ended('error', messageOf(error)) };
  }
}

function viewOf({ outcome, replayed }: CapsuleOutcome): ScenarioView {
  const { name, file, status, duration, error } = outcome;
  return {
    name,
    file,
    status: status === 'pass' ? 'pass' : 'fail',
    durationMs: duration,
    error,
    steps: replayed?.report.steps ?? [],
    firstStep: 0,
  };
}

export async function replayFolder(
  host: ReplayHost,
  folder: string,
  options: FolderOptions,
): Promise<{ result: SuiteResult; capsules: CapsuleOutcome[] }> {
  const began = new Date();
  const junit = join(dirname(options.report), 'junit.xml');
  // A run that never ends must not leave an earlier run's verdict to be read as its own.
  await mkdir(dirname(junit), { recursive: true });
  await Promise.all([options.report, junit].map((file) => rm(file, { force: true })));
  const files = await capsulesIn(folder);
  const capsules: CapsuleOutcome[] = [];
  await withBrowserFor(host, options, (browser) =>
    inParallel(files, options.workers, async (file, index) => {
      const ended = await outcomeOf(browser, folder, file, options);
      capsules[index] = ended;
      options.onOutcome(ended);
    }),
  );

  const scenarios = capsules.map(({ outcome }) => outcome);
  const startedAt = began.toISOString();
  const duration = Date.now() - began.getTime();
  const result = suiteResult(scenarios, { startedAt, duration });
  const page = await reportPage({
    kind: 'suite',
    title: tally(result),
    startedAt,
    durationMs: duration,
    scenarios: capsules.map(viewOf),
  });
  await writeAtomically(options.report, page);
  await writeAtomically(junit, junitReport(result));
  return { result, capsules };
}
