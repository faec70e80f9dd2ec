/** What the dialects' actions share. */
import { listPage } from '../browser/reading/listing.js';
import { retryOnNavigation } from '../browser/reading/snapshots.js';
import type { Session } from '../browser/session.js';
import type { Tab } from '../browser/tab.js';
import type { TabCall } from '../browser/tab-call.js';

type CutText = { text: string; truncated: boolean };

/** Half a secret would no longer be recognised, so cutting comes second. */
export function cut({ session }: { session: Session }, whole: string, chars: number): CutText {
  const text = session.redactor.text(whole);
  return { text: text.slice(0, chars).toWellFormed(), truncated: text.length > chars };
}

/** The visible text of the page and its frames. */
export async function pageText(turn: TabCall, chars: number): Promise<CutText> {
  const { entries, partial } = await listPage(turn, { kind: 'text', limit: chars });
  const { text, truncated } = cut(turn, entries.map((entry) => entry.text).join('\n'), chars);
  return { text, truncated: truncated || partial };
}

/** A tab's logs are kept in this process, so it takes a call to the page to learn that it is closed to the agent. */
export async function checkReadable(turn: TabCall): Promise<Tab> {
  await retryOnNavigation(turn, () => turn.call(turn.tab.frames.main, 'pixelRatio'));
  return turn.tab;
}
