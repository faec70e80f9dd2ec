import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { inlined, type Pictures } from '../../testing/suite/html.js';

export const PICTURE_FILE = /\.(png|jpe?g)$/i;
const MAX_PICTURE_BYTES = 48_000_000;

export async function isWithin(folder: string, path: string): Promise<boolean> {
  // A file that is not there is within nothing.
  const [root, real] = await Promise.all([folder, path].map((each) => realpath(each).catch(() => undefined)));
  return Boolean(root && real?.startsWith(join(root, sep)));
}

/** The other files that one answer may read. A saved file names them, and is not trusted to. */
export class FileScope implements Pictures {
  picturesLeftOut = 0;
  readonly damagedFiles = new Set<string>();
  /** Where the data directory of the file may be, likeliest first. */
  readonly roots: string[];
  #room = MAX_PICTURE_BYTES;

  /** `opened` is a file that the person gave to `show`. Any other reaches only into the data directory. */
  constructor(
    private readonly dataDir: string,
    private readonly opened?: string,
  ) {
    const around = opened ? ['.', '..', '../..'].map((up) => join(dirname(opened), up)) : [];
    this.roots = [...around, dataDir];
  }

  async allows(path: string): Promise<boolean> {
    return this.opened ? existsSync(path) : isWithin(this.dataDir, path);
  }

  /** Results name pictures by absolute paths, which are wrong once a folder is moved or fetched from CI. */
  find = (path: string): string => {
    const parts = path.split(/[\\/]/);
    // `scenarios/<run>/screenshots/<file>`, or `<folder>/<file>`.
    const moved = [4, 2].flatMap((depth) => this.roots.map((root) => join(root, ...parts.slice(-depth))));
    return moved.find(existsSync) ?? path;
  };

  inline = async (path: string): Promise<string | undefined> => {
    const file = PICTURE_FILE.test(path) && (await this.allows(path)) ? await stat(path) : undefined;
    const isRead = file?.isFile() && this.fits(file.size);
    const picture = isRead ? await inlined(path) : undefined;
    if (!isRead) this.picturesLeftOut++;
    else if (!picture) this.damagedFiles.add(path);
    return picture;
  };

  /** Takes room in the answer for a picture, if there is any. */
  fits(bytes: number): boolean {
    if (bytes > this.#room) return false;
    this.#room -= bytes;
    return true;
  }
}
