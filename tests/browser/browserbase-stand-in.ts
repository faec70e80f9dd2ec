import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';

/** Its URL-encoded form differs from it. */
const KEY = 'bb_test_k3y+/=';
const PROJECT = 'project-1';

export interface StandInOptions {
  /** The DevTools URL of the Chromium behind it. */
  chromium?: string;
  connect?: 'refuses' | 'hangs' | 'has a bad URL';
  refusesRelease?: boolean;
  /** The statuses of the first requests for a session. One of 500 or more starts the session all the same. */
  failures?: number[];
}

/** Browserbase's sessions API and its CDP endpoint, on loopback, for the current test. */
export async function testBrowserbase({ chromium, connect, refusesRelease, failures = [] }: StandInOptions = {}) {
  const statuses = new Map<string, string>();
  const created: { id: string; browserSettings?: object; userMetadata?: object }[] = [];
  /** Every CDP message that was sent to the browser. */
  const sent: string[] = [];
  const links = new Set<Duplex>();
  const sockets = new WebSocketServer({ noServer: true });

  const server = createServer(async (request, response) => {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const key = String(request.headers['x-bb-api-key']);
    if (key !== KEY) return answer(401, { message: `Unknown key ${key} (apiKey=${encodeURIComponent(key)})` });
    if (request.method === 'GET' && request.url?.startsWith('/v1/sessions?')) return answer(200, created);
    const [, path, given] = /^(\/v1\/sessions)(?:\/(.+))?$/.exec(request.url ?? '') ?? [];
    if (request.method !== 'POST' || !path || (given && !statuses.has(given)))
      return answer(404, { message: 'Not found' });
    const { projectId, status, ...rest } = (await json(request)) as Record<string, string>;
    if (projectId !== PROJECT || (given && (status !== 'REQUEST_RELEASE' || refusesRelease)))
      return answer(400, { message: `Bad request from ${key}` });
    const failure = given ? undefined : failures.shift();
    if (failure && failure < 500) return answer(failure, { message: 'Refused' });
    const id = given ?? `session-${statuses.size + 1}`;
    statuses.set(id, given ? 'COMPLETED' : 'RUNNING');
    if (!given) created.push({ id, ...rest });
    if (failure) return answer(failure, { message: 'Gateway timeout' });
    const scheme = connect === 'has a bad URL' ? 'ws ' : 'ws';
    const connectUrl = `${scheme}://${host}/?${new URLSearchParams({ apiKey: KEY, sessionId: id })}`;
    return answer(given ? 200 : 201, { id, projectId, status: statuses.get(id), keepAlive: false, connectUrl });
  });

  server.on('upgrade', async (request, socket, head) => {
    links.add(socket.on('error', () => socket.destroy()));
    if (connect === 'hangs') return;
    const query = new URL(request.url ?? '', `http://${host}`).searchParams;
    const isKnown = query.get('apiKey') === KEY && statuses.get(query.get('sessionId') ?? '') === 'RUNNING';
    if (connect === 'refuses' || !isKnown) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const version = (await (await fetch(`${chromium}/json/version`)).json()) as { webSocketDebuggerUrl: string };
    const browser = new WebSocket(version.webSocketDebuggerUrl);
    await once(browser, 'open');
    sockets.handleUpgrade(request, socket, head, (client) => {
      client.on('message', (data) => {
        sent.push(String(data));
        browser.send(String(data));
      });
      browser.on('message', (data) => client.send(String(data)));
      for (const event of ['close', 'error']) {
        client.on(event, () => browser.terminate());
        browser.on(event, () => client.terminate());
      }
    });
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const dropLinks = () => {
    for (const link of links) link.destroy();
  };
  onTestFinished(() => {
    dropLinks();
    server.close().closeAllConnections();
  });
  return {
    env: { BROWSERBASE_BASE_URL: `http://${host}`, BROWSERBASE_API_KEY: KEY, BROWSERBASE_PROJECT_ID: PROJECT },
    statuses: () => [...statuses.values()],
    created,
    sent,
    links,
    dropLinks,
  };
}
