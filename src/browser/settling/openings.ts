import type { TabCall } from '../tab-call.js';

const OPENING_MS = 500;

/**
 * A popup or a download is announced by the browser a little after the page asks for it. Resolves to whether a download
 * has yet to start.
 */
export async function awaitOpenings(
  turn: TabCall,
  download: 'sure' | 'maybe' | 'no',
  left: () => number,
): Promise<boolean> {
  const { session, tab } = turn;
  const popups = (): string[] =>
    session.journal.since(turn.seq, 'tab').flatMap((each) => (each.change === 'popup' && each.tab) || []);
  const isAnnounced = (): boolean =>
    tab.popupWithheldAt > turn.startedAt ||
    session.downloading > 0 ||
    popups().length > 0 ||
    session.journal.since(turn.seq, 'download', 'blocked').length > 0;
  // A person's browser announces its popups late.
  const isDue = download === 'sure' || (tab.target.borrowed && download === 'no');
  if (download !== 'no' || tab.openings > turn.openings)
    await turn.until(isAnnounced, Math.max(isDue ? left() : 0, OPENING_MS));
  const blank = (): boolean => session.tabs.some((each) => popups().includes(each.id) && each.url === 'about:blank');
  await turn.until(() => !blank() || session.journal.since(turn.seq, 'blocked').length > 0, OPENING_MS);
  await turn.until(() => session.downloading === 0, left());
  return isDue && download === 'sure' && !isAnnounced();
}
