import { isAttended, mayClose, OPENING, pagesToClose } from '../../policy/control.js';
import type { Receipt } from '../../protocol/spaces.js';
import { firstDocument } from '../first-document.js';
import type { SpaceBook } from './book.js';
import { notify } from './notifications.js';
import { refuse, type Space, type StoredPage } from './space.js';
import { closeTab, findTab, pageOf, strayPages } from './tabs.js';
import type { SpaceWatch } from './watch.js';

export interface TabHolds {
  holderOf(tabId: number): string | undefined;
  release(tabId: number): void;
  handOver(channel: string, tabId: number): Promise<unknown>;
  /** Ends a tab's life as a shared one, since a space's tabs are its owner's alone. */
  unshare(tabId: number): Promise<void>;
}

const MAX_PAGES = 16;

/** Opens, hands over and closes the pages of spaces, for their owners. */
export class SpacePages {
  constructor(
    private readonly book: SpaceBook,
    private readonly watch: SpaceWatch,
    private readonly holds: TabHolds,
  ) {}

  openWindow(space: Space): Promise<void> {
    return this.watch.raising(space, async () => {
      const window = await chrome.windows.create({ url: 'about:blank', focused: false });
      const main = await pageOf(window?.tabs?.[0]?.id, 'main', 'agent');
      space.update({ windowId: window?.id ?? null, pages: [main] });
      space.signal('opened');
      await this.watch.leave(space);
    });
  }

  async open(space: Space, label: string): Promise<void> {
    requireRoom(space, label);
    const { id } = await chrome.tabs.create({
      url: 'about:blank',
      active: false,
      windowId: space.record.windowId ?? -1,
    });
    space.addPage(await pageOf(id, label, 'agent'), 'page-added');
  }

  async adopt(space: Space, tabId: number, label: string): Promise<void> {
    requireRoom(space, label);
    const tab = await findTab(tabId);
    if (tab?.windowId !== space.record.windowId)
      throw refuse('protected-page', "Only a tab that is already in the space's window can be adopted.");
    if (this.book.byTab(tabId)) throw refuse('bad-input', 'That tab is already a page of a space.');
    if (!/^(https?:|about:blank$)/.test(tab.pendingUrl || tab.url || 'about:blank'))
      throw refuse('protected-page', 'Only web pages can be adopted.');
    await Promise.all([firstDocument(tabId), this.holds.unshare(tabId)]);
    const page = await pageOf(tabId, label, 'user');
    space.requireRunning();
    space.addPage(page, 'page-added');
  }

  async use(space: Space, label: string, channel: string): Promise<number> {
    space.requireRunning();
    const { tabId } = space.page(label);
    if ((this.holds.holderOf(tabId) ?? channel) !== channel) this.holds.release(tabId);
    await this.holds.handOver(channel, tabId).catch(() => space.signal('control-unavailable'));
    space.requireRunning();
    return tabId;
  }

  /** Giving a page up is allowed during a pause: it is how an agent does without one that was moved or lost. */
  release(space: Space, label: string): void {
    space.requireLive();
    if (!space.record.missing.includes(label)) space.page(label);
    space.removePage(label, 'page-released');
    finishIfEmpty(space);
  }

  async close(space: Space, label: string): Promise<void> {
    space.requireRunning();
    const page = space.page(label);
    if (!mayClose(space.record.control, page))
      throw refuse('protected-page', `The page "${label}" is the person's, and only they close it.`, 'Release it.');
    if (!(await this.#close(space, page))) throw refuse('protected-page', `The page "${label}" did not close.`);
    finishIfEmpty(space);
  }

  async finish(space: Space, keep: 'all' | string[]): Promise<Receipt> {
    const strays = await strayPages(space);
    space.requireLive();
    const { control, pages, missing } = space.record;
    if (keep !== 'all') for (const label of keep) if (!missing.includes(label)) space.page(label);
    const atHome = pages.filter(({ label }) => !strays.includes(label));
    // Quietly keeping what was to be closed would end the space with its work undone.
    if (isAttended(control) && pagesToClose(OPENING, atHome, keep).length) throw space.refusal();
    const unwanted = pagesToClose(control, atHome, keep);
    const gone = await Promise.all(unwanted.map((page) => this.#close(space, page)));
    const closed = unwanted.filter((_, index) => gone[index]).map(({ label }) => label);
    const retained = space.record.pages.map(({ label }) => label);
    if (gone.includes(false)) space.log('cleanup-incomplete', { retained });
    space.signal('finish');
    space.log('receipt', { retained, closed });
    notify(space, 'Finished');
    return { retained, closed, finishedAt: Date.now() };
  }

  async #close(space: Space, page: StoredPage): Promise<boolean> {
    this.watch.closing.add(page.tabId);
    try {
      const isGone = await closeTab(page);
      if (isGone) space.removePage(page.label, 'page-closed');
      else this.holds.release(page.tabId);
      return isGone;
    } finally {
      this.watch.closing.delete(page.tabId);
    }
  }
}

function requireRoom(space: Space, label: string): void {
  space.requireRunning();
  const { pages } = space.record;
  if (pages.some((page) => page.label === label)) throw refuse('bad-input', `The page label "${label}" is taken.`);
  if (pages.length >= MAX_PAGES) throw refuse('limit', `A space may have ${MAX_PAGES} pages.`, 'Close some.');
}

function finishIfEmpty(space: Space): void {
  if (!space.record.pages.length && !space.record.missing.length) space.signal('finish');
}
