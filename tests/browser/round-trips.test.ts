import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { findBrowser } from '../../src/browser/sources/executable.js';
import { putFile, testFolder } from '../support/folders.js';
import { type Agent, BIN, refOf, serverEnv, testAgent } from '../support/mcp.js';
import { testChromium } from '../support/processes.js';
import { useSite } from '../support/site.js';

const site = useSite();

/** A DevTools address in front of a new Chromium, and the method of every command sent through it. */
async function countedChromium(): Promise<{ url: string; sent: string[] }> {
  const version = await fetch(`${await testChromium()}/json/version`);
  const { webSocketDebuggerUrl } = (await version.json()) as { webSocketDebuggerUrl: string };
  const browser = new WebSocket(webSocketDebuggerUrl);
  const proxy = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => {
    for (const socket of [browser, ...proxy.clients]) socket.terminate();
    proxy.close();
  });
  const sent: string[] = [];
  proxy.on('connection', (client) => {
    browser.on('message', (data) => client.send(String(data)));
    client.on('message', (data) => {
      sent.push(JSON.parse(String(data)).method);
      browser.send(String(data));
    });
  });
  await Promise.all([once(browser, 'open'), once(proxy, 'listening')]);
  return { url: `ws://127.0.0.1:${(proxy.address() as AddressInfo).port}`, sent };
}

/** Settings that make a process write down, as it exits, every CommonJS file that it loaded. */
function watchModules(): { env: Record<string, string>; loadedPlaywright(): boolean } {
  const folder = testFolder();
  const list = join(folder, 'modules.txt');
  const preload = putFile(
    folder,
    'preload.cjs',
    `process.on('exit', () => require('node:fs').writeFileSync(${JSON.stringify(list)}, Object.keys(require.cache).join()));`,
  );
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` },
    loadedPlaywright: () => readFileSync(list, 'utf8').includes('playwright-core'),
  };
}

async function loadsPlaywright(use: (agent: Agent) => Promise<unknown>): Promise<boolean> {
  const { env, loadedPlaywright } = watchModules();
  // Named, since only playwright-core knows where its own download is.
  const executable = await findBrowser({
    executable: process.env.BROWSER_EXECUTABLE,
    channel: process.env.BROWSER_CHANNEL,
  });
  const agent = await testAgent({ env: { ...env, BROWSER_EXECUTABLE: executable } });
  await use(agent);
  await agent.close();
  return loadedPlaywright();
}

test('a plain click by ref sends at most five CDP messages, with its settle and report', async () => {
  const { url, sent } = await countedChromium();
  const agent = await testAgent({ args: ['--cdp', url] });
  const view = await agent.call('browser_navigate', {
    url: site.page(`<button onclick="out.textContent = 'One rang'">One</button>
      <button onclick="out.textContent = 'Two rang'">Two</button><p id="out"></p>`),
  });
  for (const name of ['One', 'Two', 'One']) {
    sent.length = 0;
    expect(await agent.call('browser_click', { selector: refOf(view, 'button', name) })).toContain(`${name} rang`);
    expect(sent).toContain('Input.dispatchMouseEvent');
    expect(sent.length, sent.join(', ')).toBeLessThanOrEqual(5);
  }
});

test('typing into a field that nothing listens to sends three CDP messages, with its read-back and report', async () => {
  const { url, sent } = await countedChromium();
  const agent = await testAgent({ args: ['--cdp', url] });
  const view = await agent.call('browser_navigate', {
    url: site.page(`<input aria-label="Code" maxlength="6">
      <input id="other"><script>other.oninput = () => {}</script>`),
  });
  const selector = refOf(view, 'textbox', 'Code');
  sent.length = 0;
  expect(await agent.call('browser_type', { selector, text: 'tern' })).toContain('Typed "tern"');
  expect(sent).toEqual(['Runtime.callFunctionOn', 'Input.insertText', 'Runtime.callFunctionOn']);
  expect(await agent.fail('browser_type', { selector, text: 'kittiwake' })).toContain('it holds "kittiw"');
});

test('--help does not load playwright-core', () => {
  const { env, loadedPlaywright } = watchModules();
  expect(execFileSync(process.execPath, [BIN, '--help'], { env: serverEnv(env), encoding: 'utf8' })).toContain('mcp');
  expect(loadedPlaywright()).toBe(false);
});

test('initialize, tools/list and a navigation do not load playwright-core', async () => {
  const loaded = await loadsPlaywright(async (agent) => {
    await agent.client.listTools();
    await agent.call('browser_navigate', { url: site.page('<h1>Light</h1>') });
  });
  expect(loaded).toBe(false);
});

test('emulating a device does load playwright-core, so the tests above would see it', async () => {
  const loaded = await loadsPlaywright(async (agent) => {
    await agent.call('browser_navigate', { url: site.page('<h1>Heavy</h1>') });
    await agent.call('browser_emulate', { device: 'Pixel 7' });
  });
  expect(loaded).toBe(true);
});
