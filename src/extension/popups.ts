/** Follows the tabs that an agent's page opens. */
import type { AgentTabs } from './agent-tabs.js';
import type { Channels } from './channels.js';
import { firstDocument } from './first-document.js';

export class Popups {
  /** The two tabs last in front in each window, so that the person's can be put back. */
  readonly #fronts = new Map<number, number[]>();

  constructor(
    private readonly tabs: AgentTabs,
    private readonly channels: Channels,
  ) {
    void chrome.tabs
      .query({ active: true })
      .then((fronts) => fronts.map(({ id = -1, windowId }) => this.cameToFront(id, windowId)));
  }

  cameToFront(tabId: number, windowId: number): void {
    this.#fronts.set(windowId, [tabId, ...(this.#fronts.get(windowId) ?? []).slice(0, 1)]);
  }

  async opened(sourceTabId: number, tabId: number, url: string): Promise<void> {
    const channel = this.channels.holderOf(sourceTabId);
    // What a barred page opens belongs to the person who is using it.
    if (!channel || (await this.channels.standingOf(sourceTabId)).bar) return;
    // A popup that turns out to be a download closes without ever being attached to.
    const name = URL.parse(url)?.pathname.split('/').at(-1) ?? '';
    const stopExpecting = this.channels.expectDownload(sourceTabId, url, name);
    const { windowId, active } = await chrome.tabs.get(tabId);
    const before = this.#fronts.get(windowId)?.find((id) => id !== tabId);
    if (active && before !== undefined && before !== sourceTabId) await chrome.tabs.update(before, { active: true });
    await Promise.all([this.tabs.add(tabId), firstDocument(tabId)]);
    await this.channels.handOver(channel, tabId, true);
    if ((await chrome.tabs.get(tabId)).url) stopExpecting();
  }
}
