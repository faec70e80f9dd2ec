import { crc32 } from 'node:zlib';

const PNG_SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const JPEG = { start: 0xffd8, end: 0xffd9 };
/** A chunk's length, type and checksum. */
const CHUNK_FRAME_BYTES = 12;

function isWholePng(png: Buffer): boolean {
  let at = PNG_SIGNATURE.length;
  while (at + CHUNK_FRAME_BYTES <= png.length) {
    const end = at + CHUNK_FRAME_BYTES + png.readUInt32BE(at);
    if (end > png.length || crc32(png.subarray(at + 4, end - 4)) !== png.readUInt32BE(end - 4)) return false;
    if (png.toString('latin1', at + 4, at + 8) === 'IEND') return true;
    at = end;
  }
  return false;
}

/** A browser draws as much of a picture as there is, and a diff that was cut short would look unchanged below that. */
export function isWholePicture(bytes: Buffer): boolean {
  if (bytes.subarray(0, PNG_SIGNATURE.length).equals(PNG_SIGNATURE)) return isWholePng(bytes);
  return bytes.length > 4 && bytes.readUInt16BE(0) === JPEG.start && bytes.readUInt16BE(bytes.length - 2) === JPEG.end;
}
