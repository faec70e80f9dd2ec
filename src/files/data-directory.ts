/** The data directory holds pages as a signed-in user saw them, so it is private and stays out of git. */
import { accessSync, constants, existsSync } from 'node:fs';
import { chmod, mkdir, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { writeAtomically, writeTogether } from '../files.js';

export const DEFAULT_NAME = '.browser-sessions';
export const FOLDERS = [
  'baselines',
  'capsules',
  'diffs',
  'downloads',
  'outputs',
  'relay-users',
  'replays',
  'reports',
  'scenarios',
  'screenshots',
  'sessions',
  'states',
  'texts',
] as const;
export type Folder = (typeof FOLDERS)[number];

/** A file that is still being written, by us or by the browser, has a UUID for its name. */
const UNFINISHED = /^\.?[\da-f-]{36}(\.tmp|\.crdownload)?$/;
const EXPECTED = new Set<string>([...FOLDERS, '.gitignore', '.DS_Store']);
const IGNORE_ALL = '# Written by Tabwright. These files may hold private data.\n/*\n';
const IGNORE_BUT_BASELINES = `${IGNORE_ALL}!/baselines/\n*.tmp\n`;

/** What cannot be made again. */
const LASTING: Folder[] = ['baselines', 'capsules', 'sessions', 'states'];

function dataDirIn(folder: string): string | undefined {
  const path = join(folder, DEFAULT_NAME);
  try {
    accessSync(existsSync(path) ? path : folder, constants.W_OK);
    return path;
  } catch {
    // The folder is read-only, as when an editor starts its servers in `/`.
    return undefined;
  }
}

/** The project's own, unless it has none yet and work is saved where the server was started. */
export function defaultDataDir(project: string, cwd: string, fallback: string): string {
  const started = dataDirIn(cwd) ?? fallback;
  const own = dataDirIn(project) ?? started;
  const holdsWork = LASTING.some((folder) => existsSync(join(started, folder)));
  return holdsWork && !existsSync(own) ? started : own;
}

async function makePrivate(folder: string, gitignore: string): Promise<void> {
  // A mounted volume may belong to another user or have no modes, and can be written to all the same.
  await chmod(folder, 0o700).catch(() => undefined);
  const path = join(folder, '.gitignore');
  // Where only the folders inside can be written, the files themselves must still be saved.
  if (!existsSync(path)) await writeAtomically(path, gitignore).catch(() => undefined);
}

/** Makes a folder of the data directory ready to be written to, and returns its path. */
export async function dataFolder(dataDir: string, folder: Folder): Promise<string> {
  const path = join(dataDir, folder);
  await mkdir(path, { recursive: true });
  const holdsOnly = async (parent: string, names: Set<string>): Promise<boolean> =>
    (await readdir(parent)).every((name) => names.has(name) || UNFINISHED.test(name));
  // `BROWSER_SESSIONS_DIR` may name a project or /tmp. Then only the folders that we make in it are ours to hide.
  if (basename(dataDir) === DEFAULT_NAME || (await holdsOnly(dataDir, EXPECTED)))
    await makePrivate(dataDir, IGNORE_BUT_BASELINES);
  else if (folder !== 'baselines' && (await holdsOnly(path, new Set()))) await makePrivate(path, IGNORE_ALL);
  return path;
}

export interface SavedFile {
  path: string;
  /** Whether a file of that name was there before. */
  replaced: boolean;
}

export async function saveFile(
  dataDir: string,
  folder: Folder,
  name: string,
  data: string | Uint8Array,
): Promise<SavedFile> {
  const path = join(await dataFolder(dataDir, folder), name);
  const replaced = await writeTogether([{ path, data }]);
  return { path, replaced: replaced.length > 0 };
}

export const REPLACED = 'It replaced the earlier file of that name.';

/** The path has its line to itself, since programs read it to the line's end. */
export function savedLines({ path, replaced }: SavedFile): string[] {
  return [`Saved: ${path}`, ...(replaced ? [REPLACED] : [])];
}
