import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { makeFolder, removeFolder } from '../support/folders.js';
import { extensionAgent } from '../support/own-chrome.js';
import { liftBlock, type Person, startPerson } from '../support/person.js';
import { type Served, startServe } from '../support/serve.js';
import { useSite } from '../support/site.js';

const site = useSite();
const files = makeFolder();
let relay: Served;
let person: Person;
const port = (): number => Number(new URL(relay.url).port);

beforeAll(async () => {
  relay = await startServe({ env: { BROWSER_FILE_ROOTS: files, BROWSER_RATE_LIMIT: '0' } });
  person = await startPerson({ preset: { localPort: port() } });
  await vi.waitUntil(async () => (await relay.get('/status')).connected, { timeout: 15_000 });
});
afterAll(() => Promise.all([person?.close(), relay?.stop(), removeFolder(files)]));

async function command(action: string, params: object = {}) {
  const { body } = await relay.post('/command', { action, params });
  expect(body, JSON.stringify(body.data.error)).toMatchObject({
    success: true,
    data: { pageTitle: expect.any(String), pageUrl: expect.any(String), tabId: expect.any(Number) },
  });
  return body.data;
}

async function failure(action: string, params: object = {}): Promise<string> {
  const { status, body } = await relay.post('/command', { action, params });
  expect([status, body.success]).toEqual([200, false]);
  return body.data.error;
}

const exec = async (script: string) => (await command('exec', { script })).result;

/** Opens a page and returns its elements. */
async function open(html: string) {
  await command('navigate', { url: site.page(html) });
  return (await command('extract')).elements;
}

