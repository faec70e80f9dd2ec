import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { LocalRelay } from '../../src/relay/local.js';
import { captured, refOf, serverEnv } from '../support/mcp.js';
import { extensionAgent, unusedPort, useOwnChrome } from '../support/own-chrome.js';
import { startPerson } from '../support/person.js';
import { relayOf } from '../support/processes.js';
import { useSite } from '../support/site.js';
import { usePopups } from './popup-trial.js';

const site = useSite();

describe('mcp --extension', () => {
  const chrome = useOwnChrome();

  test('uses popups opened by script, by link and as a window', () => usePopups(chrome.agent, site, 3));

  test('attaches to a popup only once its first document has come', async () => {
    await chrome.agent.call('browser_navigate', {
      url: site.page(`<button onclick="window.open('${site.named(site.slow('Chart', 200))}')">Open</button>`),
    });
    await chrome.person.inWorker(`{
      const { attach } = chrome.debugger;
      chrome.debugger.attach = async (tab, version) => {
        chrome.debugger.attach = attach;
        globalThis.attachedAt = (await chrome.tabs.get(tab.tabId)).url;
        return attach(tab, version);
      };
    }`);
    const tabId = captured(await chrome.agent.call('browser_click', { selector: 'Open' }), /Popup: (t\d+)/);
    expect(await chrome.person.inWorker('attachedAt')).toMatch(/^http:/);
    await chrome.agent.call('browser_close', { tabId });
  });

  test('shares its relay with a second agent, and each keeps to its own tabs', async () => {
    const second = await extensionAgent(chrome.port);
    onTestFinished(() => second.close());
    await chrome.agent.call('browser_navigate', { url: site.page('<h1>First</h1>', '/first') });
    await second.call('browser_navigate', { url: site.page('<h1>Second</h1>') });
    expect(relayOf(second.pid)).toEqual([]);
    expect(await second.call('browser_tab_list')).not.toContain('/first');
    expect(await chrome.agent.call('browser_snapshot')).toContain('First');
    await second.call('browser_close');
  });

  test('fails a call in flight as uncertain when the relay dies, and goes on without repeating it', async () => {
    const { agent } = chrome;
    const held = site.held();
    await agent.call('browser_navigate', { url: site.page('<h1>Before</h1>') });
    const cut = agent.fail('browser_evaluate', {
      script: `window.runs = (window.runs ?? 0) + 1, fetch('${held.url}')`,
    });
    await expect.poll(() => site.hits(held.url)).toBe(1);
    for (const { pid } of relayOf(agent.pid)) process.kill(pid, 'SIGKILL');
    expect(await cut).toMatch(/uncertain.*\[DISCONNECTED\]/);
    expect(await agent.call('browser_snapshot')).toContain('Before');
    expect(await agent.evaluate('window.runs')).toBe(1);
    held.release();
  });

  test('works again after the browser restarts', async () => {
    await chrome.person.quit();
    chrome.person = await startPerson({ preset: { localPort: chrome.port }, folder: chrome.person.folder });
    expect(await chrome.agent.call('browser_navigate', { url: site.page('<h1>Again</h1>') })).toContain('Again');
  });
});

test.each([
  ['a channel', (relay: LocalRelay) => relay.openChannel().then((channel) => channel.close()), undefined],
  ['the profiles', (relay: LocalRelay) => relay.profiles(), [{ profileId: expect.any(String) }]],
])('asking a dead relay for %s starts another, although the first still looks held', async (_, ask, answer) => {
  const dying = createServer((_request, response) => response.end());
  new WebSocketServer({ server: dying });
  await once(dying.listen(0, '127.0.0.1'), 'listening');
  const { port } = dying.address() as AddressInfo;
  const relay = new LocalRelay(serverEnv({ TABWRIGHT_PORT: String(port) }));
  onTestFinished(() => relay.close());
  await relay.hold();
  dying.close();
  const person = await startPerson({ preset: { localPort: port } });
  onTestFinished(() => person.close());
  await expect(ask(relay)).resolves.toEqual(answer);
});

test('over a link with 50 ms of delay, a click costs three round trips', async () => {
  const port = await unusedPort();
  const agent = await extensionAgent(port);
  onTestFinished(() => agent.close());
  // A command starts a new round trip if an answer has reached the relay since the last command.
  const link = { trips: 0, answered: true };
  const proxy = createServer((_, response) => response.end());
  new WebSocketServer({ server: proxy }).on('connection', (extension, { url, headers }) => {
    const relay = new WebSocket(`ws://127.0.0.1:${port}${url}`, extension.protocol, { origin: headers.origin });
    relay.on('error', () => extension.close());
    relay.on('message', (data) => {
      if (link.answered && JSON.parse(String(data)).method)
        Object.assign(link, { trips: link.trips + 1, answered: false });
      setTimeout(() => extension.send(String(data)), 50);
    });
    extension.on('message', (data) => {
      link.answered ||= JSON.parse(String(data)).id !== undefined;
      if (relay.readyState === WebSocket.OPEN) relay.send(String(data));
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const person = await startPerson({ preset: { localPort: (proxy.address() as AddressInfo).port } });
  onTestFinished(() => person.close().then(() => void proxy.close()));
  // A forwarded port proves no key.
  const popup = await person.popup();
  await popup.click('Allow this relay');
  await popup.close();

  const view = await agent.call('browser_navigate', {
    url: site.page(`<button onclick="this.after('Rung')">Ring</button>`),
  });
  link.trips = 0;
  expect(await agent.call('browser_click', { selector: refOf(view, 'button', 'Ring') })).toContain('Rung');
  expect(link.trips).toBe(3);
});
