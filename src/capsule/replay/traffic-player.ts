/** Answers each request of a replay: from the capsule, from a new build, or by letting it out to a live server. */
import type { Protocol } from 'devtools-protocol';
import type { Tap } from '../../browser/network/request-gate.js';
import type { StreamPart } from '../../protocol/capsule/clockwork.js';
import type { RecordedResponse } from '../file/draft.js';
import type { CapsuleArchive, Exchange } from '../file/format.js';
import { isScripted, requestHash, requestIn, type SentRequest } from '../file/request-key.js';
import type { ControlledTab } from '../tab/controlled-tab.js';
import { type Answer, abort, type Hop, ResponseQueue } from '../tab/response-queue.js';
import type { FrontEnd } from './new-build/front-end.js';
import { bodyOf } from './new-build/recorded-code.js';
import { RequestMatcher } from './request-matcher.js';

export interface TrafficRules {
  isLive: ((url: string) => boolean) | undefined;
  frontEnd: FrontEnd | undefined;
  /** Whether requests are matched as a new build's are, although the recorded code runs. */
  isAltered: boolean;
  /** Whether a request that the capsule lacks goes to the network. */
  continuesUnmatched: boolean;
  /** Whether the session has tabs of its own, whose requests go to the network. */
  sparesOtherTabs: boolean;
}

/** One request of the replay, and what became of it. */
export interface Played extends Hop {
  sent: SentRequest;
  timestamp: number;
  exchange?: Exchange | undefined;
  /** Set where the capture did not make this request, or not so often. */
  isUnmatched?: boolean;
  /** Set where it repeats one that was made in the same instant. */
  isRepeat?: boolean;
  /** Whether it waited for its exchange's entry in the log. */
  wasHeld?: boolean;
  /** Who answered, and before which step. */
  answer?: { step: number } & ({ from: 'capsule' | 'network' } | { from: 'build'; response: RecordedResponse });
}

/** These would make the browser call out, or remember the host. */
const DROPPED_HEADERS = /^(set-cookie|alt-svc|nel|report-to|reporting-endpoints|strict-transport-security)$/;
/** The stored body is whole and decoded, so these are given only to scripts, which can read them. */
const FRAMING_HEADERS = /^(content-(encoding|length)|transfer-encoding)$/;
/** The browser asks for icons, manifests and the like when it sees fit. */
const REPORTED = new Set(['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch']);
const REPORTED_WHILE_SHOWN = new Set(['Image', 'Font']);

export function isReported({ request: { type = '', orphaned } }: Played): boolean {
  return REPORTED.has(type) || (REPORTED_WHILE_SHOWN.has(type) && !orphaned);
}

export class TrafficPlayer {
  readonly queue: ResponseQueue;
  /** In the order asked for. */
  readonly played: Played[] = [];
  readonly #matcher: RequestMatcher;
  /** The indexes of the exchanges whose answers the log has yet to give. */
  readonly #logged: Set<number>;
  readonly #held = new Map<number, Played[]>();
  /** Scripts' requests that have no place in the log. The page may yet abort them, so they wait for its next quiet. */
  #strays: Played[] = [];
  #answered: Played[] = [];
  #unmatched: Played[] = [];
  /** By the exchange's index: the requests that read its body as a stream. */
  readonly #streams = new Map<number, Played[]>();
  #step = 0;
  #isFree = false;

  constructor(
    private readonly controlled: ControlledTab,
    private readonly archive: CapsuleArchive,
    private readonly rules: TrafficRules,
  ) {
    this.queue = new ResponseQueue(controlled);
    this.#matcher = new RequestMatcher(archive, this.isNewBuild);
    this.#logged = new Set(archive.manifest.log.flatMap((entry) => (entry.kind === 'response' ? entry.request : [])));
  }

  get isNewBuild(): boolean {
    return Boolean(this.rules.isLive || this.rules.frontEnd || this.rules.isAltered);
  }

