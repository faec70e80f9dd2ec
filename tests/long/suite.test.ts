/** `tabwright test` as a team runs it in CI. */
import { copyFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort } from '../../src/stack/probes.js';
import { runNode } from '../support/exports.js';
import { putFile, testFolder } from '../support/folders.js';
import { BIN, testAgent } from '../support/mcp.js';
import { Site, useSite } from '../support/site.js';

const SLOW = { timeout: 180_000 };
const site = useSite();

const tabwright = (cwd: string, ...args: string[]) => runNode(cwd, [BIN, ...args]);
const save = (cwd: string, name: string, steps: object[], fields = {}) =>
  putFile(cwd, `${name}.scenario.json`, JSON.stringify({ name, steps, ...fields }));
const go = (url: string) => ({ action: 'navigate', url });
const heading = (expected: string) => ({
  action: 'assert',
  type: 'textEquals',
  selector: 'h1',
  expected,
  timeout: 300,
});
const report = (cwd: string, name: string) => readFileSync(join(cwd, '.browser-sessions/reports', name), 'utf8');
const resultIn = (cwd: string) => JSON.parse(report(cwd, 'report.json'));

/** A page whose heading is the next of these at each visit. */
function changing(...headings: string[]): string {
  return site.route((_, response) =>
    response.setHeader('content-type', 'text/html').end(`<h1>${headings.shift()}</h1>`),
  );
}

async function opened(cwd: string) {
  const agent = await testAgent();
  await agent.call('browser_navigate', { url: site.file(report(cwd, 'report.html'), { 'content-type': 'text/html' }) });
  return agent;
}

test('a pass on a retry is flaky in every report, and passes the run', SLOW, async () => {
  const cwd = testFolder();
  save(cwd, 'shop', [go(changing('Busy', 'Shop')), heading('Shop')]);
  const { code, output } = await tabwright(cwd, 'test', '--retries', '2');
  expect(output).toMatch(/FLAKY shop.*attempt 2.*Actual: "Busy".*0 passed, 0 failed, 1 flaky/s);
  expect(code).toBe(0);
  const scenarios = [{ status: 'flaky', earlierAttempts: [{ status: 'fail' }] }];
  expect(resultIn(cwd)).toMatchObject({ status: 'pass', flaky: 1, scenarios });
  expect(report(cwd, 'junit.xml')).toMatch(/failures="0".*<flakyFailure /s);
  expect(await (await opened(cwd)).evaluate('document.body.innerText')).toMatch(/Flaky.*Attempt 1.*Busy/s);
});

test('a capture follows every verdict, changes none, and says how its own run went', SLOW, async () => {
  const cwd = testFolder();
  const shared = changing('Busy', 'Second', 'Shop');
  save(cwd, 'a', [go(shared), heading('Shop')]);
  save(cwd, 'b', [go(shared), heading('Second')]);
  save(cwd, 'c', [go(changing('One', 'Two')), heading('Two'), heading('One')]);
  expect((await tabwright(cwd, 'test')).code).toBe(1);
  expect(resultIn(cwd).scenarios).toMatchObject([
    { status: 'fail', capsule: { run: 'passed' } },
    { status: 'pass' },
    { status: 'fail', capsule: { run: 'different', failure: expect.stringMatching(/^Step 3/) } },
  ]);
});

test(
  'a set-up that fails ends the scenario, and one that passes shares its session and unique value',
  SLOW,
  async () => {
    const cwd = testFolder();
    const url = site.page(`<input onchange="localStorage.user = this.value"><h1></h1>
    <script>document.querySelector('h1').append(localStorage.user ?? 'Nobody')</script>`);
    save(cwd, 'join', [go(url), { action: 'type', selector: 'input', value: '{{unique}}', submit: true }]);
    save(cwd, 'broken', [go(url), heading('Admin')]);
    save(cwd, 'a', [go(url), heading('{{unique}}')], { setup: 'join.scenario.json' });
    save(cwd, 'b', [go(url)], { setup: 'broken.scenario.json' });
    await tabwright(cwd, 'test', '--no-capsule');
    const statuses = resultIn(cwd).scenarios.map(({ steps }) => steps.map(({ status }) => status).join());
    expect(statuses).toEqual(['pass,pass,pass,pass', 'pass,fail,skip']);
  },
);

