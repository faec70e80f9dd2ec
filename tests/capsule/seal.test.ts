import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seal } from '../../src/capsule/capture/seal.js';
import { sha256 } from '../../src/capsule/file/format.js';
import { validateCapsule } from '../../src/capsule/file/validate.js';
import { fits } from '../../src/capsule/file/wildcard.js';
import { standInFor, tokenToWildcards, toStandIn } from '../../src/capsule/redact/stand-ins.js';
import { seeded } from '../support/properties.js';
import { draft, exchange, START, sight } from './drafts.js';

const json = (text) => JSON.stringify(text).slice(1, -1);
const hex = (char) => char.charCodeAt(0).toString(16).padStart(4, '0');
const ENCODERS = [
  String,
  json,
  encodeURIComponent,
  (text) => new URLSearchParams({ '': text }).toString().slice(1),
  (text) => Buffer.from(text).toString('latin1'),
  (text) => json(json(text)),
  (text) => encodeURIComponent(json(text)),
  (text) => json(text).replace(/[^ -~]|[<>&]/g, (char) => `\\u${hex(char)}`),
  (text) => encodeURIComponent(encodeURIComponent(text)),
  (text) => text.replace(/[&<>"]/g, (char) => `&${{ '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot' }[char]};`),
  (text) => text.replace(/[^a-z\d]/giu, (char) => `&#${char.codePointAt(0)};`),
];
const secrets = fc.string({ unit: fc.constantFrom(...'aZ7@. "\'\\/&<%+$é😀\n'), minLength: 8 });
const typing = { kind: 'act', at: START + 1, action: 'browser_type', input: { value: '{{secret:PASS}}' } };

function sealed(secret, more, log = [typing]) {
  const gathered = draft({ secrets: new Map([['PASS', secret]]), ...more });
  gathered.log.unshift(...log);
  const archive = seal(gathered);
  expect(validateCapsule(archive).errors).toEqual([]);
  return { ...archive, text: Buffer.concat([...archive.files.values()]).toString() };
}

test('an echo of a secret becomes what the same encoder makes of its stand-in', () => {
  const property = fc.property(secrets, (secret) => {
    const standIn = standInFor(secret);
    const rewrite = toStandIn(secret, standIn);
    expect(standIn).toHaveLength(secret.length);
    // The last encoder also escapes the stand-in's dashes, which a page decodes to the same text.
    const spelt = (encode) => encode(standIn).replaceAll('&#45;', '-');
    for (const encode of ENCODERS) expect(rewrite(`(${encode(secret)})`)).toBe(`(${spelt(encode)})`);
  });
  fc.assert(property, seeded(60));
});

test('a text without its token still fits the text with it', () => {
  const property = fc.property(secrets, (rest) => {
    const token = `k3y${rest}`;
    for (const encode of ENCODERS) {
      const stored = tokenToWildcards(token)(`t=${encode(token)}&n=1`);
      expect([stored.includes('k3y'), fits(stored, `t=${encode(token)}&n=1`)]).toEqual([false, true]);
    }
  });
  fc.assert(property, seeded(30));
});

test('a stand-in has the shape of its secret, however long', () => {
  expect(standInFor('Ab1@c.d $')).toMatch(/^[A-Z][a-z]\d@[a-z]\.[a-z]--$/);
  const key = Array.from({ length: 1000 }, (_, line) => sha256(String(line))).join('\n');
  expect(toStandIn(key, '-'.repeat(key.length))(json(key))).toBe('-'.repeat(key.length));
});

test('a secret leaves each part of a capsule, binary messages included', () => {
  const secret = 'Tr0ub4dor&3';
  const event = { type: 'message', data: btoa(secret), binary: true, readyState: 1 };
  const { start } = draft();
  start.initialState.sessionStorage = [{ origin: 'http://app.test', entries: [{ name: secret, value: secret }] }];
  const step = sight({ label: secret, warnings: [secret], sent: [`SEND 1 ${secret}`, `SEND 1 ${btoa(secret)}`] });
  const { manifest, text } = sealed(secret, { start, steps: [step], warnings: [secret] }, [
    typing,
    { ...typing, action: 'browser_evaluate', input: { script: `check('${secret}')` } },
    { kind: 'answer', at: START + 1, accept: true, text: secret },
    { kind: 'socket', at: START + 1, frame: [], socket: 0, event },
  ]);
  const standIn = manifest.standIns.PASS;
  expect(text).not.toContain('Tr0ub4dor');
  expect(manifest.log[3].event.data).toBe(btoa(standIn));
  expect(manifest.steps[0].sent).toEqual([`SEND 1 ${standIn}`, `SEND 1 ${btoa(standIn)}`]);
});

test('a weak secret goes only as a whole word, and a warning says where it stays', () => {
  const asked = { headers: { accept: 'text/test' }, body: Buffer.from('p=test&latest=a%20test') };
  const { manifest, text } = sealed('test', { requests: [exchange('http://app.test/tests', 'a test', asked)] });
  expect(manifest.networkTranscript.entries[0]).toMatchObject({ url: 'http://app.test/tests', headers: asked.headers });
  expect(text).toContain('p=[REDACTED]&latest=a%20[REDACTED]a test');
  expect(manifest.warnings).toEqual([expect.stringContaining('The secret PASS is short')]);
});

test("a cookie's value leaves later requests, and its line is dropped unless a script read cookies", () => {
  const requests = [exchange('http://app.test/', ''), exchange('http://app.test/?csrf=a1b2c3d4%2F', '')];
  requests[0].response.cookies.push('csrf=a1b2c3d4%2F; Path=/');
  expect(sealed('', { requests }, []).text).not.toContain('a1b2c3d4');
});

test('a secret that only the eye could see costs the screenshot too', () => {
  const { files } = sealed('Tr0ub4dor', { steps: [sight({ dom: '<p aria-hidden="true">Tr0ub4dor</p>' })] });
  expect(files.get('snapshots/0/screenshot.png')).toHaveLength(0);
});

test('a secret that was pressed key by key into a plain field is respelt', () => {
  const presses = [...'>Tr0ub4dor'].map((key) => ({ ...typing, action: 'browser_press_key', input: { key } }));
  const { manifest } = sealed('Tr0ub4dor', {}, [typing, ...presses]);
  expect(manifest.log.map(({ input }) => input?.key).join('')).toBe(`>${manifest.standIns.PASS}`);
});
