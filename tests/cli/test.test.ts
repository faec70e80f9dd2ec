import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { makeFolder, putFile, removeFolder, testFolder } from '../support/folders.js';
import { BIN, serverEnv, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const agent = useAgent();
const NO_BROWSER = { BROWSER_EXECUTABLE: '/no/such/browser' };
const MARKUP = '</script><img src=x onerror="window.ran=1">&';

const start = (cwd: string, args: string[], env = {}) =>
  execa(process.execPath, [BIN, 'test', '--no-capsule', ...args], {
    cwd,
    env: serverEnv(env),
    extendEnv: false,
    reject: false,
  });
const save = (cwd: string, name: string, ...steps: object[]) =>
  putFile(cwd, `${name}.scenario.json`, JSON.stringify({ name, baseUrl: site.origin, steps }));
const go = (url: string) => ({ action: 'navigate', url });
const heading = (expected: string) => ({
  action: 'assert',
  type: 'textEquals',
  selector: 'h1',
  expected,
  timeout: 200,
});
const reportPath = (cwd: string, name: string) => join(cwd, '.browser-sessions/reports', name);
const report = (cwd: string, name: string) => readFileSync(reportPath(cwd, name), 'utf8');
const open = (html: string) =>
  agent().call('browser_navigate', { url: site.file(html, { 'content-type': 'text/html' }) });

describe('a suite with a failure', () => {
  const cwd = makeFolder();
  let run: Awaited<ReturnType<typeof start>>;
  beforeAll(async () => {
    const url = site.page('<h1>Shop</h1><input><script>console.error("no cart"); fetch("/cart")</script>');
    const typing = { action: 'type', selector: 'input', value: '{{secret:PIN}}' };
    save(cwd, 'broken', go(url), typing, { name: `${MARKUP}\u001b`, ...heading('Basket') });
    save(cwd, 'sound', go(url), heading('Shop'));
    run = await start(cwd, ['--workers', '2'], { BROWSER_SECRET_PIN: 'hunter-4711' });
  });
  afterAll(() => removeFolder(cwd));

  test('it exits with 1 and prints what was expected and what was there', () => {
    expect(run.exitCode).toBe(1);
    expect(run.stdout).toMatch(/FAIL broken.*Expected: "Basket".*Actual: "Shop".*1 passed, 1 failed/s);
    expect(run.stdout).not.toContain('\u001b');
  });

  test('the JSON report lists the scenarios in the order of their files', () => {
    const scenarios = [
      { file: 'broken.scenario.json', status: 'fail' },
      { file: 'sound.scenario.json', status: 'pass' },
    ];
    expect(JSON.parse(report(cwd, 'report.json'))).toMatchObject({ version: 1, status: 'fail', scenarios });
  });

  test('the JUnit report is well formed whatever a step is called', async () => {
    await open('<p>Parser');
    const parsed = `new DOMParser().parseFromString(${JSON.stringify(report(cwd, 'junit.xml'))}, 'text/xml')`;
    const found = await agent().evaluate(
      `[...${parsed}.querySelectorAll('parsererror, failure')].map((e) => e.textContent)`,
    );
    expect(found).toEqual([expect.stringContaining(MARKUP)]);
  });

  test('the HTML report shows the evidence, with markup as text', async () => {
    await open(report(cwd, 'report.html'));
    const text = await agent().evaluate('document.body.innerText');
    for (const part of [MARKUP, 'Basket', 'no cart', '/cart 404']) expect(text).toContain(part);
    expect(await agent().evaluate('[...document.images].map((image) => image.src.slice(0, 11))')).toEqual([
      'data:image/',
    ]);
  });

  test('no report holds a secret', () => {
    for (const name of ['report.html', 'report.json', 'junit.xml'])
      expect(report(cwd, name)).not.toContain('hunter-4711');
  });
});

test('scenarios run at --base-url and share no storage', async () => {
  const cwd = testFolder();
  site.page(
    '<h1></h1><script>document.querySelector("h1").append(localStorage.n = +(localStorage.n ?? 0) + 1)</script>',
    '/v2/count',
  );
  mkdirSync(join(cwd, 'flows'));
  for (const name of ['a', 'b']) save(join(cwd, 'flows'), name, go('/count'), heading('1'));
  const run = await start(cwd, ['flows', '--base-url', `${site.origin}/v2`]);
  expect(run).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('2 passed, 0 failed') });
});

