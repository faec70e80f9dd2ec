import { execFileSync } from 'node:child_process';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import type * as Library from '../../src/index.js';
import { launchOptions } from '../support/browser.js';
import { unusedPort } from '../support/own-chrome.js';
import { Site, useSite } from '../support/site.js';

const entry = new URL('../../dist/index.js', import.meta.url).href;
const { DBAR, deserializeCapsuleArchive, serializeCapsuleArchive, validateCapsule }: typeof Library = await import(
  entry
);

const site = useSite();
let browser: Browser;
let port: number;

beforeAll(async () => {
  port = await unusedPort();
  browser = await chromium.launch(await launchOptions(`--remote-debugging-port=${port}`));
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => browser?.close());

const newPage = (options?: BrowserContextOptions) =>
  browser.newPage({ viewport: { width: 500, height: 400 }, ...options });

/** `say` writes a line with the time, so a replay matches only if it acts at the very millisecond. */
const SAY = `<pre id=out></pre><script>
  const say = (what) => { out.textContent += what + ' ' + Date.now() + ' ' + Math.random() + '\\n'; };</script>`;

async function captured(drive: (page: Page, capture: Library.CaptureSession) => Promise<unknown>) {
  const page = await newPage();
  const capture = await DBAR.capture(page);
  await drive(page, capture);
  await capture.step();
  return capture.finish();
}

const actsOf = ({ manifest }: Library.CapsuleArchive) =>
  manifest.log.flatMap((each) => (each.kind === 'act' ? each.action.replace('browser_', '') : []));

async function expectReplays(archive: Library.CapsuleArchive) {
  const asked = site.requests.length;
  expect(await DBAR.replay(await newPage(), archive)).toMatchObject({ divergences: [], replaySuccessRate: 1 });
  expect(site.requests.slice(asked)).toEqual([]);
}

test('a capture over connectOverCDP replays to the pixel with its server off, after a round trip as text', async () => {
  const own = new Site();
  await own.start();
  const data = own.slow('fetched', 30);
  const url = own.page(`${SAY}<script>fetch('${data}').then((r) => r.text()).then(say)</script>`);
  const remote = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
  const page = await remote.contexts()[0].newPage();
  const dbar = await DBAR.capture(page);
  await page.goto(url);
  const step = await dbar.step('homepage');
  expect(step).toMatchObject({ index: 0, label: 'homepage', warnings: [] });
  expect(dbar.stepCount).toBe(1);
  const text = serializeCapsuleArchive(await dbar.finish());
  await page.close();
  await Promise.all([remote.close(), own.close()]);

  const archive = deserializeCapsuleArchive(text);
  expect(archive.manifest.id).toBe(dbar.id);
  expect(archive.files.get('snapshots/0/dom.html')?.toString()).toMatch(/fetched \d+/);
  expect(validateCapsule(archive)).toMatchObject({ valid: true, errors: [] });
  expect(DBAR.validateFromBlob(text)).toEqual(DBAR.validate(archive));
  expect(await DBAR.replay(await newPage(), archive, { compareScreenshots: true })).toEqual({
    success: true,
    replaySuccessRate: 1,
    determinismViolationRate: 0,
    divergences: [],
    overheadMs: expect.any(Number),
  });
});

test('a capture begun on an open page loads it again, from its seeds', async () => {
  const page = await newPage();
  await page.goto(site.page(`${SAY}<script>say('loaded')</script>`));
  const capture = await DBAR.capture(page, { seeds: { initialTime: 1_000_000_000_000 } });
  expect(await page.textContent('#out')).toMatch(/^loaded 10000000\d{5} /);
  await capture.step();
  await expectReplays(await capture.finish());
});

test('clicks, typing, choices and the wheel are redone, and a password is not kept', async () => {
  const save = site.slow('saved', 10);
  const url = site.page(`<form onsubmit="event.preventDefault(); say('sent')">
    <input aria-label=Name onkeydown="say(event.key)" oninput="say(value)"><input aria-label=Note value=old>
    <input type=password aria-label=Password id=first>
    <input type=password aria-label=Again onchange="say(value === first.value)"><input type=date aria-label=Day><input type=checkbox aria-label=Agree>
    <select aria-label=Size onchange="say(value)"><option>S<option>L</select><button>Send</button></form>
    <button onclick="fetch('${save}').then((r) => r.text()).then(say)">Save</button>
    <b onmouseenter="say('over')">Tip</b> <i ondblclick="say('twice')">Word</i>
    <canvas width=60 height=20 onclick="say(event.offsetX)"></canvas>
    <div style="height:3000px">${SAY}</div><script>onscroll = () => { document.title = scrollY; };</script>`);
  const archive = await captured(async (page) => {
    await page.goto(url);
    await page.getByLabel('Name').fill('Ad');
    await page.keyboard.type('a+');
    await page.getByLabel('Note').fill('');
    await page.getByLabel('Password').pressSequentially('hunter2!');
    await page.getByLabel('Again').fill('hunter2!');
    await page.getByLabel('Day').fill('2020-02-03');
    await page.getByLabel('Size').selectOption('L');
    await page.getByLabel('Agree').check();
    await page.getByText('Send').press('Enter');
    await page.getByText('Tip').hover();
    await page.getByText('Word').dblclick();
    await page.click('canvas', { position: { x: 3, y: 3 } });
    await page.getByText('Save', { exact: true }).click();
    await page.getByText(/saved \d/).waitFor();
    await page.mouse.wheel(0, 120);
    await page.waitForFunction(() => document.title === '120');
  });
  expect(actsOf(archive).join(' ')).toBe(
    'navigate type press_key press_key type type type type select_option click press_key hover click click click scroll',
  );
  expect(JSON.stringify(archive.manifest.log)).toMatch(/{{secret:PASSWORD}}.*{{secret:PASSWORD}}/);
  for (const content of archive.files.values()) expect(content.includes('hunter')).toBe(false);
  await expectReplays(archive);
});

test('a double click ends at the same time in a replay, although the clock moved between its presses', async () => {
  const url = site.page(`<i ondblclick="say('twice')" style="position: fixed; inset: 0">Word</i>${SAY}`);
  const archive = await captured(async (page) => {
    await page.goto(url);
    await page.mouse.click(5, 5);
    await page.mouse.down({ clickCount: 2 });
    await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 20)));
    await page.mouse.up({ clickCount: 2 });
  });
  await expectReplays(archive);
});

