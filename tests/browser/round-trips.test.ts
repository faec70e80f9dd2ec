import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { refOf, testAgent } from '../support/mcp.js';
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
