import * as z from 'zod';
import type { Session } from '../../browser/session.js';
import { type SavedFile, saveFile } from '../../files/data-directory.js';
import { fileName, generatedStem } from '../../files/names.js';

export const savePath = z.string().optional().describe('file name');

/** @param generated how to name the file if the caller did not */
export function saveOutput(
  { config }: Session,
  given: string | undefined,
  generated: { label: string; extension: string },
  data: string | Uint8Array,
): Promise<SavedFile> {
  const name = given ? fileName(given, generated.extension) : generatedStem(generated.label) + generated.extension;
  return saveFile(config.dataDir, 'outputs', name, data);
}
