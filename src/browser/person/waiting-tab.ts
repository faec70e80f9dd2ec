import { ignoreGone } from '../cdp.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';

/** A popup that the agent's last input opened, and that the agent has not looked at. */
function freshPopup({ journal, tabs }: Session): Tab | undefined {
  const since = journal.since(0, 'action').findLast(({ acted }) => acted)?.since ?? 0;
  const opened = journal.since(since, 'tab').flatMap(({ change, tab }) => (change === 'popup' ? [tab] : []));
  return tabs.findLast(({ id, told }) => opened.includes(id) && told.views === 0);
}

/** Brings forward the tab that a person would find in front in a browser of their own. */
export function showWaitingTab(session: Session): void {
  if (session.active?.dialog) return;
  const tab = session.tabs.findLast(({ dialog }) => dialog) ?? freshPopup(session);
  if (tab) session.select(tab).catch(ignoreGone);
}
