/** What recording and replaying a tab's requests have in common: which answers are held back, and in what order. */
import type { Protocol } from 'devtools-protocol';
import { SerialQueue } from '../../async/queue.js';
import { type CdpSession, ignoreGone } from '../../browser/cdp.js';
import type { ControlledTab } from './controlled-tab.js';
import type { PageRequest } from './pending-requests.js';

/** One hop of a request, stopped at the gate. */
export interface Hop {
  cdp: CdpSession;
  requestId: string;
  frameId: string;
  url: string;
  request: PageRequest;
}

export type Answer = () => Promise<unknown>;

export function abort({ cdp, requestId }: Hop): Promise<unknown> {
  return cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
}

export class ResponseQueue {
  readonly #parked = new Map<Hop, Answer | undefined>();
  /** URLs of synchronous requests that have yet to reach the gate. */
  readonly #direct: string[] = [];
  readonly #lined = new WeakSet<PageRequest>();
  readonly #scripts = new SerialQueue();

  constructor(private readonly controlled: ControlledTab) {}

  hop(cdp: CdpSession, { requestId, networkId, frameId, request }: Protocol.Fetch.RequestPausedEvent): Hop {
    return { cdp, requestId, frameId, url: request.url, request: this.controlled.requests.get(networkId ?? requestId) };
  }

  /** Lets the page's clock run while this hop waits. With `answer`, `release` can end the wait. */
  park(hop: Hop, answer?: Answer): void {
    const direct = this.#direct.indexOf(hop.url);
    if (answer && direct >= 0) {
      this.#direct.splice(direct, 1);
      return void this.pass(hop, answer);
    }
    this.#parked.set(hop, answer);
    this.controlled.requests.park(hop.request, true);
  }

  isParked(hop: Hop): boolean {
    return this.#parked.has(hop);
  }

  async release(hop: Hop): Promise<void> {
    const answer = this.#parked.get(hop);
    if (answer) await this.pass(hop, answer);
  }

  async pass(hop: Hop, answer: Answer): Promise<void> {
    this.#parked.delete(hop);
    this.controlled.requests.park(hop.request, false);
    await answer().catch(ignoreGone);
  }

  /** The page is blocked on a request for this URL, so nothing else can happen first. */
  expedite(url: string): void {
    const [hop] = [...this.#parked].findLast(([each, answer]) => each.url === url && answer) ?? [];
    if (hop) void this.release(hop);
    else this.#direct.push(url);
  }

  /** Scripts arrive in the order asked for, whichever the server answers first. Call it as each is asked for. */
  inLine(hop: Hop, answer: Promise<Answer>): void {
    // After a redirect, it is the one that the others wait for. Another tab's scripts need no order.
    if (this.#lined.has(hop.request) || !this.controlled.tabs.frame(hop.frameId))
      return void answer.then((ready) => this.pass(hop, ready));
    this.#lined.add(hop.request);
    void this.#scripts.run(async () => {
      answer.then((ready) => this.pass(hop, ready));
      await this.controlled.requests.arrival([hop.request]);
    });
  }

  /** Says whether any was parked. */
  async abortAll(): Promise<boolean> {
    const hops = [...this.#parked.keys()];
    await Promise.all(hops.map((hop) => this.pass(hop, () => abort(hop))));
    return hops.length > 0;
  }

  async releaseAll(): Promise<void> {
    await Promise.all([...this.#parked.keys()].map((hop) => this.release(hop)));
  }
}
