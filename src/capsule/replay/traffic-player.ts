/** Answers each request of a replay from the capsule. Only those that `isLive` names leave the browser. */
import type { Protocol } from 'devtools-protocol';
import type { Tap } from '../../browser/request-gate.js';
import type { CapsuleArchive, Exchange } from '../file/format.js';
import { headOf, isScripted, requestHash, requestIn, type SentRequest, sortedUrl } from '../file/request-key.js';
import { fits } from '../file/wildcard.js';
import type { ControlledTab } from '../tab/controlled-tab.js';
import { type Answer, type Hop, ResponseQueue } from '../tab/response-queue.js';

export interface TrafficRules {
  isLive(url: string): boolean;
  /** Whether a request that the capsule lacks goes to the network. */
  continuesUnmatched: boolean;
}

/** These would make the browser call out, or remember the host. */
const DROPPED_HEADERS = /^(set-cookie|alt-svc|nel|report-to|reporting-endpoints|strict-transport-security)$/;
/** The stored body is whole and decoded, so these are given only to scripts, which can read them. */
const FRAMING_HEADERS = /^(content-(encoding|length)|transfer-encoding)$/;
/** The browser asks for icons, manifests and the like when it sees fit. */
const REPORTED = new Set(['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch']);
const REPORTED_WHILE_SHOWN = new Set(['Image', 'Font']);

export class TrafficPlayer {
  readonly queue: ResponseQueue;
  readonly #byHash = new Map<string, Exchange[]>();
  readonly #redacted: Exchange[] = [];
  readonly #used = new Set<Exchange>();
  /** The indexes of the exchanges whose answers the log gives. */
  readonly #logged: Set<number>;
  readonly #held = new Map<number, Hop>();
  /** Scripts' requests that have no place in the log. The page may yet abort them, so they wait for its next quiet. */
  #strays: Hop[] = [];
  #answered: Exchange[] = [];
  #unmatched: (Hop & { asked: SentRequest })[] = [];

  constructor(
    controlled: ControlledTab,
    private readonly archive: CapsuleArchive,
    private readonly rules: TrafficRules,
  ) {
    const { networkTranscript, log } = archive.manifest;
    this.queue = new ResponseQueue(controlled);
    this.#logged = new Set(log.flatMap((entry) => (entry.kind === 'response' ? entry.request : [])));
    for (const exchange of networkTranscript.entries) {
      const alike = this.#byHash.get(exchange.requestHash) ?? [];
      this.#byHash.set(exchange.requestHash, alike);
      (exchange.redacted ? this.#redacted : alike).push(exchange);
    }
  }

  readonly tap: Tap = (cdp, paused) => {
    const { queue } = this;
    const [hop, asked] = [queue.hop(cdp, paused), requestIn(paused)];
    const exchange = this.#match(asked);
    const isLive = this.rules.isLive(asked.url);
    if (!exchange && !isLive) this.#unmatched.push({ ...hop, asked });
    const { requestId } = hop;
    let answer: Answer;
    if (isLive || (!exchange && this.rules.continuesUnmatched))
      answer = () => cdp.send('Fetch.continueRequest', { requestId });
    else if (!exchange) answer = () => cdp.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    else if (exchange.response || exchange.error) answer = () => this.#answer(hop, exchange);
    else return queue.park(hop);

    if (exchange && this.#logged.has(exchange.index)) {
      this.#held.set(exchange.index, hop);
      queue.park(hop, answer);
    } else if (!exchange && isScripted(asked)) {
      this.#strays.push(hop);
      queue.park(hop, answer);
    } else if (asked.resourceType === 'Script') queue.inLine(hop, Promise.resolve(answer));
    else void queue.pass(hop, answer);
  };

  /** Gives a logged answer, or lets it through at once should the page ask for it later. */
  async deliver(index: number): Promise<void> {
    const hop = this.#held.get(index);
    this.#held.delete(index);
    this.#logged.delete(index);
    if (hop) await this.queue.release(hop);
  }

  /** Ends the requests that have no place in the log. Says whether there were any. */
  async endStrays(): Promise<boolean> {
    const strays = this.#strays.splice(0);
    for (const hop of strays) await this.queue.release(hop);
    return strays.length > 0;
  }

  /** What was answered and what was not found since the last step. */
  closeStep(): { answered: Exchange[]; unmatched: SentRequest[] } {
    const unmatched = this.#unmatched
      .splice(0)
      .filter(
        ({ request: { type = '', orphaned } }) => REPORTED.has(type) || (REPORTED_WHILE_SHOWN.has(type) && !orphaned),
      );
    return { answered: this.#answered.splice(0), unmatched: unmatched.map(({ asked }) => asked) };
  }

  /** The first of its kind that has not been used. What no script waits for may be fetched once more. */
  #match(asked: SentRequest): Exchange | undefined {
    const alike = [
      ...(this.#byHash.get(requestHash(asked)) ?? []),
      ...this.#redacted.filter((each) => this.#fits(each, asked)),
    ];
    const usable = isScripted(asked) ? alike : alike.filter(({ response, error }) => response || error);
    const exchange =
      usable.find((each) => !this.#used.has(each)) ?? (isScripted(asked) ? undefined : (usable.at(-1) ?? alike[0]));
    if (exchange) this.#used.add(exchange);
    return exchange;
  }

  #fits(exchange: Exchange, asked: SentRequest): boolean {
    const body = this.archive.files.get(exchange.postData ?? '')?.toString('latin1') ?? '';
    return (
      headOf(exchange) === headOf(asked) &&
      fits(sortedUrl(exchange.url), sortedUrl(asked.url)) &&
      fits(body, asked.body?.toString('latin1') ?? '')
    );
  }

  #answer({ cdp, requestId }: Hop, exchange: Exchange): Promise<unknown> {
    if (exchange.step !== undefined) this.#answered.push(exchange);
    const { response, error } = exchange;
    if (!response)
      return cdp.send('Fetch.failRequest', {
        requestId,
        errorReason: error?.errorText as Protocol.Network.ErrorReason,
      });
    const headers = Object.entries(response.headers).filter(
      ([name]) => !DROPPED_HEADERS.test(name) && (isScripted(exchange) || !FRAMING_HEADERS.test(name)),
    );
    const cookies = (response.cookies ?? []).map((line) => ['set-cookie', line]);
    return cdp.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: response.status,
      responsePhrase: response.statusText || ' ',
      responseHeaders: [...headers, ...cookies].map(([name = '', value = '']) => ({ name, value })),
      body: this.archive.files.get(response.body)?.toString('base64') ?? '',
    });
  }
}
