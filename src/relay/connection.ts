import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { RawData, WebSocket } from 'ws';
import type { Transport } from '../browser/transport.js';
import { TabwrightError } from '../errors.js';
import { CLOSE_CODES, HEARTBEAT_MS, type RelayFrame } from '../protocol/relay.js';
import { MAX_FRAME_BYTES, readExtensionFrame } from './frames.js';
import type { Identity } from './identity.js';

const MAX_CHANNELS = 100;
const SILENT_BEATS = 2;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One extension's socket, and the channels on it. A reply can only reach a channel of the socket that it came by. */
export class Connection {
  readonly userId: string;
  readonly isSelfNamed: boolean;
  readonly since = Date.now();
  readonly #channels = new Map<string, Transport>();
  readonly #closing = new AbortController();
  readonly #timers: NodeJS.Timeout[];
  #silentBeats = 0;

  constructor(
    private readonly socket: WebSocket,
    { userId, expiresAt, isSelfNamed = false }: Identity,
    readonly profileId: string,
  ) {
    this.userId = userId;
    this.isSelfNamed = isSelfNamed;
    setMaxListeners(0, this.closed);
    this.#timers = [setInterval(() => this.#beat(), HEARTBEAT_MS)];
    if (expiresAt !== undefined) {
      const ms = Math.min(expiresAt - Date.now(), LONGEST_TIMER_MS);
      this.#timers.push(setTimeout(() => this.close(CLOSE_CODES.tokenExpired), ms));
    }
    socket.on('message', (data) => this.#hear(data));
    socket.on('error', () => this.#terminate());
    socket.on('close', () => this.#end());
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** False from the start of the closing handshake, which may be long before `closed`. */
  get writable(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  openChannel(): Transport {
    if (this.closed.aborted) throw new TabwrightError('DISCONNECTED', 'Extension disconnected.');
    if (this.#channels.size >= MAX_CHANNELS)
      throw new TabwrightError('LIMIT', `A browser serves ${MAX_CHANNELS} sessions at most.`, 'Close one.');
    const channel = randomUUID();
    const transport: Transport = {
      send: (message) => {
        if (this.#channels.has(channel)) this.#send({ ...message, type: 'cdp', channel });
      },
      close: () => {
        if (this.#channels.delete(channel)) this.#send({ type: 'end', channel });
      },
    };
    this.#channels.set(channel, transport);
    return transport;
  }

  close(code: number): void {
    this.socket.close(code);
    this.#end();
  }

  #send(frame: RelayFrame): void {
    if (this.socket.bufferedAmount > MAX_FRAME_BYTES) this.socket.terminate();
    else if (this.writable) this.socket.send(JSON.stringify(frame));
  }

  #hear(data: RawData): void {
    this.#silentBeats = 0;
    const frame = readExtensionFrame(data);
    if (frame?.type === 'ping') this.#send({ type: 'pong' });
    if (frame?.type !== 'cdp') return;
    const { type: _type, channel, ...message } = frame;
    const transport = this.#channels.get(channel);
    try {
      transport?.onmessage?.(message);
    } catch {
      // The engine trusts the shape of CDP events. After one that it cannot read, its picture of the tabs is unsound.
      transport?.close();
      transport?.onclose?.();
    }
  }

  #beat(): void {
    if (this.#silentBeats++ >= SILENT_BEATS) this.#terminate();
    else this.#send({ type: 'ping' });
  }

  #terminate(): void {
    this.socket.terminate();
    this.#end();
  }

  #end(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    const transports = [...this.#channels.values()];
    this.#channels.clear();
    this.#closing.abort();
    for (const transport of transports) transport.onclose?.();
  }
}
