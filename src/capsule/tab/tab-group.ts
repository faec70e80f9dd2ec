/** A tab and the popups that it has opened, each with the number that the log knows it by. */
import { type CdpSession, ignoreGone } from '../../browser/cdp.js';
import type { Frame } from '../../browser/frames.js';
import type { Tab } from '../../browser/tab.js';
import { TabCall } from '../../browser/tab-call.js';
import { hasCode } from '../../errors.js';

/** How long a window may take to open or to close, and then to show its page. */
export const WINDOW_MS = 2000;
const WINDOW_PAGE_MS = 10_000;

/** A frame's place: its index among its parent's frames, for each level below the main frame. */
export function pathOf(tab: Tab, frame: Frame): number[] {
  if (!frame.parent) return [];
  const siblings = tab.frames.all().filter(({ parent }) => parent === frame.parent);
  return [...pathOf(tab, frame.parent), siblings.indexOf(frame)];
}

export class TabGroup {
  /** The tab's own, then its popups' in the order of opening. Closed ones keep their place. */
  readonly #turns: TabCall[];
  #windowsAsked = 0;

  constructor(private readonly turn: TabCall) {
    this.#turns = [turn];
  }

  /** The tab and those of its popups that are open. */
  get open(): Tab[] {
    return this.#turns.map(({ tab }) => tab).filter((tab) => tab === this.turn.tab || tab.state === 'open');
  }

  /** The tab in which a dialog is open. */
  get dialog(): Tab | undefined {
    return this.open.find(({ dialog }) => dialog);
  }

  /** 0 for the tab, a popup's number, or -1 for any other. */
  placeOf(tab: Tab | undefined): number {
    return this.#turns.findIndex((turn) => turn.tab === tab);
  }

  /** That of the tab that actions apply to. */
  get activePlace(): number {
    const { session } = this.turn;
    return this.placeOf(session.active ?? session.tabs.at(-1));
  }

  /** Undefined if that popup is not open. */
  turnAt(place = 0): TabCall | undefined {
    const turn = this.#turns[place];
    return turn && this.open.includes(turn.tab) ? turn : undefined;
  }

  /** Makes a tab the one that actions apply to, and that is drawn. */
  async select(place = 0): Promise<TabCall | undefined> {
    const turn = this.turnAt(place);
    if (turn && this.#turns.length > 1) await this.turn.session.select(turn.tab).catch(ignoreGone);
    return turn;
  }

  frame(frameId: string): Frame | undefined {
    return this.frames().find(({ id }) => id === frameId);
  }

  /** Where a frame is, in the log's terms. */
  locate(frame: Frame): { tab: number | undefined; frame: number[] } {
    const { tab } = this.turnOf(frame);
    return { tab: this.placeOf(tab) || undefined, frame: pathOf(tab, frame) };
  }

  /** Whether a request from this process is another tab's, and so no part of the capsule. */
  isElsewhere(cdp: CdpSession): boolean {
    return this.turn.session.tabs.some((tab) => this.placeOf(tab) < 0 && tab.processes.has(cdp));
  }

  frames(): Frame[] {
    return this.open.flatMap((tab) => tab.frames.all());
  }

  turnOf(frame: Frame): TabCall {
    return this.#turns.find(({ tab }) => tab.frames.get(frame.id)) ?? this.turn;
  }

  /** A dialog or a popup's closing ends a call, and is no fault. */
  isInterruption(error: unknown): boolean {
    return hasCode(error, 'DIALOG_OPEN') || (hasCode(error, 'NO_TAB') && this.turn.tab.state === 'open');
  }

  unlessInterrupted<Value>(work: Promise<Value>): Promise<Value | undefined> {
    return work.catch((error) => (this.isInterruption(error) ? undefined : ignoreGone(error)));
  }

  /** Says whether the popup is of this group. */
  adopt(popup: Tab): boolean {
    const { openerId } = popup.target;
    if (openerId && !this.open.some(({ target }) => target.id === openerId)) return false;
    this.#turns.push(new TabCall(this.turn.session, popup, this.turn.session.closed));
    return true;
  }

  /** The browser opens a window in its own time. */
  async untilWindowShows(url: string): Promise<void> {
    const place = ++this.#windowsAsked;
    if (!(await this.turn.until(() => this.#turns.length > place, WINDOW_MS))) this.#windowsAsked--;
    const popup = this.#turns[place]?.tab;
    if (!popup) return;
    await this.turn.until(
      () => !url.startsWith('http') || popup.document > 0 || popup.state !== 'open',
      WINDOW_PAGE_MS,
    );
    await popup.ready;
  }
}
