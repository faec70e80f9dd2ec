/** Gathers the bodies of streamed responses as the page reports them, and hands them back to it piece by piece. */
import type { Notice, StreamPart } from '../../protocol/capsule/clockwork.js';
import type { Recorded, RecordedResponse } from '../file/draft.js';
import type { ControlledTab } from '../tab/controlled-tab.js';
import type { Hop } from '../tab/response-queue.js';

interface Stream extends Hop {
  recorded: Recorded;
  chunks: Buffer[];
  /** What has arrived since the page last got any. */
  due: StreamPart | undefined;
  heardAt: number;
}

/** Types that a page reads as they come. Any other response is given to it whole. */
const STREAMED_TYPE =
  /^$|stream|ndjson|jsonl|json-?seq|json-?lines|text\/plain|text\/x-component|grpc|connect\+|multipart\//;
/** A step does not wait for a stream that has been silent for this long. */
const PAUSE_MS = 1000;

export function isStream({ status, headers }: Pick<RecordedResponse, 'status' | 'headers'>): boolean {
  return (
    status >= 200 && status <= 202 && !headers['content-length'] && STREAMED_TYPE.test(headers['content-type'] ?? '')
  );
}

export class StreamRecorder {
  bytes = 0;
  readonly #streams = new Map<number, Stream>();

  constructor(private readonly controlled: ControlledTab) {}

  /** Call it just before the page gets the response's headers. */
  async begin(hop: Hop, recorded: Recorded): Promise<void> {
    this.#streams.set(recorded.index, { ...hop, recorded, chunks: [], due: undefined, heardAt: performance.now() });
    await this.controlled.callFrame(hop.frameId, 'expectStream', hop.url, recorded.index);
  }

  hear(notice: Notice & { kind: 'stream-open' | 'chunk' }): void {
    const stream = this.#streams.get(notice.stream);
    if (!stream) return;
    if (notice.kind === 'stream-open') return this.controlled.requests.park(stream.request, true);
    const chunk = Buffer.from(notice.data, 'base64');
    stream.chunks.push(chunk);
    stream.due = { bytes: (stream.due?.bytes ?? 0) + chunk.length, end: notice.end };
    stream.heardAt = performance.now();
    this.bytes += chunk.length;
  }

  /** The requests of the streams that are still running. */
  running(): Recorded[] {
    const isRunning = ({ due, heardAt }: Stream): boolean =>
      due !== undefined || performance.now() - heardAt < PAUSE_MS;
    return [...this.#streams.values()].filter(isRunning).map(({ recorded }) => recorded);
  }

  /** Gives each stream's reader what has come, after `log` has heard of it. */
  async deliverDue(log: (request: number, part: StreamPart) => void): Promise<void> {
    for (const [index, stream] of [...this.#streams]) {
      const { due } = stream;
      if (!due || this.controlled.tabs.dialog) continue;
      stream.due = undefined;
      if (due.end) {
        store(stream);
        this.#streams.delete(index);
      }
      log(index, due);
      await this.controlled.callFrame(stream.frameId, 'deliverChunk', index, due);
      await this.controlled.quiet();
    }
  }

  /** Keeps what each stream has sent so far, since the capture may end before it does. */
  storeAll(): void {
    for (const stream of this.#streams.values()) store(stream);
  }
}

function store({ recorded, chunks }: Stream): void {
  if (recorded.response) recorded.response.body = Buffer.concat(chunks);
}
