import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { putFile } from '../support/folders.js';
import { captured, type Input, textOf, useAgent } from '../support/mcp.js';
import { BRIEFLY, useStage } from '../support/stage.js';

const getAgent = useAgent();
const { site, open, call, fail, click, done } = useStage(getAgent);

const dataFolder = () => join(getAgent().cwd, '.browser-sessions');
const pathAfter = (label: string, reply: string) =>
  resolve(getAgent().cwd, captured(reply, new RegExp(`${label}: (\\S+)`)));

describe('screenshots', () => {
  async function screenshot(input?: Input) {
    const result = await getAgent().raw('browser_screenshot', input);
    expect(textOf(result)).toContain('Screenshot captured');
    const path = pathAfter('Saved', textOf(result));
    const image = result.content.find((block) => block.type === 'image');
    const shown = PNG.sync.read(Buffer.from(image?.data ?? '', 'base64'));
    return { path, shown, saved: PNG.sync.read(readFileSync(path)) };
  }

  test('the viewport is returned as an image and saved', async () => {
    await open('<body style="background:#00f">');
    const { path, shown, saved } = await screenshot();
    expect([saved.width, saved.height]).toEqual([1280, 720]);
    expect([...shown.data.subarray(0, 3)]).toEqual([0, 0, 255]);
    expect(path).toContain(dataFolder());
  });

  test('a tall page is saved whole and shown scaled', async () => {
    await open('<body style="margin:0;height:9000px">');
    const { shown, saved } = await screenshot({ fullPage: true });
    expect(saved.height).toBe(9000);
    expect(shown.height).toBeLessThanOrEqual(8000);
  });

  test('a selector captures that element, even off screen', async () => {
    await open('<div id="pond" style="margin-top:2000px;width:120px;height:80px;background:#0f0"></div>');
    const { saved } = await screenshot({ selector: '#pond' });
    expect([saved.width, saved.height, ...saved.data.subarray(0, 3)]).toEqual([120, 80, 0, 255, 0]);
  });

  test('savePath names the file', async () => {
    await open('<p>Pond</p>');
    expect(basename((await screenshot({ savePath: 'pond.png' })).path)).toBe('pond.png');
  });

  test('names that look alike get their own files, and a reply says when it replaced one', async () => {
    await open('<p>Pond</p>');
    const replies = [];
    for (const savePath of ['wide/home.png', 'narrow/home.png', 'Home.png', 'home.png', 'wide/home.png'])
      replies.push(await call('browser_screenshot', { savePath }));
    expect(new Set(replies.map((reply) => pathAfter('Saved', reply).toLowerCase())).size).toBe(4);
    expect(replies.map((reply) => reply.includes('It replaced'))).toEqual([false, false, false, false, true]);
  });

  test('savePath cannot leave the data directory', async () => {
    await open('<p>Pond</p>');
    expect((await screenshot({ savePath: '../../pond.png' })).path).toContain(dataFolder());
  });
});

describe('uploads', () => {
  const input = (id: string, attributes = '') => `<input id="${id}" type="file" ${attributes}
    onchange="for (const file of this.files) did([this.id, file.name, file.size])">`;
  const file = (name: string) => putFile(getAgent().cwd, name, 'four');

  test('an input takes several files, by relative or absolute path', async () => {
    await open(input('maps', 'multiple'));
    const paths = [basename(file('a.txt')), file('b.txt')];
    expect(await call('browser_upload', { selector: '#maps', paths })).toMatch(/^Uploaded/);
    expect(await done()).toEqual([
      ['maps', 'a.txt', 4],
      ['maps', 'b.txt', 4],
    ]);
  });

  test('a hidden input takes a file', async () => {
    await open(input('deed', 'hidden'));
    await call('browser_upload', { selector: '#deed', paths: [file('a.txt')] });
    expect(await done()).toEqual([['deed', 'a.txt', 4]]);
  });

  test('a button gives the file to the input that it opens, even one not in the page', async () => {
    await open(`${input('decoy', 'hidden')}<div id="box">${input('deed')}</div>
      <script>const detached = deed; box.remove()</script><button onclick="detached.click()">Add deed</button>`);
    await call('browser_upload', { selector: 'Add deed', paths: [file('a.txt')] });
    expect(await done()).toEqual([['deed', 'a.txt', 4]]);
  });

  test('a click that opens a chooser says so', async () => {
    await open(`${input('deed', 'hidden')}<button onclick="deed.click()">Add deed</button>`);
    expect(await click('Add deed')).toContain('File chooser opened');
  });

  test('a button that opens no chooser is an error', async () => {
    await open('<button>Add deed</button>');
    const error = await fail('browser_upload', { selector: 'Add deed', paths: [file('a.txt')], ...BRIEFLY });
    expect(error).toMatch(/\[[A-Z_]+\]/);
  });

  test('a missing file is named', async () => {
    await open(input('deed'));
    expect(await fail('browser_upload', { selector: '#deed', paths: ['absent.txt'] })).toContain('absent.txt');
  });
});

describe('downloads', () => {
  async function download(name: string, body: string): Promise<string> {
    const url = site.file(body, { 'content-disposition': `attachment; filename="${name}"` });
    await open(`<a href="${url}">Export</a>`);
    return pathAfter('Downloaded', await click('Export'));
  }

  test.each(['yield.csv', '../../yield.csv'])('%s is saved under the data directory', async (name) => {
    const path = await download(name, 'plum,12');
    expect(path).toContain(dataFolder());
    expect(readFileSync(path, 'utf8')).toBe('plum,12');
  });

  test('a download and a screenshot can be uploaded', async () => {
    const paths = [await download('.plums.csv', 'plum,12'), pathAfter('Saved', await call('browser_screenshot'))];
    await open('<input type="file" multiple>');
    expect(await call('browser_upload', { selector: 'input', paths })).toMatch(/^Uploaded/);
  });

  test('one that is slow to start is waited for', async () => {
    await open(`<a download="late.txt" href="${site.slow('frost', 900)}">Export</a>`);
    expect(readFileSync(pathAfter('Downloaded', await click('Export')), 'utf8')).toBe('frost');
  });

  test('a second download of one name keeps the first', async () => {
    const paths = [await download('rain.csv', 'March'), await download('rain.csv', 'April')];
    expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['March', 'April']);
  });
});
