import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { stopped, useDesk } from '../spaces/desk.js';
import { putFile, testFolder } from '../support/folders.js';
import { testAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const desk = useDesk();
const open = async (html: string) => (await desk.open(site.page(html))).page();
const asAttachment = (name: string) => ({ 'content-disposition': `attachment; filename="${name}"` });

describe('dialogs', () => {
  const ASKS = `<button onclick="out.textContent = prompt('Name?')">Ask</button><p id="out"></p>`;

  test('a prompt is answered or dismissed, and the reply shows what came of it', async () => {
    const page = await open(ASKS);
    expect(await page.click('button')).toMatchObject({
      dialog: { type: 'prompt', message: 'Name?' },
      alerts: [expect.stringContaining('Answer it with the dialog operation')],
    });
    await expect(page.snapshot()).rejects.toMatchObject({ code: 'DIALOG_BLOCKING' });
    expect(await page.dialog({ text: 'Ada' })).toMatchObject({ excerpt: 'Ask Ada', navigated: false });
    await page.click('button');
    expect(await page.dialog({ accept: false })).toMatchObject({
      effect: 'Dismissed the prompt dialog',
      excerpt: 'Ask',
    });
  });

  test("a page answers no other page's dialog, and none while the person has control", async () => {
    const task = await desk.open(site.page(ASKS));
    const other = await task.newPage('other', site.page('Other'));
    await task.page().click('button');
    await expect(other.dialog()).rejects.toMatchObject({ code: 'NO_MATCH' });
    expect((await task.page().dialog({ text: 'Ada' })).excerpt).toContain('Ada');
    await task.page().click('button');
    await task.handOff();
    await expect(task.page().dialog()).rejects.toMatchObject(stopped('user'));
  });

  test('a page that asks before it is left can be left', async () => {
    const page = await open('<button onclick="onbeforeunload = (event) => event.preventDefault()">Edit</button>');
    await page.click('button');
    expect((await page.goto(site.page('Next'))).dialog?.type).toBe('beforeunload');
    expect(await page.dialog()).toMatchObject({ navigated: true, excerpt: 'Next' });
  });
});

test('upload gives files to a hidden input or its button, from the file roots only', async () => {
  const root = testFolder();
  vi.stubEnv('BROWSER_FILE_ROOTS', root);
  const agent = desk.agent();
  vi.unstubAllEnvs();
  const url = site.page('<input id="file" type="file" multiple hidden><button onclick="file.click()">Attach</button>');
  const page = (await agent.openSpace({ url })).page();
  const held = async () => (await page.evaluate('Promise.all([...file.files].map((each) => each.text()))')).value;
  const paths = [putFile(root, 'a.txt', 'One'), putFile(root, 'b.txt', 'Two')];
  expect((await page.upload('#file', paths)).effect).toContain('Uploaded "a.txt", "b.txt"');
  expect(await held()).toEqual(['One', 'Two']);
  await page.upload({ find: { name: 'Attach' } }, putFile(root, 'c.txt', 'Three'));
  for (const path of [putFile(testFolder(), 'far.txt', 'Far'), putFile(root, '.env', 'Key')])
    await expect(page.upload('#file', path)).rejects.toThrow('BROWSER_FILE_ROOTS');
  await expect(page.upload('#file', `${root}/none.txt`)).rejects.toThrow('There is no file');
  expect(await held()).toEqual(['Three']);
});

describe('downloads', () => {
  test("download gives the path of its own file, also after an earlier click's", async () => {
    const links = ['first', 'second'].map(
      (name) => `<a id="${name}" href="${site.file(name, asAttachment(`${name}.txt`))}">Save</a>`,
    );
    const page = await open(links.join(''));
    await page.click('#first');
    const { name, path = '' } = await page.download('#second');
    expect([name, readFileSync(path, 'utf8')]).toEqual(['second.txt', 'second']);
  });

  test('download waits for a file that starts late', async () => {
    const url = site.file('Late', asAttachment('late.txt'));
    const held = site.held();
    const page = await open(`<button onclick="fetch('${held.url}').then(() => location = '${url}')">Export</button>`);
    const saving = page.download('button');
    await vi.waitUntil(() => site.hits(held.url), 15_000);
    // Longer than a click waits for what it caused.
    setTimeout(held.release, 3000);
    expect(readFileSync((await saving).path ?? '', 'utf8')).toBe('Late');
  });

  test('a click that saves nothing, and a file that breaks off, are errors', async () => {
    const broken = site.route((request, response) => {
      response.writeHead(200, { ...asAttachment('cut.bin'), 'content-length': '99999' });
      response.write('x'.repeat(5000), () => request.socket.end());
    });
    const page = await open(`<button>Idle</button><a href="${broken}">Save</a>`);
    await expect(page.download('button', { timeout: 200 })).rejects.toThrow('no download began');
    await expect(page.download('a')).rejects.toThrow('the download of "cut.bin" failed');
  });
});

test('hover opens a menu, and Back and Forward move through the history', async () => {
  const page = await open(`<style>nav:not(:hover) a { display: none }</style>
    <p>Start</p><nav>Menu <a href="${site.page('Second')}">Next</a></nav>`);
  await expect(page.goBack()).rejects.toThrow('no page to go back to');
  expect(await page.hover('nav')).toMatchObject({ changed: true, elements: [{ name: 'Next' }] });
  await page.click('a');
  expect((await page.goBack()).excerpt).toContain('Start');
  expect((await page.goForward()).excerpt).toBe('Second');
});

test('an MCP agent has the same operations', async () => {
  const root = testFolder();
  const env = { TABWRIGHT_PORT: String(desk.port), BROWSER_FILE_ROOTS: root };
  const agent = await testAgent({ args: ['--tools', 'spaces'], env });
  const url = site.page(`<input type="file" onchange="this.after(confirm('Send?'))">
    <a href="${site.file('Hello', asAttachment('note.txt'))}">Save</a>`);
  const { spaceId } = JSON.parse(await agent.call('spaces', { action: 'open', url }));
  const call = (operation: string, params = {}) => agent.call('spaces', { action: 'page', spaceId, operation, params });
  expect(await call('hover', { target: 'a' })).toContain('Hovered link "Save"');
  expect(await call('download', { target: 'a' })).toMatch(/Downloaded: .*note\.txt/);
  expect(await call('upload', { target: 'input', paths: [putFile(root, 'a.txt', 'One')] })).toContain('Send?');
  expect(await call('dialog')).toMatch(/Accepted the confirm dialog.*true/s);
  await call('goto', { url: site.page('Second') });
  expect(await call('goBack')).toContain(`Navigated to ${url}`);
});
