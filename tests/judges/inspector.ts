/** A second connection to the browser that a server under test has launched, for judges that share no code with it. */
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { browserPath } from '../support/browser.js';
import { testFolder } from '../support/folders.js';
import { type Agent, type ServerOptions, testAgent } from '../support/mcp.js';

export class Inspector {
  readonly #sockets = new Map<string, WebSocket>();
  readonly #waiting = new Map<number, (message) => void>();
  #socket: WebSocket | undefined;
  #lastId = 0;

  constructor(private readonly argumentsFile: string) {}

  /** Turns to the tab that shows this address. */
  async attach(url: string): Promise<void> {
    const profile = /^--user-data-dir=(.*)$/m.exec(readFileSync(this.argumentsFile, 'utf8'))?.[1] ?? '';
    const [port] = readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').split('\n');
    const targets = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
    const pages = targets.filter(({ type }) => type === 'page');
    const { webSocketDebuggerUrl } = pages.find((page) => page.url.startsWith(url.replace(/…$/, ''))) ?? pages[0];
    this.#socket = this.#sockets.get(webSocketDebuggerUrl);
    if (this.#socket) return;
    this.#socket = new WebSocket(webSocketDebuggerUrl);
    this.#sockets.set(webSocketDebuggerUrl, this.#socket);
    this.#socket.on('message', (data) => {
      const message = JSON.parse(String(data));
      this.#waiting.get(message.id)?.(message);
      this.#waiting.delete(message.id);
    });
    await once(this.#socket, 'open');
  }

  async send(method: string, params = {}) {
    const id = ++this.#lastId;
    const answer = new Promise<{ result; error }>((resolve) => this.#waiting.set(id, resolve));
    this.#socket?.send(JSON.stringify({ id, method, params }));
    const { result, error } = await answer;
    const failure = error?.message ?? result.exceptionDetails?.exception?.description;
    if (failure) throw new Error(`${method}: ${failure}`);
    return result;
  }

  async evaluate(expression: string) {
    return (await this.send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true })).result.value;
  }

  close(): void {
    for (const socket of this.#sockets.values()) socket.terminate();
  }
}

/** A server for the current test, whose browser also listens on a port of loopback. */
export async function inspectedAgent(options: ServerOptions = {}): Promise<{ agent: Agent; inspector: Inspector }> {
  const launcher = join(testFolder(), 'browser');
  const script = `#!/bin/sh\nprintf '%s\\n' "$@" > "$0.arguments"\nexec "${await browserPath()}" --remote-debugging-port=0 "$@"\n`;
  writeFileSync(launcher, script, { mode: 0o755 });
  const agent = await testAgent({ ...options, env: { ...options.env, BROWSER_EXECUTABLE: launcher } });
  const inspector = new Inspector(`${launcher}.arguments`);
  onTestFinished(() => inspector.close());
  return { agent, inspector };
}
