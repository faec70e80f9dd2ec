import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openCapsule, saveCapsule } from '../../src/capsule/file/archive.js';
import { FAULTS, tabwright, useShop } from '../capsule/shop.js';
import { putFile, testFolder } from '../support/folders.js';
import { captured, refOf, useAgent } from '../support/mcp.js';
import { extensionAgent, unusedPort } from '../support/own-chrome.js';
import { descendants, survivors } from '../support/processes.js';
import { useSite } from '../support/site.js';

const site = useSite();
const agent = useAgent(() => ({ args: ['--tools', 'browser,capsules'] }));
const fault = (name: string) => FAULTS.find((each) => each.name === name);

describe('a capsule of a scenario, with the API off', () => {
  const { cwd, front, replayLive, replayAgainst } = useShop();

  test('a build with renamed bundles matches, and a pattern that fits nothing is named', async () => {
    const run = await replayLive({ bundle: 'main-4f2a' }, '--live', '*/nowhere/*', '--json');
    expect(JSON.parse(run.stdout)).toMatchObject({
      success: true,
      replaySuccessRate: 1,
      determinismViolationRate: 0,
      totalSteps: 6,
      failedStepCount: 0,
      timeToDivergence: null,
      firstDivergence: null,
      firstBlockingDivergence: null,
      report: null,
    });
    expect(run).toMatchObject({ exitCode: 0, stderr: 'Warning: The live pattern "*/nowhere/*" matched no request.' });
    expect(front.hits('/main-4f2a.js')).toBe(1);
  });

  test('a changed request body is told at its step, also in the report', async () => {
    const { exitCode, stdout } = await replayAgainst(fault("a request's body"));
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/First divergence at step 5 \(Place the order\).*its body.*"count":3.*"count":1/s);
    const html = readFileSync(captured(stdout, /Report: (.*)/), 'utf8');
    await agent().call('browser_navigate', { url: site.file(html, { 'content-type': 'text/html' }) });
    expect(await agent().evaluate('document.body.innerText')).toMatch(
      /shop.capsule diverges at step 5.*"count":3.*"count":1/s,
    );
  });

  test('a faint change of colour blocks, with an image diff', async () => {
    const run = await replayLive(fault('CSS only'), '--json');
    const result = JSON.parse(run.stdout);
    const firstBlockingDivergence = { step: 5, type: 'screenshot_mismatch' };
    expect(result).toMatchObject({ success: false, failedStepCount: 1, timeToDivergence: 5, firstBlockingDivergence });
    expect(existsSync(result.diffs[0])).toBe(true);
    expect(run.exitCode).toBe(1);
  });

  test('pixels count in a capsule from another browser build', async () => {
    const archive = await openCapsule(join(cwd, 'shop.capsule'));
    archive.manifest.environment.browserBuild = 'Chrome/1.0 (Linux)';
    archive.files.set('capsule.json', Buffer.from(JSON.stringify(archive.manifest)));
    await saveCapsule(join(cwd, 'shop.capsule'), archive);
    const run = await replayLive(fault('CSS only'));
    expect(run.stderr).toContain('The browser build differs: captured with Chrome/1.0');
    expect(run.stdout).toMatch(/FAIL 5 of 6.*step 5.*Redrawn/s);
    expect(run.exitCode).toBe(1);
  });
});

test('a replay makes no connection to the server, and says when a live one is down', async () => {
  const cwd = testFolder();
  let connections = 0;
  const server = createServer((_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end(`<link rel="preconnect" href="${origin}" crossorigin><h1>Here</h1>
      <script>new Worker(URL.createObjectURL(new Blob(['new WebSocket("${origin.replace('http', 'ws')}")'])))</script>`),
  ).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const capture = await tabwright(cwd, ['capture', '--url', origin, '--steps', '2']);
  expect(capture).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/Warning: .*worker/i) });
  const file = join('capsules', readdirSync(join(cwd, 'capsules')).join());
  connections = 0;
  // Another port of the same host is live.
  const replay = await tabwright(cwd, ['replay', file, '--live', site.origin], { DBAR_NO_SANDBOX: '1' });
  expect(replay.stdout).toContain('PASS 2 of 2');
  expect(connections).toBe(0);

  const denied = await tabwright(cwd, ['replay', file], { BROWSER_DENY: '127.0.0.1' });
  expect(denied).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('BROWSER_DENY') });
  await once(server.close(), 'close');
  const down = await tabwright(cwd, ['replay', file, '--live', origin]);
  expect(down).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`live server ${origin} does not answer`) });
});

test('a recorded page runs a live script from another origin', async () => {
  const cwd = testFolder();
  const deploy = (text: string) => site.file(`document.write('${text}')`, {}, '/widget.js');
  await tabwright(cwd, [
    'capture',
    '--url',
    site.named(site.page(`<p><script src="${deploy('Old')}"></script>`)),
    '-o',
    'w',
  ]);
  deploy('New');
  expect((await tabwright(cwd, ['replay', 'w', '--live', '*/widget.js'])).stdout).toMatch(
    /Changed: text "Old" → text "New"/,
  );
});

