/** Altered copies of a capsule. Each holds one answer back, and looks at the page before and after giving it. */
import { type ActEntry, type CapsuleArchive, type Entry, type Exchange, sha256 } from '../capsule/file/format.js';
import { isScripted } from '../capsule/file/request-key.js';
import type { FlowAction, FlowRequest } from './flow.js';
import { atAnyTime, isWrite, keyOf, sentOf } from './requests.js';

export type Failure = 500 | 401 | 'network';

/** The labels of a variant's steps. */
export const LOOKS = {
  before: 'before the action',
  older: 'after the older action',
  waiting: 'before the answer',
  answered: 'just after the answer',
  meanwhile: 'a little later',
  settled: 'long afterwards',
} as const;

/** Long enough for a spinner that is shown with a delay. */
const WAIT_MS = 500;
const SECOND_PRESS_MS = 150;
const ANSWERED_MS = [20, 50, 100, 200, 400];
/** A watched run still waits when a plain one has shown its answer, so the two differ by the answer alone. */
const WATCHED_WAIT_MS = WAIT_MS + 1 + Math.max(...ANSWERED_MS);
/** The clock stops at each, since a retry is answered only between its moves. */
const LATER_SECONDS = [1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 25, 30, 35, 40, 50, 60, 80, 100];
/** A close watch also looks at these, for a message that comes late and goes again. */
const WATCHED_SECONDS = [1.5, 3, 5, 8, 10, 12, 16];
export const SETTLED_SECONDS = 120;
/** How long an app has to put right what a late answer did. */
const RACE_SECONDS = 10;
const STATUS_TEXTS = { 500: 'Internal Server Error', 401: 'Unauthorized' };

class Variant {
  readonly #log: Entry[] = [];
  readonly #labels: string[] = [];
  readonly #files: CapsuleArchive['files'];
  #exchanges: Exchange[];

  /**
   * @param last the action that it ends with
   * @param isWatched whether it has the looks that only a confirmation needs
   */
  constructor(
    private readonly archive: CapsuleArchive,
    private readonly last: FlowAction,
    private readonly isWatched = false,
  ) {
    const { log, networkTranscript } = archive.manifest;
    const endsAt = log[last.end]?.at ?? Infinity;
    // A later answer would tell of actions that have not happened.
    this.#exchanges = networkTranscript.entries
      .filter((each) => !isScripted(each) || each.timestamp < endsAt)
      .map((each) => {
        const url = isScripted(each) ? atAnyTime(each.url) : each.url;
        return url === each.url ? each : { ...each, url, redacted: true, requestHash: keyOf(sentOf(archive, each)) };
      });
    this.#files = new Map(archive.files);
  }