test("the caller's navigations are logged, and the page's own are not", async () => {
  const second = site.page(`<button onclick="history.back()">Back</button>`);
  const first = site.page(`<a href="${site.redirect(second)}">On</a>`);
  const archive = await captured(async (page, capture) => {
    await page.goto(first);
    await page.click('a');
    await page.waitForURL(second);
    await page.goBack();
    await capture.step();
    await page.goForward();
    await page.reload();
    await page.click('button');
    await page.waitForURL(first);
  });
  expect(actsOf(archive).join(' ')).toBe('navigate click go_back go_forward reload click');
  await expectReplays(archive);
});

test("a click in another site's frame is redone, and so is the answer to a dialog", async () => {
  const inner = site.named(site.page(`<button onclick="say('inner')">In</button>${SAY}`));
  const url = site.page(`<button onclick="say(prompt())">Ask</button><iframe src="${inner}"></iframe>${SAY}`);
  const archive = await captured(async (page) => {
    page.on('dialog', (dialog) => dialog.accept('mine'));
    await page.goto(url);
    await page.frameLocator('iframe').getByRole('button').click();
    await page.getByText('Ask').click();
  });
  expect(archive.files.get('snapshots/0/dom.html')?.toString()).toMatch(/mine \d+.*inner \d+/s);
  await expectReplays(archive);
});

test('an upload and a popup are warned of', async () => {
  const url = site.page(`<input type=file><a href="about:blank" target=_blank>Open</a>`);
  const { manifest } = await captured(async (page) => {
    await page.goto(url);
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click('input')]);
    await chooser.setFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('a') });
    await Promise.all([page.waitForEvent('popup'), page.click('a')]);
  });
  expect(manifest.warnings.join('\n')).toMatch(/upload is not replayed.*popup opened/s);
});

test('storage that a capture begun on a blank page lacks is warned of', async () => {
  const url = site.page('<script>localStorage.seen = 1</script>');
  const page = await newPage();
  await page.goto(url);
  await page.goto('about:blank');
  const capture = await DBAR.capture(page);
  await page.goto(url);
  expect((await capture.step()).warnings).toEqual([expect.stringContaining(`What ${site.origin} had stored`)]);
  await capture.abort();
});

