import { type Stats, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { TabwrightError } from '../errors.js';

const MAX_FILES = 20_000;
/** Files are stamped by a clock that moves in ticks, and so is up to this far behind `Date.now()`. */
const TICK_MS = 16;

export interface Edit {
  path: string;
  /** The latest that it can have been made; for a deletion, that its folder changed. */
  at: number;
}

/**
 * Finds edits by comparing files with how they last were. A watcher's event can arrive after the question that
 * follows an edit, so the disk is read when the question is asked. Times are ctimes, since a file that is moved or
 * copied into place can keep an old mtime.
 */
export class Edits {
  #known = new Map<string, number>();

  constructor(private readonly roots: string[] = []) {}

  async start(): Promise<void> {
    await this.sinceLastAsked();
    if (this.#known.size <= MAX_FILES) return;
    const reason = `${this.roots.join(', ')} holds more than ${MAX_FILES} files.`;
    throw new TabwrightError('LIMIT', reason, 'Name only source folders in "watch".');
  }

  async sinceLastAsked(): Promise<Edit[]> {
    const files = new Map<string, number>();
    const folders = new Map<string, number>();
    const visit = async (path: string): Promise<void> => {
      // A file that vanishes in mid-walk counts as deleted.
      const stats = await stat(path).catch(() => undefined);
      if (!stats || files.size > MAX_FILES) return;
      if (!stats.isDirectory()) return void files.set(path, changedBy(stats));
      folders.set(path, changedBy(stats));
      const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
      const sources = entries.filter((each) => !each.isSymbolicLink() && !/^\.|^node_modules$|~$/.test(each.name));
      await Promise.all(sources.map(({ name }) => visit(join(path, name))));
    };
    await Promise.all(this.roots.map((root) => visit(root)));
    const deleted = [...this.#known.keys()].filter((path) => !files.has(path));
    for (const path of deleted) this.#known.delete(path);
    return [
      ...this.#untold([...files].map(([path, at]) => ({ path, at }))),
      ...deleted.map((path) => ({ path, at: folders.get(join(path, '..')) ?? Date.now() })),
    ];
  }

  /** For a bundler that lists its own sources: those that changed or went after `since`. */
  among(files: Iterable<string>, since: number): string[] {
    const sources = [...files].filter((path) => !path.includes('node_modules'));
    const recent = sources.map((path) => ({ path, at: changeTime(path) })).filter(({ at }) => at > since);
    return this.#untold(recent).map(({ path }) => path);
  }

  /** Each change is given once. */
  #untold(found: Edit[]): Edit[] {
    const edits = found.filter(({ path, at }) => this.#known.get(path) !== at);
    for (const { path, at } of edits) this.#known.set(path, at);
    return edits;
  }
}

function changedBy({ ctimeMs }: Stats): number {
  return ctimeMs + TICK_MS;
}

function changeTime(file: string): number {
  try {
    const stats = statSync(file);
    // Bundlers also list the folders that they looked in, which change for unrelated reasons.
    return stats.isFile() ? changedBy(stats) : 0;
  } catch {
    // The file has gone or cannot be read, which is a change whenever it happened.
    return Number.POSITIVE_INFINITY;
  }
}
