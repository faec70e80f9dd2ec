import { existsSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { messageOf, TabwrightError } from '../../errors.js';
import { readJson } from '../../files.js';
import type { SavedKind } from '../../protocol/saved.js';
import { DIFF_FILE } from '../../testing/visual/comparisons.js';
import { MAX_JSON_BYTES } from './reader.js';
import type { OpenedFile } from './store.js';

const IN_FOLDER = ['result.json', 'session.json', 'report.json'];
const BY_FIELD: Record<string, SavedKind> = { scenarioName: 'runs', scenarios: 'reports', actions: 'recordings' };
/** A zip, or the base64 text of one. */
const CAPSULE_START = /^(PK\W\W|UEsD)/;

function refuse(reason: string): never {
  const hint = "Give a capsule, a run's result.json or its folder, a report.json, a recording or a diff image.";
  throw new TabwrightError('BAD_INPUT', reason, hint);
}

async function startOf(path: string): Promise<string> {
  const file = await open(path);
  try {
    return (await file.read(Buffer.alloc(4), 0, 4)).buffer.toString('latin1');
  } finally {
    await file.close();
  }
}

/** Which kind of saved work a file or folder is. */
export async function identify(given: string): Promise<OpenedFile> {
  const path = resolve(given);
  const file = await stat(path).catch((error: NodeJS.ErrnoException) =>
    refuse(error.code === 'ENOENT' ? `${given} does not exist.` : `${given} cannot be read: ${messageOf(error)}.`),
  );
  if (file.isDirectory()) {
    const inside = IN_FOLDER.map((name) => join(given, name)).find(existsSync);
    return inside ? identify(inside) : refuse(`The folder ${given} has none of ${IN_FOLDER.join(', ')}.`);
  }
  if (!file.isFile()) refuse(`${given} is not a file.`);
  if (DIFF_FILE.test(basename(path))) return { kind: 'diffs', path };
  if (/\.capsule$/i.test(path) || CAPSULE_START.test(await startOf(path))) return { kind: 'capsules', path };
  const json = /\.json$/i.test(path) ? await readJson(path, MAX_JSON_BYTES) : {};
  const [, kind] = Object.entries(BY_FIELD).find(([field]) => Object.hasOwn(Object(json), field)) ?? [];
  return kind ? { kind, path } : refuse(`${given} is not saved work that the viewer shows.`);
}
