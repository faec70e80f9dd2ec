/** The names of saved files. They are the same on every system, since files travel through git and CI. */
import { createHash, randomBytes } from 'node:crypto';
import { extname } from 'node:path';

/** File systems allow 255 bytes, and a stem is followed by an id and an extension. */
const PLAIN_BYTES = 120;
const READABLE_BYTES = 100;
const EXTENSION_BYTES = 16;

/** No file system changes or confuses these characters. */
const PLAIN = /^[a-z\d_]([a-z\d_.-]*[a-z\d_-])?$/;
const HASHED = /\.[\da-f]{12}$/;
const GENERATED = /-\d{13}-[\da-f]{8}$/;

/** Windows takes these names for devices, whatever the extension. */
export function notADevice(name: string): string {
  return name.replace(/^(con|prn|aux|nul|(com|lpt)[\d¹²³])(?=\.|$)/i, '$1_');
}

function withinBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

/** A name that any system can hold and that cannot leave its folder. Two names may give the same one. */
export function readableStem(name: string): string {
  const allowed = name.normalize().replace(/[^\p{L}\p{M}\p{N}._-]/gu, '_');
  // A first dot would hide the file, a first dash reads as a flag, and Windows drops a last dot.
  return notADevice(withinBytes(allowed, READABLE_BYTES).replace(/^[.-]|\.$/g, '_')) || 'file';
}

/**
 * The stem of the file for a name that a caller chose. A plain name is its own stem, and any other gets a hash, so that
 * different names have different files even where case and Unicode forms are ignored. None looks like a generated one.
 */
export function fileStem(name: string): string {
  const isPlain = name.length <= PLAIN_BYTES && PLAIN.test(name) && notADevice(name) === name;
  if (isPlain && !HASHED.test(name) && !isGenerated(name)) return name;
  return `${readableStem(name)}.${createHash('sha256').update(name, 'utf16le').digest('hex').slice(0, 12)}`;
}

/** The file for a name that may already end with its extension, such as `.png`. */
export function fileName(name: string, extension: string): string {
  return fileStem(name.endsWith(extension) ? name.slice(0, -extension.length) : name) + extension;
}

/** Sorts by time, and differs between sessions and processes that ask in the same millisecond. */
export function uniqueId(): string {
  return `${Date.now()}-${randomBytes(4).toString('hex')}`;
}

/** The date and time, for a file that people will look for by those. It is its own stem. */
export function datedStem(): string {
  return `${new Date()
    .toISOString()
    .replace(/\.\d+Z$/, '')
    .replace(/[T:]/g, '-')}-${randomBytes(4).toString('hex')}`;
}

/** The stem of a file that no caller named. */
export function generatedStem(label: string): string {
  return `${readableStem(label)}-${uniqueId()}`;
}

export function isGenerated(stem: string): boolean {
  return GENERATED.test(stem);
}

/** The name that a page suggests for a file. Each `copy` after the first is numbered. */
export function suggestedName(suggested: string, copy: number): string {
  const last = suggested.split(/[\\/]/).findLast(Boolean) ?? '';
  const extension = /^\.\w+$/.test(extname(last)) && extname(last).length <= EXTENSION_BYTES ? extname(last) : '';
  return `${readableStem(last.slice(0, last.length - extension.length))}${copy > 1 ? `-${copy}` : ''}${extension}`;
}

/** Names with the same result are one file on macOS or Windows. */
export function folded(name: string): string {
  return name.normalize().toUpperCase().toLowerCase();
}
