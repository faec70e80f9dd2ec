import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { fileStem } from '../../src/files/names.js';
import { identify } from '../../src/http/saved/identify.js';
import { OPENED_ID, SavedStore } from '../../src/http/saved/store.js';
import { tabwright } from '../capsule/shop.js';
import { makeFolder, putFile, removeFolder, testFolder } from '../support/folders.js';
import { BIN, type Input, serverEnv } from '../support/mcp.js';
import { type Served, startServe } from '../support/serve.js';
import { useSite } from '../support/site.js';
import { expectAccessible, useViewer } from './support.js';

const site = useSite();
const view = useViewer();
const cwd = makeFolder();
const dataDir = join(cwd, '.browser-sessions');
let served: Served;

const shop = (total: number, colour = 'teal') => `<title>Shop</title><body style="font: 20px system-ui; margin: 0">
  <h1 style="background: ${colour}; color: white; margin: 0; padding: 40px">Basket</h1>
  <p style="margin: 40px">Total: <b id="total">${total}</b> <time>${colour}</time>
  <button onclick="console.error('<b>no stock</b>')">Pay</button>`;

async function act(name: string, input?: Input) {
  const { status, body } = await served.act('agent', name, input);
  expect(status, JSON.stringify(body.error)).toBe(200);
  return body.data;
}

async function show(file: string, folder = cwd) {
  const child = spawn(process.execPath, [BIN, 'show', file], { cwd: folder, env: serverEnv() });
  const exited = once(child, 'close');
  onTestFinished(async () => void (child.kill() && (await exited)));
  const failed = text(child.stderr).then((told) => Promise.reject(new Error(told)));
  const [url] = await Promise.race([once(createInterface(child.stdout), 'line'), failed]);
  const item = async () => JSON.parse(await (await fetch(url.replace('/#/', '/v1/'))).text());
  return { url, item, interrupt: () => child.kill('SIGINT') && exited };
}

beforeAll(async () => {
  served = await startServe({ env: { BROWSER_SESSIONS_DIR: dataDir } });
});
afterAll(async () => {
  await served?.stop();
  await removeFolder(cwd);
});

test('with nothing saved, each kind says how to make some', async () => {
  const { page, errors } = await view(served.url);
  await page.getByRole('link', { name: 'Saved work' }).click();
  expect(await page.getByRole('region', { name: 'Test reports' }).innerText()).toContain('tabwright test');
  expect(await page.getByText('None yet.').count()).toBe(7);
  await expectAccessible(page);
  expect(errors).toEqual([]);
});

