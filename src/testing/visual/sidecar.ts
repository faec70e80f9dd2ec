/**
 * How a baseline's picture was taken. That is written beside the picture, for people to read and edit, and inside it,
 * since two files cannot be replaced in one step. A revision in both tells whether they belong together.
 */
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { selector } from '../../actions/input.js';

export const Capture = z.object({
  selector: selector.optional(),
  fullPage: z.boolean().optional(),
  masks: z.array(selector).max(100).optional().describe('selectors to ignore'),
});
export type Capture = z.output<typeof Capture>;

export const Sidecar = z.object({
  version: z.literal(1),
  name: z.string(),
  capture: Capture,
  maskBoxes: z.array(z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() })),
  /** Set if `capture` holds refs, which mean something else in any other session. */
  session: z.string().optional(),
  revision: z.string().optional(),
});
export type Sidecar = z.output<typeof Sidecar>;

/** Where a PNG's signature and header chunk end. */
const HEADER_BYTES = 33;
/** The type and opening fields of a chunk of uncompressed UTF-8 text, which viewers ignore. */
const CHUNK_START = Buffer.from('iTXtTabwright\0\0\0\0\0');

export function isSameArea(a: Capture, b: Capture): boolean {
  return a.selector === b.selector && (Boolean(a.selector) || !a.fullPage === !b.fullPage);
}

export function sidecarText(sidecar: Sidecar): string {
  return `${JSON.stringify(sidecar, null, 2)}\n`;
}

export function parseSidecar(bytes: Buffer): Sidecar {
  // Windows PowerShell saves UTF-16. Either decoder drops its byte order mark.
  return Sidecar.parse(JSON.parse(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes)));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** The contents of a baseline's two files. The same picture and facts give the same bytes, so git sees no change. */
export function pack(png: Buffer, given: Omit<Sidecar, 'version'>): { picture: Buffer; text: string } {
  const facts = Sidecar.parse({ ...given, version: 1, revision: undefined });
  const revision = createHash('sha256').update(png).update(JSON.stringify(facts)).digest('hex').slice(0, 16);
  const text = sidecarText({ ...facts, revision });
  const body = Buffer.concat([CHUNK_START, Buffer.from(text)]);
  const chunk = [uint32(body.length - 4), body, uint32(crc32(body))];
  return { picture: Buffer.concat([png.subarray(0, HEADER_BYTES), ...chunk, png.subarray(HEADER_BYTES)]), text };
}

/** A picture that was put there by hand, or by an earlier version, has nothing inside. */
export function unpack(picture: Buffer): { png: Buffer; inside?: Sidecar } {
  const textStart = HEADER_BYTES + 4 + CHUNK_START.length;
  if (!picture.subarray(HEADER_BYTES + 4, textStart).equals(CHUNK_START)) return { png: picture };
  const textEnd = HEADER_BYTES + 8 + picture.readUInt32BE(HEADER_BYTES);
  return {
    png: Buffer.concat([picture.subarray(0, HEADER_BYTES), picture.subarray(textEnd + 4)]),
    inside: parseSidecar(picture.subarray(textStart, textEnd)),
  };
}
