/** The files of an upload travel in its log entry. A replay gives the page copies, and never reads a path that a capsule names. */
import { mkdir, mkdtemp, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import type { Config } from '../../config.js';
import { dataFolder } from '../../files/data-directory.js';
import { readableFileOrFolder } from '../../files/roots.js';
import type { ActEntry } from '../file/format.js';

type Uploads = NonNullable<ActEntry['uploads']>;

export const MAX_UPLOAD_BYTES = 20_000_000;

/** Undefined if they are too large. */
export async function readUploads(
  paths: string[],
  config: Config,
  room: number,
): Promise<{ uploads: Uploads; bytes: number } | undefined> {
  const uploads: Uploads = [];
  let bytes = 0;
  for (const named of paths) {
    const { path, files } = await readableFileOrFolder(named, config);
    const contents: Uploads[number] = [];
    for (const file of files) {
      const { size, mtimeMs } = await stat(file);
      bytes += size;
      if (bytes > room) return undefined;
      const name = relative(dirname(path), file).split(sep).join('/');
      contents.push({ name, modified: Math.floor(mtimeMs), data: await readFile(file, 'base64') });
    }
    uploads.push(contents);
  }
  return { uploads, bytes };
}

/** A path of this machine is no business of the capsule's. */
export function withoutFolders(paths: string[]): string[] {
  return paths.map((path) => basename(path));
}

export class UploadCopies {
  readonly #folders: string[] = [];

  constructor(private readonly config: Config) {}

  /** Returns the path of each file or folder. */
  async write(uploads: Uploads): Promise<string[]> {
    const paths: string[] = [];
    for (const contents of uploads) {
      // The file roots allow uploads from the downloads.
      const folder = await mkdtemp(join(await dataFolder(this.config.dataDir, 'downloads'), 'replay-'));
      this.#folders.push(folder);
      for (const { name, modified, data } of contents) {
        const file = join(folder, name);
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, data, 'base64');
        await utimes(file, modified / 1000, (modified + 0.5) / 1000);
      }
      paths.push(join(folder, contents[0]?.name.split('/')[0] ?? ''));
    }
    return paths;
  }

  async remove(): Promise<void> {
    await Promise.all(this.#folders.splice(0).map((folder) => rm(folder, { recursive: true, force: true })));
  }
}
