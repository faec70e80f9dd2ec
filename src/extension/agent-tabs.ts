import { SerialQueue } from '../async/queue.js';

type OpenedBy = 'agent' | 'user';

/**
 * The one owner of which tabs the agent may have: those that it opened and those that the person shared. The list
 * lives in session storage, so it outlasts the worker but not the browser, whose tab ids start again.
 */
export class AgentTabs {
  #label = chrome.runtime.getManifest().name;
  readonly #grouping = new SerialQueue();

  private constructor(private readonly openers: Map<number, OpenedBy>) {}

  static async load(): Promise<AgentTabs> {
    const { tabs = [] } = await chrome.storage.session.get<{ tabs?: [number, OpenedBy][] }>('tabs');
    return new AgentTabs(new Map(tabs));
  }

  entries(): [number, OpenedBy][] {
    return [...this.openers];
  }

  openedBy(tabId: number): OpenedBy | undefined {
    return this.openers.get(tabId);
  }

  async set(tabId: number, openedBy: OpenedBy | undefined): Promise<void> {
    if (openedBy) this.openers.set(tabId, openedBy);
    else if (!this.openers.delete(tabId)) return;
    await chrome.storage.session.set({ tabs: this.entries() });
  }

  /** Opens a blank tab behind the person's own, in a window that is not reserved. */
  async open(isReserved: (windowId: number | undefined) => boolean): Promise<number> {
    const [window] = (await chrome.windows.getAll({ windowTypes: ['normal'] }))
      .filter(({ id }) => !isReserved(id))
      .sort((a, b) => Number(b.focused) - Number(a.focused));
    const tab = window
      ? await chrome.tabs.create({ url: 'about:blank', active: false, windowId: window.id })
      : (await chrome.windows.create({ url: 'about:blank', focused: false }))?.tabs?.[0];
    if (tab?.id === undefined) throw new Error('Chrome opened no tab.');
    await this.add(tab.id);
    return tab.id;
  }

  async add(tabId: number): Promise<void> {
    await this.set(tabId, 'agent');
    await chrome.tabs.update(tabId, { autoDiscardable: false });
    await this.group([tabId], this.#label);
  }

  /** Puts the agent's own tabs into the group with this label, which later tabs join too. */
  group(tabIds: number[], label: string): Promise<unknown> {
    this.#label = label;
    const join = async (tabId: number): Promise<void> => {
      const { windowId } = await chrome.tabs.get(tabId);
      const others = await chrome.tabs.query({ windowId });
      const groups = await chrome.tabGroups.query({ windowId });
      const isOurs = (id: number): boolean =>
        others.some((tab) => tab.groupId === id && this.openers.get(tab.id ?? 0) === 'agent');
      const known = groups.find(({ id, title }) => title === label && isOurs(id));
      const groupId = await chrome.tabs.group({
        tabIds: tabId,
        ...(known ? { groupId: known.id } : { createProperties: { windowId } }),
      });
      await chrome.tabGroups.update(groupId, { title: label, color: 'blue' });
    };
    for (const tabId of tabIds.filter((each) => this.openers.get(each) === 'agent')) {
      // A tab that has closed, or that is in a popup window, cannot be grouped.
      void this.#grouping.run(() => join(tabId));
    }
    return this.#grouping.drained;
  }
}
