/** A comparison on disk: `diffs/<name>-diff-<id>.png`, and the files that go with it. */
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { dataFolder } from '../../files/data-directory.js';
import { uniqueId } from '../../files/names.js';
import { writeTogether } from '../../files.js';
import { Sidecar } from './sidecar.js';

export const DIFF_FILE = /^(.+)-diff-(\d+(?:-[\da-f]{8})?)\.png$/;
const PART_FILE = /^(.+)-(?:diff|current|expected|matched|facts)-(\d+(?:-[\da-f]{8})?)\.(?:png|json)$/;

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
  /** The baseline as it was then. Version 0.1.0 kept none for a match. */
  expected: string;
  facts: string;
}

/** The diff image of the comparison that a file is named as a part of. */
export function diffBeside(path: string): string | undefined {
  const [, stem, id] = PART_FILE.exec(basename(path)) ?? [];
  return stem && join(dirname(path), `${stem}-diff-${id}.png`);
}

/** @param isMatch for a comparison that has yet to be written. Pruning tells a match by the name of this file. */
export function comparisonFiles(diffPath: string, isMatch?: boolean): ComparisonFiles {
  const [, stem = '', id] = DIFF_FILE.exec(basename(diffPath)) ?? [];
  const folder = dirname(diffPath);
  const dataDir = join(folder, '..');
  const matched = join(folder, `${stem}-matched-${id}.png`);
  return {
    stem,
    dataDir,
    current: join(folder, `${stem}-current-${id}.png`),
    expected: (isMatch ?? existsSync(matched)) ? matched : join(folder, `${stem}-expected-${id}.png`),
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
  const files = comparisonFiles(diffPath, facts.match);
  await writeTogether([
    { path: files.current, data: pictures.current },
    { path: files.facts, data: `${JSON.stringify({ version: 1, ...facts }, null, 2)}\n` },
    { path: files.expected, data: baseline.png },
    // Comparisons are listed by this file, so it comes last.
    { path: diffPath, data: pictures.diff },
  ]);
  return { currentPath: files.current, diffPath };
}
