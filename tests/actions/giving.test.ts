import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launchOptions } from '../support/browser.js';
import { putFile } from '../support/folders.js';
import { type Agent, captured, startAgent, useAgent } from '../support/mcp.js';
import { unusedPort } from '../support/own-chrome.js';
import { useSite } from '../support/site.js';
import { useStage } from '../support/stage.js';

const READ = `<script>const got = async (files) => { for (const file of files) did([file.name, file.type, await file.text()]); }</script>`;
const WAYS = {
  'an input that is emptied at once': `<input id="f" type="file" onchange="got([...f.files]); f.value = ''">`,
  'a wrapper': '<div id="f">Attach<input type="file" hidden onchange="got(this.files)"></div>',
  'a button': `<button id="f" onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { got(this.files); } }).click()">Add</button>`,
  'a picker':
    '<button id="f" onclick="showOpenFilePicker().then(async ([handle]) => got([await handle.getFile()]))">Open</button>',
  'a drop zone':
    '<p id="f" ondragover="return false" ondrop="got(event.dataTransfer.files); return false">Drop here</p>',
};

function uploadTests(getAgent: () => Agent) {
  const stage = useStage(getAgent);
  test.each(Object.entries(WAYS))('%s gets the file', async (_, html) => {
    putFile(getAgent().cwd, 'fare.csv', 'taxi,14 €');
    await stage.open(READ + html);
    const reply = await stage.call('browser_upload', { selector: '#f', paths: ['fare.csv'] });
    expect(reply).toMatch(/^(Uploaded|Dropped) "fare.csv" [^;]*$/m);
    await expect.poll(stage.done).toEqual([['fare.csv', 'text/csv', 'taxi,14 €']]);
  });
  return stage;
}

describe('a launched browser', () => {
  const getAgent = useAgent(() => ({ env: { BROWSER_SECRET_STAGING: 'tide-table-4471' } }));
  const { open, call, fail, click, evaluate, done } = uploadTests(getAgent);

  test('a chooser that is open is answered without a selector', async () => {
    await open(READ + WAYS['a button']);
    const paths = [putFile(getAgent().cwd, 'a.txt', 'a')];
    expect(await fail('browser_upload', { paths })).toContain('No file chooser is open');
    await click('#f');
    await call('browser_upload', { paths });
    await expect.poll(done).toEqual([['a.txt', 'text/plain', 'a']]);
  });

  test('a folder goes only to an input that takes one, and never with a dot file', async () => {
    putFile(getAgent().cwd, 'trip/day/one.txt', '1');
    await open('<input id="f" type="file" webkitdirectory><input id="g" type="file">');
    expect(await fail('browser_upload', { selector: '#g', paths: ['trip'] })).toContain('no folder');
    await call('browser_upload', { selector: '#f', paths: ['trip'] });
    expect(await evaluate('f.files[0].webkitRelativePath')).toBe('trip/day/one.txt');
    putFile(getAgent().cwd, 'trip/.env', 'key');
    expect(await fail('browser_upload', { selector: '#f', paths: ['trip'] })).toContain('[BLOCKED]');
  });

  test('a place and permissions are granted, and taken back', async () => {
    await open('Map');
    const state = (name: string) =>
      evaluate(`navigator.permissions.query({ name: '${name}' }).then(({ state }) => state)`);
    await call('browser_emulate', { geolocation: { latitude: 60.4, longitude: 5.3 }, permissions: ['camera'] });
    const place =
      'new Promise((resolve) => navigator.geolocation.getCurrentPosition(({ coords }) => resolve(coords.latitude)))';
    expect([await evaluate(place), await state('camera')]).toEqual([60.4, 'granted']);
    await call('browser_emulate', { permissions: [] });
    await expect.poll(() => state('camera')).not.toBe('granted');
  });

  describe('a 401 challenge', () => {
    const [staging, other] = [useSite(), useSite()];
    const guarded = (site: typeof staging, heard: unknown[] = []) =>
      site.route(({ headers }, response) => {
        heard.push(headers.authorization);
        const isKnown = headers.authorization === `Basic ${btoa('ada:tide-table-4471')}`;
        const challenge = isKnown ? {} : { 'www-authenticate': 'Basic realm="staging"' };
        response.writeHead(isKnown ? 200 : 401, { 'content-type': 'text/html', ...challenge });
        response.end(isKnown ? 'Build 88' : 'Refused');
      });

    test('is explained, and answered for its origin alone with no password in the export', async () => {
      const heard: unknown[] = [];
      const [url, otherUrl] = [guarded(staging), guarded(other, heard)];
      await open(`<a href="${url}">Staging</a>`);
      expect(await click('Staging')).toMatch(/wants a password.*httpCredentials/);
      expect(await fail('browser_navigate', { url })).toMatch(/wants a password.*httpCredentials/);

      await call('session_start', { name: 'staging' });
      await call('browser_emulate', { httpCredentials: { username: 'ada', password: 'a-wrong-guess' } });
      expect(await fail('browser_navigate', { url })).toContain('refused the user name or password');
      const file = captured(await call('session_end', { export: 'playwright' }), /Exported: (.+)/);
      expect(readFileSync(file, 'utf8')).toContain('password: secret("HTTP_PASSWORD")');

      const httpCredentials = { username: 'ada', password: '{{secret:STAGING}}', origin: url };
      expect(await call('browser_emulate', { httpCredentials })).not.toContain('Sign-in');
      const reply = await call('browser_navigate', { url });
      expect(reply).toContain('Build 88');
      expect(reply).not.toContain('Sign-in');
      await fail('browser_navigate', { url: otherUrl });
      expect(heard.filter(Boolean)).toEqual([]);
    });
  });
});

describe('a browser that someone else started, and that reports macOS', () => {
  let agent: Agent;
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  beforeAll(async () => {
    const port = await unusedPort();
    browser = await chromium.launch(await launchOptions(`--remote-debugging-port=${port}`));
    agent = await startAgent({ args: ['--cdp', `http://127.0.0.1:${port}`] });
  });
  afterAll(() => agent?.close().finally(() => browser?.close()));
  const { open, call, type, evaluate, done } = uploadTests(() => agent);

  test('its shortcuts are those of macOS', async () => {
    await open(
      `<textarea id="f" onkeydown="if (event.key === 'a') did([event.metaKey, event.ctrlKey])">old\ntext</textarea>`,
    );
    const root = await browser.newBrowserCDPSession();
    const { targetInfos } = await root.send('Target.getTargets');
    const href = await evaluate('location.href');
    const { targetId = '' } = targetInfos.find(({ url }) => url === href) ?? {};
    const { sessionId } = await root.send('Target.attachToTarget', { targetId });
    const override = { id: 1, method: 'Emulation.setNavigatorOverrides', params: { platform: 'MacIntel' } };
    await root.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify(override) });
    await expect.poll(() => evaluate('navigator.platform')).toBe('MacIntel');

    await type('#f', 'one two');
    await call('browser_press_key', { key: 'Alt+Backspace' });
    expect(await evaluate('f.value')).toBe('one ');
    expect(await call('browser_press_key', { key: 'ControlOrMeta+a' })).toContain('[selection="one');
    expect(await done()).toEqual([
      [true, false],
      [true, false],
    ]);
  });
});
