import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf, TabwrightError } from '../../errors.js';
import { DEFAULT_NAME, FOLDERS } from '../../files/data-directory.js';
import { readJson } from '../../files.js';
import type { ShownKind } from '../../protocol/saved-work/saved.js';
import { diffBeside } from '../../testing/visual/comparisons.js';
import { PICTURE_FILE } from './file-scope.js';
import { isReportPage } from './other-files.js';
import { MAX_JSON_BYTES } from './reader.js';
import type { OpenedFile } from './store.js';
import { headOf } from './times.js';

const IN_FOLDER = ['result.json', 'session.json', 'report.json', 'report.html', 'findings.html'];
const BY_FIELD: Record<string, ShownKind> = {
  scenarioName: 'runs',
  scenarios: 'reports',
  actions: 'recordings',
  capsule: 'replays',
  steps: 'files',
};
/** A zip, or the base64 text of one. */
const CAPSULE_START = /^(PK\W\W|UEsD)/;
/** What our commands write wherever they are told to. */
const WRITTEN_ANYWHERE = /\.([cm]?[jt]s|xml|pdf|webm|mp4|heapsnapshot)$/i;

function refuse(reason: string): never {
  throw new TabwrightError('BAD_INPUT', reason, 'Give a data directory, or a file that Tabwright saved.');
}

const isDataFolder = (path: string): boolean => FOLDERS.some((folder) => folder === basename(path));

async function identifyFolder(given: string, path: string): Promise<OpenedFile | { dataDir: string }> {
  if (existsSync(join(path, DEFAULT_NAME))) return { dataDir: join(path, DEFAULT_NAME) };
  const inside = IN_FOLDER.map((name) => join(given, name)).find(existsSync);
  if (inside) return identify(inside);
  if (basename(path) === DEFAULT_NAME || FOLDERS.some((name) => existsSync(join(path, name)))) return { dataDir: path };
  if (isDataFolder(path)) return { dataDir: dirname(path) };
  return refuse(`The folder ${given} is no data directory, and has none of ${IN_FOLDER.join(', ')}.`);
}

async function kindOf(path: string): Promise<ShownKind | undefined> {
  if (/\.capsule$/i.test(path)) return 'capsules';
  // A download may be any zip or JSON.
  if (basename(dirname(path)) === 'downloads') return 'files';
  if (CAPSULE_START.test(await headOf(path, 4))) return 'capsules';
  const json = /\.json$/i.test(path) ? await readJson(path, MAX_JSON_BYTES) : {};
  const [, kind] = Object.entries(BY_FIELD).find(([field]) => Object.hasOwn(Object(json), field)) ?? [];
  if (kind) return kind;
  const isOurs = PICTURE_FILE.test(path) || WRITTEN_ANYWHERE.test(path) || isDataFolder(dirname(path));
  return isOurs || (await isReportPage(path)) ? 'files' : undefined;
}

/** Which kind of saved work a file or folder is. */
export async function identify(given: string): Promise<OpenedFile | { dataDir: string }> {
  const path = resolve(given);
  const file = await stat(path).catch((error: NodeJS.ErrnoException) =>
    refuse(error.code === 'ENOENT' ? `${given} does not exist.` : `${given} cannot be read: ${messageOf(error)}.`),
  );
  if (file.isDirectory()) return identifyFolder(given, path);
  if (!file.isFile()) refuse(`${given} is not a file.`);
  const diffPath = diffBeside(path);
  if (diffPath && existsSync(diffPath)) return { kind: 'diffs', path: diffPath };
  const kind = await kindOf(path);
  return kind ? { kind, path } : refuse(`${given} is not saved work that the viewer shows.`);
}