test('a scenario has only the tabs that it opens, whatever ran before it', async () => {
  const cwd = testFolder();
  const [first, second] = [site.page('<h1>First</h1>'), site.page('<h1>Second</h1>')];
  const backInFirstTab = [
    { action: 'browser_tab_new', url: second },
    { action: 'browser_tab_select', tabId: 't1' },
  ];
  save(cwd, 'a', go(first), heading('First'));
  save(cwd, 'b', { action: 'browser_tab_new', url: first }, ...backInFirstTab, heading('First'));
  save(cwd, 'c', go(first), ...backInFirstTab, heading('First'));
  expect(await start(cwd, [])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('3 passed, 0 failed') });
});

test('a page that differs from the one --update-baselines saw is compared in the report', async () => {
  const cwd = testFolder();
  save(cwd, 'look', go(site.page('<h1>Shop</h1>', '/look')), { action: 'visual_compare', name: 'home page' });
  expect((await start(cwd, ['--update-baselines'])).exitCode).toBe(0);
  site.page('<h1 style="background: red">Shop</h1>', '/look');
  expect((await start(cwd, [])).exitCode).toBe(1);
  await open(report(cwd, 'report.html'));
  expect(await agent().call('browser_click', { selector: 'Slider' })).toContain('Split between expected and actual');
}, 30_000);

test('an interrupted run exits with 2 and leaves no earlier report', async () => {
  const cwd = testFolder();
  const { url } = site.held();
  save(cwd, 'slow', go(url));
  const earlier = putFile(cwd, 'junit.xml', 'passed');
  const run = start(cwd, ['--report-dir', '.']);
  await expect.poll(() => site.hits(url), { timeout: 15_000 }).toBe(1);
  run.kill('SIGINT');
  expect((await run).exitCode).toBe(2);
  expect(existsSync(earlier)).toBe(false);
});

test.each([
  ['no files', [], [], /No scenario files/],
  ['a file that is not there', [], ['gone.json'], /gone.json cannot be read/],
  ['a mistyped flag', [], ['--worker', '2'], /unknown option/],
  ['a bad number of workers', [], ['--workers', '0'], /--workers="0" is not valid/],
  ['a faulty step', [go('/'), { action: 'click' }], [], /a.scenario.json: step 2.*selector/],
  ['a missing secret', [{ action: 'type', selector: 'a', value: '{{secret:PIN}}' }], [], /BROWSER_SECRET_PIN/],
  ['a browser that cannot start', [go('/')], [], /no\/such\/browser/],
])('%s is named, with exit code 2', async (_, steps, args, message) => {
  const cwd = testFolder();
  if (steps.length) save(cwd, 'a', ...steps);
  expect(await start(cwd, args, NO_BROWSER)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
});

test('the package exports the JSON Schema of scenario files', () => {
  expect(createRequire(import.meta.url)('tabwright/scenario.schema.json').required).toEqual(['name', 'steps']);
});

test("what a scenario spells out of an address's credentials, a card and a code is in no report", async () => {
  const cwd = testFolder();
  const page = site.page(`<h1></h1><label for="c">Verification code</label><input id="c"><input id="n">
    <script>oninput = () => { document.querySelector('h1').textContent = n.value + ' ' + c.value };
    fetch('/none?api_key=5b4a39281706')</script>`);
  const url = `${page.replace('//', '//ada:wren-77@')}?token=9f8e7d6c5b`;
  const typings = Object.entries({ '#n': '4242 4242 4242 4242', '#c': '481516' });
  const steps = typings.map(([selector, value]) => ({ action: 'type', selector, value }));
  const address = { action: 'assert', type: 'urlEquals', expected: '/?token=0a1b2c3d4e', timeout: 200 };
  save(cwd, 'pay', { name: `Open ${url}`, ...go(url) }, ...steps, heading('Paid'), address);
  const { stdout, stderr } = await start(cwd, []);
  const reports = ['report.json', 'junit.xml', 'report.html'].map((name) => report(cwd, name));
  expect(stdout).toContain('Actual: "•••• ••••"');
  expect([stdout, stderr, ...reports].join().match(/wren-77|9f8e7d6c|5b4a3928|0a1b2c3d|4242 4242|481516/g)).toBeNull();
});
