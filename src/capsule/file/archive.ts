/** A capsule as a file or as text. What is read is untrusted. */
import { readFile, stat } from 'node:fs/promises';
import { zipSync } from 'fflate';
import { messageOf, TabwrightError } from '../../errors.js';
import { writeAtomically } from '../../files.js';
import { quote } from '../../protocol/text.js';
import { type CapsuleArchive, MANIFEST_PATH, Manifest, sha256 } from './format.js';
import { errorsOf, versionFault } from './validate.js';
import { listZip, type ZipEntry } from './zip.js';

const CHECKSUM_PATH = 'capsule.sha256';
const KNOWN_PATH =
  /^(capsule\.(json|sha256)|network\/[\da-f]{64}|snapshots\/\d+\/(dom\.html|accessibility\.txt|screenshot\.png))$/;
const ESCAPING_PATH = /^\/|^[a-z]:|\\|(^|\/)\.\.(\/|$)/i;
const MAX_FILE_BYTES = 500_000_000;
const MAX_UNPACKED_BYTES = 600_000_000;
const MAX_MANIFEST_BYTES = 100_000_000;
const MAX_MANIFEST_VALUES = 4_000_000;
const MAX_FILES = 60_000;
/** A fixed date, so that one archive always packs to the same bytes. */
const PACKED_AT = '2000-01-01T00:00:00';

function refuse(reason: string, hint?: string): never {
  throw new TabwrightError('BAD_INPUT', reason, hint);
}

function checkLimit(what: string, amount: number, limit: number): void {
  if (amount > limit) throw new TabwrightError('LIMIT', `The capsule has ${amount} ${what}; the limit is ${limit}.`);
}

function checkSizes(entries: Pick<ZipEntry, 'path' | 'size'>[]): void {
  checkLimit('files', entries.length, MAX_FILES);
  const total = entries.reduce((sum, { size }) => sum + size, 0);
  checkLimit('bytes when unpacked', total, MAX_UNPACKED_BYTES);
  const manifest = entries.find(({ path }) => path === MANIFEST_PATH);
  checkLimit(`bytes in ${MANIFEST_PATH}`, manifest?.size ?? 0, MAX_MANIFEST_BYTES);
}

/** Parsed, a short run of `{},` takes many times its size in memory, so values are counted first. */
function checkValues(json: Buffer): void {
  const [QUOTE, ESCAPE, COMMA, BRACE, BRACKET] = Buffer.from('"\\,{[');
  let [count, isInString] = [0, false];
  for (let index = 0; index < json.length; index++) {
    const byte = json[index];
    if (byte === ESCAPE) index++;
    else if (byte === QUOTE) isInString = !isInString;
    else if (!isInString && (byte === COMMA || byte === BRACE || byte === BRACKET)) count++;
  }
  checkLimit(`values in ${MANIFEST_PATH}`, count, MAX_MANIFEST_VALUES);
}

export function packCapsule({ manifest, files }: CapsuleArchive): Buffer {
  const json = Buffer.from(JSON.stringify(manifest));
  const checksum = Buffer.from(`${sha256(json)}  ${MANIFEST_PATH}\n`);
  const all = [...new Map(files).set(MANIFEST_PATH, json).set(CHECKSUM_PATH, checksum)];
  checkSizes(all.map(([path, { length }]) => ({ path, size: length })));
  checkValues(json);
  const entries = all.map(([path, content]) => [path, [content, { level: path.endsWith('.png') ? 0 : 6 }]]);
  const zip = zipSync(Object.fromEntries(entries), { mtime: PACKED_AT });
  checkLimit('bytes', zip.length, MAX_FILE_BYTES);
  return Buffer.from(zip.buffer, zip.byteOffset, zip.length);
}