test("the guide's agent flow finds a button, composes a message and takes a picture", async () => {
  const elements: { index: number; text: string }[] = await open(`<a href="/">Home</a>
    <button onclick="this.after(document.createElement('textarea'))">Compose</button>`);
  await command('click', { index: elements.find(({ text }) => /compose/i.test(text))?.index });
  const after: { index: number; type: string }[] = (await command('extract')).elements;
  await command('type', { index: after.find(({ type }) => type === 'textarea')?.index, text: 'Hello from my agent!' });
  expect((await command('screenshot')).screenshot).toMatch(/^data:image\/jpeg;base64,\/9j\//);
  expect(await exec('document.querySelector("textarea").value')).toBe('Hello from my agent!');
});

describe('navigation', () => {
  test("navigate gives Chrome's tab id, labels the group and ignores unknown params", async () => {
    const url = site.page('<title>Start</title>');
    const { pageTitle, pageUrl, tabId } = await command('navigate', { url, groupLabel: 'Research', extra: 1 });
    expect([pageTitle, pageUrl]).toEqual(['Start', url]);
    const group = `chrome.tabs.get(${tabId}).then((tab) => chrome.tabGroups.get(tab.groupId))`;
    expect(await person.inWorker(group)).toMatchObject({ title: 'Research' });
  });

  test('goback and goforward move through the history, and refresh loads again', async () => {
    const [first, second] = [site.page('<title>One</title>'), site.page('<title>Two</title>')];
    for (const url of [first, second]) await command('navigate', { url });
    expect(await command('goback')).toMatchObject({ pageUrl: first, pageTitle: 'One' });
    expect(await command('goforward')).toMatchObject({ pageUrl: second, pageTitle: 'Two' });
    expect(await failure('goforward')).toContain('no page to go forward');
    const hits = site.hits(second);
    await command('refresh');
    expect(site.hits(second)).toBe(hits + 1);
  });

  test('tab creates, lists, switches and closes', async () => {
    const first = await command('navigate', { url: site.page('<title>First</title>') });
    const { tabId } = await command('tab', { tabAction: 'create', url: site.page('<title>Second</title>') });
    expect((await command('tab', { tabAction: 'list' })).tabs).toMatchObject([
      { tabId: first.tabId, title: 'First', active: false },
      { tabId, title: 'Second', active: true },
    ]);
    expect((await command('tab', { tabAction: 'switch', tabId: first.tabId })).pageTitle).toBe('First');
    expect((await command('tab', { tabAction: 'close', tabId })).tabs).toHaveLength(1);
    expect(await failure('tab', { tabAction: 'switch', tabId })).toContain('Tab not found');
  });

  test('a sensitive page gives nothing away, and goback, navigate and tab leave it', async () => {
    const [login, url] = [site.page('<title>Private</title><input>', '/login'), site.page('<title>Open</title>')];
    const enter = async () => expect(await failure('navigate', { url: login })).toBe('sensitive_page');
    await command('navigate', { url });
    await enter();
    for (const action of ['extract', 'gettext', 'snapshot', 'screenshot', 'fullscreenshot', 'pdf', 'refresh'])
      expect(await failure(action), action).toBe('sensitive_page');
    expect(await failure('cookie', { cookieAction: 'get' })).toBe('sensitive_page');
    expect(await failure('network', { networkAction: 'get' })).toBe('sensitive_page');
    expect((await command('goback')).pageTitle).toBe('Open');
    await enter();
    expect((await command('navigate', { url })).pageTitle).toBe('Open');
    await enter();
    const listed = await command('tab', { tabAction: 'list' });
    expect(JSON.stringify(listed)).not.toContain('Private');
    expect((await command('tab', { tabAction: 'create', url })).pageTitle).toBe('Open');
    expect((await command('tab', { tabAction: 'close', tabId: listed.tabId })).tabs).toHaveLength(1);
  });
});

describe('reading', () => {
  test('extract lists what can be used, without hidden elements or passwords', async () => {
    await liftBlock(await person.popup());
    const elements =
      await open(`<nav><a href="/" style="position:fixed;left:10px;top:20px;width:30px;height:40px">Go</a></nav>
      <button hidden>No</button><input type="password" aria-label="Pin" value="hunter22">
      <div contenteditable aria-label="Note"></div><select aria-label="Size"><option>S</select>`);
    expect(elements).toMatchObject([
      { index: 0, tag: 'a', text: 'Go', type: 'link', rect: { x: 10, y: 20, width: 30, height: 40 } },
      { index: 1, tag: 'input', text: 'Pin', type: 'password' },
      { index: 2, tag: 'div', text: 'Note', type: 'textarea' },
      { index: 3, tag: 'select', text: 'Size', type: 'select' },
    ]);
    expect(JSON.stringify(elements)).not.toContain('hunter22');
  });

  test("an element in another site's frame has its place in the tab, and can be clicked", async () => {
    const inner = site.page(`<button style="position:fixed;left:5px;top:5px" onclick="this.append('!')">In</button>`);
    const elements = await open(
      `<iframe src="${site.named(inner)}" style="position:fixed;left:100px;top:50px;border:0">`,
    );
    expect(elements).toMatchObject([{ text: 'In', rect: { x: 105, y: 55 } }]);
    await command('click', { index: 0 });
    expect((await command('gettext')).extractedText).toBe('In!');
  });

  test('extract stops at 1,000 elements and says so', async () => {
    await command('navigate', { url: site.page('<button>Go</button>'.repeat(1001)) });
    const { elements, truncated } = await command('extract');
    expect([elements.length, truncated]).toEqual([1000, true]);
  });

  test('gettext gives visible text once, up to 10,000 characters', async () => {
    await open('<h1>News</h1><p>A <b>bold</b> <a href="/">claim</a> here.</p><p hidden>No</p>');
    expect(await command('gettext')).toMatchObject({ extractedText: 'News\nA bold claim here.', truncated: false });
    await open(`<p>${'word '.repeat(3000)}</p>`);
    const { extractedText, truncated } = await command('gettext');
    expect([extractedText.length, truncated]).toEqual([10_000, true]);
  });

  test("snapshot's refs work in place of an index", async () => {
    await open('<button onclick="did(1)">Save</button>');
    await command('click', { ref: /button "Save" \[ref=(e\d+)/.exec((await command('snapshot')).snapshot)?.[1] });
    expect(await exec('done')).toEqual([1]);
  });

  test('exec gives the result and the new title, or what the script threw', async () => {
    await open('');
    const data = await command('exec', { script: 'document.title = "New"; return { sum: 1 + 1 }' });
    expect(data).toMatchObject({ result: { sum: 2 }, pageTitle: 'New' });
    expect(await failure('exec', { script: 'throw new Error("oops")' })).toContain('oops');
  });
});

describe('interaction', () => {
  test('an index is stale once its element is replaced, its page is left or it was never shown', async () => {
    await open('<button onclick="did(1)">Delete</button>');
    await exec('document.body.innerHTML = `<button onclick="did(2)">Delete</button>`');
    expect(await failure('click', { index: 0 })).toContain('stale');
    expect(await failure('click', { index: 7 })).toContain('stale');
    expect(await exec('done')).toEqual([]);
    await command('extract');
    await command('refresh');
    expect(await failure('click', { index: 0 })).toContain('stale');
    expect(await failure('click')).toContain('index');
  });

  test("type replaces a field's text, and clear empties it", async () => {
    await open('<input id="field" value="old">');
    await command('type', { index: 0, text: 'new' });
    expect(await exec('field.value')).toBe('new');
    await command('clear', { index: 0 });
    expect(await exec('field.value')).toBe('');
  });

  test('select chooses an option', async () => {
    await open('<select id="size"><option>S<option value="l">Large</select>');
    await command('select', { index: 0, value: 'l' });
    expect(await exec('size.value')).toBe('l');
  });

  test('hover moves the pointer onto an element', async () => {
    await open('<button style="margin:200px" onmouseenter="did(event.isTrusted)">Menu</button>');
    await command('hover', { index: 0 });
    expect(await exec('done')).toEqual([true]);
  });

  test('keypress holds its modifiers', async () => {
    await open('<body onkeydown="did([event.key, event.ctrlKey, event.shiftKey, event.altKey])">');
    await command('keypress', { key: 'Enter', modifiers: ['ctrl', 'shift'] });
    expect(await exec('done.at(-1)')).toEqual(['Enter', true, true, false]);
  });

  test('upload gives a file from the allowed folders only', async () => {
    await open('<input id="file" type="file">');
    writeFileSync(join(files, 'note.txt'), 'Hello');
    await command('upload', { index: 0, filePath: join(files, 'note.txt') });
    expect(await exec('file.files[0].text()')).toBe('Hello');
    expect(await failure('upload', { index: 0, filePath: `${files}-other/note.txt` })).toContain('outside');
  });

  test('dialog answers the prompt that a click reported', async () => {
    await open('<button onclick="did(prompt(`Name?`))">Ask</button>');
    for (const answer of [{ dialogAction: 'accept', dialogText: 'Ada' }, { dialogAction: 'dismiss' }]) {
      expect((await command('click', { index: 0 })).dialog).toMatchObject({ type: 'prompt', message: 'Name?' });
      expect(await command('dialog', answer)).not.toHaveProperty('dialog');
    }
    expect(await exec('done')).toEqual(['Ada', null]);
  });

  test('a click names the popup that it opened', async () => {
    await open(`<a target="_blank" href="${site.page('<title>Popup</title>')}">Open</a>`);
    const [tabId] = (await command('click', { index: 0 })).popups;
    expect((await command('tab', { tabAction: 'switch', tabId })).pageTitle).toBe('Popup');
    await command('tab', { tabAction: 'close' });
  });

  test('scroll moves the page, and scrollto brings an element into view', async () => {
    await open('<div style="height:4000px"></div><button>End</button>');
    await command('scroll', { direction: 'down' });
    expect(await exec('scrollY')).toBe(600);
    await command('scroll', { direction: 'up' });
    expect(await exec('scrollY')).toBe(0);
    await command('scrollto', { index: 0 });
    expect(await exec('scrollY')).toBeGreaterThan(3000);
  });
});

describe('waiting', () => {
  test('wait takes the seconds that it was given', async () => {
    await open('');
    const start = performance.now();
    await command('wait', { seconds: 0.3 });
    expect(performance.now() - start).toBeGreaterThan(290);
    expect(await failure('wait', { seconds: -1 })).toContain('seconds');
  });

  test('waitfor fails at its timeout, and succeeds once the element comes', async () => {
    const held = site.held();
    await open('');
    await exec(`void fetch('${held.url}').then(() => { document.body.innerHTML = '<p id="late">Here</p>'; })`);
    expect(await failure('waitfor', { selector: '#late', timeout: 100 })).toContain('within 100 ms');
    const waiting = command('waitfor', { selector: '#late' });
    held.release();
    expect((await waiting).found).toBe(true);
  });
});

describe('data', () => {
  test('cookie sets, gets and deletes, and fails on one that the browser refuses', async () => {
    await open('');
    const cookie = (cookieAction: string, cookieValue?: string) => ({ cookieAction, cookieName: 'theme', cookieValue });
    await command('cookie', cookie('set', 'dark'));
    expect(await exec('document.cookie')).toBe('theme=dark');
    expect(await command('cookie', cookie('get'))).toMatchObject({ value: 'dark', cookies: [{ name: 'theme' }] });
    await command('cookie', cookie('delete'));
    expect(await exec('document.cookie')).toBe('');
    expect(await failure('cookie', cookie('set', 'a;b'))).toContain('did not set');
  });

  test('network notes the requests between start and stop', async () => {
    const url = site.file('ok', {});
    const load = () => exec(`fetch('${url}').then((response) => response.text())`);
    await open('');
    await command('network', { networkAction: 'start' });
    await load();
    await command('network', { networkAction: 'stop' });
    await load();
    expect(await command('network', { networkAction: 'get' })).toMatchObject({
      monitoring: false,
      requests: [{ method: 'GET', url, status: 200 }],
    });
  });

  test('fullscreenshot holds the whole page', async () => {
    await open('<body style="margin:0;height:2500px">');
    const [head, base64] = (await command('fullscreenshot', { format: 'png' })).screenshot.split(',');
    expect([head, PNG.sync.read(Buffer.from(base64, 'base64')).height]).toEqual(['data:image/png;base64', 2500]);
  });

  test('pdf is whole, even when its base64 spells a password that was typed', async () => {
    await liftBlock(await person.popup());
    await open('<input type="password">');
    await command('type', { index: 0, text: 'JVBERi' });
    expect(atob((await command('pdf')).pdf)).toMatch(/^%PDF-.*%%EOF\s*$/s);
  });
});

test('over MCP, a screenshot is an image and stays out of the text', async () => {
  const agent = await extensionAgent(port(), ['--tools', 'relay']);
  try {
    await agent.call('browserhand_navigate', { url: site.page('<title>Shot</title>') });
    expect((await agent.raw('browserhand_screenshot', {})).content).toMatchObject([
      { type: 'text', text: expect.stringMatching(/^\{"pageTitle":"Shot","pageUrl":"[^"]+","tabId":\d+\}$/) },
      { type: 'image', mimeType: 'image/jpeg' },
    ]);
  } finally {
    await agent.close();
  }
});
