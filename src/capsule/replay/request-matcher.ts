/** Finds the recorded exchange that answers a request. */
import { isDeepStrictEqual } from 'node:util';
import type { CapsuleArchive, Exchange } from '../file/format.js';
import { headOf, isScripted, requestHash, type SentRequest, sortedUrl, withoutQuery } from '../file/request-key.js';
import { fits } from '../file/wildcard.js';

export interface Match {
  exchange: Exchange;
  /** `other` is a request that the capture did not make, which gets the nearest answer so that the replay can go on. */
  fit: 'same' | 'other';
}

const isAnswered = ({ response, error }: Exchange): boolean => Boolean(response || error);
const instantOf = ({ requestHash: hash, timestamp }: Exchange): string => `${hash} ${timestamp}`;

function jsonIn(body: Buffer | undefined): unknown {
  try {
    return JSON.parse(String(body));
  } catch {
    // It is not JSON, so it equals no other body.
    return Symbol('not JSON');
  }
}

export class RequestMatcher {
  /** Requests that the capture made twice in one instant, and that a replay need make only once. */
  readonly repeats = new Set<Exchange>();
  readonly #byHash = new Map<string, Exchange[]>();
  readonly #redacted: Exchange[] = [];
  readonly #used = new Set<Exchange>();
  readonly #stepTimes: number[];

  /** @param isNewBuild whether other code than the recorded makes the requests */
  constructor(
    private readonly archive: CapsuleArchive,
    private readonly isNewBuild: boolean,
  ) {
    const { networkTranscript, log } = archive.manifest;
    this.#stepTimes = log.filter(({ kind }) => kind === 'step').map(({ at }) => at);
    const answered = networkTranscript.entries.filter(isAnswered);
    const firstOf = new Map(answered.toReversed().map((each) => [instantOf(each), each]));
    for (const exchange of networkTranscript.entries) {
      const first = firstOf.get(instantOf(exchange));
      // Whether a request that is aborted at once gets as far as the network is a matter of chance.
      const isSpare = !isAnswered(exchange) || (isNewBuild && exchange.method === 'GET');
      if (first && first !== exchange && isScripted(exchange) && isSpare) {
        this.repeats.add(exchange);
        continue;
      }
      const alike = this.#byHash.get(exchange.requestHash) ?? [];
      this.#byHash.set(exchange.requestHash, alike);
      (exchange.redacted ? this.#redacted : alike).push(exchange);
    }
  }

  /** Whether the capture made this request once more in the instant of `earlier`. */
  hasAnother(request: SentRequest, earlier: Exchange): boolean {
    return this.#alike(request).some((each) => !this.#used.has(each) && each.timestamp === earlier.timestamp);
  }

  /** The first of its kind that has not been used. What no script waits for may be fetched once more. */
  take(request: SentRequest, step: number, mayDiffer: boolean): Match | undefined {
    const alike = this.#alike(request);
    const match =
      mayDiffer && this.isNewBuild && isScripted(request)
        ? this.#nearest(request, alike, step)
        : this.#next(request, alike);
    if (match) this.#used.add(match.exchange);
    return match;
  }

  #next(request: SentRequest, alike: Exchange[]): Match | undefined {
    const usable = isScripted(request) ? alike : alike.filter(isAnswered);
    const again = isScripted(request) ? undefined : (usable.at(-1) ?? alike[0]);
    const exchange = usable.find((each) => !this.#used.has(each)) ?? again;
    return exchange && { exchange, fit: 'same' };
  }

  /** The answer that this request had last, for a page that has left the log behind. */
  latest(request: SentRequest): Exchange | undefined {
    const answered = this.#alike(request).filter(isAnswered);
    const exchange = answered.find((each) => !this.#used.has(each)) ?? answered.at(-1);
    if (exchange) this.#used.add(exchange);
    return exchange;
  }

  /** A request too many or too few must not shift the answers of the steps that follow. */
  #nearest(request: SentRequest, alike: Exchange[], step: number): Match | undefined {
    const isOfStep = (each: Exchange): boolean => !this.#used.has(each) && this.#stepOf(each) === step;
    const toSamePath = (): Exchange[] =>
      this.archive.manifest.networkTranscript.entries.filter(
        (each) =>
          isOfStep(each) &&
          isScripted(each) &&
          !this.repeats.has(each) &&
          each.method === request.method &&
          withoutQuery(each.url) === withoutQuery(request.url),
      );
    const same =
      alike.find(isOfStep) ??
      toSamePath().find((each) => this.#hasSameJson(each, request)) ??
      alike.findLast((each) => !this.#used.has(each) && this.#stepOf(each) < step);
    if (same) return { exchange: same, fit: 'same' };
    const other = toSamePath()[0] ?? alike.findLast((each) => this.#used.has(each) && isAnswered(each));
    if (other) return { exchange: other, fit: 'other' };
    return this.#next(request, alike);
  }

  #stepOf({ timestamp }: Exchange): number {
    const step = this.#stepTimes.findIndex((at) => at >= timestamp);
    return step < 0 ? this.#stepTimes.length : step;
  }

  #alike(request: SentRequest): Exchange[] {
    const body = request.body?.toString('latin1') ?? '';
    const redacted = this.#redacted.filter(
      (each) => this.#hasSameHead(each, request) && fits(this.#bodyOf(each)?.toString('latin1') ?? '', body),
    );
    return [...(this.#byHash.get(requestHash(request)) ?? []), ...redacted];
  }

  #hasSameHead(exchange: Exchange, request: SentRequest): boolean {
    return headOf(exchange) === headOf(request) && fits(sortedUrl(exchange.url), sortedUrl(request.url));
  }

  /** No back end notices the order of an object's keys. */
  #hasSameJson(exchange: Exchange, request: SentRequest): boolean {
    return (
      this.#hasSameHead(exchange, request) && isDeepStrictEqual(jsonIn(this.#bodyOf(exchange)), jsonIn(request.body))
    );
  }

  #bodyOf({ postData = '' }: Exchange): Buffer | undefined {
    return this.archive.files.get(postData);
  }
}
