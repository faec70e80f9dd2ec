import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { socketTransport } from '../browser/sources/transports.js';
import type { Transport } from '../browser/transport.js';
import type { Env } from '../config.js';
import { messageOf, TabwrightError } from '../errors.js';
import { packageFile } from '../package.js';
import { loadAccess } from '../policy/address.js';
import { provenKey } from '../protocol/pairing.js';
import { UserKey } from '../user/key.js';
import { peerUser } from '../user/peer.js';

const START_MS = 15_000;
const START_POLL_MS = 100;
/** The extension looks for a relay every second or two, so a new one waits this long for it. */
const BROWSER_WAIT_MS = 5000;

/** Whether a connection failed because no relay was there, or it went away before it answered. */
function isAbsent(error: unknown): boolean {
  const { code, cause } = error as NodeJS.ErrnoException;
  return /ECONNREFUSED|ECONNRESET|UND_ERR_SOCKET/.test(String(code)) || (cause instanceof Error && isAbsent(cause));
}

/**
 * The relay on this machine, as an agent uses it. It starts one if none is running. A relay started this way lives
 * for as long as any agent holds it, so that agents can share it and none is left behind.
 */
export class LocalRelay {
  readonly port: number;
  readonly #address: string;
  readonly #apiKey: string | undefined;
  readonly #userKey = new UserKey();
  #headers: Record<string, string> = {};
  #hold: Promise<Transport> | undefined;

  constructor(private readonly env: Env) {
    const { host, port, apiKey } = loadAccess(env);
    const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
    this.port = port;
    this.#address = `${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
    this.#apiKey = apiKey;
  }

  async hold(): Promise<void> {
    if (!this.#hold) {
      const hold = this.#reach();
      const forget = (): void => this.#forget(hold);
      this.#hold = hold;
      hold.then((socket) => Object.assign(socket, { onclose: forget }), forget);
    }
    await this.#hold;
  }

  async profiles(): Promise<{ profileId: string }[]> {
    const url = `http://${this.#address}/agent/profiles?wait=${BROWSER_WAIT_MS}`;
    const response = await this.#ask(() => fetch(url, { headers: this.#headers }));
    return response.ok ? ((await response.json()) as { profiles: { profileId: string }[] }).profiles : [];
  }

  /** A channel to the named Chrome profile, or else to the one that connected last. */
  async openChannel(profileId?: string): Promise<Transport> {
    const query = new URLSearchParams({ wait: String(BROWSER_WAIT_MS), ...(profileId && { profileId }) });
    return this.#ask(() => socketTransport(`ws://${this.#address}/agent?${query}`, this.#headers)).catch((error) => {
      if (error instanceof TabwrightError) throw error;
      const reason = `Browser extension not connected to the relay on ${this.#address}${profileId ? ` with profile ${profileId}` : ''}.`;
      throw new TabwrightError(
        'NO_EXTENSION',
        reason,
        'Open Chrome, or run `tabwright extension` to see how to load it.',
      );
    });
  }

  async close(): Promise<void> {
    // A hold that failed has nothing to close, and its caller was told.
    (await this.#hold?.catch(() => undefined))?.close();
  }

  /** A relay that has just died can still look held, as its sockets close one by one. Then another is started. */
  async #ask<T>(connect: () => Promise<T>): Promise<T> {
    await this.hold();
    const hold = this.#hold;
    return connect().catch(async (error) => {
      if (!isAbsent(error)) throw error;
      this.#forget(hold);
      (await hold)?.close();
      await this.hold();
      return connect();
    });
  }

  #forget(hold: Promise<Transport> | undefined): void {
    if (this.#hold === hold) this.#hold = undefined;
  }

  /** With no API key, the relay must be this OS user's or root's: whoever runs it sees all that the agent types. */
  async #credentials(): Promise<Record<string, string>> {
    if (this.#apiKey) return { authorization: `Bearer ${this.#apiKey}` };
    const origin = `http://${this.#address}`;
    const request = get(`${origin}/healthz`, { agent: false, headers: { connection: 'keep-alive' } });
    request.setTimeout(START_MS, () => request.destroy(new Error('it does not answer')));
    // Once it has answered, the listener has accepted the connection, and the system knows whose it is.
    const [{ socket }] = (await once(request, 'response')) as [IncomingMessage];
    const user = await peerUser(socket);
    request.destroy();
    if (user === 'own') return {};
    if ((await provenKey(origin)) !== (await this.#userKey.publicKey()))
      throw new Error("the program on that port is not this OS user's");
    return { authorization: `Bearer ${await this.#userKey.secret()}` };
  }

  async #reach(): Promise<Transport> {
    const deadline = Date.now() + START_MS;
    for (let attempt = 0; ; attempt++) {
      try {
        this.#headers = await this.#credentials();
        return await socketTransport(`ws://${this.#address}/agent/hold`, this.#headers);
      } catch (error) {
        if (!isAbsent(error) || Date.now() > deadline) {
          const hint = 'Check TABWRIGHT_PORT and TABWRIGHT_API_KEY, or run `tabwright serve` to see why.';
          throw new TabwrightError(
            'NO_EXTENSION',
            `No relay can be used on ${this.#address}: ${messageOf(error)}.`,
            hint,
          );
        }
      }
      // If two agents start one at once, the second finds the port taken and exits.
      if (attempt % 50 === 0) this.#start();
      await delay(START_POLL_MS);
    }
  }

  #start(): void {
    const args = [packageFile('dist', 'bin.js'), 'serve', '--while-held'];
    spawn(process.execPath, args, {
      env: this.env,
      cwd: tmpdir(),
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    }).unref();
  }
}
