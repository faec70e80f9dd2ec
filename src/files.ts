import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { access, constants, link, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, TabwrightError } from './errors.js';

const BUSY_WAITS_MS = [10, 30, 100, 300, 600, 1000];

/** A run must not be made only to be lost. */
export async function checkWritable(path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await access(dirname(path), constants.W_OK);
    // ENOENT: the file is new.
    if ((await stat(path).catch(() => undefined))?.isDirectory()) throw new Error('it is a folder');
  } catch (error) {
    throw new TabwrightError('BAD_INPUT', `${path} cannot be written: ${messageOf(error)}.`);
  }
}

/** Windows refuses to move or replace what is open elsewhere, as in a reader or a virus scanner. That soon passes. */
export async function onceFree(move: () => Promise<void>, platform = process.platform): Promise<void> {
  for (const waitMs of platform === 'win32' ? BUSY_WAITS_MS : []) {
    try {
      return await move();
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      await delay(waitMs);
    }
  }
  await move();
}

/** A kill at any moment leaves the old file or the new one. */
export async function writeAtomically(path: string, data: string | Uint8Array): Promise<void> {
  await writeTogether([{ path, data }]);
}

/**
 * Replaces files in order, and only once all are written, so that a full disk changes none. Resolves to the paths that
 * held a file before.
 */
export async function writeTogether(files: { path: string; data: string | Uint8Array }[]): Promise<string[]> {
  const staged = files.map((file) => ({ ...file, temporary: join(dirname(file.path), `.${randomUUID()}.tmp`) }));
  const replaced: string[] = [];
  for (const { path } of files) await mkdir(dirname(path), { recursive: true });
  try {
    for (const { temporary, data } of staged) await writeFile(temporary, data);
    for (const { temporary, path } of staged) {
      // Of several writers, only one can make the link. Some file systems have no links.
      await link(temporary, path).catch(() => {
        if (existsSync(path)) replaced.push(path);
        return onceFree(() => rename(temporary, path));
      });
    }
    return replaced;
  } finally {
    await Promise.all(staged.map(({ temporary }) => rm(temporary, { force: true })));
  }
}

/** Reads a JSON file, however a person's editor saved it. */
export async function readJson(
  path: string,
  maxBytes: number,
  parse: (text: string) => unknown = JSON.parse,
): Promise<unknown> {
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new Error('it is not a file');
    if (file.size > maxBytes) throw new Error(`such a file has ${maxBytes} bytes at most`);
    const bytes = await readFile(path);
    // Windows PowerShell saves UTF-16. Either decoder drops its byte order mark.
    return parse(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    // The parser quotes the text around a fault, which may be a password.
    const cause = messageOf(error).replace(/, (\.\.\.)?".*is not valid JSON$/s, '');
    const fault = error instanceof SyntaxError ? 'is not valid JSON' : 'cannot be read';
    throw new TabwrightError('BAD_INPUT', `${path} ${fault}: ${cause}.`);
  }
}
