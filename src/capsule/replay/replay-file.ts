/** Replays a capsule file and writes its report, for the command and the tool alike. */
import { join, parse } from 'node:path';
import { messageOf } from '../../errors.js';
import { dataFolder } from '../../files/data-directory.js';
import { generatedStem } from '../../files/names.js';
import { writeAtomically } from '../../files.js';
import type { CapsuleReport } from '../../protocol/report.js';
import { reportPage } from '../../testing/report-page.js';
import { openCapsule } from '../file/archive.js';
import { replayIsolated } from './isolated-replay.js';
import { saveLastReplay } from './last-replay.js';
import { parseLivePattern } from './live-patterns.js';
import { type Verdict, verdictLines, verdictOf } from './verdict.js';

interface Options {
  live: string[];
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

export async function replayFile(
  host: Parameters<typeof replayIsolated>[0],
  path: string,
  { live, report, ...options }: Options,
): Promise<{ verdict: Verdict; lines: string[] }> {
  const patterns = live.map(parseLivePattern);
  const archive = await openCapsule(path);
  const run = await replayIsolated(host, archive, { ...options, live: patterns });
  const verdict = verdictOf(path, run);
  const { name, base } = parse(path);
  const { capsuleReport, diffImages } = await import('./report.js');
  const diffs = diffImages(run.steps);
  const data = capsuleReport(base, archive, run, diffs);
  if (report || verdict.divergences.length) {
    const file = report ?? join(host.config.dataDir, 'reports', generatedStem(name), 'report.html');
    try {
      if (!report) await dataFolder(host.config.dataDir, 'reports');
      verdict.diffs = await writeReport(file, data, diffs);
      verdict.report = file;
    } catch (error) {
      verdict.warnings.push(`The report could not be written to ${file}: ${messageOf(error)}.`);
    }
  }
  await saveLastReplay(host.config.dataDir, archive, path, live, data).catch((error) =>
    verdict.warnings.push(`The result could not be kept for the viewer: ${messageOf(error)}.`),
  );
  return { verdict, lines: verdictLines(verdict, archive) };
}
