/** Removes old files that running again would make anew. `docs/operating/install.md` states the rule. */
import { lstat, readdir, readFile, rm } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { FOLDERS } from './data-directory.js';
import { isGenerated } from './names.js';

const HOUR_MS = 3_600_000;
const KEPT_MS = 7 * 24 * HOUR_MS;
const KEPT_BYTES = 500_000_000;

/** What `uniqueId` makes. Some stored runs and comparisons have the time alone. */
const ID = String.raw`\d{13}(?:-[\da-f]{8})?`;
const COMPARISON_FILE = new RegExp(`^(.+)-(diff|current|expected|matched|facts)-(${ID})\\.(?:png|json)$`);
const ENDS_WITH_ID = new RegExp(`-(${ID})$`);
const TEMPORARY = /^(\.[\da-f-]{36}\.tmp|[\da-f-]{36}\.crdownload|.+\.(png|json|capsule|html|xml)\.[\da-f-]{36}\.tmp)$/;
const RUN_CONTENT = new Set(['result.json', 'screenshots']);

/** Files and folders that go together. Whatever refers to them has their id in its text. */
interface Item {
  id: string;
  paths: string[];
}

interface Usage {
  bytes: number;
  changedAt: number;
}

async function namesIn(folder: string): Promise<string[]> {
  // Most folders are made only when first needed. A link may lead to files that are not ours.
  return (await lstat(folder).catch(() => undefined))?.isDirectory() ? readdir(folder) : [];
}

async function usageOf(paths: string[]): Promise<Usage> {
  const total = { bytes: 0, changedAt: 0 };
  for (const path of paths) {
    // Another process may be pruning too.
    const file = await lstat(path).catch(() => undefined);
    const inside = file?.isDirectory() ? (await namesIn(path)).map((name) => join(path, name)) : [];
    const usage = inside.length ? await usageOf(inside) : { bytes: file?.size ?? 0, changedAt: file?.mtimeMs ?? 0 };
    total.bytes += usage.bytes;
    total.changedAt = Math.max(total.changedAt, usage.changedAt);
  }
  return total;
}

async function itemsIn(folder: string, isOurs: (name: string) => boolean | Promise<boolean>): Promise<Item[]> {
  const items: Item[] = [];
  for (const name of await namesIn(folder)) {
    const id = ENDS_WITH_ID.exec(name.replace(/\.(png|jpeg)$/, ''))?.[1] ?? name;
    if (await isOurs(name)) items.push({ id, paths: [join(folder, name)] });
  }
  return items;
}

function runsIn(folder: string): Promise<Item[]> {
  return itemsIn(folder, async (name) => {
    const inside = ENDS_WITH_ID.test(name) ? await namesIn(join(folder, name)) : [];
    return inside.length > 0 && inside.every((each) => RUN_CONTENT.has(each));
  });
}

/** All but the last failed comparison of each baseline, which a person may yet accept. */
async function comparisonsIn(folder: string): Promise<Item[]> {
  const comparisons = new Map<string, Item>();
  const lastFailed = new Map<string, string>();
  for (const name of (await namesIn(folder)).sort()) {
    const [, stem, part, id] = COMPARISON_FILE.exec(name) ?? [];
    if (!stem || !id) continue;
    const key = `${stem}/${id}`;
    comparisons.set(key, { id, paths: [...(comparisons.get(key)?.paths ?? []), join(folder, name)] });
    if (part === 'expected') lastFailed.set(stem, key);
  }
  for (const key of lastFailed.values()) comparisons.delete(key);
  return [...comparisons.values()];
}

async function regenerated(dataDir: string): Promise<Item[]> {
  const kinds = await Promise.all([
    itemsIn(join(dataDir, 'screenshots'), (name) => isGenerated(parse(name).name)),
    itemsIn(join(dataDir, 'texts'), (name) => isGenerated(parse(name).name)),
    itemsIn(join(dataDir, 'reports'), isGenerated),
    itemsIn(join(dataDir, 'replays'), (name) => /^[\da-f]{32}\.json$/.test(name)),
    runsIn(join(dataDir, 'scenarios')),
    comparisonsIn(join(dataDir, 'diffs')),
  ]);
  return kinds.flat();
}

async function recordingFolders(dataDir: string): Promise<string[]> {
  const sessions = join(dataDir, 'sessions');
  return (await readdir(sessions).catch(unlessMissing([]))).map((id) => join(sessions, id));
}

/** Any other failure ends the pruning, since what a file refers to is then unknown. */
function unlessMissing<Value>(value: Value): (error: NodeJS.ErrnoException) => Value {
  return (error) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return value;
    throw error;
  };
}

/** The ids that the recordings and the last suite's report refer to. */
async function referredIds(dataDir: string): Promise<Set<string>> {
  const recordings = (await recordingFolders(dataDir)).map((folder) => join(folder, 'session.json'));
  const ids = new Set<string>();
  for (const path of [...recordings, join(dataDir, 'reports', 'report.json')]) {
    const text = await readFile(path, 'utf8').catch(unlessMissing(''));
    for (const [id] of text.matchAll(new RegExp(ID, 'g'))) ids.add(id);
  }
  return ids;
}

/** What a process left behind when it was killed as it wrote. */
async function removeTemporaryFiles(dataDir: string, before: number): Promise<void> {
  for (const folder of [...FOLDERS.map((name) => join(dataDir, name)), ...(await recordingFolders(dataDir))]) {
    for (const { paths } of await itemsIn(folder, (name) => TEMPORARY.test(name)))
      if ((await usageOf(paths)).changedAt < before) await remove(paths);
  }
}

async function remove(paths: string[]): Promise<void> {
  await Promise.all(paths.map((path) => rm(path, { recursive: true, force: true })));
}

export async function prune(dataDir: string, keptBytes = KEPT_BYTES): Promise<void> {
  const now = Date.now();
  await removeTemporaryFiles(dataDir, now - 24 * HOUR_MS);
  const items: (Item & Usage)[] = [];
  for (const item of await regenerated(dataDir)) items.push({ ...item, ...(await usageOf(item.paths)) });
  let bytes = 0;
  let referred: Set<string> | undefined;
  for (const item of items.sort((a, b) => b.changedAt - a.changedAt)) {
    bytes += item.bytes;
    const age = now - item.changedAt;
    // A path in a recent reply must stay good, however much has been saved since.
    if (age < (bytes > keptBytes ? HOUR_MS : KEPT_MS)) continue;
    referred ??= await referredIds(dataDir);
    if (!referred.has(item.id)) await remove(item.paths);
  }
}

/** Prunes in the background, at most once an hour. */
export class Pruner {
  #dueAt = 0;
  #running: Promise<void> | undefined;

  runIfDue(dataDir: string): void {
    if (Date.now() < this.#dueAt) return;
    this.#dueAt = Date.now() + HOUR_MS;
    // A directory that is read-only, or changes meanwhile, only stays larger until the next time.
    this.#running = prune(dataDir).catch(() => undefined);
  }

  async finished(): Promise<void> {
    await this.#running;
  }
}
