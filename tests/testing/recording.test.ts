import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BIN, captured } from '../support/mcp.js';
import { PASSWORD, useRecorder } from './recorded-flows.js';

const { getAgent, site, call, run, useFleet, orderTests } = useRecorder();

describe('a recorded flow', () => {
  const fleet = useFleet();
  const read = (name) => readFileSync(join(getAgent().cwd, name), 'utf8');

  test('keeps a placeholder for the password, and no ref or generated id', () => {
    expect(fleet.ended).toContain('set BROWSER_SECRET_PASSWORD');
    expect(fleet.ended).not.toContain('put in a secret');
    const saved = readFileSync(captured(fleet.ended, /Saved: (.+)/), 'utf8');
    for (const text of [saved, read('fleet.json'), read('fleet/fleet.spec.js')]) expect(text).not.toContain(PASSWORD);
    for (const text of [read('fleet.json'), read('fleet/fleet.spec.js')]) expect(text).not.toMatch(/"e\d+"|-a\b|#say/);
  });

  test('is listed, and its timeline shows the failed call too', async () => {
    expect(await call('session_list')).toContain(`${fleet.id} "fleet"`);
    expect(await call('session_replay', { sessionId: fleet.id.slice(0, 8) })).toMatch(/\[ERROR\] browser_click/);
  });

  test('names the missing secret when run again without it', async () => {
    expect(await getAgent().fail('session_replay', { sessionId: fleet.id, run: true })).toContain(
      'BROWSER_SECRET_PASSWORD',
    );
  });

  test('is not exported over an existing file', async () => {
    expect(await run([BIN, 'export', '-o', 'fleet.json'])).toMatchObject({
      code: 2,
      output: expect.stringContaining('--force'),
    });
  });

  describe.each(['scenario', 'playwright'] as const)('in the %s format', (format) => {
    test('passes after its ids and classes change', () => fleet.expectVerdict(format, { build: 'b', broken: false }));
    test('fails when the behaviour breaks', () => fleet.expectVerdict(format, { build: 'b', broken: true }));
  });
});

describe('a recorded order, as a scenario', () => orderTests('scenario'));

test('an export keeps a field that was not filled, and does not read a password', async () => {
  await call('session_start');
  await call('browser_navigate', { url: site.page('<label>PIN <input type="password"></label>') });
  const fields = ['input', '#missing'].map((selector) => ({ selector, value: PASSWORD }));
  await call('test_fill_form', { fields, timeout: 500 });
  await call('test_assert', { type: 'textEquals', selector: 'input', expected: PASSWORD, timeout: 1 });
  const ended = await call('session_end', { export: 'playwright' });
  expect(ended).toContain('(browser_type) failed when it was recorded');
  expect(readFileSync(captured(ended, /Exported: (.+)/), 'utf8')).not.toContain('inputValue');
});

test('an address typed without its scheme is exported as a path of the base URL', async () => {
  const { origin, host, pathname } = new URL(site.page('<h1>Harbour</h1>'));
  await call('session_start');
  await call('browser_navigate', { url: host + pathname });
  const ended = await call('session_end', { export: 'both' });
  const exported = (name: RegExp) => readFileSync(captured(ended, name), 'utf8');
  expect(JSON.parse(exported(/Exported: (.+\.json)/))).toMatchObject({ baseUrl: origin, steps: [{ url: pathname }] });
  expect(exported(/Exported: (.+\.spec\.js)/)).toContain(`page.goto("${pathname}")`);
});

test('an export counts a selector as text or as CSS, as the page read it', async () => {
  const chart = '<svg><circle r="5"/><circle r="9"/></svg>';
  await call('session_start');
  await call('browser_navigate', { url: site.page(`${chart}<p>menu</p><p>menu</p><ship-card>Tug</ship-card>`) });
  for (const selector of ['svg circle', 'menu'])
    await call('test_assert', { type: 'countEquals', selector, expected: '2' });
  await call('test_assert', { type: 'textEquals', selector: 'ship-card', expected: 'Tug' });
  await call('test_assert', { type: 'notExists', selector: 'busy-spinner' });
  const exported = readFileSync(
    captured(await call('session_end', { export: 'playwright' }), /Exported: (.+)/),
    'utf8',
  );
  expect(exported).toContain('=> frame.locator("svg circle"))');
  expect(exported).toContain('=> shown(frame, "menu"))');
  expect(exported).toContain('page.locator("ship-card")');
  expect(exported).toContain('=> [frame.locator("busy-spinner"), ...shown(frame, "busy-spinner")])');
});

test("a recording's name wins over the start of another's id", async () => {
  const record = async (name: string, words: string) => {
    await call('session_start', { name });
    await call('browser_navigate', { url: site.page(`<title>${words}</title>`) });
    return captured(await call('session_end'), /Saved: .*sessions.([\da-f-]+)/);
  };
  const name = (await record('older', 'Older')).slice(0, 4);
  await record(name, 'Newer');
  await run([BIN, 'export', name, '--output', 'by-name.json']);
  expect(JSON.parse(readFileSync(join(getAgent().cwd, 'by-name.json'), 'utf8')).name).toBe(name);
});

test('session_replay with run does the actions again', async () => {
  await call('browser_navigate', { url: site.page('<button onclick="did(1)">Ring</button>') });
  const sessionId = captured(await call('session_start'), /ID: (\S+)/);
  expect(await getAgent().fail('session_start')).toContain('already active');
  await call('browser_batch', {
    actions: [
      { action: 'click', selector: 'Ring' },
      { action: 'click', selector: 'Ring' },
    ],
  });
  await call('session_end');
  await call('browser_reload');
  expect(await call('session_replay', { sessionId, run: true })).toContain('Status: PASS');
  expect(await getAgent().evaluate('window.done')).toEqual([1, 1]);
});

test('a check for part of a text passes again when the rest of it differs', async () => {
  const sessionId = captured(await call('session_start'), /ID: (\S+)/);
  const url = site.page('<p id="receipt"></p><script>receipt.append("Order ", Math.random(), " placed")</script>');
  await call('browser_navigate', { url });
  await call('test_assert', { type: 'textContains', selector: '#receipt', expected: 'placed' });
  await call('session_end');
  expect(await call('session_replay', { sessionId, run: true })).toContain('Status: PASS');
});