  /** Whether a step's traffic is compared without this exchange. */
  readonly isUncompared = (exchange: Exchange): boolean =>
    Boolean(this.rules.isLive?.(exchange.url) || this.rules.frontEnd?.serves(exchange, exchange)) ||
    this.#matcher.repeats.has(exchange);

  readonly tap: Tap = (cdp, paused) => {
    const { queue } = this;
    const hop = queue.hop(cdp, paused);
    if (this.rules.sparesOtherTabs && this.controlled.tabs.isElsewhere(cdp))
      return void queue.pass(hop, () => toNetwork(hop));
    if (hop.request.ended) return void queue.pass(hop, () => abort(hop));
    const sent = requestIn(paused);
    sent.url = this.rules.frontEnd?.asRecorded(sent.url) ?? sent.url;
    const played: Played = { ...hop, sent, timestamp: this.controlled.at };
    if (!this.#isFree) this.played.push(played);
    const ready = this.#answerFor(played);
    const { exchange } = played;
    if (!ready) return queue.park(played);
    const answer: Answer = async () => (await ready)();

    if (exchange && this.#logged.has(exchange.index)) {
      this.#held.set(exchange.index, [...(this.#held.get(exchange.index) ?? []), played]);
      queue.park(played, answer);
    } else if (!exchange && isScripted(sent) && !this.#isFree) {
      this.#strays.push(played);
      queue.park(played, answer);
    } else if (sent.resourceType === 'Script') queue.inLine(played, ready);
    else void ready.then((given) => queue.pass(played, given));
  };

  /** Gives a logged answer, or lets it through at once should the page ask for it later. */
  async deliver(index: number): Promise<void> {
    const held = this.#held.get(index) ?? [];
    this.#held.delete(index);
    this.#logged.delete(index);
    const waiting = held.filter(({ request }) => !request.ended);
    for (const [place, played] of waiting.entries()) {
      played.wasHeld = true;
      played.isRepeat = place > 0;
      if (place > 0 && !(this.isNewBuild && played.sent.method === 'GET')) this.#noteUnmatched(played);
      await this.queue.release(played);
      if (place < waiting.length - 1) await this.controlled.quiet();
    }
    for (const played of held) await this.queue.release(played);
  }

  async deliverChunk(index: number, part: StreamPart): Promise<void> {
    for (const played of this.#streams.get(index) ?? [])
      await this.controlled.callFrame(played.frameId, 'deliverChunk', this.played.indexOf(played), part);
  }

  /** Ends the requests that have no place in the log. Says whether there were any. */
  async endStrays(): Promise<boolean> {
    const strays = this.#strays.splice(0);
    for (const played of strays) await this.queue.release(played);
    return strays.length > 0;
  }

  /** What was answered and what was not found since the last step. */
  closeStep(): { answered: Played[]; unmatched: Played[] } {
    this.#step++;
    return { answered: this.#answered.splice(0), unmatched: this.#unmatched.splice(0).filter(isReported) };
  }

  /** From now on each request gets its answer at once, as often as it is made. */
  async runFreely(): Promise<void> {
    this.#isFree = true;
    this.#logged.clear();
    await this.queue.releaseAll();
  }

  /** Undefined for a request that the capture never saw answered. */
  #answerFor(played: Played): Promise<Answer> | undefined {
    const { isLive, frontEnd } = this.rules;
    const { sent } = played;
    const isOut = Boolean(isLive?.(sent.url));
    const isSame = this.#match(played, !isOut && !frontEnd?.serves(sent));
    const { exchange } = played;
    if (isOut) return Promise.resolve(() => this.#fromNetwork(played));
    if (frontEnd?.serves(sent, exchange)) {
      const fetched = frontEnd.fetch(sent, exchange);
      this.controlled.waitFor(fetched);
      return fetched.then((response) => {
        if (response) return () => this.#fromBuild(played, response);
        if (!exchange) this.#noteUnmatched(played);
        return () => this.#fromCapsule(played);
      });
    }
    if (!isSame) this.#noteUnmatched(played);
    if (exchange && !exchange.response && !exchange.error) return undefined;
    return Promise.resolve(() => this.#fromCapsule(played));
  }

  /** Gives the request its exchange, and says whether the capture made the very same one. */
  #match(played: Played, mayDiffer: boolean): boolean {
    const { sent, timestamp } = played;
    if (this.#isFree) {
      played.exchange = this.#matcher.latest(sent);
      return true;
    }
    // An effect that is run twice asks twice, and may abort its first request. Both then wait for one answer.
    const twin = [...this.#held.values()]
      .flat()
      .find(
        (each) =>
          each.timestamp === timestamp && each.url === played.url && requestHash(each.sent) === requestHash(sent),
      );
    if (twin?.exchange && !this.#matcher.hasAnother(sent, twin.exchange)) {
      played.exchange = twin.exchange;
      return true;
    }
    const match = this.#matcher.take(sent, this.#step, mayDiffer);
    played.exchange = match?.exchange;
    return match?.fit === 'same';
  }

  #noteUnmatched(played: Played): void {
    played.isUnmatched = true;
    if (!this.#isFree) this.#unmatched.push(played);
  }

  #noteAnswer(played: Played, answer: NonNullable<Played['answer']>): void {
    if (this.#isFree || played.request.ended) return;
    played.answer = answer;
    this.#answered.push(played);
  }

  #fromNetwork(played: Played): Promise<unknown> {
    this.#noteAnswer(played, { from: 'network', step: this.#step });
    return toNetwork(played);
  }

  #fromBuild(played: Played, response: RecordedResponse): Promise<unknown> {
    // To the page, a file that the build names by its own origin is from another site.
    const allowed = played.url !== played.sent.url && { 'access-control-allow-origin': '*' };
    const given = { ...response, headers: { ...response.headers, ...allowed } };
    this.#noteAnswer(played, { from: 'build', response: given, step: this.#step });
    return fulfil(played, given);
  }

  async #fromCapsule(played: Played): Promise<unknown> {
    const { cdp, requestId, exchange } = played;
    if (!exchange && this.rules.continuesUnmatched) return toNetwork(played);
    if (!exchange) return cdp.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    this.#noteAnswer(played, { from: 'capsule', step: this.#step });
    const { response, error } = exchange;
    // A request that comes after its place in the log has missed some of the pieces, and gets the body whole.
    if (exchange.streamed && played.wasHeld && played.request.type === 'Fetch') {
      this.#streams.set(exchange.index, [...(this.#streams.get(exchange.index) ?? []), played]);
      await this.controlled.callFrame(played.frameId, 'expectStream', played.url, this.played.indexOf(played));
    }
    if (response) return fulfil(played, { cookies: [], ...response, body: bodyOf(this.archive, exchange) });
    const errorReason = (error?.errorText ?? 'Failed') as Protocol.Network.ErrorReason;
    return cdp.send('Fetch.failRequest', { requestId, errorReason });
  }
}

function toNetwork({ cdp, requestId }: Hop): Promise<unknown> {
  return cdp.send('Fetch.continueRequest', { requestId });
}

function fulfil(
  { cdp, requestId, sent }: Played,
  response: Omit<RecordedResponse, 'cookies'> & { cookies: string[] | undefined },
): Promise<unknown> {
  const headers = Object.entries(response.headers).filter(
    ([name]) => !DROPPED_HEADERS.test(name) && (isScripted(sent) || !FRAMING_HEADERS.test(name)),
  );
  const cookies = (response.cookies ?? []).map((line) => ['set-cookie', line]);
  return cdp.send('Fetch.fulfillRequest', {
    requestId,
    responseCode: response.status,
    responsePhrase: response.statusText || ' ',
    responseHeaders: [...headers, ...cookies].map(([name = '', value = '']) => ({ name, value })),
    body: response.body.toString('base64'),
  });
}
