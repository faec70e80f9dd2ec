/** How a capture and a replay both begin. */
import { goTo } from '../../browser/navigation.js';
import type { Session } from '../../browser/session.js';
import { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';

export const BLANK = 'about:blank';

export function checkNoneRunning(session: Session): void {
  if (session.clockDriver)
    throw new TabwrightError('BAD_INPUT', 'A capture or a replay is already running here.', 'Finish it first.');
}

export async function claimTab(session: Session, signal = session.closed): Promise<TabCall> {
  checkNoneRunning(session);
  await session.connect();
  const tab = session.active ?? session.tabs.at(-1) ?? (await session.openTab());
  await session.select(tab);
  return new TabCall(session, tab, signal);
}

/** Leaves the tab blank, with no history and the pointer nowhere. */
export async function clearTab(turn: TabCall): Promise<void> {
  if (turn.tab.url !== BLANK) await goTo(turn, BLANK);
  await turn.send('Page.resetNavigationHistory');
  await turn.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x: -1, y: -1 });
}