test('shards merge on another machine into the report of the whole suite', SLOW, async () => {
  const merging = testFolder();
  const broken = new Site();
  await broken.start();
  const page = broken.page(`<h1></h1><script>fetch('${broken.file('Basket', {})}').then((answer) => answer.text())
    .then((text) => document.querySelector('h1').append(text))</script>`);
  const sound = site.page('<h1>Shop</h1>');
  for (const index of [1, 2]) {
    const cwd = testFolder();
    for (const name of ['a', 'b', 'c']) save(cwd, name, [go(name === 'b' ? page : sound), heading('Shop')]);
    expect((await tabwright(cwd, 'test', '--shard', `${index}/2`)).code).toBe(index - 1);
    const name = `${index}-of-2.shard`;
    copyFileSync(join(cwd, '.browser-sessions/reports', name), join(merging, name));
    rmSync(join(cwd, '.browser-sessions'), { recursive: true });
  }
  await broken.close();

  const merged = await tabwright(merging, 'merge-reports', '.');
  expect(merged).toMatchObject({
    code: 1,
    output: expect.stringMatching(/PASS a.*FAIL b.*PASS c.*2 passed, 1 failed/s),
  });
  expect(report(merging, 'junit.xml')).toContain('tests="3" failures="1"');
  expect(await (await opened(merging)).evaluate('[...document.images].map((each) => each.naturalWidth)')).toEqual([
    1280,
  ]);
  const { capsule } = resultIn(merging).scenarios[1];
  expect(capsule.run).toBe('same');
  expect(await tabwright(merging, 'replay', capsule.path)).toMatchObject({
    code: 1,
    output: expect.stringMatching(/as it did when it was captured.*Expected: Shop\s+Actual: +Basket/s),
  });

  expect(await tabwright(merging, 'merge-reports', '2-of-2.shard')).toMatchObject({
    code: 2,
    output: expect.stringContaining('these are missing: 1'),
  });
  expect(existsSync(join(merging, '.browser-sessions/reports/junit.xml'))).toBe(false);
});

test("a failure's capsule fails with no server, and passes against a build that is mended", SLOW, async () => {
  const cwd = testFolder();
  const app = new Site();
  await app.start();
  const build = (at: Site, code: string) => {
    at.file(code, { 'content-type': 'text/javascript' }, '/shop.js');
    return at.page('<h1>Shop</h1><script src="/shop.js"></script>', '/shop');
  };
  const url = build(app, 'cart.open()');
  save(cwd, 'a', [go(url), { action: 'assert', type: 'consoleNoErrors' }]);
  save(cwd, 'b', [go(url), { action: 'click', selector: '#pay', timeout: 200 }]);
  await tabwright(cwd, 'test');
  await app.close();
  const [thrown, missing] = resultIn(cwd).scenarios.map(({ capsule }) => capsule);
  expect([thrown, missing]).toMatchObject(Array(2).fill({ run: 'same', warnings: [] }));
  expect(await tabwright(cwd, 'replay', dirname(thrown.path))).toMatchObject({
    code: 1,
    output: expect.stringMatching(/^(?=.*cart is not defined)(?=.*captured: Nothing matches "#pay")/s),
  });
  build(site, 'window.cart?.open()');
  expect(await tabwright(cwd, 'replay', thrown.path, '--against', site.origin)).toMatchObject({ code: 0 });
});

