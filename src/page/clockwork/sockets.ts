/** Stands in for WebSocket and EventSource. What the real one hears goes to Node, which says when the page hears it. */
import type { Notice, SocketEvent } from '../../protocol/capsule/clockwork.js';

const [NativeSocket, NativeSource] = [WebSocket, EventSource];
const { addEventListener } = EventTarget.prototype;
const { apply, defineProperty } = Reflect;

interface Facade extends EventTarget {
  readyState: number;
}

export class Sockets {
  online = false;
  #isHeld = true;
  readonly #opened: { address: string; channel: string; receive(event: SocketEvent): void }[] = [];

  constructor(readonly tell: (notice: Notice) => void) {
    expose('WebSocket', webSocketClass(this), ['CONNECTING', 'OPEN', 'CLOSING', 'CLOSED'], 'open message error close');
    expose('EventSource', eventSourceClass(this), ['CONNECTING', 'OPEN', 'CLOSED'], 'open message error');
  }

  deliver(socket: number, event: SocketEvent): void {
    const opened = event.channel ? this.#opened.find(({ channel }) => channel === event.channel) : this.#opened[socket];
    opened?.receive(event);
  }

  release(): void {
    this.#isHeld = false;
  }

  /** Numbers a new socket. Its query is left out of the digest, as it often holds a token or a build's id. */
  open(url: URL, receive: (event: SocketEvent) => void): number {
    const address = url.origin + url.pathname;
    this.tell({ kind: 'sent', line: `OPEN ${address}` });
    const channel = `${address} ${this.#opened.filter((each) => each.address === address).length}`;
    return this.#opened.push({ address, channel, receive }) - 1;
  }

  relay(socket: number, real: WebSocket | EventSource | undefined, type: string): void {
    const hear = (heard: Partial<MessageEvent & CloseEvent>): void => {
      const { data, lastEventId, code, reason, wasClean } = heard;
      const event: SocketEvent = {
        type,
        channel: this.#opened[socket]?.channel,
        ...(data instanceof ArrayBuffer ? { data: new Uint8Array(data).toBase64(), binary: true } : { data }),
        ...{ lastEventId: lastEventId || undefined, code, reason, wasClean },
        protocol: (real as WebSocket).protocol || undefined,
        readyState: real?.readyState ?? 0,
      };
      if (this.#isHeld) this.tell({ kind: 'heard', socket, event });
      else this.deliver(socket, event);
    };
    if (real) apply(addEventListener, real, [type, hear]);
  }
}

function expose(name: string, Class: new (url: string) => Facade, states: string[], types: string): void {
  for (const [value, state] of states.entries())
    for (const owner of [Class, Class.prototype]) defineProperty(owner, state, { value, enumerable: true });
  for (const type of types.split(' ')) {
    const handlers = new WeakMap<object, unknown>();
    defineProperty(Class.prototype, `on${type}`, {
      configurable: true,
      enumerable: true,
      get() {
        return handlers.get(this) ?? null;
      },
      set(handler) {
        const call = (event: Event): unknown => (handlers.get(this) as EventListener | null)?.call?.(this, event);
        if (!handlers.has(this)) apply(addEventListener, this, [type, call]);
        handlers.set(this, handler);
      },
    });
  }
  defineProperty(Class, 'name', { value: name });
  defineProperty(Class.prototype, Symbol.toStringTag, { value: name });
  defineProperty(globalThis, name, { value: Class });
}

function described(data: string | Blob | BufferSource): string {
  if (data instanceof Blob) return `${data.size} bytes`;
  if (data instanceof ArrayBuffer) return new Uint8Array(data).toBase64();
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).toBase64();
  return String(data);
}

function webSocketClass(sockets: Sockets): new (url: string) => Facade {
  return class extends EventTarget {
    readonly url: string;
    readonly bufferedAmount = 0;
    readonly extensions = '';
    binaryType = 'blob';
    protocol = '';
    readyState = 0;
    readonly #real: WebSocket | undefined;
    readonly #name: string;

    constructor(address: string, protocols?: string | string[]) {
      super();
      const url = new URL(address, document.baseURI);
      url.protocol = url.protocol.replace('http', 'ws');
      this.url = url.href;
      this.#name = url.origin + url.pathname;
      this.#real = sockets.online
        ? Object.assign(new NativeSocket(url, protocols), { binaryType: 'arraybuffer' })
        : undefined;
      const id = sockets.open(url, (event) => this.#receive(event, url.origin));
      for (const type of ['open', 'message', 'error', 'close']) sockets.relay(id, this.#real, type);
    }

    send(data: string | Blob | BufferSource): void {
      if (this.readyState === 0) throw new DOMException('Still in CONNECTING state.', 'InvalidStateError');
      if (this.readyState !== 1) return;
      sockets.tell({ kind: 'sent', line: `SEND ${this.#name} ${described(data)}` });
      if (this.#real?.readyState === 1) this.#real.send(data);
    }

    close(code?: number, reason?: string): void {
      this.#real?.close(code, reason);
      this.readyState = Math.max(this.readyState, 2);
    }

    #receive(event: SocketEvent, origin: string): void {
      const { type, data = '' } = event;
      if (this.readyState > 1 && (type === 'open' || type === 'message')) return;
      this.readyState = type === 'open' || type === 'message' ? 1 : 3;
      this.protocol = event.protocol ?? '';
      if (type !== 'message')
        return void this.dispatchEvent(type === 'close' ? new CloseEvent(type, event) : new Event(type));
      const bytes = event.binary ? Uint8Array.fromBase64(data) : undefined;
      const message = !bytes ? data : this.binaryType === 'blob' ? new Blob([bytes]) : bytes.buffer;
      this.dispatchEvent(new MessageEvent(type, { data: message, origin }));
    }
  };
}

function eventSourceClass(sockets: Sockets): new (url: string) => Facade {
  return class extends EventTarget {
    readonly url: string;
    readonly withCredentials: boolean;
    readyState = 0;
    readonly #real: EventSource | undefined;
    readonly #id: number;
    readonly #types = new Set<string>();

    constructor(address: string, options?: EventSourceInit) {
      super();
      const url = new URL(address, document.baseURI);
      this.url = url.href;
      this.withCredentials = Boolean(options?.withCredentials);
      this.#real = sockets.online ? new NativeSource(url, options) : undefined;
      this.#id = sockets.open(url, ({ type, data, lastEventId, readyState }) => {
        if (this.readyState === 2) return;
        this.readyState = readyState;
        const { origin } = url;
        this.dispatchEvent(
          data === undefined ? new Event(type) : new MessageEvent(type, { data, lastEventId, origin }),
        );
      });
      for (const type of ['open', 'message', 'error']) this.#subscribe(type);
    }

    override addEventListener(...args: Parameters<EventTarget['addEventListener']>): void {
      this.#subscribe(args[0]);
      super.addEventListener(...args);
    }

    close(): void {
      this.#real?.close();
      this.readyState = 2;
    }

    #subscribe(type: string): void {
      if (!this.#types.has(type)) sockets.relay(this.#id, this.#real, type);
      this.#types.add(type);
    }
  };
}
