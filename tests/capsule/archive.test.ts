import { spawnSync } from 'node:child_process';
import { readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { seal } from '../../src/capsule/capture/seal.js';
import {
  deserializeCapsuleArchive,
  openCapsule,
  packCapsule,
  saveCapsule,
  serializeCapsuleArchive,
  unpackCapsule,
} from '../../src/capsule/file/archive.js';
import { sha256 } from '../../src/capsule/file/format.js';
import { validateCapsule } from '../../src/capsule/file/validate.js';
import { hasCode } from '../../src/errors.js';
import { putFile, testFolder } from '../support/folders.js';
import { BIN } from '../support/mcp.js';
import { replaceAt, seeded } from '../support/properties.js';
import { draft, exchange, START, sight } from './drafts.js';

const sample = () => seal(draft({ requests: [exchange('http://app.test/', 'Hello', { body: Buffer.from('a=1') })] }));
const ORIGINAL = sample();
const ZIP = packCapsule(ORIGINAL);
const DOM = 'snapshots/0/dom.html';
const rezipped = (files) => Buffer.from(zipSync({ ...unzipSync(ZIP), ...files }));

const withManifest = (json) =>
  rezipped({ 'capsule.json': Buffer.from(json), 'capsule.sha256': Buffer.from(sha256(json)) });

function changed(change) {
  const archive = sample();
  change(archive.manifest, archive.files);
  return archive;
}

/** The size is 22 bytes before the name, in the list at the zip's end. */
function declaring(zip, path, size) {
  const copy = Buffer.from(zip);
  copy.writeUInt32LE(size, copy.lastIndexOf(path) - 22);
  return copy;
}

function opened(bytes) {
  try {
    return unpackCapsule(bytes);
  } catch (error) {
    if (hasCode(error, 'BAD_INPUT', 'LIMIT')) return undefined;
    throw error;
  }
}

describe('the file', () => {
  test('gives back any archive, as a zip and as text', () => {
    const text = fc.string({ unit: 'grapheme' });
    const bodies = fc.array(fc.tuple(fc.webUrl({ withQueryParameters: true }), fc.uint8Array()), { minLength: 1 });
    const property = fc.property(bodies, text, text, (answers, dom, label) => {
      const requests = answers.map(([url, body]) => exchange(url, Buffer.from(body)));
      const archive = seal(draft({ requests, steps: [sight({ dom, label, sent: [label] })] }));
      expect(unpackCapsule(packCapsule(archive))).toEqual(archive);
      expect(deserializeCapsuleArchive(serializeCapsuleArchive(archive))).toEqual(archive);
    });
    fc.assert(property, seeded(15));
  });

  test('is refused when cut at any length', () => {
    for (let length = 0; length < ZIP.length; length++) expect(opened(ZIP.subarray(0, length))).toBeUndefined();
  });

  test.each([
    ['zip', ZIP],
    ['text', Buffer.from(ZIP.toString('base64'))],
  ])('as %s, with any byte changed, is refused or gives the same archive', (_, bytes) => {
    const intact = unpackCapsule(bytes);
    const property = fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (position, bits) => {
      const altered = Buffer.from(bytes);
      altered[position] ^= bits;
      const archive = opened(altered);
      return !archive || isDeepStrictEqual(archive, intact);
    });
    fc.assert(property, { ...seeded(400), unbiased: true });
  });

  test.each([
    ['with a newline', Buffer.from(`${ZIP.toString('base64')}\n`)],
    ['wrapped, with a byte order mark', Buffer.from(`\ufeff${ZIP.toString('base64').replace(/.{76}/g, '$&\r\n')}`)],
    ['as UTF-16', Buffer.from(`\ufeff${ZIP.toString('base64')}\r\n`, 'utf16le')],
    ['zipped again with its folders', rezipped({ 'network/': new Uint8Array(), 'snapshots/': new Uint8Array() })],
  ])('opens when saved %s', (_, bytes) => {
    expect(unpackCapsule(bytes)).toEqual(ORIGINAL);
  });

  const word = Buffer.from('word');
  const twice = rezipped({ 'snapshots/1/dom.html': word }).toString('latin1').replaceAll('snapshots/1', 'snapshots/0');
  const json = String(ORIGINAL.files.get('capsule.json'));
  test.each([
    ['is empty', Buffer.alloc(0)],
    ['not a capsule', Buffer.from('<html>Not found</html>')],
    ["DBAR's own capsules", Buffer.from(btoa('{"capsule.json":""}'))],
    ['truncated', ZIP.subarray(0, -30)],
    ['lacks capsule.json', zipSync({ 'notes.txt': word })],
    ...['../x', '/x', 'C:x', 'network\\x', 'network/../../x'].map((path) => ['escapes', rezipped({ [path]: word })]),
    ['twice', Buffer.from(twice, 'latin1')],
    ['unknown file: "notes.txt"', rezipped({ 'notes.txt': word })],
    ['does not name the file', rezipped({ 'snapshots/1/dom.html': word })],
    ['does not match its hash', rezipped({ [DOM]: word })],
    ['has been altered', rezipped({ 'capsule.json': Buffer.from(json.replace('en-US', 'de-DE')) })],
    ['when unpacked; the limit is 600000000', declaring(ZIP, DOM, 4e9)],
    ['in capsule.json; the limit is 100000000', declaring(ZIP, 'capsule.json', 2e8)],
    ['values in capsule.json; the limit is 4000000', withManifest(`[${'0,'.repeat(4e6)}0]`)],
    ['at log: It does not fit the schema', withManifest(json.replace('"log":[', `"log":[${'{},'.repeat(2e5)}`))],
    ['not valid JSON', withManifest('{')],
    ['larger than it declares', declaring(rezipped({ [DOM]: Buffer.alloc(1e6) }), DOM, 12)],
    [
      '1.10.0, is newer',
      packCapsule(
        changed((manifest, files) => files.set('new', word) && Object.assign(manifest, { version: '1.10.0' })),
      ),
    ],
  ])('is refused with "%s"', (cause, bytes) => {
    expect(() => unpackCapsule(bytes)).toThrow(cause);
  });

  test('is saved whole, and is not read when too large', async () => {
    const folder = testFolder();
    const path = join(folder, 'run.capsule');
    await saveCapsule(path, ORIGINAL);
    expect(await openCapsule(path)).toEqual(ORIGINAL);
    expect(readdirSync(folder)).toEqual(['run.capsule']);
    truncateSync(path, 500_000_001);
    await expect(openCapsule(path)).rejects.toMatchObject({ code: 'LIMIT' });
    await expect(openCapsule(folder)).rejects.toThrow('it is not a file');
  });
});

