/** When saved work was made, by its own account. The dates of files do not survive a copy. */
import { open } from 'node:fs/promises';

const HEAD_BYTES = 16_384;

/** The last id from `uniqueId` in a name. */
export function timeInName(name: string): Date | undefined {
  const ms = [...name.matchAll(/-(\d{13})(?!\d)/g)].at(-1)?.[1];
  return ms ? new Date(Number(ms)) : undefined;
}

/** The start of a text file, which may be too large to read for one field. */
export async function headOf(path: string, bytes = HEAD_BYTES): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(bytes), 0, bytes);
    // Windows PowerShell saves UTF-16. Either decoder drops its byte order mark.
    return new TextDecoder(buffer[0] === 0xff ? 'utf-16le' : 'utf-8').decode(buffer.subarray(0, bytesRead));
  } finally {
    await file.close();
  }
}

export function timeInJson(json: string, field: string): Date | undefined {
  const time = Date.parse(new RegExp(`"${field}"\\s*:\\s*"([^"]+)"`).exec(json)?.[1] ?? '');
  return Number.isNaN(time) ? undefined : new Date(time);
}
