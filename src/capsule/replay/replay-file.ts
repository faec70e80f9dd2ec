/** Replays a capsule file and writes its report, for the command and the tool alike. */
import { join, parse } from 'node:path';
import { messageOf, TabwrightError } from '../../errors.js';
import { dataFolder } from '../../files/data-directory.js';
import { generatedStem } from '../../files/names.js';
import { writeAtomically } from '../../files.js';
import type { CapsuleReport } from '../../protocol/saved-work/report.js';
import { reportPage } from '../../testing/report-page.js';
import { openCapsule, saveCapsule } from '../file/archive.js';
import { acceptRun } from './accept.js';
import { saveLastReplay } from './last-replay.js';
import { parseLivePattern } from './live-patterns.js';
import { parseOrigin } from './new-build/front-end.js';
import { ReplayBrowser, type ReplayHost } from './replay-browser.js';
import { runReplay } from './run-replay.js';
import { withScenarioFailure } from './scenario-failure.js';
import { type Verdict, verdictLines, verdictOf } from './verdict.js';

export interface ReplayFileOptions {
  live: string[];
  /** The origin of a new build. */
  against?: string | undefined;
  /** Rewrites a capsule that differs from the new build. */
  accept?: boolean | undefined;
  /** Without it, a report is written only on a divergence, under the data directory. */
  report?: string | undefined;
  signal: AbortSignal;
  onProgress?: ((line: string) => void) | undefined;
}

async function writeReport(path: string, data: CapsuleReport, diffs: Map<number, Buffer>): Promise<string[]> {
  await writeAtomically(path, await reportPage(data));
  const { dir, name: stem } = parse(path);
  return Promise.all(
    [...diffs].map(async ([step, image]) => {
      const file = join(dir, `${stem}-step-${step}-diff.png`);
      await writeAtomically(file, image);
      return file;
    }),
  );
}

export interface Replayed {
  verdict: Verdict;
  lines: string[];
  report: CapsuleReport;
}

/** Refuses bad options before a browser starts. */
export function withBrowserFor<Value>(
  host: ReplayHost,
  { live, against, accept, signal, onProgress }: ReplayFileOptions,
  work: (browser: ReplayBrowser) => Promise<Value>,
): Promise<Value> {
  if (against !== undefined) host.policy.openable(parseOrigin(against));
  if (accept && (against === undefined || live.length))
    throw new TabwrightError('BAD_INPUT', '--accept needs --against, and no --live.');
  return ReplayBrowser.use(host, { live: live.map(parseLivePattern), signal, onProgress }, work);
}

/** @param isAlone whether it has a report of its own */
export async function replayFileIn(
  browser: ReplayBrowser,
  path: string,
  { live, against, accept, report }: ReplayFileOptions,
  isAlone: boolean,
): Promise<Replayed> {
  const { dataDir } = browser.host.config;
  const archive = await openCapsule(path);
  const origin = against === undefined ? undefined : parseOrigin(against);
  const replayed = await runReplay(browser, archive, origin);
  const run = { ...replayed, steps: withScenarioFailure(replayed.steps, archive.manifest, replayed.asserted) };
  const verdict = verdictOf(path, run);
  if (accept && (!verdict.success || verdict.notes.length)) {
    await saveCapsule(path, await acceptRun(browser, archive, run));
    verdict.accepted = true;
  }
  const { name, base } = parse(path);
  const { capsuleReport, diffImages } = await import('./report.js');
  const diffs = diffImages(run.steps);
  const data = capsuleReport(base, archive, run, diffs);
  if (isAlone && (report || verdict.divergences.length)) {
    const file = report ?? join(dataDir, 'reports', generatedStem(name), 'report.html');
    try {
      if (!report) await dataFolder(dataDir, 'reports');
      verdict.diffs = await writeReport(file, data, diffs);
      verdict.report = file;
    } catch (error) {
      verdict.warnings.push(`The report could not be written to ${file}: ${messageOf(error)}.`);
    }
  }
  await saveLastReplay(dataDir, archive, path, { live, against: origin }, data).catch((error) =>
    verdict.warnings.push(`The result could not be kept for the viewer: ${messageOf(error)}.`),
  );
  return { verdict, lines: verdictLines(verdict, archive, run.isNewBuild), report: data };
}

export async function replayFile(host: ReplayHost, path: string, options: ReplayFileOptions): Promise<Replayed> {
  return withBrowserFor(host, options, (browser) => replayFileIn(browser, path, options, true));
}