describe('validateCapsule', () => {
  const first = (manifest) => manifest.networkTranscript.entries[0];
  test.each([
    ['environment.browserBuild', (m) => Object.assign(m.environment, { browserBuild: '' })],
    ['environment.userAgent', (m) => Object.assign(m.environment, { userAgent: '' })],
    ['steps[0].index', (m) => m.steps[0].index++],
    ['steps[0].artifacts.domSnapshot', (_, files) => files.delete(DOM)],
    ['steps[0].artifacts.screenshot', (m, files) => files.set(m.steps[0].artifacts.screenshot, Buffer.alloc(1))],
    ['steps[0].observables.networkDigest', (m) => m.steps[0].sent.push('SEND x')],
    ['networkTranscript.entries[0].response.body', (m, files) => files.set(first(m).response.body, Buffer.alloc(1))],
    ['networkTranscript.entries[0].postData', (m, files) => files.set(first(m).postData, Buffer.alloc(1))],
    ['networkTranscript.entries[0].requestHash', (m) => Object.assign(first(m).headers, { range: 'bytes=0-' })],
    ['networkTranscript.entries[0].occurrenceIndex', (m) => first(m).occurrenceIndex++],
    ['log', (m) => m.log.pop()],
    ['log', (m) => Object.assign(m, { log: Array(250_001).fill(0) })],
    ['log[0].request', (m) => m.log[0].request++],
    ['log[1].request', (m) => m.log.unshift(m.log[0])],
    ['log[1].at', (m) => Object.assign(m.log[1], { at: START })],
    ['log[0].action', (m) => m.log.unshift({ kind: 'act', at: START, action: 'browser_screenshot', input: {} })],
    ['metrics.totalSteps', (m) => m.metrics.totalSteps++],
  ])('finds a fault at %s', (path, change) => {
    expect(validateCapsule(changed(change))).toMatchObject({ valid: false, errors: [{ path }] });
  });

  test('throws for no value in any field', () => {
    const property = fc.property(fc.nat(), fc.jsonValue({ maxDepth: 2 }), (place, value) => {
      const archive = changed((manifest) => replaceAt(manifest, place, value));
      expect(validateCapsule(archive).valid).toBe(opened(packCapsule(archive)) !== undefined);
    });
    fc.assert(property, seeded(100));
    for (const junk of [undefined, {}, { files: new Map() }]) expect(validateCapsule(junk).valid).toBe(false);
  });

  test('lists what is sensitive', () => {
    const more = { body: Buffer.from('a=1'), headers: { authorization: 'x' } };
    const gathered = draft({
      requests: [exchange('http://app.test/?q=1', '', more), exchange('http://app.test/', '', { response: undefined })],
      steps: [sight({ sent: ['SEND 1 hi'] })],
    });
    gathered.requests[0].response.cookies.push('a=b');
    gathered.log.unshift({
      kind: 'socket',
      at: START,
      frame: [],
      socket: 0,
      event: { type: 'message', data: 'hi', readyState: 1 },
    });
    const stored = [{ origin: 'http://app.test', entries: [{ name: 'a', value: 'b' }] }];
    Object.assign(gathered.start.initialState, {
      url: 'http://app.test/?q=1',
      cookies: [{ name: 'a', value: 'b', domain: 'app.test', path: '/', expires: -1, httpOnly: true, secure: false }],
      localStorage: stored,
      sessionStorage: stored,
      indexedDB: [{ origin: 'http://app.test', databases: '[]' }],
    });
    const { errors, warnings } = validateCapsule(seal(gathered));
    expect(errors).toEqual([]);
    expect(warnings.map(({ path }) => path)).toEqual([
      ...['cookies', 'localStorage', 'sessionStorage', 'indexedDB', 'url', 'unsupportedState'].map(
        (name) => `initialState.${name}`,
      ),
      ...['url', 'headers.authorization', 'postData', 'response.headers.set-cookie', 'response.body'].map(
        (name) => `networkTranscript.entries[0].${name}`,
      ),
      'networkTranscript.entries[1]',
      'log',
      'steps[0].sent',
      'steps[0].artifacts.screenshot',
    ]);
  });
});

describe('tabwright validate', () => {
  function validate(bytes) {
    const path = putFile(testFolder(), 'run.capsule', '');
    writeFileSync(path, bytes);
    return spawnSync(process.execPath, [BIN, 'validate', path], { encoding: 'utf8' });
  }

  test("passes a capsule with warnings, and keeps the capsule's words on one line", () => {
    const { status, stdout, stderr } = validate(packCapsule(seal(draft({ warnings: ['one\ntwo\x1b[0m'] }))));
    expect([status, stdout]).toEqual([0, 'Capsule is valid.\n']);
    expect(stderr).toContain('Warning [warnings[0]]: one two [0m\n');
  });

  test.each([
    ['Error [steps[0].artifacts.domSnapshot]: ', rezipped({ [DOM]: Buffer.alloc(1) })],
    ['truncated', ZIP.subarray(0, 100)],
  ])('exits 2 with "%s"', (cause, bytes) => {
    expect(validate(bytes)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  });
});
