import type { Protocol } from 'devtools-protocol';
import type { PageEvent, RequestFacts } from '../../protocol/journal.js';
import { isAppLink } from '../../protocol/prompts.js';
import { shorten } from '../../protocol/text.js';
import { type CdpSession, ignoreGone } from '../cdp.js';
import { hasGraphqlErrors, RequestDetails } from './request-details.js';

export interface OpenRequest extends RequestFacts {
  id: string;
  startedAt: number;
  /** Epoch milliseconds, by the browser's clock. */
  sentAt: number;
  loaderId: string;
  isFromWorker: boolean;
  /** Set once an action is known to have caused it. */
  isCaused?: boolean;
  /** Set while its answer is being read to learn whether it failed. */
  isBeingRead?: boolean;
}

const OPEN_KEPT = 1000;
const RECENT_KEPT = 200;
/** The browser makes these of its own accord. */
const UNASKED_TYPES = ['Preflight', 'CSPViolationReport'];

/** One tab's requests: which are open, and a journal entry as each starts and ends. */
export class Network {
  readonly open = new Map<string, OpenRequest>();
  /** The latest writes and workers' requests, ended or not, oldest first. */
  readonly recent: OpenRequest[] = [];
  /** The browser's ids of our own fetches, which a redirect keeps. */
  readonly #ownIds = new Set<string>();
  readonly details = new RequestDetails(() => this.nextId());
  /** The addresses that we are fetching through the tab, which are none of the page's doing. */
  readonly ownFetches = new Set<string>();
  /** The addresses of the current document's scripts. */
  readonly scriptUrls = new Set<string>();
  /** When the current document came, in epoch milliseconds. */
  documentAt = 0;
  /** The HTTP status of the tab's document. */
  documentStatus: number | undefined;
  #statusLoaderId: string | undefined;
  /** When a navigation of the tab was answered with content that the tab has not shown, as a download is. */
  unshownAt = 0;
  /** The request that ended last. */
  lastEnded = { url: '', at: 0 };
  /** When the request for a script last ended. */
  scriptAt = 0;
  /** An app link that no script could stop, as in a redirect. Its prompt may be taking the tab's input. */
  appLink: string | undefined;
  /** The gate may take a request before the page has announced it. */
  readonly #mocked = new Set<string>();

  constructor(
    private readonly mainFrameId: string,
    private readonly emit: (event: PageEvent) => void,
    private readonly nextId: () => string,
  ) {}

