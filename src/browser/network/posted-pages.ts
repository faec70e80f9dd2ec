import type { Protocol } from 'devtools-protocol';
import { SerialQueue } from '../../async/queue.js';
import { pause } from '../../async/waiting.js';
import { type CdpSession, ignoreGone } from '../cdp.js';

const ADDRESSES_KEPT = 500;
const HISTORY_TRIES = 200;
const HISTORY_RETRY_MS = 5;

const withoutFragment = (url: string): string => url.replace(/#.*/s, '');

/** Which entries of a tab's history are the answer to a POST, and so would send it again. The browser does not say. */
export class PostedPages {
  /** By the entry's id: the loader of the document that it belongs to. */
  readonly #entries = new Map<number, string>();
  /** The addresses that the tab has had since it was attached. */
  readonly #seen = new Set<string>();
  /** The loader whose latest request was a POST. A redirect to a GET ends that. */
  #posting: string | undefined;
  /** The loader of the current document, if that answers a POST. */
  #current: string | undefined;
  readonly #noting = new SerialQueue();

  constructor(
    private readonly cdp: CdpSession,
    mainFrameId: string,
  ) {
    cdp.on('Network.requestWillBeSent', ({ type, frameId, loaderId, request }) => {
      if (type === 'Document' && frameId === mainFrameId)
        this.#posting = request.method === 'POST' ? loaderId : undefined;
    });
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      const isRestored = [...this.#entries.values()].includes(frame.loaderId);
      this.#current = isRestored || frame.loaderId === this.#posting ? frame.loaderId : undefined;
      this.#note(frame.unreachableUrl ?? frame.url, this.#current);
    });
    // An entry that a script pushes or replaces is fetched with a GET.
    cdp.on('Page.navigatedWithinDocument', ({ frameId, url, navigationType }) => {
      if (frameId === mainFrameId) this.#note(url, navigationType === 'historyApi' ? undefined : this.#current);
    });
  }

  /** Resolves once the last page to arrive has its entry. */
  get noted(): Promise<unknown> {
    return this.#noting.drained;
  }

  /** Whether loading this entry would send a form. One from before the tab was attached is taken to if a form led to it. */
  isPosted({ id, url, transitionType }: Protocol.Page.NavigationEntry): boolean {
    return this.#entries.has(id) || (transitionType === 'form_submit' && !this.#seen.has(withoutFragment(url)));
  }

  /** Whether going to this entry would only move within the current document. */
  isCurrentDocument({ id }: Protocol.Page.NavigationEntry): boolean {
    return this.#current !== undefined && this.#entries.get(id) === this.#current;
  }

  #note(url: string, loaderId: string | undefined): void {
    const address = withoutFragment(url);
    this.#seen.delete(address);
    this.#seen.add(address);
    if (this.#seen.size > ADDRESSES_KEPT) this.#seen.delete(this.#seen.values().next().value ?? '');
    if (!loaderId && !this.#current) return;
    void this.#noting.run(async () => {
      const history = await this.#history();
      if (!history) return;
      const { entries, currentIndex } = history;
      for (const id of this.#entries.keys()) if (!entries.some((each) => each.id === id)) this.#entries.delete(id);
      // The tab may have moved on since.
      const entry = entries.slice(0, currentIndex + 1).findLast((each) => withoutFragment(each.url) === address);
      if (entry && loaderId) this.#entries.set(entry.id, loaderId);
      else if (entry) this.#entries.delete(entry.id);
    });
  }

  /** For a moment after a new document is announced, the browser answers that the page is not active. */
  async #history(): Promise<Protocol.Page.GetNavigationHistoryResponse | undefined> {
    for (let tries = 0; tries < HISTORY_TRIES && !this.cdp.closed; tries++) {
      const history = await this.cdp.send('Page.getNavigationHistory').catch(ignoreGone);
      if (history) return history;
      await pause(HISTORY_RETRY_MS);
    }
    return undefined;
  }
}
