import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode, messageOf } from '../../errors.js';
import type { SavedEntry, SavedExport, SavedItem, SavedKind, SavedList, SavedSummary } from '../../protocol/saved.js';
import { quote } from '../../protocol/text.js';
import type { ExportFormat } from '../../testing/recording/export.js';
import { HttpError } from '../json-routes.js';
import { capsules, replays } from './capsules.js';
import { acceptDiff, diffs } from './diffs.js';
import { FileScope, isWithin } from './file-scope.js';
import type { Reader } from './reader.js';
import { exportOf, recordings } from './recordings.js';
import { reports, runs } from './results.js';

/** A file from anywhere on disk, which the person named. */
export interface OpenedFile {
  kind: SavedKind;
  path: string;
}

/** No kind lists a name that starts with a dot. */
export const OPENED_ID = '.opened';
const READERS: Record<SavedKind, Reader> = { reports, runs, diffs, recordings, capsules, replays };

interface Found {
  id: string;
  path: string;
  savedAt: string;
}

/** The saved work in a data directory. An id is a name in its kind's folder, and never a path. */
export class SavedStore {
  constructor(
    private readonly dataDir: string,
    private readonly opened?: OpenedFile,
  ) {}

  async list(kind: SavedKind, { offset, limit }: { offset: number; limit: number }): Promise<SavedList> {
    const names = await readdir(join(this.dataDir, READERS[kind].folder)).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return [];
      throw error;
    });
    const found = (await Promise.all(names.map((id) => this.#find(kind, id)))).filter((each) => each !== undefined);
    found.sort((a, b) => b.savedAt.localeCompare(a.savedAt) || a.id.localeCompare(b.id));
    const entries: SavedEntry[] = [];
    for (const { id, path, savedAt } of found.slice(offset, offset + limit)) {
      const damaged = (error: unknown): SavedSummary => ({ title: id, status: 'damaged', detail: messageOf(error) });
      entries.push({
        id,
        savedAt,
        ...(await READERS[kind].summarize(path, new FileScope(this.dataDir)).catch(damaged)),
      });
    }
    return { kind, total: found.length, entries };
  }

  read(kind: SavedKind, id: string): Promise<SavedItem> {
    return this.#use(kind, id, async ({ path, savedAt }, scope) => {
      const content = await READERS[kind].read(path, scope);
      return { ...content, savedAt, picturesLeftOut: scope.picturesLeftOut };
    });
  }

  export(id: string, format: ExportFormat): Promise<SavedExport> {
    return this.#use('recordings', id, ({ path }) => exportOf(path, format));
  }

  accept(id: string): Promise<void> {
    return this.#use('diffs', id, ({ path }, scope) => acceptDiff(path, scope));
  }

  async #find(kind: SavedKind, id: string): Promise<Found | undefined> {
    const { folder, names, inside = '' } = READERS[kind];
    if (/^\.|[\\/\0]/.test(id) || !names.test(id)) return undefined;
    const path = join(this.dataDir, folder, id, inside);
    return (await isWithin(this.dataDir, path)) ? foundAt(id, path) : undefined;
  }

  async #use<Value>(
    kind: SavedKind,
    id: string,
    use: (found: Found, scope: FileScope) => Promise<Value>,
  ): Promise<Value> {
    const opened = id === OPENED_ID && kind === this.opened?.kind ? this.opened.path : undefined;
    const found = await (opened ? foundAt(id, opened) : this.#find(kind, id));
    if (!found) throw new HttpError(404, 'NOT_FOUND', `There is no ${quote(id)} among the saved ${kind}.`);
    try {
      return await use(found, new FileScope(this.dataDir, opened));
    } catch (error) {
      // The fault is in the file, not in the request.
      throw hasCode(error, 'BAD_INPUT', 'LIMIT') ? new HttpError(422, error.code, error.message) : error;
    }
  }
}

async function foundAt(id: string, path: string): Promise<Found | undefined> {
  // It may have been removed since it was listed.
  const file = await stat(path).catch(() => undefined);
  return file?.isFile() ? { id, path, savedAt: file.mtime.toISOString() } : undefined;
}
