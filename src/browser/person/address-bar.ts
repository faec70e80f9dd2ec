/** What a person does with the viewer's address bar, under the same policy as the agent. */
import { TabwrightError } from '../../errors.js';
import type { HistoryMove } from '../../protocol/viewer-shapes.js';
import { ignoreGone } from '../cdp.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';
import type { Choosers } from './choosers.js';
import { shownTab } from './observer.js';

const STEPS = { back: -1, forward: 1, reload: 0 };

/** It does not wait for the page, which the person watches arrive. */
export async function openAddress(session: Session, address: string): Promise<void> {
  const url = session.policy.openable(address);
  const shown = shownTab(session);
  const tab = shown?.state === 'open' ? shown : await session.openTab();
  tab.cdp.send('Page.navigate', { url }).catch(ignoreGone);
}

export async function moveInHistory(session: Session, tab: Tab, move: HistoryMove, choosers: Choosers): Promise<void> {
  await tab.posted.noted;
  const { entries, currentIndex } = await tab.cdp.send('Page.getNavigationHistory');
  const entry = entries[currentIndex + STEPS[move]];
  if (!entry) throw new TabwrightError('NAVIGATION_FAILED', `There is no page to go ${move} to.`);
  session.policy.openable(entry.url);
  const reload = (): Promise<unknown> => tab.cdp.send('Page.reload').catch(ignoreGone);
  // Going back shows a form's answer from the cache or not at all. Only a reload sends the form again.
  if (move !== 'reload') tab.cdp.send('Page.navigateToHistoryEntry', { entryId: entry.id }).catch(ignoreGone);
  else if (tab.posted.isPosted(entry)) choosers.askToResubmit(tab, reload);
  else void reload();
}