describe('a failed run', () => {
  let dir: string;
  beforeAll(async () => {
    const steps = [
      { name: 'Open the basket', action: 'navigate', url: site.page(shop(12)) },
      { name: 'Pay', action: 'click', selector: 'button' },
      {
        name: 'The total is 30',
        action: 'test_assert',
        type: 'textEquals',
        selector: '#total',
        expected: '30',
        timeout: 1,
      },
    ];
    ({ dir } = await act('test_scenario_run', { name: 'Checkout <i>', steps }));
  });

  test('opens from the list, with its evidence as text and its picture', async () => {
    const { page, errors } = await view(`${served.url}/#/saved`);
    await page.getByRole('link', { name: /Checkout <i>.*Failed at step 3/ }).press('Enter');
    await page.getByRole('img', { name: 'Screenshot' }).waitFor();
    expect(await page.innerText('main')).toMatch(/The total is 30.*Expected\s+30.*Actual\s+12.*<b>no stock<\/b>/s);
    await expectAccessible(page);
    expect(errors).toEqual([]);
  });

  test('show opens a copy of its folder anywhere, runs no actions, and ends on Ctrl+C', async () => {
    const elsewhere = testFolder();
    const result = readFileSync(join(dir, 'result.json'), 'utf8').replaceAll(dataDir, '/ci/gone');
    cpSync(dir, join(elsewhere, 'my run'), { recursive: true });
    putFile(join(elsewhere, 'my run'), 'result.json', `\ufeff${result}`);
    const { url, interrupt } = await show('my run', elsewhere);
    const { page, errors } = await view(url);
    await page.getByRole('img', { name: 'Screenshot' }).waitFor();
    expect(errors).toEqual([]);
    expect((await fetch(new URL('/v1/actions/browser_snapshot', url), { method: 'POST' })).status).toBe(403);
    expect(await interrupt()).toEqual([0, null]);
  });

  test('neither an id, a link nor a path in a result leads out of the data directory', async () => {
    const outside = testFolder();
    cpSync(dir, outside, { recursive: true });
    symlinkSync(outside, join(dataDir, 'scenarios', 'linked'));
    for (const id of ['linked', `../../../${basename(outside)}`, outside, '.opened', 'a\0b'])
      expect((await fetch(`${served.url}/v1/saved/runs/${encodeURIComponent(id)}`)).status, id).toBe(404);

    const result = JSON.parse(readFileSync(join(dir, 'result.json'), 'utf8'));
    result.steps[2].screenshotPath = putFile(outside, 'private.png', 'private');
    mkdirSync(join(dataDir, 'scenarios', 'edited'));
    putFile(join(dataDir, 'scenarios', 'edited'), 'result.json', JSON.stringify(result));
    const { scenario, picturesLeftOut } = await served.get('/v1/saved/runs/edited');
    expect([scenario.steps[2].screenshot, picturesLeftOut]).toEqual([undefined, 1]);
  });

  test('a damaged run hides no other, and a long list comes in pages', async () => {
    for (let copy = 0; copy < 26; copy++) cpSync(dir, `${dir}-${copy}`, { recursive: true });
    putFile(`${dir}-25`, 'result.json', '{"version": 1, "scen');
    const { total, entries } = await served.get('/v1/saved/runs');
    expect(entries).toHaveLength(25);
    expect(entries.filter(({ status }: Input) => status === 'damaged')).toMatchObject([
      { detail: expect.stringContaining('is not valid JSON') },
    ]);
    expect((await served.get('/v1/saved/runs?limit=101')).error.code).toBe('BAD_INPUT');

    const { page } = await view(`${served.url}/#/saved`);
    await page.getByRole('link', { name: `Show all ${total}` }).click();
    await page.getByRole('link', { name: 'Older' }).click();
    await page.getByText(`26–${total} of ${total}`).waitFor();
    await expectAccessible(page);
    await page.getByRole('link', { name: 'Newer' }).click();
    await page.getByRole('link', { name: /cannot be read/ }).click();
    expect(await page.getByRole('alert').innerText()).toContain('is not valid JSON');
    await expectAccessible(page);
  });
});

test('a suite report opens in the viewer and with show', async () => {
  const steps = [{ name: 'Open', action: 'navigate', url: site.page(shop(1)) }];
  await tabwright(cwd, ['test', putFile(cwd, 'smoke.json', JSON.stringify({ name: 'Smoke', steps }))]);
  const { page, errors } = await view(`${served.url}/#/saved`);
  await page.getByRole('link', { name: /1 passed, 0 failed/ }).click();
  await page.getByRole('searchbox').waitFor();
  await expectAccessible(page);
  expect(errors).toEqual([]);
  const { item } = await show(join(dataDir, 'reports', 'report.json'));
  expect((await item()).report.scenarios).toMatchObject([{ name: 'Smoke', status: 'pass' }]);
});

test('a recording downloads as what the export command writes', async () => {
  await act('session_start', { name: 'Pay once' });
  await act('browser_navigate', { url: site.page(shop(12)) });
  await act('browser_click', { selector: 'button' });
  const { path } = await act('session_end');

  const { page, errors } = await view(`${served.url}/#/saved`);
  await page.getByRole('link', { name: /Pay once.*2 actions/ }).click();
  for (const [format, name] of Object.entries({ scenario: 'Pay_once.scenario.json', playwright: 'Pay_once.spec.js' })) {
    const button = page.getByRole('button', { name: `Export as a ${format}` });
    const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
    expect(download.suggestedFilename()).toBe(name);
    const { stdout } = await tabwright(cwd, ['export', '--format', format]);
    expect(readFileSync(await download.path(), 'utf8').trim()).toBe(stdout.trim());
  }
  expect(await page.innerText('main')).toMatch(/The recording has no assertions.*browser_click.*selector: "button"/s);
  await expectAccessible(page);
  expect(errors).toEqual([]);
  expect(await (await show(path)).item()).toMatchObject({ kind: 'recordings', title: 'Pay once' });
});