  get #now(): number {
    return this.#log.at(-1)?.at ?? this.archive.manifest.seeds.initialTime;
  }

  /** Takes over a part of the log, without its steps and without the answer to `held`. */
  copy(start: number, end: number, held?: FlowRequest): void {
    for (const entry of this.archive.manifest.log.slice(start, end)) {
      const isLeftOut = entry.kind === 'step' || (entry.kind === 'response' && entry.request === held?.exchange.index);
      this.#log.push(isLeftOut ? { kind: 'tick', at: entry.at } : entry);
    }
  }

  wait(ms: number): void {
    this.#log.push({ kind: 'tick', at: this.#now + ms });
  }

  act(act: ActEntry): void {
    this.#log.push({ ...act, at: this.#now + 1, seed: undefined });
  }

  look(label: string): void {
    this.#log.push({ kind: 'step', at: this.#now, tab: this.last.act.tab });
    this.#labels.push(label);
  }

  watch(label: string): void {
    if (this.isWatched) this.look(label);
  }

  answer({ exchange }: FlowRequest): void {
    const at = this.#now + 1;
    this.#log.push({ kind: 'response', at, request: exchange.index });
    for (const ms of ANSWERED_MS) this.#log.push({ kind: 'tick', at: at + ms });
    this.look(LOOKS.answered);
  }

  settle(until: number): void {
    const from = this.#now;
    for (const seconds of [...LATER_SECONDS.filter((each) => each < until), until]) {
      this.#log.push({ kind: 'tick', at: from + seconds * 1000 });
      if (WATCHED_SECONDS.includes(seconds)) this.watch(LOOKS.meanwhile);
    }
    this.look(LOOKS.settled);
  }

  /** Its retries fail too. A write that failed changed nothing, so what is read after it is what was read before. */
  fail(request: FlowRequest, failure: Failure): void {
    const { index } = request.exchange;
    const requestHash = this.#exchanges.find((each) => each.index === index)?.requestHash;
    const earlier = this.#exchanges.filter((each) => each.index < index && each.response);
    this.#exchanges = this.#exchanges.map((each) => {
      if (each.index < index) return each;
      if (each.requestHash === requestHash) return this.#failed(each, failure);
      if (!request.isWrite || isWrite(sentOf(this.archive, each))) return each;
      const before = earlier.findLast((other) => other.requestHash === each.requestHash);
      return before ? { ...each, response: before.response } : each;
    });
  }

  #failed(exchange: Exchange, failure: Failure): Exchange {
    if (failure === 'network') return { ...exchange, response: undefined, error: { errorText: 'ConnectionFailed' } };
    const statusText = STATUS_TEXTS[failure];
    const recorded = exchange.response?.headers ?? {};
    const isText = recorded['content-type']?.startsWith('text/');
    const content = Buffer.from(isText ? statusText : JSON.stringify({ error: statusText, message: statusText }));
    const bodyHash = sha256(content);
    const body = `network/${bodyHash}`;
    this.#files.set(body, content);
    const headers = {
      ...Object.fromEntries(Object.entries(recorded).filter(([name]) => name.startsWith('access-control-'))),
      'content-type': isText ? 'text/plain' : 'application/json',
    };
    return { ...exchange, response: { status: failure, statusText, headers, body, bodyHash } };
  }

  build(): CapsuleArchive {
    const { manifest } = this.archive;
    const steps = manifest.steps.slice(this.last.step, this.last.step + 1).flatMap((step) => {
      // The picture stays, since its absence says that the page shows a secret.
      const artifacts = { ...step.artifacts, domSnapshot: '', accessibilityYaml: '' };
      return this.#labels.map((label, index) => ({ ...step, index, label, artifacts, sent: [], warnings: [] }));
    });
    const networkTranscript = { ...manifest.networkTranscript, entries: this.#exchanges };
    return { manifest: { ...manifest, log: this.#log, steps, networkTranscript }, files: this.#files };
  }
}

/** Where an action's entries end, without the idle time before the next action. */
function busyEnd({ manifest: { log } }: CapsuleArchive, { start, end, requests }: FlowAction): number {
  const lastSentAt = requests.at(-1)?.exchange.timestamp ?? 0;
  const isBusy = ({ kind, at }: Entry): boolean => (kind !== 'tick' && kind !== 'step') || at <= lastSentAt;
  return start + log.slice(start, end).findLastIndex(isBusy) + 1;
}

/** The request is answered after a short wait: with a failure, or without one as in the capture. */
export function failing(
  archive: CapsuleArchive,
  request: FlowRequest,
  failure?: Failure,
  isWatched = false,
): CapsuleArchive {
  const variant = new Variant(archive, request.action, isWatched);
  if (failure) variant.fail(request, failure);
  variant.copy(0, request.action.start);
  variant.watch(LOOKS.before);
  variant.copy(request.action.start, busyEnd(archive, request.action), request);
  variant.wait(isWatched ? WATCHED_WAIT_MS : WAIT_MS);
  variant.look(LOOKS.waiting);
  variant.answer(request);
  variant.settle(SETTLED_SECONDS);
  return variant.build();
}

/** With `isLate`, the request is answered after the newer action's requests. Without, in its recorded place. */
export function racing(
  archive: CapsuleArchive,
  request: FlowRequest,
  newer: FlowAction,
  isLate: boolean,
): CapsuleArchive {
  const variant = new Variant(archive, newer);
  const held = isLate ? request : undefined;
  variant.copy(0, request.action.end, held);
  variant.look(LOOKS.older);
  variant.copy(request.action.end, busyEnd(archive, newer), held);
  variant.wait(WAIT_MS);
  variant.look(LOOKS.waiting);
  variant.answer(request);
  variant.settle(RACE_SECONDS);
  return variant.build();
}

/** `press` is done while the request waits for its answer. */
export function repeating(archive: CapsuleArchive, request: FlowRequest, press: ActEntry): CapsuleArchive {
  const variant = new Variant(archive, request.action);
  const answer = archive.manifest.log.findIndex(
    (entry) => entry.kind === 'response' && entry.request === request.exchange.index,
  );
  variant.copy(0, Math.min(answer + 1, request.action.end), request);
  variant.wait(SECOND_PRESS_MS);
  variant.act(press);
  variant.wait(WAIT_MS);
  variant.answer(request);
  return variant.build();
}
