import { pause } from '../../async/waiting.js';
import type { PopupSpaceRequest } from '../../protocol/extension.js';
import type { SpaceBook } from './book.js';
import type { TabHolds } from './pages.js';
import { LEASE_MS, type Space } from './space.js';
import { findTab, pageOf, strayPages } from './tabs.js';
import type { SpaceWatch } from './watch.js';

/** The popup hands the focus back to its window as it closes. */
const POPUP_CLOSING_MS = 100;

/** Does what the person asks of a space in the popup. Errors are worded for them. */
export class PersonCalls {
  constructor(
    private readonly book: SpaceBook,
    private readonly watch: SpaceWatch,
    private readonly holds: TabHolds,
  ) {}

  async obey(request: PopupSpaceRequest): Promise<void> {
    const space = this.book.byId(request.spaceId);
    if (!space) throw new Error('That space is no longer there.');
    if (request.type === 'space-notifications') return space.update({ notifications: request.on });
    if (request.type === 'space' && request.act === 'dismiss') return this.book.remove(space);
    if (space.isOver) throw new Error('That space has ended.');
    if (request.type === 'space-relink') return this.#relink(space, request.pageLabel, request.tabId);
    if (request.act === 'stop') return space.signal('stop');
    if (request.act === 'give-back') return this.#giveBack(space);
    space.signal('window-focused');
    const { windowId, pages } = space.record;
    if (windowId !== null && pages.length) await chrome.windows.update(windowId, { focused: true });
  }

  async #giveBack(space: Space): Promise<void> {
    const strays = await strayPages(space);
    space.signal('give-back', { isWhole: !strays.length });
    if (strays.length)
      throw new Error(`First link these pages, or move them back to the space's window: ${strays.join(', ')}.`);
    if (!space.isRunning) return;
    space.update({ recovered: false, claimable: false });
    space.renew(LEASE_MS);
    const { focused } = await chrome.windows.get(space.record.windowId ?? -1);
    if (focused) await this.watch.raising(space, () => this.watch.leave(space).then(() => pause(POPUP_CLOSING_MS)));
  }

  /** The tab moves into the space's window. Taking its window instead would put the person's other tabs in reach. */
  async #relink(space: Space, label: string, tabId: number): Promise<void> {
    const tab = await findTab(tabId);
    if (!space.record.missing.includes(label)) throw new Error('That page is not missing.');
    if (!tab || !/^https?:/.test(tab.url ?? '')) throw new Error('Only an open web page can be linked.');
    if (this.book.byTab(tabId)) throw new Error('That tab is already a page of a space.');
    await this.holds.unshare(tabId);
    const home = (await chrome.windows.getAll()).find(({ id }) => id === space.record.windowId)?.id;
    if (home === undefined)
      space.update({ windowId: (await chrome.windows.create({ tabId, focused: false }))?.id ?? null });
    else if (tab.windowId !== home) await chrome.tabs.move(tabId, { windowId: home, index: -1 });
    const page = await pageOf(tabId, label, 'user');
    if (space.record.missing.includes(label)) space.addPage(page, 'page-linked');
  }
}
