import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer, type IncomingMessage, request, type ServerResponse, STATUS_CODES } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { browserPath } from '../support/browser.js';
import { putFile } from '../support/folders.js';

/** A fault put into an app that knows nothing of it: its writes fail, or a text is wrong, hidden or missing. */
export type Breakage = { kind: 'writes' } | { kind: 'wrong' | 'hidden' | 'missing'; text: string };

/** What becomes of a request: a status, a broken connection, or the app's own answer once the promise resolves. */
export type Interference = (request: {
  method: string;
  url: string;
  body: Buffer;
}) => number | 'network' | Promise<unknown> | undefined;

/** Runs in the page. */
function spoil(kind: string, text: string): void {
  const packed = (words: string) => words.replace(/\s+/g, '');
  const holds = (element: Element) =>
    !element.matches('script, style') && packed(element.textContent).includes(packed(text));
  const smallest = (element: Element): Element[] =>
    [...element.children].some(holds) ? [...element.children].filter(holds).flatMap(smallest) : [element];
  new MutationObserver(() => {
    for (const element of document.body && holds(document.body) ? smallest(document.body) : []) {
      if (kind === 'hidden') (element as HTMLElement).style.setProperty('visibility', 'hidden', 'important');
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (kind !== 'hidden' && texts.nextNode()) {
        const node = texts.currentNode as Text;
        node.data = kind === 'missing' ? '' : node.data.replace(/\w/g, 'x');
      }
    }
  }).observe(document, { subtree: true, childList: true, characterData: true });
}

/** A proxy for one app, and a browser that goes through it, so that the app keeps its own address. */
export async function breakingProxy(folder: string, appUrl: string) {
  const app = new URL(appUrl);
  const proxy = {
    breakage: undefined as Breakage | undefined,
    interfere: undefined as Interference | undefined,
    sawWrite: false,
    browser: '',
  };

  async function pass(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = '', method = 'GET' } = incoming;
    const { breakage } = proxy;
    if (URL.parse(url)?.host !== app.host) return void response.writeHead(502).end();
    proxy.sawWrite ||= method !== 'GET';
    if (breakage?.kind === 'writes' && method !== 'GET') return void response.writeHead(500).end('Broken');
    const headers = { ...incoming.headers, 'accept-encoding': 'identity' };
    const body = await buffer(incoming);
    const fate = proxy.interfere?.({ method, url, body });
    if (fate === 'network') return void response.destroy();
    if (typeof fate === 'number') return void response.writeHead(fate).end(STATUS_CODES[fate]);
    const [answer] = await once(request(url, { method, headers, agent: false }).end(body), 'response');
    await fate;
    if (!breakage || breakage.kind === 'writes' || incoming.headers['sec-fetch-dest'] !== 'document')
      return void answer.pipe(response.writeHead(answer.statusCode, answer.rawHeaders));
    const { 'content-length': _, 'content-security-policy': __, ...rest } = answer.headers;
    const script = `<script>(${spoil})(${JSON.stringify(breakage.kind)}, ${JSON.stringify(breakage.text)})</script>`;
    const html = String(await buffer(answer)).replace(/<!doctype html>/i, (doctype) => doctype + script);
    response.writeHead(answer.statusCode, rest).end(html);
  }

  const server = createServer((incoming, response) => pass(incoming, response).catch(() => response.destroy()));
  server.on('connect', ({ url }, socket) => {
    socket.on('error', () => socket.destroy());
    if (url !== app.host) return void socket.destroy();
    const upstream = connect(Number(app.port), app.hostname, () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    upstream.on('error', () => socket.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const flags = `--proxy-server=127.0.0.1:${(server.address() as AddressInfo).port} '--proxy-bypass-list=<-loopback>'`;
  proxy.browser = putFile(folder, 'browser.sh', `#!/bin/sh\nexec '${await browserPath()}' "$@" ${flags}\n`);
  chmodSync(proxy.browser, 0o755);
  return proxy;
}