  watch(cdp: CdpSession): void {
    cdp.on('Network.requestWillBeSent', (event) => this.#start(cdp, event, false));
    cdp.on('Network.requestWillBeSent', ({ type, request }) => {
      if (type !== 'Document' || !isAppLink(request.url)) return;
      this.appLink = shorten(request.url, 2000);
      this.emit({ kind: 'app-link', url: this.appLink });
    });
    cdp.on('Tabwright.mocked', ({ requestId = '' }) => {
      if (this.#mocked.add(requestId).size > OPEN_KEPT) this.#mocked.delete(this.#mocked.keys().next().value ?? '');
    });
    this.#watchAnswers(cdp);
  }

  /** The page asks for a worker's script, but only the worker is told of the answer, and of its own requests. */
  watchScriptOf(worker: CdpSession): void {
    worker.on('Network.requestWillBeSent', (event) => this.#start(worker, event, true));
    this.#watchAnswers(worker);
    worker.onClose(() => {
      for (const [id, { isFromWorker }] of this.open)
        if (isFromWorker && this.details.of(id)?.cdp === worker) this.#end(id, { failure: 'net::ERR_ABORTED' });
    });
    worker.send('Network.enable', { maxPostDataSize: 0 }).catch(ignoreGone);
  }

  #start(cdp: CdpSession, event: Protocol.Network.RequestWillBeSentEvent, isFromWorker: boolean): void {
    const { requestId, loaderId, request, type = 'Other', redirectResponse, wallTime } = event;
    if (redirectResponse) this.#end(requestId, statusOf(redirectResponse));
    if (!request.url.startsWith('http') || this.open.has(requestId)) return;
    if (this.#ownIds.has(requestId) || (type === 'Fetch' && this.ownFetches.has(request.url))) {
      this.#ownIds.add(requestId);
      return;
    }
    if (type === 'Script' && this.scriptUrls.size < OPEN_KEPT) this.scriptUrls.add(shorten(request.url, 500));
    const { method } = request;
    const facts = { id: this.nextId(), method, url: shorten(request.url, 2000), resourceType: type.toLowerCase() };
    const open = { ...facts, loaderId, isFromWorker, startedAt: performance.now(), sentAt: wallTime * 1000 };
    this.open.set(requestId, open);
    this.details.add(cdp, open, event);
    if (this.open.size > OPEN_KEPT) this.open.delete(this.open.keys().next().value ?? '');
    const isOwn = !redirectResponse && !UNASKED_TYPES.includes(type);
    if (isOwn && (method !== 'GET' || isFromWorker) && this.recent.push(open) > RECENT_KEPT) this.recent.shift();
    this.emit({ kind: 'request', ...facts });
  }

  #watchAnswers(cdp: CdpSession): void {
    this.details.watch(cdp);
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === this.mainFrameId) this.unshownAt = 0;
      if (frame.id === this.mainFrameId && frame.url === 'about:blank') this.appLink = undefined;
    });
    cdp.on('Network.responseReceived', ({ requestId, response, type, frameId, loaderId }) => {
      Object.assign(this.open.get(requestId) ?? {}, statusOf(response));
      if (type === 'Document' && frameId === this.mainFrameId) {
        this.documentStatus = response.status;
        this.#statusLoaderId = loaderId;
        if (response.status !== 204 && response.status !== 205) this.unshownAt = performance.now();
      }
      // The body of an error is often never read, and then the request never finishes.
      if (response.status >= 400) this.#end(requestId, {});
    });
    cdp.on('Network.loadingFinished', ({ requestId }) => void this.#finish(requestId));
    cdp.on('Network.loadingFailed', ({ requestId, errorText }) => {
      this.#end(requestId, this.open.get(requestId)?.status ? {} : { failure: errorText });
    });
  }

  async #finish(requestId: string): Promise<void> {
    const request = this.open.get(requestId);
    const detail = this.details.of(requestId);
    if (request && detail?.isGraphql) {
      request.isBeingRead = true;
      if (await hasGraphqlErrors(detail)) request.failure = 'GraphQL errors';
    }
    this.#end(requestId, {});
  }

  /** Requests of a document that has been replaced never report their end. */
  keepOnly(loaderId: string): void {
    this.documentAt = Date.now();
    this.scriptUrls.clear();
    this.#ownIds.clear();
    // The response of a document that arrived while Chrome had detached was not seen.
    if (loaderId !== this.#statusLoaderId) this.documentStatus = undefined;
    for (const [id, request] of this.open) if (request.loaderId !== loaderId) this.open.delete(id);
  }

  /** Nothing more is told of the requests made so far. */
  forget(): void {
    this.open.clear();
    this.details.clear();
  }

  #end(requestId: string, outcome: Partial<RequestFacts>): void {
    const request = this.open.get(requestId);
    if (!request) return;
    this.open.delete(requestId);
    this.lastEnded = { url: request.url, at: performance.now() };
    if (request.resourceType === 'script') this.scriptAt = performance.now();
    const { id, method, url, resourceType, status, statusText, failure, startedAt } = Object.assign(request, outcome);
    const durationMs = Math.round(performance.now() - startedAt);
    request.durationMs = durationMs;
    const answer = { ...(status !== undefined && { status, statusText }), ...(failure && { failure }) };
    if (this.#mocked.delete(requestId)) request.isMocked = true;
    const mark = request.isMocked && { isMocked: true };
    this.emit({ kind: 'response', id, method, url, resourceType, ...answer, ...mark, durationMs });
  }
}

function statusOf({ status, statusText }: Protocol.Network.Response): Partial<RequestFacts> {
  return { status, statusText };
}