describe('a replay in which the caller acts', () => {
  let [url, extra] = ['', ''];
  let archive: Library.CapsuleArchive;
  beforeAll(async () => {
    extra = site.slow('extra', 0);
    const button = (name: string, from: string) =>
      `<button onclick="fetch('${from}').then((r) => r.text(), () => 'refused').then(say)">${name}</button>`;
    url = site.page(button('Load', site.slow('data', 10)) + button('Other', extra) + SAY);
    archive = await captured(async (page, capture) => {
      await page.goto(url);
      await capture.step();
      await page.getByText('Load').click();
      await page.getByText(/data \d/).waitFor();
    });
  });

  test('matches when they do the same, and feeds the page while they wait', async () => {
    const page = await newPage();
    const asked = site.requests.length;
    const replay = await DBAR.startReplay(page, archive);
    await page.goto(url);
    const { observables } = archive.manifest.steps[0];
    expect(await replay.step()).toMatchObject({ index: 0, matched: true, expectedObservables: observables });
    await page.getByText('Load').click();
    await page.getByText(/data \d/).waitFor();
    expect(await replay.step()).toMatchObject({ index: 1, matched: true, divergences: [] });
    expect([replay.stepCount, replay.totalSteps]).toEqual([2, 2]);
    await expect(replay.step()).rejects.toThrow('all have been replayed');
    expect(await replay.finish()).toMatchObject({ success: true, replaySuccessRate: 1 });
    expect(site.requests.slice(asked)).toEqual([]);
  });

  test('opens the first page for them, and does nothing else', async () => {
    const replay = await DBAR.startReplay(await newPage(), archive);
    expect([(await replay.step()).matched, (await replay.step()).matched]).toEqual([true, false]);
    expect(await replay.finish()).toMatchObject({ success: false, replaySuccessRate: 0.5, timeToDivergence: 1 });
  });

  test.each([
    [undefined, 'refused', 0],
    ['continue', 'extra', 1],
  ] as const)('diverges when they do otherwise, under the policy %s', async (unmatchedRequestPolicy, said, hits) => {
    const page = await newPage();
    const replay = await DBAR.startReplay(page, archive, { unmatchedRequestPolicy });
    await replay.step();
    await page.getByText('Other').click();
    await page.getByText(new RegExp(`${said} \\d`)).waitFor();
    const { divergences } = await replay.step();
    expect(divergences.map(({ type }) => type)).toEqual(expect.arrayContaining(['dom_mismatch', 'unmatched_request']));
    expect(site.hits(extra)).toBe(hits);
    await replay.finish();
  });

  test('can be finished early, and gives the page back with its own settings', async () => {
    const page = await newPage({
      viewport: { width: 321, height: 234 },
      colorScheme: 'dark',
      timezoneId: 'Asia/Tokyo',
    });
    const replay = await DBAR.startReplay(page, archive);
    expect(await replay.finish()).toMatchObject({ success: false, replaySuccessRate: 0 });
    await expect(replay.step()).rejects.toThrow('The replay has finished.');
    await page.goto(url);
    const settings = () => [
      innerWidth,
      matchMedia('(prefers-color-scheme: dark)').matches,
      new Date().getTimezoneOffset(),
    ];
    expect(await page.evaluate(settings)).toEqual([321, true, -540]);
  });
});

test.each(['finish', 'abort'] as const)('after %s the page works in real time, and a step throws', async (end) => {
  const page = await newPage({ colorScheme: 'dark' });
  const capture = await DBAR.capture(page);
  await page.goto(site.page('Hello'));
  await expect(DBAR.capture(page)).rejects.toThrow('already running on this page');
  await capture[end]();
  await expect(capture.step()).rejects.toThrow('The capture has finished.');
  await expect(capture.finish()).rejects.toThrow('The capture has finished.');
  const later = async (from: string) => {
    await new Promise((resolve) => setTimeout(resolve, 20));
    return [await (await fetch(from)).text(), innerWidth, matchMedia('(prefers-color-scheme: dark)').matches];
  };
  expect(await page.evaluate(later, site.slow('live', 0))).toEqual(['live', 500, true]);
  await page.reload();
  expect(await page.evaluate(() => String(Date.now))).toContain('native code');
  await (await DBAR.capture(page)).abort();
});

test('a capture whose page closes keeps its steps', async () => {
  const page = await newPage();
  const capture = await DBAR.capture(page);
  await page.goto(site.page('Hello'));
  await capture.step();
  await page.close();
  await expect(capture.step()).rejects.toThrow('closed');
  expect((await capture.finish()).manifest.steps).toHaveLength(1);
  await expect(DBAR.capture(page)).rejects.toThrow('cannot be reached over CDP');
});

test('bad options, pages and capsules are refused by name', async () => {
  const page = await newPage();
  await expect(DBAR.capture(page, { stepBudgetMs: -1 })).rejects.toThrow('options.stepBudgetMs');
  await expect(DBAR.capture(undefined as never)).rejects.toThrow('not a Playwright page');
  await expect(DBAR.replay(page, { manifest: {}, files: new Map() } as never)).rejects.toThrow('is not valid');
  expect(DBAR.validateFromBlob('no capsule')).toMatchObject({ valid: false, errors: [{ path: 'capsule' }] });
});

test('importing the package does not load Playwright', () => {
  const program = `await import('${entry}');
    const { cache } = (await import('node:module')).createRequire('${entry}');
    console.log(Object.keys(cache).filter((path) => path.includes('playwright')).length);`;
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' })).toBe('0\n');
});
