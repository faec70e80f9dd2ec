/** Which of a tab's requests are on their way to it, so that its clock must wait. */
import type { CdpSession } from '../../browser/cdp.js';

/** A slow or endless load holds the clock only this long. */
const STALL_MS = 5000;
/** A request that the page has not announced by then is a worker's, whose end is not told. */
const ANNOUNCEMENT_MS = 250;
const KEPT_ABORTED = 1000;
const AWAITED = new Set(['Script', 'Stylesheet', 'Image', 'Font', 'XHR', 'Fetch']);

export interface PageRequest {
  /** As the page announced it. A worker's request and another tab's have none. */
  type?: string;
  frameId?: string | undefined;
  loaderId?: string;
  tabId?: string;
  /** The calls that sent it, innermost first. Lines and columns count from 0. */
  callers?: { url: string; lineNumber: number; columnNumber: number }[] | undefined;
  /** Whether it waits for the capture or the replay to let it go on. */
  parked: boolean;
  ended: boolean;
  /** Whether its document has been replaced. */
  orphaned: boolean;
  /** Whether it has been given up on. */
  late: boolean;
  /** Gathers the `Set-Cookie` lines of its latest hop, which the gate is not shown. */
  cookies?: string[];
}

export class PendingRequests {
  /** Counts the awaited requests that have ended. */
  ended = 0;
  readonly #open = new Map<string, PageRequest>();
  /** The latest that the page aborted. The gate may be shown one after its end. */
  readonly #aborted = new Set<string>();
  readonly #watchers = new Set<() => void>();

  /** Returns the functions that stop it. */
  watch(cdp: CdpSession, tabId: string): (() => void)[] {
    const end = ({ requestId }: { requestId: string }): void => this.#end(requestId);
    const orphan = (isOrphan: (request: PageRequest) => boolean): void => {
      for (const [id, request] of this.#open) {
        request.orphaned = request.tabId === tabId && isOrphan(request);
        if (request.orphaned) this.#end(id);
      }
    };
    return [
      cdp.on('Network.requestWillBeSent', ({ requestId, request, type = 'Other', frameId, loaderId, initiator }) => {
        // A worker's own script has no loader, and its end is told to the worker.
        if (!request.url.startsWith('http') || !loaderId) return;
        Object.assign(this.get(requestId), {
          type,
          frameId,
          loaderId,
          tabId,
          late: false,
          callers: initiator?.stack?.callFrames,
        });
        this.#changed();
      }),
      cdp.on('Network.responseReceivedExtraInfo', ({ requestId, headers }) => {
        for (const [name, lines] of Object.entries(headers))
          if (name.toLowerCase() === 'set-cookie') this.#open.get(requestId)?.cookies?.push(...lines.split('\n'));
      }),
      cdp.on('Network.loadingFinished', end),
      cdp.on('Network.loadingFailed', ({ requestId, canceled, type }) => {
        if (canceled && (type === 'Fetch' || type === 'XHR')) this.#aborted.add(requestId);
        const [oldest = ''] = this.#aborted;
        if (this.#aborted.size > KEPT_ABORTED) this.#aborted.delete(oldest);
        this.#end(requestId);
      }),
      cdp.on('Page.frameNavigated', ({ frame }) =>
        orphan(
          ({ frameId, loaderId }) =>
            (frameId === frame.id || (!!frameId && !frame.parentId)) && loaderId !== frame.loaderId,
        ),
      ),
      cdp.on('Page.frameDetached', ({ frameId, reason }) =>
        orphan((each) => reason === 'remove' && each.frameId === frameId),
      ),
    ];
  }

  /** Ends the requests of a tab that has closed. */
  endAllOf(tabId: string): void {
    for (const [id, request] of this.#open) if (request.tabId === tabId) this.#end(id);
  }

  /** The page and the network each tell of a request, in either order. */
  get(id: string): PageRequest {
    if (this.#aborted.has(id)) return { parked: false, ended: true, orphaned: false, late: false };
    const request = this.#open.get(id) ?? { parked: false, ended: false, orphaned: false, late: false };
    this.#open.set(id, request);
    return request;
  }

  park(request: PageRequest, parked: boolean): void {
    Object.assign(request, { parked, late: false });
    this.#changed();
  }

  /** Those that are neither parked nor given up on. */
  moving(): PageRequest[] {
    return [...this.#open.values()].filter(({ type, parked, late }) => AWAITED.has(type ?? '') && !parked && !late);
  }

  /** Waits until these requests have ended or been parked, or gives up on them once no request ends for a while. */
  arrival(requests: PageRequest[]): Promise<void> {
    return new Promise((resolve) => {
      let [timer, ended] = [undefined as NodeJS.Timeout | undefined, -1];
      const giveUp = (): void => {
        for (const request of requests) request.late = true;
        check();
      };
      const check = (): void => {
        const isOver = requests.every((each) => each.ended || each.parked || each.late);
        const isAnnounced = requests.some(({ type }) => type);
        if (!isOver && isAnnounced && ended === this.ended) return;
        clearTimeout(timer);
        if (isAnnounced) ended = this.ended;
        if (!isOver) timer = setTimeout(giveUp, isAnnounced ? STALL_MS : ANNOUNCEMENT_MS);
        else if (this.#watchers.delete(check)) resolve();
      };
      this.#watchers.add(check);
      check();
    });
  }

  #end(id: string): void {
    const request = this.#open.get(id);
    if (!request) return;
    request.ended = true;
    this.#open.delete(id);
    if (AWAITED.has(request.type ?? '')) this.ended++;
    this.#changed();
  }

  #changed(): void {
    for (const watcher of [...this.#watchers]) watcher();
  }
}
