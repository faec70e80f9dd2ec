/** Records each request of a capture, and holds back the answers that scripts wait for. */
import type { Protocol } from 'devtools-protocol';
import { type CdpSession, ignoreGone } from '../../browser/cdp.js';
import type { Tap } from '../../browser/network/request-gate.js';
import { shorten } from '../../protocol/text.js';
import type { Recorded } from '../file/draft.js';
import { DIGESTED_TYPES } from '../file/format.js';
import { isScripted, lowerCased, requestIn, withoutQuery } from '../file/request-key.js';
import type { ControlledTab } from '../tab/controlled-tab.js';
import { type Answer, type Hop, ResponseQueue } from '../tab/response-queue.js';
import { isStream, StreamRecorder } from './stream-recorder.js';

interface Flight extends Hop {
  recorded: Recorded;
  onAnswer?(answer: Answer): void;
}

const MAX_BODY_BYTES = 50_000_000;

export class TrafficRecorder {
  readonly recorded: Recorded[] = [];
  readonly queue: ResponseQueue;
  readonly streams: StreamRecorder;
  #bytes = 0;
  /** By the gate's id: those that the server has yet to answer in full. */
  readonly #flying = new Map<string, Flight>();
  /** Answered by the server and not yet given to the page, oldest first. */
  readonly #arrived: Flight[] = [];
  #answered: Flight[] = [];

  constructor(
    private readonly controlled: ControlledTab,
    private readonly warn: (warning: string) => void,
  ) {
    this.queue = new ResponseQueue(controlled);
    this.streams = new StreamRecorder(controlled);
  }

  get bytes(): number {
    return this.#bytes + this.streams.bytes;
  }

  readonly tap: Tap = (cdp, paused) => {
    const { requestId, responseStatusCode, responseErrorReason } = paused;
    if (responseStatusCode === undefined && !responseErrorReason) return this.#send(cdp, paused);
    const flight = this.#flying.get(requestId);
    if (flight) void this.#receive(flight, paused);
    else cdp.send('Fetch.continueRequest', { requestId }).catch(ignoreGone);
  };

  /** The requests that the page still waits for, without their queries, so that a long poll keeps its name. */
  open(): string[] {
    const waiting = [...this.#flying.values(), ...this.#arrived].filter(
      ({ request }) => request.type && !request.ended,
    );
    return waiting
      .map(({ recorded }) => recorded)
      .filter(isScripted)
      .map(nameOf);
  }

  /** The streamed responses that are still coming. */
  streaming(): string[] {
    return this.streams.running().map(nameOf);
  }

  /** Gives the page the oldest answer that has come, after `log` has heard which. Says whether there was one. */
  async deliverNext(log: (request: number) => void): Promise<boolean> {
    const flight = this.#arrived.shift();
    if (!flight) return false;
    const { request, recorded } = flight;
    if (request.type && !request.ended && this.queue.isParked(flight)) log(recorded.index);
    await this.queue.release(flight);
    return true;
  }

  get waiting(): number {
    return this.#arrived.length;
  }

  /** Puts what has been answered since the last step into this one's digest. */
  closeStep(step: number): void {
    for (const { recorded, request } of this.#answered)
      if (DIGESTED_TYPES.has(request.type ?? '')) recorded.step = step;
    this.#answered = [];
    this.streams.storeAll();
  }

  #send(cdp: CdpSession, paused: Protocol.Fetch.RequestPausedEvent): void {
    const recorded = { ...requestIn(paused), index: this.recorded.length, timestamp: this.controlled.at };
    const flight: Flight = { ...this.queue.hop(cdp, paused), recorded };
    flight.request.cookies = [];
    this.recorded.push(recorded);
    this.#bytes += recorded.body?.length ?? 0;
    this.#flying.set(flight.requestId, flight);
    if (isScripted(recorded)) this.queue.park(flight);
    if (recorded.resourceType === 'Script') {
      const answer = new Promise<Answer>((resolve) => {
        flight.onAnswer = resolve;
      });
      this.queue.inLine(flight, answer);
    }
    cdp.send('Fetch.continueRequest', { requestId: flight.requestId, interceptResponse: true }).catch(ignoreGone);
  }

  async #receive(flight: Flight, paused: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const { cdp, requestId, recorded, request } = flight;
    const outcome = await this.#outcomeOf(flight, paused);
    this.#flying.delete(requestId);
    const answer: Answer = async () => {
      // A request that the page has given up on stays unanswered in a replay too.
      if (outcome && !request.ended) {
        Object.assign(recorded, outcome);
        if (recorded.resourceType !== 'Preflight') this.#answered.push(flight);
        if (outcome.streamed) await this.streams.begin(flight, recorded);
      }
      return cdp.send('Fetch.continueRequest', { requestId });
    };
    if (flight.onAnswer) return flight.onAnswer(answer);
    if (!isScripted(recorded) || !outcome || isRedirect(paused)) return this.queue.pass(flight, answer);
    this.queue.park(flight, answer);
    this.#arrived.push(flight);
  }

  /** Undefined for what is not stored. */
  async #outcomeOf(
    { cdp, requestId, recorded, request }: Flight,
    paused: Protocol.Fetch.RequestPausedEvent,
  ): Promise<Partial<Recorded> | undefined> {
    const { responseErrorReason, responseStatusCode: status = 0, responseStatusText: statusText = '' } = paused;
    if (responseErrorReason) return { error: { errorText: responseErrorReason } };
    const pairs = (paused.responseHeaders ?? []).map(({ name, value }): [string, string] => [name, value]);
    const headers = lowerCased(pairs);
    // An EventSource's events are logged one by one, from the page.
    if ((request.type ?? recorded.resourceType) === 'EventSource') return undefined;
    if (!request.type && recorded.headers.accept === 'text/event-stream') return undefined;
    if (
      Number(headers['content-length']) > MAX_BODY_BYTES ||
      (recorded.resourceType === 'Media' && !headers['content-length'])
    )
      return void this.warn(`${shorten(recorded.url, 200)} is not stored: a body has ${MAX_BODY_BYTES} bytes at most.`);
    const head = { status, statusText, headers, cookies: request.cookies ?? [] };
    if (request.type === 'Fetch' && recorded.method !== 'HEAD' && isStream(head))
      return { response: { ...head, body: Buffer.alloc(0) }, streamed: true };
    const read = isRedirect(paused)
      ? { body: '', base64Encoded: true }
      : await cdp.send('Fetch.getResponseBody', { requestId }).catch(ignoreGone);
    if (!read) return { error: { errorText: 'Failed' } };
    const body = Buffer.from(read.body, read.base64Encoded ? 'base64' : 'utf8');
    this.#bytes += body.length;
    return { response: { ...head, body } };
  }
}

function nameOf({ method, url }: Recorded): string {
  return `${method} ${shorten(withoutQuery(url), 200)}`;
}

function isRedirect({ responseStatusCode = 0, responseHeaders = [] }: Protocol.Fetch.RequestPausedEvent): boolean {
  return (
    [301, 302, 303, 307, 308].includes(responseStatusCode) &&
    responseHeaders.some(({ name }) => /^location$/i.test(name))
  );
}
