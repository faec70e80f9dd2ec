/** Joins the shards of a suite into one result. */
import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, extname, join, win32 } from 'node:path';
import * as z from 'zod';
import { messageOf, TabwrightError } from '../../errors.js';
import { readJson, writeAtomically } from '../../files.js';
import { shorten, tidy } from '../../protocol/text.js';
import { suiteResult } from './run.js';
import { MAX_SHARD_FILE_BYTES, mapPaths, StoredShard } from './shards.js';
import type { Outcome, SuiteResult } from './stored.js';

type ShardFile = z.output<typeof StoredShard> & { path: string };

const EXTENSION = '.shard';
const ATTACHMENT = /\.(capsule|png|jpe?g)$/;

function refuse(reason: string, hint?: string): never {
  throw new TabwrightError('BAD_INPUT', reason, hint);
}

/** A shard's `report.json` stands for its folder. */
async function shardFilesAt(path: string): Promise<string[]> {
  const found = await stat(path).catch((error) => refuse(`${path} cannot be read: ${messageOf(error)}.`));
  if (!found.isDirectory() && extname(path) === EXTENSION) return [path];
  const folder = found.isDirectory() ? path : dirname(path);
  const names = (await readdir(folder, { recursive: found.isDirectory() })).filter((name) => name.endsWith(EXTENSION));
  if (!names.length)
    refuse(`${folder} has no ${EXTENSION} file.`, 'tabwright test --shard writes one beside its reports.');
  return names.map((name) => join(folder, name));
}

async function readShard(path: string): Promise<ShardFile> {
  const parsed = StoredShard.safeParse(await readJson(path, MAX_SHARD_FILE_BYTES));
  if (parsed.success) return { ...parsed.data, path };
  return refuse(`${path} is not a shard that can be read: ${shorten(tidy(z.prettifyError(parsed.error)), 300)}`);
}

/** A report that lacked a shard would pass without its scenarios. */
function checkComplete(shards: ShardFile[]): void {
  const [first] = shards;
  if (!first) return;
  for (const [place, shard] of shards.entries()) {
    const previous = shards[place - 1];
    if (shard.total !== first.total || shard.suite !== first.suite)
      refuse(
        `${first.path} and ${shard.path} are shards of different suites.`,
        'Run each with the same files, --grep and count.',
      );
    if (previous?.index === shard.index) refuse(`${previous.path} and ${shard.path} are both shard ${shard.index}.`);
  }
  const all = Array.from({ length: first.total }, (_, place) => place + 1);
  const missing = all.filter((index) => !shards.some((shard) => shard.index === index));
  if (missing.length) refuse(`Of ${first.total} shards, these are missing: ${missing.join(', ')}.`);
}

export async function readShards(paths: string[]): Promise<ShardFile[]> {
  const found = (await Promise.all(paths.map(shardFilesAt))).flat();
  const shards: ShardFile[] = [];
  for (const path of new Set(await Promise.all(found.map((each) => realpath(each)))))
    shards.push(await readShard(path));
  shards.sort((a, b) => a.index - b.index);
  checkComplete(shards);
  return shards;
}

/** Writes a shard's files into `folder`, and returns its outcomes with their new paths. */
async function unpack({ index, files, result }: ShardFile, folder: string): Promise<Outcome[]> {
  const origins: string[] = [];
  // The files of one comparison are found by their names, so those of one folder get one prefix.
  const placeOf = (path: string): string => {
    // This parser takes the separators of any machine.
    const { dir, base } = win32.parse(path);
    if (!origins.includes(dir)) origins.push(dir);
    return join(folder, `${index}-${origins.indexOf(dir)}-${base.replace(/[^\p{L}\p{N}._-]/gu, '_')}`);
  };
  for (const [path, data] of Object.entries(files))
    if (ATTACHMENT.test(path)) await writeAtomically(placeOf(path), Buffer.from(data, 'base64'));
  const outcomes = result.scenarios as Outcome[];
  for (const outcome of outcomes) mapPaths(outcome, placeOf);
  return outcomes;
}

/** The scenarios come in the order of an unsharded run, and the duration is the longest shard's. */
export async function mergeShards(shards: ShardFile[], attachments: string): Promise<SuiteResult> {
  const placed: { place: number; outcome: Outcome }[] = [];
  for (const shard of shards) {
    const outcomes = await unpack(shard, attachments);
    placed.push(...outcomes.map((outcome, round) => ({ place: round * shard.total + shard.index, outcome })));
  }
  const scenarios = placed.sort((a, b) => a.place - b.place).map(({ outcome }) => outcome);
  const [startedAt = ''] = shards.map(({ result }) => result.startedAt).sort();
  return suiteResult(scenarios, { startedAt, duration: Math.max(...shards.map(({ result }) => result.duration)) });
}