/** The zip itself, whether it was saved as it is or as the serializer's text. */
function zipIn(bytes: Buffer): Buffer {
  checkLimit('bytes', bytes.length, MAX_FILE_BYTES);
  if (!bytes.length) refuse('The capsule is empty.');
  const isZip = (data: Buffer): boolean => data.toString('latin1', 0, 2) === 'PK';
  if (isZip(bytes)) return bytes;
  // Windows PowerShell saves UTF-16. Either decoder drops its byte order mark.
  const text = new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
  if (/^\s*[[{]/.test(text))
    refuse('This is not a capsule: it is JSON.', 'To record a scenario, run tabwright capture --scenario FILE.');
  const decoded = Buffer.from(text, 'base64');
  if (isZip(decoded)) return decoded;
  if (decoded.toString('latin1', 0, 2) === '{"')
    refuse("This is base64 of JSON, as DBAR's own capsules are. Those hold no actions.", 'Capture the run again.');
  return refuse('This is not a capsule: it is neither a zip nor the base64 text of one.');
}

function entriesIn(zip: Buffer): Map<string, ZipEntry> {
  const listed = listZip(zip);
  checkSizes(listed);
  const entries = new Map<string, ZipEntry>();
  for (const entry of listed) {
    const { path } = entry;
    if (ESCAPING_PATH.test(path)) refuse(`The capsule holds a path that escapes it: ${quote(path)}.`);
    if (entries.has(path)) refuse(`The capsule holds ${quote(path)} twice.`);
    // Zip programs list folders too.
    if (!path.endsWith('/')) entries.set(path, entry);
  }
  return entries;
}

function parseManifest(json: Buffer): Manifest {
  checkValues(json);
  try {
    return JSON.parse(json.toString());
  } catch {
    // The parser's message would quote the capsule.
    return refuse(`The capsule's ${MANIFEST_PATH} is not valid JSON.`);
  }
}

/** Checks the zip, the manifest's hash and the version. What the manifest says is left to `validateCapsule`. */
export function unpackUnchecked(bytes: Uint8Array): CapsuleArchive {
  const entries = entriesIn(zipIn(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)));
  const read = (path: string): Buffer => entries.get(path)?.read() ?? refuse(`The capsule lacks ${path}.`);
  const json = read(MANIFEST_PATH);
  if (read(CHECKSUM_PATH).toString('latin1', 0, 64) !== sha256(json))
    refuse(`The capsule has been altered: ${MANIFEST_PATH} does not have the hash in ${CHECKSUM_PATH}.`);
  const manifest = parseManifest(json);
  // A newer format may have other files, so its version is the cause to name.
  const fault = versionFault(manifest);
  if (fault) refuse(fault);
  const paths = [...entries.keys()].filter((path) => path !== CHECKSUM_PATH);
  for (const path of paths) if (!KNOWN_PATH.test(path)) refuse(`The capsule holds an unknown file: ${quote(path)}.`);
  return { manifest, files: new Map(paths.map((path) => [path, path === MANIFEST_PATH ? json : read(path)])) };
}

export function unpackCapsule(bytes: Uint8Array): CapsuleArchive {
  const archive = unpackUnchecked(bytes);
  const [first, ...others] = errorsOf(archive);
  if (first)
    refuse(
      `The capsule is not valid at ${first.path}: ${first.message}`,
      others.length ? '`tabwright validate` lists its other errors.' : undefined,
    );
  return { manifest: Manifest.parse(archive.manifest), files: archive.files };
}

export async function saveCapsule(path: string, archive: CapsuleArchive): Promise<void> {
  await writeAtomically(path, packCapsule(archive)).catch((error) =>
    refuse(`${path} cannot be written: ${messageOf(error)}.`),
  );
}

export async function readCapsuleFile(path: string): Promise<Buffer> {
  const unreadable = (error: unknown): never => refuse(`${path} cannot be read: ${messageOf(error)}.`);
  const file = await stat(path).catch(unreadable);
  if (!file.isFile()) unreadable('it is not a file');
  checkLimit('bytes', file.size, MAX_FILE_BYTES);
  return readFile(path).catch(unreadable);
}

export async function openCapsule(path: string): Promise<CapsuleArchive> {
  return unpackCapsule(await readCapsuleFile(path));
}

/** Unpacks only the manifest, since a capsule may be hundreds of megabytes. */
export async function createdAtOf(path: string): Promise<Date> {
  const entry = entriesIn(zipIn(await readCapsuleFile(path))).get(MANIFEST_PATH);
  return new Date(parseManifest(entry?.read() ?? refuse(`The capsule lacks ${MANIFEST_PATH}.`)).createdAt);
}

export function serializeCapsuleArchive(archive: CapsuleArchive): string {
  const zip = packCapsule(archive);
  checkLimit('bytes as text', Math.ceil(zip.length / 3) * 4, MAX_FILE_BYTES);
  return zip.toString('base64');
}

export function deserializeCapsuleArchive(text: string): CapsuleArchive {
  if (typeof text !== 'string') refuse('A serialized capsule is a string.');
  return unpackCapsule(Buffer.from(text));
}
