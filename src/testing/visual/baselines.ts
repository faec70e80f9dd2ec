/** A baseline on disk: `baselines/<stem>.png`, and beside it `<stem>.json` with how it was taken. */
import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { hasCode, messageOf, TabwrightError } from '../../errors.js';
import { dataFolder, type SavedFile } from '../../files/data-directory.js';
import { fileStem, folded, notADevice } from '../../files/names.js';
import { writeAtomically, writeTogether } from '../../files.js';
import { quote } from '../../protocol/text.js';
import { pack, parseSidecar, type Sidecar, sidecarText, unpack } from './sidecar.js';

export interface Baseline extends Sidecar {
  path: string;
  png: Buffer;
}

/** Version 0.1.0 stored baselines by this stem, which many names share. */
function sharedStem(name: string): string {
  return notADevice(name.replace(/[^\w-]/g, '_'));
}

function sidecarPath(picturePath: string): string {
  return picturePath.replace(/png$/, 'json');
}

export function unreadable(path: string, error: unknown): TabwrightError {
  const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
  return new TabwrightError('BAD_INPUT', `${path} cannot be read: ${cause}.`, 'Save it again with visual_baseline.');
}

async function readIfThere<Value>(path: string, parse: (bytes: Buffer) => Value): Promise<Value | undefined> {
  try {
    return parse(await readFile(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw unreadable(path, error);
  }
}

/** A damaged baseline can still be replaced. */
export function unlessDamaged(error: unknown): undefined {
  if (hasCode(error, 'BAD_INPUT')) return undefined;
  throw error;
}

/** Reads both files. If a kill or a second writer has left another picture's sidecar, it is written anew. */
async function readPair(path: string): Promise<{ png: Buffer; sidecar: Sidecar | undefined } | undefined> {
  for (;;) {
    const picture = await readIfThere(path, unpack);
    if (!picture) return undefined;
    const { png, inside } = picture;
    const beside = await readIfThere(sidecarPath(path), parseSidecar);
    if (!inside || inside.revision === beside?.revision) return { png, sidecar: beside };
    try {
      await writeAtomically(sidecarPath(path), sidecarText(inside));
    } catch {
      // The folder is read-only or the disk is full, and the picture's own copy is enough.
      return { png, sidecar: inside };
    }
  }
}

/** The name that the files at a shared stem were saved under. Files that were renamed go by their new name. */
function ownerOf(path: string, sidecar: Sidecar | undefined): string | undefined {
  return sidecar && folded(sharedStem(sidecar.name)) === folded(basename(path, '.png')) ? sidecar.name : undefined;
}

function pathsFor(dataDir: string, name: string): [own: string, shared: string] {
  const folder = join(dataDir, 'baselines');
  return [join(folder, `${fileStem(name)}.png`), join(folder, `${sharedStem(name)}.png`)];
}

export async function findBaseline(dataDir: string, name: string): Promise<Baseline | undefined> {
  for (const path of pathsFor(dataDir, name)) {
    const pair = await readPair(path);
    if (!pair || (ownerOf(path, pair.sidecar) ?? name) !== name) continue;
    return { version: 1, capture: {}, maskBoxes: [], ...pair.sidecar, name, path, png: pair.png };
  }
  return undefined;
}

export async function loadBaseline(dataDir: string, name: string): Promise<Baseline> {
  const baseline = await findBaseline(dataDir, name);
  if (baseline) return baseline;
  throw new TabwrightError('NOT_FOUND', `No baseline found for ${quote(name)}.`, 'Save one with visual_baseline.');
}

async function writePair(path: string, png: Buffer, facts: Omit<Sidecar, 'version'>): Promise<SavedFile> {
  const { picture, text } = pack(png, facts);
  const replaced = await writeTogether([
    { path, data: picture },
    { path: sidecarPath(path), data: text },
  ]);
  // The last of several writers to get here leaves the two in step.
  await readPair(path);
  return { path, replaced: replaced.includes(path) };
}

/** Moves a baseline of another name to its own stem, if it lies where this one goes on any system. */
async function makeRoom(dataDir: string, path: string, name: string): Promise<void> {
  const folder = dirname(path);
  const alike = (await readdir(folder)).filter((file) => folded(file) === folded(basename(path)));
  for (const other of alike.map((file) => join(folder, file))) {
    const pair = await readPair(other).catch(unlessDamaged);
    const owner = ownerOf(other, pair?.sidecar) ?? (other === path ? name : basename(other, '.png'));
    const [target] = pathsFor(dataDir, owner);
    if (!pair || owner === name || target === other) continue;
    const facts = { capture: {}, maskBoxes: [], ...pair.sidecar, name: owner };
    if (!existsSync(target)) await writePair(target, pair.png, facts);
    await rm(other, { force: true });
    await rm(sidecarPath(other), { force: true });
  }
}

export async function saveBaseline(dataDir: string, png: Buffer, facts: Omit<Sidecar, 'version'>): Promise<SavedFile> {
  await dataFolder(dataDir, 'baselines');
  const [own] = pathsFor(dataDir, facts.name);
  const earlier = await pathInUse(dataDir, facts.name);
  if (!earlier) await makeRoom(dataDir, own, facts.name);
  return writePair(earlier ?? own, png, facts);
}

/** The path of the baseline that was saved under this very name. A picture with no sidecar may be another name's. */
async function pathInUse(dataDir: string, name: string): Promise<string | undefined> {
  const found = await findBaseline(dataDir, name).catch(unlessDamaged);
  return found && (existsSync(sidecarPath(found.path)) || sharedStem(name) === name) ? found.path : undefined;
}
