import { existsSync } from 'node:fs';
import { copyFile, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { dataFolder } from '../../files/data-directory.js';
import { folded, suggestedName } from '../../files/names.js';
import { onceFree, writeAtomically } from '../../files.js';
import type { PageEvent } from '../../protocol/journal.js';
import type { SavedDownload } from '../source.js';

/** Some file systems keep times in steps of two seconds. */
const FILE_TIME_STEP_MS = 2000;

/** Takes the first free name by making an empty file, which only one of several processes can do. */
async function reserveName(dataDir: string, suggested: string): Promise<string> {
  const folder = await dataFolder(dataDir, 'downloads');
  const taken = new Set((await readdir(folder)).map(folded));
  for (let copy = 1; ; copy++) {
    const name = suggestedName(suggested, copy);
    if (taken.has(folded(name))) continue;
    try {
      await writeFile(join(folder, name), '', { flag: 'wx' });
      return join(folder, name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/** Saves a download under the name that the page suggested, without replacing an earlier file. */
async function keepDownload(
  dataDir: string,
  suggested: string,
  write: (path: string) => Promise<void>,
): Promise<string> {
  const path = await reserveName(dataDir, suggested);
  try {
    await write(path);
    return path;
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
}

/** Names a file that the browser has saved in `downloads/`. There is none if the browser is on another machine. */
async function nameDownload(file: string, suggested: string): Promise<string | undefined> {
  if (!existsSync(file)) return undefined;
  const move = (path: string): Promise<void> => onceFree(() => rename(file, path));
  // If it cannot be moved, it is still whole under the browser's name for it.
  return keepDownload(dirname(dirname(file)), suggested, move).catch(() => file);
}

/** Takes a download that has ended into the data directory, where that can be done, and says what became of it. */
export async function finishDownload(
  dataDir: string,
  { name, startedAt }: { name: string; startedAt: number },
  saved: SavedDownload | undefined,
): Promise<PageEvent> {
  const event = { kind: 'download', name } as const;
  if (!saved) return event;
  if (saved.keep === 'leave') return { ...event, name: saved.name ?? name, path: saved.path, isInBrowser: true };
  if (saved.keep === 'rename') return { ...event, path: await nameDownload(saved.file, name) };
  // A browser behind a forwarded port names a path of another machine, where this one may have nothing, or an old file.
  const stats = await stat(saved.file).catch(() => undefined);
  if (!stats?.isFile() || stats.ctimeMs < startedAt - FILE_TIME_STEP_MS) return { ...event, isInBrowser: true };
  const copy = (path: string): Promise<void> => copyFile(saved.file, path);
  // If it cannot be copied, it is still whole where the browser put it.
  return { ...event, path: await keepDownload(dataDir, name, copy).catch(() => saved.file) };
}

export function saveDownload(dataDir: string, suggested: string, bytes: Buffer): Promise<string> {
  return keepDownload(dataDir, suggested, (path) => writeAtomically(path, bytes));
}