describe('a visual diff', () => {
  const sidecar = () => JSON.parse(readFileSync(join(dataDir, 'baselines', `${fileStem(name)}.json`), 'utf8'));
  const name = 'The basket';
  beforeAll(async () => {
    await act('browser_navigate', { url: site.page(shop(12)) });
    await act('visual_baseline', { name, selector: 'body', masks: ['time'] });
    await act('browser_navigate', { url: site.page(shop(1200, 'crimson')) });
  });

  test('slides by keyboard, and once accepted the comparison passes', async () => {
    const { match, diffPath } = await act('visual_compare', { name });
    expect(match).toBe(false);
    const { page, errors } = await view(`${served.url}/#/saved`);
    await page.getByRole('link', { name: /Failed The basket/ }).click();
    const expected = await page.getByRole('img', { name: 'Expected' }).getAttribute('src');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Slider' }).press('Enter');
    await page.getByRole('slider').press('ArrowRight');
    await page.waitForFunction(
      `getComputedStyle(document.querySelector('.slider > div + div')).clipPath.includes('51%')`,
    );

    await page.getByRole('button', { name: 'Accept as the baseline' }).press('Enter');
    await page.getByText('is the baseline now').waitFor();
    await expectAccessible(page);
    expect(errors).toEqual([]);
    expect(sidecar()).toMatchObject({ name, capture: { selector: 'body', masks: ['time'] } });
    expect(await act('visual_compare', { name })).toMatchObject({ match: true, diffPixels: 0 });
    expect(await (await show(diffPath)).item()).toMatchObject({ isBaseline: true, images: { expected } });
  });

  test('an older comparison shows what it compared, and cannot roll the baseline back', async () => {
    const route = ({ diffPath }: Input) => `/saved/diffs/${basename(String(diffPath))}`;
    const matched = await act('visual_compare', { name });
    const then = (await served.get(`/v1${route(matched)}`)).images.expected;
    await act('browser_navigate', { url: site.page(shop(7, 'navy')) });
    const accepted = await act('visual_compare', { name });
    expect((await fetch(`${served.url}/v1${route(accepted)}/accept`, { method: 'POST' })).status).toBe(204);

    const { page } = await view(`${served.url}/#${route(matched)}`);
    await page.getByRole('heading', { name: /Outdated/ }).waitFor();
    expect(await page.getByRole('img', { name: 'Expected' }).getAttribute('src')).toBe(then);
    expect(await page.getByRole('button', { name: 'Accept as the baseline' }).isDisabled()).toBe(true);
    await expectAccessible(page);
    expect((await served.post(`/v1${route(matched)}/accept`)).body.error.message).toContain('has changed since');
    const { entries } = await served.get('/v1/saved/diffs?limit=2');
    expect(entries.map(({ standing }: Input) => standing)).toEqual(['accepted', 'outdated']);
    expect(await act('visual_compare', { name })).toMatchObject({ match: true });
  });

  test('a diff picture that is cut short is named, and not drawn', async () => {
    const { diffPath } = await act('visual_compare', { name });
    const whole = readFileSync(diffPath);
    writeFileSync(diffPath, whole.subarray(0, whole.length / 2));
    const { page } = await view(`${served.url}/#/saved`);
    await page.getByRole('link', { name: basename(diffPath) }).click();
    expect(await page.getByRole('alert').innerText()).toContain(diffPath);
    expect(await page.locator('figcaption').allInnerTexts()).toEqual(['Expected', 'Actual']);
  });

  test('a picture of another part of the page, one with a further mask, or a damaged one, is not accepted', async () => {
    const baseline = () => readFileSync(join(dataDir, 'baselines', `${fileStem(name)}.png`), 'base64');
    const before = baseline();
    const accept = ({ diffPath }: Input) => served.post(`/v1/saved/diffs/${basename(String(diffPath))}/accept`);
    const part = await act('visual_compare', { name, selector: 'h1' });
    expect((await accept(part)).body.error.message).toContain('another part of the page');
    const masked = await act('visual_compare', { name, masks: ['time', 'h1'] });
    expect((await accept(masked)).body.error.message).toContain('painted over at "h1"');
    const cut = await act('visual_compare', { name });
    writeFileSync(cut.currentPath, readFileSync(cut.currentPath).subarray(0, 100));
    expect((await accept(cut)).body.error.message).toContain('The picture is damaged');
    expect(baseline()).toBe(before);
  });
});

