/** Stands between a page and a streamed response. Node is told what arrives, and says when the page gets how much. */
import type { Notice, StreamPart } from '../../protocol/capsule/clockwork.js';
import { listen, wrapMethod } from '../settle/patch.js';

const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
const NativeResponse = Response;
const NativeStream = ReadableStream;
const { getReader } = ReadableStream.prototype;
const { read, cancel } = ReadableStreamDefaultReader.prototype;
const getBody = getOwnPropertyDescriptor(Response.prototype, 'body')?.get as () => ReadableStream | null;

interface Feed {
  controller: ReadableByteStreamController;
  /** What has arrived and the page has yet to get. */
  waiting: Uint8Array[];
  /** How the real response has ended. */
  end?: StreamPart['end'];
}

export class Streams {
  /** Whether responses come from a server. In a replay each arrives whole. */
  online = false;
  #isHeld = true;
  readonly #expected: { url: string; id: number }[] = [];
  readonly #feeds = new Map<number, Feed>();
  readonly #responses = new WeakSet<object>();

  constructor(private readonly tell: (notice: Notice) => void) {
    wrapMethod<Response>(Response.prototype, 'clone', (call, _, self) =>
      this.isStreamed(self) ? this.#like(self, call() as Response) : call(),
    );
  }

  /** The next response from this address is a stream. */
  expect(url: string, id: number): void {
    this.#expected.push({ url, id });
  }

  isStreamed(response: object): boolean {
    return this.#responses.has(response);
  }

  /** The response that the page gets in place of one that was expected. */
  standIn(real: Response, signal: AbortSignal | undefined): Promise<Response> | undefined {
    const place = this.#expected.findIndex(({ url }) => url === real.url);
    const [expected] = place < 0 ? [] : this.#expected.splice(place, 1);
    const source = expected && apply(getBody, real, []);
    if (!expected || !source) return undefined;
    const { id } = expected;
    const reader = apply(getReader, source, []) as ReadableStreamDefaultReader<Uint8Array>;
    const body = new NativeStream({
      type: 'bytes',
      start: (controller) => void this.#feeds.set(id, { controller, waiting: [] }),
      cancel: (reason) => {
        this.#feeds.delete(id);
        // It fails if the real response has failed, which no longer matters.
        apply(cancel, reader, [reason]).catch(() => undefined);
      },
    });
    if (signal)
      listen(signal, 'abort', () => {
        this.#feeds.get(id)?.controller.error(signal.reason);
        this.#feeds.delete(id);
      });
    const { status, statusText, headers } = real;
    const response = this.#like(real, new NativeResponse(body, { status, statusText, headers }));
    const pumped = this.#pump(id, reader);
    this.tell({ kind: 'stream-open', stream: id });
    return this.online ? Promise.resolve(response) : pumped.then(() => response);
  }

  deliver(id: number, { bytes, end }: StreamPart): void {
    const feed = this.#feeds.get(id);
    if (!feed) return;
    const { controller, waiting } = feed;
    const chunk = takeBytes(waiting, end === 'done' ? Infinity : bytes);
    if (chunk.length) controller.enqueue(chunk);
    if (!end) return;
    this.#feeds.delete(id);
    if (end === 'error') return controller.error(new TypeError('network error'));
    controller.close();
    controller.byobRequest?.respond(0);
  }

  release(): void {
    this.#isHeld = false;
    for (const [id, { end }] of [...this.#feeds]) this.deliver(id, { bytes: Infinity, end });
  }

  async #pump(id: number, reader: ReadableStreamDefaultReader<Uint8Array>): Promise<void> {
    for (let end: StreamPart['end']; !end; ) {
      // A failure is passed on as the stream's end.
      const result: ReadableStreamReadResult<Uint8Array> | undefined = await apply(read, reader, []).catch(
        () => undefined,
      );
      if (!result) end = 'error';
      else if (result.done) end = 'done';
      const feed = this.#feeds.get(id);
      if (feed) feed.end = end;
      if (result?.value) feed?.waiting.push(result.value);
      if (!this.#isHeld) this.deliver(id, { bytes: Infinity, end });
      else if (this.online) this.tell({ kind: 'chunk', stream: id, data: result?.value?.toBase64() ?? '', end });
    }
  }

  /** A response that a script makes has no address or type of its own. */
  #like(real: Response, made: Response): Response {
    for (const name of ['url', 'type', 'redirected'] as const) defineProperty(made, name, { value: real[name] });
    this.#responses.add(made);
    return made;
  }
}

function takeBytes(waiting: Uint8Array[], most: number): Uint8Array<ArrayBuffer> {
  const taken = new Uint8Array(
    Math.min(
      most,
      waiting.reduce((sum, { length }) => sum + length, 0),
    ),
  );
  for (let filled = 0; filled < taken.length; ) {
    const first = waiting.shift() as Uint8Array;
    const part = first.subarray(0, taken.length - filled);
    taken.set(part, filled);
    filled += part.length;
    if (part.length < first.length) waiting.unshift(first.subarray(part.length));
  }
  return taken;
}
