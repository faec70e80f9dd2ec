import type { Protocol } from 'devtools-protocol';
import { ignoreGone } from '../cdp.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';
import { Declined } from '../transport.js';
import { observe, shownTab, stillOf } from './observer.js';

export interface Picture {
  tab: string;
  /** Of the viewport, in CSS pixels. */
  width: number;
  height: number;
  jpeg: Buffer;
}

export interface Watcher {
  /** Undefined when no tab is left to show. */
  show(picture: Picture | undefined): void;
  fail(reason: string): void;
}

const REST_MS = { agent: 100, person: 20 };
const FIRST_FRAME_MS = 400;
const FORMAT = { format: 'jpeg', quality: 70, maxWidth: 1920, maxHeight: 1920 } as const;
const DECLINED =
  "The extension allows no live picture of a person's own Chrome, so this one is a still. Watch and use the tab in " +
  'Chrome itself. The timeline and pausing the agent work here.';

export const screencastOf = (session: Session): Screencast => new Screencast(session);

/**
 * The pictures of a session's current tab, while anyone watches. It is paced by stopping after each new picture and
 * starting again. Late acknowledgements would leave the browser copying every frame, and lose the last of a burst.
 */
class Screencast {
  readonly #watchers = new Set<Watcher>();
  #tab: Tab | undefined;
  #latest: Picture | undefined;
  #isDeclined = false;
  #rest: NodeJS.Timeout | undefined;
  #leave: (() => void) | undefined;
  #unwatch: (() => void) | undefined;

  constructor(private readonly session: Session) {}

  /** Returns the function that stops watching. */
  watch(watcher: Watcher): () => void {
    this.#watchers.add(watcher);
    this.#unwatch ??= this.session.changes.watch(() => this.#follow());
    this.#follow();
    if (this.#latest || !this.#tab) watcher.show(this.#latest);
    if (this.#isDeclined) watcher.fail(DECLINED);
    return () => {
      this.#watchers.delete(watcher);
      if (this.#watchers.size > 0) return;
      this.#unwatch?.();
      this.#unwatch = undefined;
      this.#follow();
    };
  }

  #follow(): void {
    const shown = shownTab(this.session);
    const tab = this.#watchers.size > 0 && shown?.state === 'open' ? shown : undefined;
    if (tab === this.#tab) return;
    this.#leave?.();
    this.#tab = tab;
    this.#leave = tab && this.#enter(tab);
    if (!tab) this.#publish(undefined);
  }

  #enter(tab: Tab): () => void {
    const stopListening = tab.cdp.on('Page.screencastFrame', (frame) => this.#receive(tab, frame));
    const patience = setTimeout(() => this.#latest || void this.#showStill(tab), FIRST_FRAME_MS);
    this.#start(tab);
    return () => {
      stopListening();
      clearTimeout(patience);
      clearTimeout(this.#rest);
      this.#rest = undefined;
      this.#latest = undefined;
      this.#isDeclined = false;
      tab.cdp.send('Page.stopScreencast').catch(ignoreGone);
    };
  }

  #start(tab: Tab): void {
    this.#rest = undefined;
    tab.cdp.send('Page.startScreencast', FORMAT).catch((error) => {
      if (tab !== this.#tab) return;
      // The browser refuses while the tab is between two processes.
      if (!(error instanceof Declined)) return this.#pause(tab);
      this.#isDeclined = true;
      for (const watcher of this.#watchers) watcher.fail(DECLINED);
    });
  }

  #pause(tab: Tab): void {
    if (this.#rest) return;
    tab.cdp.send('Page.stopScreencast').catch(ignoreGone);
    this.#rest = setTimeout(() => this.#start(tab), REST_MS[this.session.control.summary.holder]);
  }

  #receive(tab: Tab, { data, metadata, sessionId }: Protocol.Page.ScreencastFrameEvent): void {
    if (this.#rest) return;
    const jpeg = Buffer.from(data, 'base64');
    if (this.#latest?.jpeg.equals(jpeg))
      return void tab.cdp.send('Page.screencastFrameAck', { sessionId }).catch(ignoreGone);
    this.#pause(tab);
    const inCssPixels = (side: number): number => Math.round(side / (metadata.pageScaleFactor || 1));
    const [width, height] = [inCssPixels(metadata.deviceWidth), inCssPixels(metadata.deviceHeight)];
    this.#publish({ tab: tab.id, width, height, jpeg });
  }

  /** A tab that is not being drawn sends no frame by itself. */
  async #showStill(tab: Tab): Promise<void> {
    const still = await observe(this.session, tab, (turn) =>
      Promise.all([stillOf(turn), turn.send('Page.getLayoutMetrics')]),
    );
    if (!still || tab !== this.#tab || this.#latest) return;
    const [jpeg, { cssVisualViewport: view }] = still;
    this.#publish({ tab: tab.id, width: Math.round(view.clientWidth), height: Math.round(view.clientHeight), jpeg });
  }

  #publish(picture: Picture | undefined): void {
    this.#latest = picture;
    for (const watcher of this.#watchers) watcher.show(picture);
  }
}
