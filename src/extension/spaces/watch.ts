import { pause } from '../../async/waiting.js';
import type { Refusal } from '../refusal.js';
import type { SpaceBook } from './book.js';
import { notifyOfProgress } from './notifications.js';
import type { Space } from './space.js';
import { findTab } from './tabs.js';

/** Chrome reports a change of focus a little before or after whatever caused it. */
const FOCUS_SLACK_MS = 150;
/** An action waits this long at most for the work that it caused, and then reads the page for its reply. */
const REPLY_MS = 4000;
const ACTS = /^(Input\.(dispatch|insert)|Page\.(navigate|reload)|DOM\.setFileInputFiles|Network\.(set|delete)Cookie)/;
const ENDS_OF_INPUT = new Set<unknown>(['mouseReleased', 'keyUp']);

interface Doings {
  /** How many things are under way that can bring the space's window to the front. */
  raising: number;
  raisedAt: number;
  popupAt: number;
  command?: { tabId: number; at: number };
}

/** Turns what happens in the browser into signals for the spaces that it concerns. */
export class SpaceWatch {
  /** Tabs that the extension itself is closing. */
  readonly closing = new Set<number>();
  readonly #doings = new WeakMap<Space, Doings>();

  constructor(private readonly book: SpaceBook) {}

  tick(): void {
    for (const space of this.book.live) {
      if (space.isRunning && Date.now() >= space.record.expiresAt) space.signal('expired');
      notifyOfProgress(space);
    }
  }

  /** Runs a CDP command of the agent's. In a space's tab, it is refused if control is lost before or during it. */
  async command<Result>(tabId: number, method: string, type: unknown, send: () => Promise<Result>): Promise<Result> {
    const space = this.book.byTab(tabId);
    if (!space) return send();
    const refusal = (): Refusal | undefined =>
      space.isRunning || space.lingering === tabId ? undefined : space.refusal();
    const isAct = ACTS.test(method) && !ENDS_OF_INPUT.has(type);
    if (isAct) space.requireRunning();
    if (refusal()) throw refusal();
    this.#of(space).command = { tabId, at: Date.now() };
    const [outcome] = await Promise.allSettled([method.startsWith('Input.') ? this.raising(space, send) : send()]);
    if (refusal()) throw refusal();
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  /** Focus that the space's window gets during this work is not the person's doing. */
  async raising<Result>(space: Space, work: () => Promise<Result>): Promise<Result> {
    const doings = this.#of(space);
    doings.raising++;
    try {
      return await work();
    } finally {
      doings.raising--;
      doings.raisedAt = Date.now();
    }
  }

  async focused(windowId: number): Promise<void> {
    const space = this.book.byWindow(windowId);
    if (!space || space.record.control.state === 'opening') return;
    const doings = this.#of(space);
    const since = Date.now() - FOCUS_SLACK_MS;
    if (doings.raising || doings.raisedAt > since) return this.leave(space);
    const { control } = space.record;
    const { sequence } = space.status;
    await pause(FOCUS_SLACK_MS);
    if (doings.popupAt > since) return this.leave(space);
    // The person may have given control back in the meantime.
    if (control.state === 'running' || space.status.sequence === sequence) space.signal('window-focused');
  }

  /** Moves the focus out of a running space's window, where the person's next entry would go unseen. */
  async leave(space: Space): Promise<void> {
    const windows = await chrome.windows.getAll({ windowTypes: ['normal'] });
    const isInFront = windows.some(({ id, focused }) => focused && id === space.record.windowId);
    const other = windows.find(({ id, state }) => state !== 'minimized' && !this.book.byWindow(id))?.id;
    if (space.isRunning && isInFront && other !== undefined) await chrome.windows.update(other, { focused: true });
  }

  async popup(openerTabId: number, tabId: number, onLogged: () => void): Promise<void> {
    const space = this.book.byTab(openerTabId);
    // What a page opens while the person has control is theirs alone.
    if (!space?.isRunning) return;
    const doings = this.#of(space);
    doings.popupAt = Date.now();
    const tab = await findTab(tabId);
    if (!tab || !space.isRunning) return;
    space.log('popup', { tabId, windowId: tab.windowId, openerTabId });
    onLogged();
    if (tab.windowId === space.record.windowId) return;
    const isCaused = doings.command?.tabId === openerTabId && Date.now() - doings.command.at < REPLY_MS;
    space.signal('popup-outside', { linger: isCaused ? openerTabId : undefined });
    const { control } = space.record;
    await pause(REPLY_MS);
    if (space.record.control === control) space.stopLingering();
  }

  moved(tabId: number, windowId: number): void {
    const space = this.book.byTab(tabId);
    if (!space || windowId === space.record.windowId) return;
    const pages = space.record.pages.map((page) => (page.tabId === tabId ? { ...page, handedToUser: true } : page));
    space.update({ pages });
    space.signal('page-moved');
  }

  closed(tabId: number): void {
    const space = this.book.byTab(tabId);
    const page = space?.record.pages.find((each) => each.tabId === tabId);
    if (!space || !page || this.closing.has(tabId)) return;
    space.signal('page-closed');
    space.removePage(page.label, 'page-closed');
    space.update({ missing: [...space.record.missing, page.label] });
  }

  /** Chrome also detaches just before a tab closes, which is a pause with a cause of its own. */
  async debuggerLost(tabId: number): Promise<void> {
    if (!this.book.byTab(tabId) || this.closing.has(tabId)) return;
    await pause(FOCUS_SLACK_MS);
    if (await findTab(tabId)) this.book.byTab(tabId)?.signal('interrupted');
  }

  /** One channel has ended, or all of them. */
  disconnected(channel?: string): void {
    for (const space of this.book.live) if (!channel || space.channel === channel) space.recover();
  }

  #of(space: Space): Doings {
    const doings = this.#doings.get(space) ?? { raising: 0, raisedAt: 0, popupAt: 0 };
    this.#doings.set(space, doings);
    return doings;
  }
}
