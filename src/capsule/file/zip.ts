/**
 * Reads a zip that anyone may have made. fflate's reader goes on inflating past the size that an entry declares,
 * while zlib stops there, so the directory is read here.
 */
import { inflateRawSync } from 'node:zlib';
import { TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';

export interface ZipEntry {
  path: string;
  /** As declared. `read` gives this many bytes or throws. */
  size: number;
  read(): Buffer;
}

const END_MARK = Buffer.from('PK\x05\x06', 'latin1');
const END_BYTES = 22;
const LISTING_MARK = 0x02014b50;
const LISTING_BYTES = 46;
const HEADER_BYTES = 30;
const [STORED, DEFLATED] = [0, 8];

function damaged(cause: string): TabwrightError {
  return new TabwrightError('BAD_INPUT', `The capsule is damaged: ${cause}.`);
}

function slice(zip: Buffer, start: number, length: number): Buffer {
  if (start + length > zip.length) throw damaged('its list of files points past its end');
  return zip.subarray(start, start + length);
}

function contentOf(zip: Buffer, listing: Buffer, path: string, size: number): Buffer {
  const [method, packedSize, start] = [listing.readUInt16LE(10), listing.readUInt32LE(20), listing.readUInt32LE(42)];
  if (listing.readUInt16LE(8) & 1 || (method !== STORED && method !== DEFLATED))
    throw damaged(`${quote(path)} is encrypted, or packed by a method other than deflate`);
  const header = slice(zip, start, HEADER_BYTES);
  const packed = slice(zip, start + HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28), packedSize);
  let content = packed;
  try {
    if (method === DEFLATED) content = inflateRawSync(packed, { maxOutputLength: size + 1 });
  } catch (error) {
    throw damaged(`${quote(path)} ${error instanceof RangeError ? 'is larger than it declares' : 'does not inflate'}`);
  }
  if (content.length !== size) throw damaged(`${quote(path)} has ${content.length} bytes and declares ${size}`);
  return content;
}

/** Inflates nothing. */
export function listZip(zip: Buffer): ZipEntry[] {
  const end = zip.length < END_BYTES ? -1 : zip.lastIndexOf(END_MARK, zip.length - END_BYTES);
  if (end < 0) throw damaged('it is truncated, and lacks the list of files that ends a zip');
  let position = zip.readUInt32LE(end + 16);
  return Array.from({ length: zip.readUInt16LE(end + 10) }, () => {
    const listing = slice(zip, position, LISTING_BYTES);
    if (listing.readUInt32LE(0) !== LISTING_MARK) throw damaged('its list of files is truncated or altered');
    const name = slice(zip, position + LISTING_BYTES, listing.readUInt16LE(28));
    position += LISTING_BYTES + name.length + listing.readUInt16LE(30) + listing.readUInt16LE(32);
    const [path, size] = [name.toString(), listing.readUInt32LE(24)];
    return { path, size, read: () => contentOf(zip, listing, path, size) };
  });
}
