import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode, messageOf } from '../../errors.js';
import type {
  SavedEntry,
  SavedExport,
  SavedItem,
  SavedKind,
  SavedList,
  SavedSummary,
  ShownKind,
} from '../../protocol/saved-work/saved.js';
import { quote } from '../../protocol/text.js';
import type { ExportFormat } from '../../testing/recording/export.js';
import { HttpError } from '../json-routes.js';
import { capsules, replays } from './capsules.js';
import { acceptDiff, diffs } from './diffs.js';
import { FileScope, isWithin } from './file-scope.js';
import { otherFiles, shakes } from './other-files.js';
import type { Reader } from './reader.js';
import { exportOf, recordings } from './recordings.js';
import { reports, runs } from './results.js';

/** A file from anywhere on disk, which the person named. */
export interface OpenedFile {
  kind: ShownKind;
  path: string;
}

/** No kind lists a name that starts with a dot. */
export const OPENED_ID = '.opened';
const READERS: Record<SavedKind, Reader> = { reports, runs, diffs, recordings, capsules, replays, shakes };
const SHOWN = { ...READERS, files: otherFiles };
const KNOWN_FILES = 50_000;

interface Found {
  id: string;
  path: string;
  savedAt: string;
  /** Changes with the file. */
  stamp: string;
  /** Why not even its time could be read. */
  damage?: string;
}

/** The saved work in a data directory. An id is a name in its kind's folder, and never a path. */
export class SavedStore {
  /** By path. Each list needs every file's time, which takes reading it. */
  readonly #known = new Map<string, Found>();

  constructor(
    readonly dataDir: string,
    private readonly opened?: OpenedFile,
  ) {}

  async list(kind: SavedKind, { offset, limit }: { offset: number; limit: number }): Promise<SavedList> {
    const names = await readdir(join(this.dataDir, READERS[kind].folder)).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return [];
      throw error;
    });
    const found: Found[] = [];
    // One at a time, since each may be a large capsule.
    for (const id of names) {
      const each = await this.#find(kind, id);
      if (each) found.push(each);
    }
    found.sort((a, b) => b.savedAt.localeCompare(a.savedAt) || a.id.localeCompare(b.id));
    const entries: SavedEntry[] = [];
    for (const { id, path, savedAt, damage } of found.slice(offset, offset + limit)) {
      const damaged = (error: unknown): SavedSummary => ({ title: id, status: 'damaged', detail: messageOf(error) });
      const summary = damage
        ? damaged(damage)
        : await READERS[kind].summarize(path, new FileScope(this.dataDir)).catch(damaged);
      entries.push({ id, savedAt, ...summary });
    }
    return { kind, total: found.length, entries };
  }

  read(kind: ShownKind, id: string): Promise<SavedItem> {
    return this.#use(kind, id, async ({ path, savedAt }, scope) => {
      const content = await SHOWN[kind].read(path, scope);
      return { ...content, savedAt, picturesLeftOut: scope.picturesLeftOut, damagedFiles: [...scope.damagedFiles] };
    });
  }

  export(id: string, format: ExportFormat): Promise<SavedExport> {
    return this.#use('recordings', id, ({ path }) => exportOf(path, format));
  }

  accept(id: string): Promise<void> {
    return this.#use('diffs', id, ({ path }, scope) => acceptDiff(path, scope));
  }

  async #find(kind: ShownKind, id: string): Promise<Found | undefined> {
    if (kind === 'files') return undefined;
    const { folder, names, inside = '' } = READERS[kind];
    if (/^\.|[\\/\0]/.test(id) || !names.test(id)) return undefined;
    const path = join(this.dataDir, folder, id, inside);
    return (await isWithin(this.dataDir, path)) ? this.#foundAt(kind, id, path) : undefined;
  }

  async #use<Value>(
    kind: ShownKind,
    id: string,
    use: (found: Found, scope: FileScope) => Promise<Value>,
  ): Promise<Value> {
    const opened = id === OPENED_ID && kind === this.opened?.kind ? this.opened.path : undefined;
    const found = await (opened ? this.#foundAt(kind, id, opened) : this.#find(kind, id));
    if (!found) throw new HttpError(404, 'NOT_FOUND', `There is no ${quote(id)} among the saved ${kind}.`);
    try {
      return await use(found, new FileScope(this.dataDir, opened));
    } catch (error) {
      // The fault is in the file, not in the request.
      throw hasCode(error, 'BAD_INPUT', 'LIMIT') ? new HttpError(422, error.code, error.message) : error;
    }
  }

  async #foundAt(kind: ShownKind, id: string, path: string): Promise<Found | undefined> {
    // It may have been removed since it was listed.
    const file = await stat(path).catch(() => undefined);
    if (!file?.isFile()) return undefined;
    const stamp = `${file.size} ${file.ctimeMs}`;
    const known = this.#known.get(path);
    if (known?.stamp === stamp) return { ...known, id };
    const found: Found = { id, path, stamp, savedAt: file.mtime.toISOString() };
    try {
      found.savedAt = (await SHOWN[kind].timeOf(path))?.toJSON() ?? found.savedAt;
    } catch (error) {
      found.damage = messageOf(error);
    }
    if (this.#known.size >= KNOWN_FILES) this.#known.clear();
    this.#known.set(path, found);
    return found;
  }
}