test('a scenario starts from a saved state, and so does its capsule', SLOW, async () => {
  const cwd = testFolder();
  const url = site.page(`<button onclick="localStorage.user = 'Ada'">Sign in</button><h1></h1>
    <script>document.querySelector('h1').append(localStorage.user ?? 'Nobody')</script>`);
  const origins = [{ origin: site.origin, localStorage: [{ name: 'user', value: 'Grace' }] }];
  putFile(cwd, 'grace.json', JSON.stringify({ cookies: [], origins }));
  save(cwd, 'a', [go(url), { action: 'click', selector: 'button' }, { action: 'state', save: 'ada' }]);
  save(cwd, 'b', [go(url), heading('Ada')], { state: 'ada' });
  save(cwd, 'c', [go(url), heading('Ada')], { state: './grace.json' });
  const { output } = await tabwright(cwd, 'test');
  expect(output).toMatch(/PASS a.*PASS b.*FAIL c.*Actual: "Grace"/s);
  const { capsule } = resultIn(cwd).scenarios[2];
  expect(capsule).toMatchObject({ run: 'same', warnings: [] });
  expect((await tabwright(cwd, 'replay', capsule.path)).output).toMatch(/Actual: +Grace/);
});

test('a shard with nothing to run passes, and shards of different suites are refused', SLOW, async () => {
  const cwd = testFolder();
  save(cwd, 'a', [go(site.page(''))]);
  expect((await tabwright(cwd, 'test', '--shard', '2/2')).code).toBe(0);
  save(cwd, 'b', [go(site.page(''))]);
  await tabwright(cwd, 'test', '--shard', '1/2');
  expect(await tabwright(cwd, 'merge-reports')).toMatchObject({
    code: 2,
    output: expect.stringContaining('different suites'),
  });
});

async function appIn(cwd: string, source: string): Promise<string> {
  const port = await freePort();
  putFile(cwd, 'app.cjs', source);
  const web = { command: [process.execPath, 'app.cjs', String(port)], ready: { port } };
  putFile(cwd, 'tabwright.dev.json', `// The app\n${JSON.stringify({ processes: { web } })}`);
  return `http://127.0.0.1:${port}`;
}
const APP = `require('http').createServer((request, response) => {
  if (request.url === '/crash') throw new Error('out of stock');
  response.setHeader('content-type', 'text/html').end('<h1>Shop</h1>');
}).listen(process.argv[2], '127.0.0.1')`;

test('--dev starts the app, runs against it and stops it', SLOW, async () => {
  const cwd = testFolder();
  const url = await appIn(cwd, `setTimeout(() => ${APP}, 1000)`);
  save(cwd, 'a', [go('/'), heading('Shop')]);
  expect(await tabwright(cwd, 'test', '.', '--dev')).toMatchObject({ code: 0 });
  await expect(fetch(url)).rejects.toThrow();
});

test.each([
  ['cannot start', 'throw new Error("out of stock")'],
  ['dies in a scenario', APP],
])('an app that %s ends the run with its output', SLOW, async (_, source) => {
  const cwd = testFolder();
  await appIn(cwd, source);
  save(cwd, 'a', [go('/'), { action: 'evaluate', script: 'void fetch("/crash")' }, { action: 'sleep', ms: 60_000 }]);
  expect(await tabwright(cwd, 'test', '--dev')).toMatchObject({
    code: 2,
    output: expect.stringContaining('out of stock'),
  });
});

test.each([
  [['--shard', '0/2'], /--shard="0\/2" is not valid/],
  [['--shard', '3/2'], /--shard="3\/2" is not valid/],
  [['--retries', '-1'], /--retries="-1" is not valid/],
  [['--grep', '('], /--grep="\(" is not valid/],
  [['--dev'], /--dev needs tabwright.dev.json/],
])('%j is refused', async (args, message) => {
  expect(await tabwright(testFolder(), 'test', ...args)).toMatchObject({
    code: 2,
    output: expect.stringMatching(message),
  });
});
