import type * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { TabwrightError } from '../../errors.js';
import { readJson } from '../../files.js';
import type { SavedContent, SavedSummary } from '../../protocol/saved-work/saved.js';
import type { FileScope } from './file-scope.js';

/** One kind of saved work. */
export interface Reader {
  /** In the data directory. Each name there that matches `names` is an id. */
  folder: string;
  names: RegExp;
  /** The file to read, where an id names a folder. */
  inside?: string;
  /** Undefined if the file does not say. */
  timeOf(path: string): Promise<Date | undefined>;
  summarize(path: string, scope: FileScope): Promise<SavedSummary>;
  read(path: string, scope: FileScope): Promise<SavedContent>;
}

export const MAX_JSON_BYTES = 100_000_000;

export async function readAs<Shape extends z.ZodType>(
  shape: Shape,
  what: string,
  path: string,
): Promise<z.output<Shape>> {
  const parsed = shape.safeParse(await readJson(path, MAX_JSON_BYTES));
  if (parsed.success) return parsed.data;
  const [first] = parsed.error.issues;
  const place = first?.path.length ? ` at ${toDotPath(first.path)}` : '';
  throw new TabwrightError('BAD_INPUT', `${path} is not ${what} that can be read: ${first?.message}${place}.`);
}
