/** A tab, with its popups, whose time, randomness and sockets are held. A capture and a replay move it by the same calls. */

import { within } from '../../async/waiting.js';
import type { CdpSession } from '../../browser/cdp.js';
import type { Frame } from '../../browser/frames.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { TabCall } from '../../browser/tab-call.js';
import type { Clockwork, ClockworkStart, Notice, SocketEvent } from '../../protocol/capsule/clockwork.js';
import { ANSWER_MS, ClockworkClient } from './clockwork-client.js';
import { PendingRequests } from './pending-requests.js';
import { pathOf, TabGroup, WINDOW_MS } from './tab-group.js';

const QUIET_MS = 15_000;

export class ControlledTab {
  readonly requests = new PendingRequests();
  readonly turn: TabCall;
  readonly tabs: TabGroup;
  onNotice: ((notice: Notice, frame: Frame) => void) | undefined;
  onPopup: ((popup: Tab) => void) | undefined;
  readonly #clockwork: ClockworkClient;
  readonly #firstDocument: number;
  /** Work in Node that the page is waiting for, however long it takes. */
  readonly #awaited = new Set<Promise<unknown>>();
  readonly #stops: (() => void)[] = [];

  constructor(
    readonly session: Session,
    readonly tab: Tab,
    start: Omit<ClockworkStart, 'visit'>,
  ) {
    this.#firstDocument = tab.document;
    this.turn = new TabCall(session, tab, session.closed);
    this.tabs = new TabGroup(this.turn);
    this.#clockwork = new ClockworkClient(this.tabs, { ...start, visit: 0 }, (...heard) => this.#hear(...heard));
  }

  /** The page's time, in epoch milliseconds. */
  get at(): number {
    return this.#clockwork.start.at;
  }

  /** Holds the clock until this has ended. How it ends is its owner's concern. */
  waitFor(work: Promise<unknown>): void {
    const ended: Promise<unknown> = Promise.allSettled([work]).then(() => this.#awaited.delete(ended));
    this.#awaited.add(ended);
  }

  async reseed(seed: number): Promise<void> {
    await Promise.all(this.tabs.frames().map((frame) => this.#clockwork.call(frame, 'reseed', seed)));
  }

  /** Holds each document that loads from now on. */
  async install({ popups }: { popups: boolean }): Promise<void> {
    const setUp = (tab: Tab, cdp: CdpSession): Promise<unknown> => {
      this.#stops.push(
        ...this.requests.watch(cdp, tab.id),
        cdp.on('Page.windowOpen', ({ url }) => popups && this.waitFor(this.tabs.untilWindowShows(url))),
      );
      return this.#clockwork.install(cdp);
    };
    if (popups) {
      this.session.instrumentPopup = (popup) => {
        if (!this.tabs.adopt(popup)) return undefined;
        popup.cdp.onClose(() => this.requests.endAllOf(popup.id));
        this.onPopup?.(popup);
        return (cdp) => setUp(popup, cdp);
      };
    }
    await this.tab.instrument((cdp) => setUp(this.tab, cdp));
  }

  /** Lets the clock run by itself from here, in later documents too. Sockets stay as they are. */
  async runFreely(): Promise<void> {
    await this.#clockwork.changeStart({ freeSince: Date.now() });
    await Promise.all(this.tabs.frames().map((frame) => this.#clockwork.call(frame, 'release', 'own')));
  }

  /** Leaves later documents alone. With `release`, the present ones get real time back. */
  async uninstall({ release }: { release: boolean }): Promise<void> {
    this.session.instrumentPopup = undefined;
    await Promise.all(this.tabs.open.map((tab) => tab.instrument(undefined)));
    this.onNotice = undefined;
    for (const stop of this.#stops) stop();
    // A tab that has gone needs nothing undone, and one behind a dialog does it later.
    await within(this.tabs.dialog ? 0 : 2000, this.#clockwork.uninstall(release));
  }

  /** Moves the clock on, and says whether anything fell due. */
  async advance(at: number): Promise<boolean> {
    if (at <= this.at) return false;
    const told = this.#clockwork.changeStart({ at, visit: this.tab.document - this.#firstDocument });
    await within(ANSWER_MS, this.tabs.unlessInterrupted(this.turn.guard(told)));
    const [frames, documentsMade] = [this.tabs.frames(), this.#clockwork.documentsMade];
    let ran = false;
    for (const frame of frames) {
      const ended = this.requests.ended;
      if (!(await this.#clockwork.call(frame, 'advance', at)) && !this.tabs.dialog) continue;
      ran = true;
      // The frame itself is quiet by now, and the next one takes its messages before its timers.
      if (this.isLoading || documentsMade !== this.#clockwork.documentsMade || ended !== this.requests.ended)
        await this.quiet();
    }
    if (ran && frames.length > 1) await this.quiet();
    return ran;
  }

  async deliver(place: ReturnType<TabGroup['locate']>, socket: number, event: SocketEvent): Promise<void> {
    const tab = this.tabs.turnAt(place.tab)?.tab;
    const frame = tab?.frames.all().find((each) => String(pathOf(tab, each)) === String(place.frame));
    if (frame) await this.#clockwork.call(frame, 'deliver', socket, event);
  }

  async callFrame<Method extends 'expectStream' | 'deliverChunk'>(
    frameId: string,
    method: Method,
    ...args: Parameters<Clockwork[Method]>
  ): Promise<void> {
    const frame = this.tabs.frame(frameId);
    if (frame) await this.#clockwork.call(frame, method, ...args);
  }

  /** Whether something is loading that the clock must wait for. */
  get isLoading(): boolean {
    return (
      this.#awaited.size + this.requests.moving().length > 0 || this.tabs.frames().some(({ navigation }) => navigation)
    );
  }

  /** Waits until nothing runs in any frame but for a timer or a parked request. A dialog ends the wait. */
  async quiet(draw = false): Promise<void> {
    let deadline = performance.now() + QUIET_MS;
    const left = (): number => deadline - performance.now();
    for (let drawing = draw; left() > 0 && !this.tabs.dialog; ) {
      if (this.#awaited.size) {
        await Promise.all(this.#awaited);
        deadline = performance.now() + QUIET_MS;
      }
      for (const frame of this.tabs.frames())
        await this.tabs.unlessInterrupted(this.tabs.turnOf(frame).arrived(frame, left()));
      const [documentsMade, ended] = [this.#clockwork.documentsMade, this.requests.ended];
      const stirred = await Promise.all(
        this.tabs.frames().map((frame) => this.#clockwork.call(frame, 'quiet', drawing)),
      );
      const moving = this.requests.moving();
      if (moving.length) await this.tabs.unlessInterrupted(this.turn.guard(this.requests.arrival(moving)));
      // A script runs a little after its last byte. Nothing tells when, but it is before the next drawn frame.
      drawing = moving.some(({ type }) => type === 'Script' || type === 'Stylesheet');
      const haveTalked = stirred.length > 1 && stirred.includes(true);
      if (
        !moving.length &&
        !haveTalked &&
        documentsMade === this.#clockwork.documentsMade &&
        ended === this.requests.ended &&
        !this.isLoading
      )
        return;
    }
  }

  #hear(notice: Notice, frame: Frame): void {
    const { tab } = this.tabs.turnOf(frame);
    if (notice.kind === 'closing') this.waitFor(this.turn.until(() => tab.state !== 'open', WINDOW_MS));
    this.onNotice?.(notice, frame);
  }
}
