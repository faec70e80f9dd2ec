/** Knows when a document has nothing left to do but wait for a timer or an arrival. */
import { listen, wrapMethod } from '../settle/patch.js';
import type { Animations } from './animations.js';
import { Layout } from './layout.js';
import type { Streams } from './streams.js';

/** Work that takes longer is given up on, since it may be waiting for the very clock that it holds. */
const WORK_WAIT_MS = 3000;
const TRAVEL_MS = 500;
const LOAD_WAIT_MS = 10_000;
/** A frame that is out of sight is never drawn. */
const FRAME_WAIT_MS = window === top ? 2000 : 100;

const { apply } = Reflect;
const { then } = Promise.prototype;
const { postMessage } = MessagePort.prototype;
const { clone, arrayBuffer } = Response.prototype;
const realNow = performance.now.bind(performance);
const realTimeout = setTimeout.bind(globalThis);
const realClear = clearTimeout.bind(globalThis);
const realFrame = requestAnimationFrame.bind(globalThis);

const BODY_READS = 'json text blob arrayBuffer formData bytes';
const SUBTLE =
  'digest encrypt decrypt sign verify deriveBits deriveKey generateKey importKey exportKey wrapKey unwrapKey';
/** What is done off the page's thread and answers by a promise. */
const PROMISED: [owner: string, methods: string][] = [
  ['Response.prototype', BODY_READS],
  ['Request.prototype', BODY_READS],
  ['Blob.prototype', BODY_READS],
  ['SubtleCrypto.prototype', SUBTLE],
  ['CacheStorage.prototype', 'open has keys match delete'],
  ['Cache.prototype', 'match matchAll put keys delete'],
  ['CookieStore.prototype', 'get getAll set delete'],
  ['Clipboard.prototype', 'writeText write'],
  ['FontFace.prototype', 'load'],
  ['HTMLImageElement.prototype', 'decode'],
  ['IDBFactory.prototype', 'databases'],
  ['Permissions.prototype', 'query'],
  ['Scheduler.prototype', 'postTask yield'],
  ['WebAssembly', 'compile instantiate'],
  ['window', 'createImageBitmap'],
];

export class Quiet {
  readonly #pending = new Set<object>();
  readonly #channel = new MessageChannel();
  #onEnded: (() => void) | undefined;
  #activity = 0;
  #reported = 0;
  readonly #layout: Layout;
  #needsFrame = true;
  #awaitedLoad: Document | undefined;

  constructor(
    private readonly animations: Animations,
    private readonly streams: Streams,
  ) {
    this.#layout = new Layout(animations);
    this.#followTasks();
    this.#followStorage();
  }

  readonly stir = (): void => void this.#activity++;

  /** Reaches quiet, and says whether anything has run since the last report. */
  async report(draw: boolean): Promise<boolean> {
    this.#needsFrame ||= draw;
    await this.reach();
    const stirred = this.#activity !== this.#reported;
    this.#reported = this.#activity;
    return stirred;
  }

  async reach(): Promise<void> {
    if (document.readyState !== 'complete' && this.#awaitedLoad !== document) {
      this.#awaitedLoad = document;
      await waitFor((done) => listen(window, 'load', ({ target }) => target === document && done()), LOAD_WAIT_MS);
      this.#needsFrame = true;
    }
    const deadline = realNow() + WORK_WAIT_MS;
    while (realNow() < deadline) {
      const before = this.#activity;
      await this.#hop();
      await this.#hop();
      this.animations.hold();
      if (this.#pending.size) await this.#ended(deadline - realNow());
      else if (this.#activity !== before) continue;
      else if (this.#layout.takeNews() || this.#needsFrame || this.animations.haveNews) await this.#frame();
      else return;
    }
    this.#pending.clear();
  }

  #ended(ms: number): Promise<void> {
    return waitFor((done) => {
      this.#onEnded = done;
    }, ms);
  }

  #hop(): Promise<void> {
    return new Promise((resolve) => {
      this.#channel.port1.onmessage = () => resolve();
      apply(postMessage, this.#channel.port2, [0]);
    });
  }

  #frame(): Promise<void> {
    this.#needsFrame = this.animations.haveNews = false;
    return waitFor(realFrame, FRAME_WAIT_MS);
  }

  /** Returns what to call when the work has ended. */
  #begin(): () => void {
    const work = {};
    this.#pending.add(work);
    return () => {
      this.stir();
      if (this.#pending.delete(work) && !this.#pending.size) this.#onEnded?.();
    };
  }

  #follow(promise: unknown): unknown {
    const end = this.#begin();
    const fail = (error: unknown): never => {
      end();
      throw error;
    };
    const pass = (value: unknown): unknown => {
      end();
      return value;
    };
    return apply(then, promise, [pass, fail]);
  }

  #followTasks(): void {
    // Reading a streamed body ends only once the clock has moved.
    const follow = (call: () => unknown, _: unknown, self: object): unknown =>
      this.streams.isStreamed(self) ? call() : this.#follow(call());
    for (const [path, methods] of PROMISED) {
      const owner = path
        .split('.')
        .reduce<object | undefined>((holder, key) => holder && Reflect.get(holder, key), window);
      if (owner) for (const name of methods.split(' ')) wrapMethod(owner, name, follow);
    }
    // The whole body is read before the page sees it, so it comes in one piece and the request ends even if unread.
    const whole = async (response: Response): Promise<Response> => {
      const read = this.#follow(apply(arrayBuffer, apply(clone, response, []), []));
      await waitFor((done) => apply(then, read, [done, done]), WORK_WAIT_MS);
      return response;
    };
    wrapMethod(globalThis, 'fetch', (call, [address, init]) => {
      const isLocal = typeof address === 'string' && /^(blob|data):/.test(address);
      const receive = (response: Response): unknown => {
        const signal =
          (init as RequestInit | undefined)?.signal ?? (address instanceof Request ? address.signal : undefined);
        const streamed = this.streams.standIn(response, signal);
        return streamed ? this.#follow(streamed) : whole(response);
      };
      return apply(then, isLocal ? this.#follow(call()) : call(), [receive]);
    });
    listen(window, 'message hashchange popstate toggle selectionchange', this.stir);
    const stirring = (call: () => unknown): unknown => {
      this.stir();
      return call();
    };
    wrapMethod(MessagePort.prototype, 'postMessage', stirring);
    // The browser takes a moment to go back, and says nothing if there is nowhere to go.
    for (const name of ['back', 'forward', 'go']) {
      wrapMethod(History.prototype, name, (call) => {
        void waitFor((done) => listen(window, 'popstate', done), TRAVEL_MS).then(this.#begin());
        return call();
      });
    }
  }

  #followStorage(): void {
    const until = (owner: object, names: string, ends: string): void => {
      for (const name of names.split(' ')) {
        wrapMethod<EventTarget>(owner, name, (call, _, self) => {
          const result = call() as EventTarget | undefined;
          listen(result ?? self, ends, this.#begin());
          return result;
        });
      }
    };
    until(IDBFactory.prototype, 'open deleteDatabase', 'success error blocked');
    until(IDBDatabase.prototype, 'transaction', 'complete abort');
    until(FileReader.prototype, 'readAsText readAsDataURL readAsArrayBuffer', 'loadend');
  }
}

function waitFor(begin: (done: () => void) => unknown, ms: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = realTimeout(resolve, ms);
    begin(() => {
      realClear(timer);
      resolve();
    });
  });
}
