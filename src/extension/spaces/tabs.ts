/** What spaces need of Chrome's tabs. */

import { poll } from '../../async/waiting.js';
import type { Space, StoredPage } from './space.js';

const CLOSE_PATIENCE_MS = 3000;

/** Chrome rejects the id of a tab that has closed. */
export function findTab(tabId: number): Promise<chrome.tabs.Tab | undefined> {
  return chrome.tabs.get(tabId).catch(() => undefined);
}

export async function pageOf(
  tabId: number | undefined,
  label: string,
  openedBy: StoredPage['openedBy'],
): Promise<StoredPage> {
  const target = (await chrome.debugger.getTargets()).find((each) => each.tabId === tabId);
  if (tabId === undefined || !target) throw new Error('The tab has gone.');
  await chrome.tabs.update(tabId, { autoDiscardable: false });
  return { label, tabId, openedBy, targetId: target.id };
}

/** The labels of the pages that are missing or outside the space's window. */
export async function strayPages({ record }: Space): Promise<string[]> {
  const tabs = await chrome.tabs.query({});
  const isHome = ({ tabId }: StoredPage): boolean =>
    tabs.some(({ id, windowId }) => id === tabId && windowId === record.windowId);
  return [...record.missing, ...record.pages.filter((page) => !isHome(page)).map(({ label }) => label)];
}

/** Says whether the tab has really gone. Closing by the target skips a page's "leave this site?" prompt. */
export async function closeTab({ tabId, targetId }: StoredPage): Promise<boolean> {
  // Attaching fails if the debugger is there already, and either way of closing fails if the tab has gone.
  await chrome.debugger.attach({ tabId }, '1.3').catch(() => undefined);
  chrome.debugger
    .sendCommand({ tabId }, 'Target.closeTarget', { targetId })
    .catch(() => chrome.tabs.remove(tabId))
    .catch(() => undefined);
  return poll(async () => !(await findTab(tabId)), Boolean, CLOSE_PATIENCE_MS);
}
