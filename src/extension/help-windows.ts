import { MAX_HELP_CHARS } from '../protocol/viewer.js';

const SIZE = { width: 420, height: 280 };

/** Shows each channel's request for help in a window of the extension's own, which no page can cover or answer. */
export class HelpWindows {
  readonly #open = new Map<string, Promise<number | undefined>>();

  /** Brings the tab forward, and resolves once the window has been closed. */
  async show(channel: string, tabId: number, message: string): Promise<void> {
    this.close(channel);
    const opening = this.#create(tabId, message);
    this.#open.set(channel, opening);
    const windowId = await opening;
    await new Promise<void>((resolve) => {
      const onRemoved = (removed: number): void => {
        if (removed !== windowId) return;
        chrome.windows.onRemoved.removeListener(onRemoved);
        resolve();
      };
      chrome.windows.onRemoved.addListener(onRemoved);
    });
  }

  /** Closes the window of one channel, or of all. */
  close(channel?: string): void {
    for (const [owner, opening] of this.#open) {
      if (channel && owner !== channel) continue;
      this.#open.delete(owner);
      // The person may have closed it already.
      opening.then((windowId) => chrome.windows.remove(windowId ?? -1)).catch(() => undefined);
    }
  }

  async #create(tabId: number, message: string): Promise<number | undefined> {
    const tab = await chrome.tabs.update(tabId, { active: true });
    if (tab) await chrome.windows.update(tab.windowId, { focused: true });
    const url = `popup.html?${new URLSearchParams({ help: message.slice(0, MAX_HELP_CHARS) })}`;
    return (await chrome.windows.create({ url, type: 'popup', focused: true, ...SIZE }))?.id;
  }
}