test('a divergence shows what the page threw and where, also in the report', async () => {
  const cwd = testFolder();
  const deploy = (code: string) => site.file(code, {}, '/list.js');
  const script = deploy('document.write([1].length)');
  await tabwright(cwd, ['capture', '--url', site.page(`<p><script src="${script}"></script>`), '-o', 'list']);
  deploy('console.error("No items");\ndocument.write([1].items.length)');
  const { stdout } = await tabwright(cwd, ['replay', 'list', '--live', script]);
  expect(stdout).toMatch(/Console error: No items\n +Console error: Uncaught TypeError.*list\.js:2:\d+/);
  expect(readFileSync(captured(stdout, /Report: (.*)/), 'utf8')).toContain('Console error: Uncaught TypeError');
  const { stderr } = await tabwright(cwd, ['validate', 'list']);
  expect(stderr.match(/response's body is stored.*/g)).toEqual([expect.stringContaining('Also at index 1')]);
});

test('a scenario given to replay is pointed to capture', async () => {
  const cwd = testFolder();
  putFile(cwd, 'pay.json', '\uFEFF{ "steps": [] }');
  const run = await tabwright(cwd, ['replay', 'pay.json']);
  expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('capture --scenario') });
});

test('a failing scenario step exits with 1, and the capsule ends there', async () => {
  const cwd = testFolder();
  const steps = [
    { action: 'navigate', url: site.page('<h1>Empty') },
    { action: 'assert', type: 'countEquals', selector: 'h1', expected: 2, timeout: 100 },
    { name: 'Pay', action: 'click', selector: '#pay', timeout: 100 },
    { action: 'reload' },
  ];
  putFile(cwd, 'pay.json', JSON.stringify({ name: 'Pay', steps }));
  const run = await tabwright(cwd, ['capture', '--scenario', 'pay.json', '--output', 'pay.capsule']);
  expect(run).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('The scenario failed at step 2 (Pay)') });
  expect(run.stderr).toContain('should have a count of 2 (actual: 1)');
  const { manifest } = await openCapsule(join(cwd, 'pay.capsule'));
  expect(manifest.steps.map(({ label }) => label)).toEqual([
    `Navigate to ${steps[0].url}`,
    '"h1" should have a count of 2',
    'Pay',
  ]);
});

test('Ctrl+C leaves no file and no browser', async () => {
  const cwd = testFolder();
  const running = tabwright(cwd, ['capture', '--url', site.page('<h1>Long'), '--steps', '1000', '-o', 'long.capsule']);
  await once(running.stdout, 'data');
  const browser = descendants(running.pid ?? 0);
  expect(browser).not.toEqual([]);
  running.kill('SIGINT');
  expect(await running).toMatchObject({ exitCode: 2, stderr: 'tabwright: The capture was interrupted.' });
  expect(readdirSync(cwd).filter((name) => name.includes('capsule'))).toEqual([]);
  await expect.poll(() => survivors(browser)).toEqual([]);
});

test.each([
  [['capture'], 'Give either --url'],
  [['capture', '--url', 'localhost:1', '--steps', '0'], '--steps="0" is not valid'],
  [['capture', '--url', 'localhost:1', '--output', '.'], 'it is a folder'],
  [['replay', 'none.capsule', '--report', '.'], 'it is a folder'],
  [['replay', 'none.capsule'], 'none.capsule'],
  [['replay', 'none.capsule', '--against', 'localhost:3000/app'], 'is not an origin'],
  [['replay', 'none.capsule', '--live', 'app.js'], '"app.js" is not a URL or a glob'],
])('%j exits with 2 before a browser starts', async (args, cause) => {
  const run = await tabwright(testFolder(), args, { BROWSER_EXECUTABLE: '/no/such/browser' });
  expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
});

describe('the capsules tools', () => {
  test('an agent captures its own work, and replays it by name', async () => {
    const url = site.page('<button onclick="this.textContent = Math.random()">Roll</button>');
    expect(await agent().fail('capsule_step')).toContain('Call capsule_start first');
    await agent().call('capsule_start', { url });
    expect(await agent().fail('capsule_start')).toContain('already running');
    expect(await agent().call('capsule_step', { label: 'Open' })).toContain('Captured step 0 "Open"');
    await agent().call('browser_click', { selector: refOf(await agent().call('browser_snapshot'), 'button', 'Roll') });
    const saved = await agent().call('capsule_finish', { name: '../dice' });
    expect(saved).toContain(`(steps: 2): ${join(agent().cwd, '.browser-sessions/capsules/_._dice.')}`);
    expect(await agent().call('capsule_replay', { name: '../dice' })).toContain('PASS 2 of 2');
    expect(site.hits(url)).toBe(1);
  });

  test('a capsule outside the file roots is refused', async () => {
    const path = putFile(testFolder(), 'other.capsule', '');
    expect(await agent().fail('capsule_replay', { path })).toContain('BROWSER_FILE_ROOTS');
    expect(await agent().fail('capsule_replay', { name: 'unknown' })).toContain('There is no capsule "unknown"');
  });

  test("a capture in the person's own Chrome is refused", async () => {
    const personal = await extensionAgent(await unusedPort(), ['--extension', '--tools', 'capsules']);
    onTestFinished(() => personal.close());
    expect(await personal.fail('capsule_start')).toContain('without --extension');
  });
});
