/** A share of a suite, and the file that carries its results and their pictures to the machine that merges them. */
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../files.js';
import { comparisonFiles } from '../visual/comparisons.js';
import type { PlannedScenario } from './plan.js';
import type { Outcome, SuiteResult } from './stored.js';
import { StoredSuite } from './stored.js';

export const MAX_SHARDS = 1000;
/** For a shard's pictures and capsules together. Those past it are left out. */
const MAX_ATTACHED_BYTES = 250_000_000;
export const MAX_SHARD_FILE_BYTES = 500_000_000;
const SHARD_FILE = /^(\d+)-of-(\d+)\.shard$/;

export interface Shard {
  /** From 1. */
  index: number;
  total: number;
}

export const StoredShard = z.object({
  index: z.int().min(1).max(MAX_SHARDS),
  total: z.int().min(1).max(MAX_SHARDS),
  /** A digest of the files of the whole suite, which is the same in each of its shards. */
  suite: z.string(),
  result: StoredSuite,
  /** Base64, by the paths that `result` has for them. */
  files: z.record(z.string(), z.string()),
});

/** Dealt out like cards, since a folder's scenarios tend to be alike in length. */
export function shareOf(plan: PlannedScenario[], { index, total }: Shard): PlannedScenario[] {
  return plan.filter((_, place) => place % total === index - 1);
}

/** The other shards of this suite may be run one after another in the same folder, so their files stay. */
export function isOutdatedShard(name: string, shard: Shard | undefined): boolean {
  const [, index, total] = SHARD_FILE.exec(name)?.map(Number) ?? [];
  return total !== undefined && (total !== shard?.total || index === shard.index);
}

/** Changes each path of a picture or a capsule. */
export function mapPaths(outcome: Outcome, change: (path: string) => string): void {
  for (const step of [outcome, ...(outcome.earlierAttempts ?? [])].flatMap(({ steps }) => steps)) {
    if (step.screenshotPath) step.screenshotPath = change(step.screenshotPath);
    if (step.diffPath) step.diffPath = change(step.diffPath);
  }
  if (outcome.capsule && 'path' in outcome.capsule) outcome.capsule.path = change(outcome.capsule.path);
}

function attachedPaths({ scenarios }: SuiteResult): Set<string> {
  const paths = new Set<string>();
  const failuresFirst = scenarios.toSorted((a, b) => Number(a.status === 'pass') - Number(b.status === 'pass'));
  for (const outcome of failuresFirst) {
    mapPaths(outcome, (path) => {
      paths.add(path);
      return path;
    });
    const steps = [outcome, ...(outcome.earlierAttempts ?? [])].flatMap((attempt) => attempt.steps);
    for (const { expected, current } of steps.flatMap(({ diffPath }) => (diffPath ? comparisonFiles(diffPath) : [])))
      paths.add(expected).add(current);
  }
  return paths;
}

/** @param plan the whole suite */
export async function writeShard(
  folder: string,
  shard: Shard,
  plan: PlannedScenario[],
  result: SuiteResult,
): Promise<string> {
  const files: Record<string, string> = {};
  let room = MAX_ATTACHED_BYTES;
  for (const path of attachedPaths(result)) {
    // A picture that is gone costs the report that picture, not its verdicts.
    const bytes = await readFile(path).catch(() => undefined);
    if (!bytes || bytes.length > room) continue;
    room -= bytes.length;
    files[path] = bytes.toString('base64');
  }
  const names = plan.map(({ file }) => file.replaceAll(sep, '/'));
  const suite = createHash('sha256').update(JSON.stringify(names)).digest('hex');
  const path = join(folder, `${shard.index}-of-${shard.total}.shard`);
  await writeAtomically(path, JSON.stringify({ ...shard, suite, result, files }));
  return path;
}
