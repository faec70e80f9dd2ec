import type { Session } from '../../browser/session.js';
import type { TabCall } from '../../browser/tab-call.js';
import type { Action } from '../action.js';

/** Says which tab a reply is about, where there are several. A dialect's replies have shapes of their own. */
export function tabLine(session: Session, action: Action, turns: TabCall[], data: unknown): string[] {
  const namesItsTab = typeof data === 'object' && data !== null && 'tabId' in data;
  if (session.tabs.length < 2 || namesItsTab || action.quiet || action.actionNames) return [];
  const tab = action.replay.as === 'steps' ? session.active : turns.at(-1)?.tab;
  return tab ? [`Tab: ${tab.id}`] : [];
}
