import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { type WebSocket, WebSocketServer } from 'ws';
import { errorText } from '../../src/actions/wording/error-text.js';
import { extensionSource } from '../../src/browser/sources/extension.js';
import type { Transport } from '../../src/browser/transport.js';
import { type CdpMessage, type RelayFrame, TOKEN_PROTOCOL_PREFIX } from '../../src/protocol/relay.js';
import { Runtime } from '../../src/runtime.js';
import { UserKey } from '../../src/user/key.js';
import { testFolder } from '../support/folders.js';

export const PATIENCE = { timeout: 15_000, interval: 25 };

interface Arrival {
  socket: WebSocket;
  token: string | undefined;
  userId: string | null;
}

/** A relay with no rules of its own, so that whatever is refused was refused by the extension. */
export class MockRelay {
  readonly arrivals: Arrival[] = [];
  /** Every frame that the extension has sent: replies and events. */
  readonly heard: string[] = [];
  readonly #channels = new Map<string, (message: CdpMessage) => void>();
  /** What it proves to be its own. */
  key: UserKey | undefined = new UserKey();
  readonly #server = createServer(async ({ url = '' }, response) => {
    const challenge = new URL(url, this.url).searchParams.get('challenge');
    response.end(challenge ? JSON.stringify(await this.key?.prove(challenge, this.port)) : undefined);
  });
  port = 0;

  get url(): string {
    return `ws://127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    new WebSocketServer({ server: this.#server }).on('connection', (socket, { url = '', headers }) => {
      const encoded = headers['sec-websocket-protocol']?.split(TOKEN_PROTOCOL_PREFIX)[1];
      const token = encoded && Buffer.from(encoded, 'base64url').toString();
      this.arrivals.push({ socket, token, userId: new URL(url, this.url).searchParams.get('userId') });
      socket.on('message', (data) => {
        this.heard.push(String(data));
        const frame: RelayFrame = JSON.parse(String(data));
        if (frame.type === 'cdp') this.#channels.get(frame.channel)?.(frame);
        else this.#send({ type: 'pong' });
      });
    });
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.port = (this.#server.address() as AddressInfo).port;
  }

  /** The extension's connection of this number, from 1. */
  arrival(count = 1): Promise<Arrival> {
    return vi.waitUntil(() => this.arrivals[count - 1], PATIENCE);
  }

  /** The real engine on a channel that lasts for the current test, and bare CDP on that same channel. */
  agent(settings: Record<string, string> = {}) {
    const channel = randomUUID();
    const transport: Transport = {
      send: (message) => this.#send({ type: 'cdp', channel, ...message }),
      close: () => this.#send({ type: 'end', channel }),
    };
    const replies = new Map<number | undefined, (reply: CdpMessage) => void>();
    const tabSessions: string[] = [];
    this.#channels.set(channel, (message) => {
      if (message.method === 'Tabwright.tabHandedOver')
        tabSessions.push((message.params as { sessionId: string }).sessionId);
      (replies.get(message.id) ?? transport.onmessage)?.(message);
    });
    const env = { BROWSER_RATE_LIMIT: '0', BROWSER_SESSIONS_DIR: testFolder(), BROWSER_TIMEOUT: '8000', ...settings };
    const runtime = new Runtime({ env, source: extensionSource(async () => transport) });
    const session = runtime.openSession();
    onTestFinished(async () => {
      // Tabs that were left open would be handed to the next test's agent.
      for (const tab of [...session.tabs]) await session.closeTab(tab);
      await runtime.close();
    });
    const toBrowser = (method: string, params: object = {}, sessionId?: string): Promise<CdpMessage> =>
      new Promise((resolve) => {
        const id = 1e6 + replies.size;
        replies.set(id, resolve);
        this.#send({ type: 'cdp', channel, id, sessionId, method, params });
      });
    return {
      /** The reply or the error, as an agent reads it. */
      run: (action: string, input: object = {}): Promise<string> =>
        runtime.run(session, `browser_${action}`, input).then(
          ({ text }) => text,
          (error) => errorText(action, error),
        ),
      screenshot: async (input: object = {}) =>
        (await runtime.run(session, 'browser_screenshot', input)).images[0]?.path ?? '',
      /** Gives back the tabs, and leaves them open. */
      release: () => session.release(),
      toBrowser,
      /** To the tab that was handed over last. */
      toTab: (method: string, params?: object) => toBrowser(method, params, tabSessions.at(-1)),
    };
  }

  close(): void {
    for (const { socket } of this.arrivals) socket.terminate();
    this.#server.close().closeAllConnections();
  }

  #send(frame: RelayFrame): void {
    this.arrivals.at(-1)?.socket.send(JSON.stringify(frame));
  }
}
