import { join, resolve } from 'node:path';
import { loadConfig } from '../../config.js';
import { dataFolder } from '../../files/data-directory.js';
import { mergeShards, readShards } from '../../testing/suite/merge.js';
import { attachmentsIn, clearReports, writeReports } from '../../testing/suite/reports.js';
import { TestProgress } from './progress.js';

export async function mergeReports(paths: string[], { reportDir }: { reportDir?: string }): Promise<number> {
  const { dataDir } = loadConfig(process.env, process.cwd());
  const folder = resolve(reportDir ?? join(dataDir, 'reports'));
  // An earlier report goes even if the shards are refused, but not before it has been looked for as an argument.
  const shards = await readShards(paths.length ? paths : [folder]).finally(() => clearReports(folder));
  if (!reportDir) await dataFolder(dataDir, 'reports');
  const result = await mergeShards(shards, attachmentsIn(folder));
  await writeReports(folder, result);
  const progress = new TestProgress(process.stdout, result.scenarios.length);
  for (const outcome of result.scenarios) progress.ended(outcome);
  return progress.summarize(result, folder);
}
