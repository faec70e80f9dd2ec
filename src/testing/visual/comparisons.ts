/** A comparison on disk: `diffs/<name>-diff-<id>.png`, and the files that go with it. */
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { dataFolder } from '../../files/data-directory.js';
import { uniqueId } from '../../files/names.js';
import { writeTogether } from '../../files.js';
import { Sidecar } from './sidecar.js';

export const DIFF_FILE = /^(.+)-diff-(\d+(?:-[\da-f]{8})?)\.png$/;

/** `capture` and `maskBoxes` are those of the current picture. */
export const ComparisonFacts = Sidecar.omit({ session: true, revision: true }).extend({
  match: z.boolean(),
  percent: z.number(),
  resized: z.boolean(),
});
export type ComparisonFacts = z.output<typeof ComparisonFacts>;

export interface ComparisonFiles {
  stem: string;
  dataDir: string;
  current: string;
  /** The baseline as it was then, which only a mismatch keeps. */
  kept: string;
  /** `kept`, or else the baseline as it is now. */
  expected: string;
  facts: string;
}

export function comparisonFiles(diffPath: string): ComparisonFiles {
  const [, stem = '', id] = DIFF_FILE.exec(basename(diffPath)) ?? [];
  const folder = dirname(diffPath);
  const dataDir = join(folder, '..');
  const kept = join(folder, `${stem}-expected-${id}.png`);
  return {
    stem,
    dataDir,
    current: join(folder, `${stem}-current-${id}.png`),
    kept,
    expected: existsSync(kept) ? kept : join(dataDir, 'baselines', `${stem}.png`),
    facts: join(folder, `${stem}-facts-${id}.json`),
  };
}

export async function saveComparison(
  dataDir: string,
  baseline: { path: string; png: Buffer },
  pictures: Record<'current' | 'diff', Buffer>,
  facts: Omit<ComparisonFacts, 'version'>,
): Promise<{ currentPath: string; diffPath: string }> {
  const name = `${basename(baseline.path, '.png')}-diff-${uniqueId()}.png`;
  const diffPath = join(await dataFolder(dataDir, 'diffs'), name);
  const files = comparisonFiles(diffPath);
  await writeTogether([
    { path: files.current, data: pictures.current },
    { path: files.facts, data: `${JSON.stringify({ version: 1, ...facts }, null, 2)}\n` },
    ...(facts.match ? [] : [{ path: files.kept, data: baseline.png }]),
    // Comparisons are listed by this file, so it comes last.
    { path: diffPath, data: pictures.diff },
  ]);
  return { currentPath: files.current, diffPath };
}
