/** Goes past the limits of docs/reference/limits.md that are cheap to reach and that no other test covers. */
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect, EXTENSION } from './http/relay/peers.js';
import { putFile, testFolder } from './support/folders.js';
import { BIN, serverEnv, useAgent } from './support/mcp.js';
import { type Served, startServe } from './support/serve.js';
import { REPLY_LIMIT, useStage } from './support/stage.js';

const x = (length) => 'x'.repeat(length);
const many = (length, value) => Array(length).fill(value);
const nested = (depth, wrap, core) => many(depth, 0).reduce(wrap, core);
const inBatch = (inner) => ({ actions: [{ action: 'browser_batch', ...inner }] });

describe('over MCP', () => {
  const getAgent = useAgent(() => ({ args: ['--tools', 'browser,testing,capsules'] }));
  const { site, open, call, fail, evaluate } = useStage(getAgent);

  test.each([
    ['browser_click', 'selector: .*10000 characters', { selector: x(10_001) }],
    ['browser_click', 'timeout: .*3600000', { selector: 'a', timeout: 3_600_001 }],
    ['browser_click', 'count: .*3', { selector: 'a', count: 4 }],
    ['browser_click', 'nests 32 deep', { selector: nested(1000, (inner) => [inner], 0) }],
    ['browser_click', 'x… is not known', { selector: 'a', [x(100_000)]: 1 }],
    ['browser_batch', 'holds 100000 values', { actions: many(100_000, 0) }],
    ['browser_batch', 'actions: .*100 items', { actions: many(101, { action: 'reload' }) }],
    ['browser_batch', 'nest 6 deep', nested(6, inBatch, { actions: [{ action: 'tab_list' }] })],
    ['browser_navigate', 'url: .*100000 characters', { url: x(100_001) }],
    ['browser_type', 'value: .*1000000 characters', { selector: 'a', value: x(1_000_001) }],
    ['browser_type', 'delay: .*10000', { selector: 'a', value: 'a', delay: 10_001 }],
    ['browser_press_key', 'key: .*100 characters', { key: x(101) }],
    ['browser_snapshot', 'find: .*1000 characters', { find: x(1001) }],
    ['browser_upload', 'paths: .*100 items', { selector: 'a', paths: many(101, 'a') }],
    ['browser_emulate', 'width: .*10000', { width: 10_001 }],
    ['test_scenario_run', 'steps: .*1000 items', { name: 'a', steps: many(1001, { action: 'sleep' }) }],
    ['test_scenario_run', 'ms: .*600000', { name: 'a', steps: [{ action: 'sleep', ms: 600_001 }] }],
    ['test_fill_form', 'fields: .*200 items', { fields: many(201, { selector: 'a', value: 'a' }) }],
    ['test_watch_events', 'maxEvents: .*100000', { events: ['dialog'], maxEvents: 100_001 }],
    ['session_start', 'name: .*200 characters', { name: x(201) }],
    ['visual_baseline', 'name: .*120 characters', { name: x(121) }],
    ['visual_baseline', 'masks: .*100 items', { name: 'a', masks: many(101, 'a') }],
    ['capsule_replay', 'live: .*100 items', { name: 'a', live: many(101, '*') }],
  ])('%s is refused with /%s/', async (tool, named, input) => {
    const reply = await fail(tool, input);
    expect(reply).toMatch(new RegExp(named));
    expect(reply.length).toBeLessThan(REPLY_LIMIT);
  });

  test('a message that is too long is answered, and so is the next', async () => {
    await expect(call('browser_click', { selector: x(11 * 2 ** 20) })).rejects.toThrow('A message is 10 MiB at most');
    expect(await fail('browser_click', { selector: '' })).toContain('BAD_INPUT');
  });

  test('input that would make a pattern backtrack is answered', async () => {
    await call('browser_navigate', { url: `${site.page('')}?${'a'.repeat(80)}` });
    expect(await fail('browser_wait', { url: `${'*a'.repeat(20)}*b`, timeout: 0 })).toContain('did not appear');
    expect(await evaluate(`${' '.repeat(1_000_000)}1`)).toBe(1);
    await open(`${'<div>'.repeat(60)}<b>x</b>`);
    const selector = `span ${'div '.repeat(20)}b:visible`;
    expect(await call('test_assert', { type: 'notExists', selector })).toContain('[PASS]');
  });
});

describe('over HTTP', () => {
  let served: Served;
  beforeAll(async () => {
    served = await startServe({ env: { PARSE_DASHBOARD_BROWSER_CONTROL: 'true' } });
  });
  afterAll(() => served.stop());

  test.each([
    ['/browser-control/session/start', 413, '100 KB', { pad: x(110_000) }],
    ['/browser-control/session/start', 400, 'slowMo: .*60000', { slowMo: 60_001 }],
    ['/v1/sessions', 400, 'nests 32 deep', { id: nested(1000, (inner) => [inner], 0) }],
    ['/command', 400, '256', { action: 'gettext', userId: x(257) }],
  ])('%s answers %i with /%s/', async (path, status, named, input) => {
    const answer = await served.post(path, input);
    expect([answer.status, JSON.stringify(answer.body)]).toEqual([status, expect.stringMatching(named)]);
  });

  test("/command names its body's limit in a header", async () => {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: x(10 * 2 ** 20 + 1) };
    expect((await fetch(`${served.url}/command`, init)).headers.get('tabwright-limit')).toContain('10 MiB');
  });

  test('a seventeenth journal stream is refused', async () => {
    await served.post('/v1/sessions', { id: 'a' });
    const hangUp = new AbortController();
    onTestFinished(() => hangUp.abort());
    const stream = () => fetch(`${served.url}/v1/sessions/a/journal`, { signal: hangUp.signal });
    const open = await Promise.all(many(16, 0).map(stream));
    expect(await (await stream()).text()).toContain('16 streams at most');
    expect(open.every(({ ok }) => ok)).toBe(true);
  });

  test('a channel past the hundredth is refused', async () => {
    await connect(served, '/', EXTENSION);
    await Promise.all(many(100, 0).map(() => connect(served, '/agent')));
    const refused = (await served.post('/command', { action: 'gettext' })).body.data;
    expect(refused).toMatchObject({ code: 'LIMIT', error: expect.stringContaining('100 sessions') });
    const [, reason] = await once((await connect(served, '/agent')).socket, 'close');
    expect(String(reason)).toContain('100 sessions');
  });
});

test.each([
  [['test'], 5_000_000],
  [['export'], 100_000_000],
])('tabwright %s refuses a file of more than %i bytes', (words, bytes) => {
  const cwd = testFolder();
  truncateSync(putFile(cwd, 'a.json', ''), bytes + 1);
  const { status, stderr } = spawnSync(process.execPath, [BIN, ...words, 'a.json'], { cwd, env: serverEnv() });
  expect([status, String(stderr)]).toEqual([2, expect.stringContaining(`${bytes} bytes at most`)]);
});

test.each([
  ['nests 32 deep', `{"selector":${'['.repeat(100_000)}${']'.repeat(100_000)}}`],
  ['8000000 characters', JSON.stringify({ selector: x(8_000_000) })],
])('a shell command is refused with "%s"', (named, input) => {
  const options = { cwd: testFolder(), env: serverEnv(), input };
  expect(String(spawnSync(process.execPath, [BIN, 'call', 'click', '-'], options).stderr)).toContain(named);
});