test('a capsule shows its steps and the command, and after a replay its divergences', async () => {
  const url = site.page(shop(12));
  await act('capsule_start', { url });
  const { path } = await act('capsule_finish', { name: 'basket' });
  const { page, errors } = await view(`${served.url}/#/saved`);
  await page.getByRole('link', { name: /basket.capsule/ }).click();
  await page.getByRole('img', { name: 'As captured' }).first().waitFor();
  expect(await page.innerText('main')).toContain(`Not replayed yet. Run tabwright replay ${path}`);
  await expectAccessible(page);

  site.page(shop(13), new URL(url).pathname);
  expect((await tabwright(cwd, ['replay', path, '--live', url])).exitCode).toBe(1);
  const diverged = /basket.capsule diverges at step 0.*Total: 12.*Total: 13.*Expected.*Actual.*Difference/s;
  await page.getByLabel('Breadcrumb').getByRole('link', { name: 'Saved work' }).click();
  await page.getByText('diverges at step 0').waitFor();
  await expectAccessible(page);
  await page.getByText('diverges at step 0').click();
  await page.getByRole('img', { name: 'Difference' }).waitFor();
  expect(await page.innerText('main')).toMatch(diverged);

  const moved = join(testFolder(), 'a copy.capsule');
  renameSync(path, moved);
  await page.goto((await show(moved)).url);
  await page.getByRole('img', { name: 'Difference' }).waitFor();
  expect(await page.innerText('main')).toMatch(diverged);
  expect(await page.innerText('main')).toContain(`tabwright replay '${moved}' --live ${url}`);
  await expectAccessible(page);
  expect(errors).toEqual([]);
});

test('show opens a copy of the data directory, in its order whatever the dates of its files', async () => {
  await act('capsule_start', { url: site.page(shop(1)) });
  await act('capsule_finish', { name: 'last' });
  const copy = join(testFolder(), 'from ci');
  cpSync(dataDir, copy, { recursive: true });
  for (const [index, file] of readdirSync(copy, { recursive: true }).entries())
    if (!String(file).includes('linked')) utimesSync(join(copy, String(file)), 1e9 - index, 1e9 - index);
  const { url, item } = await show(copy, testFolder());
  const times = ({ lists }) =>
    lists
      .filter(({ kind }) => kind !== 'shakes')
      .map(({ entries }) => entries.filter(({ id }) => id !== 'edited').map(({ id, savedAt }) => `${id} ${savedAt}`));
  const original = await served.get('/v1/saved');
  expect(times(original).every((list) => list.length > 0)).toBe(true);
  expect(times(await item()).map((list) => list.slice(0, 4))).toEqual(times(original).map((list) => list.slice(0, 4)));
  await (await view(url)).page.getByRole('link', { name: /last.capsule/ }).waitFor();
});

test('show opens the other files whose paths are printed', async () => {
  await act('browser_navigate', { url: site.page(shop(3)) });
  const { baselinePath } = await act('visual_baseline', { name: 'printed' });
  const { currentPath } = await act('visual_compare', { name: 'printed' });
  const replay = readdirSync(join(dataDir, 'reports')).find((each) => each.startsWith('basket'));
  const kinds = {
    [currentPath]: { kind: 'diffs', title: 'printed' },
    [join(dataDir, 'reports', 'report.html')]: { kind: 'reports', report: { scenarios: [{ name: 'Smoke' }] } },
    [join(dataDir, 'reports', 'junit.xml')]: { text: expect.stringContaining('<testsuite') },
    [join(dataDir, 'reports', String(replay), 'report.html')]: { kind: 'replays' },
    [join(cwd, 'smoke.json')]: { text: expect.stringContaining('Smoke') },
  };
  for (const [path, item] of Object.entries(kinds)) {
    const opened = await identify(path);
    expect(await new SavedStore(dataDir, opened).read(opened.kind, OPENED_ID), path).toMatchObject(item);
  }
  const { page, errors } = await view((await show(baselinePath)).url);
  await page.getByRole('img', { name: 'Picture' }).waitFor();
  expect(errors).toEqual([]);
});

test.each([
  ['notes.txt', 'hello', 'notes.txt is not saved work'],
  ['package.json', '{"name":"x"}', 'package.json is not saved work'],
  ['result.json', '{"version":2,"scenarioName":"x"}', 'another version of Tabwright'],
  ['cut.capsule', '', 'The capsule is empty'],
  ['missing.json', undefined, 'missing.json does not exist'],
])('show refuses %s with its cause', async (name, content, cause) => {
  const folder = testFolder();
  if (content !== undefined) putFile(folder, name, content);
  expect(await tabwright(folder, ['show', name])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(cause),
  });
});
