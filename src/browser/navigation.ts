/** Takes a tab to another page, and follows the load to its end. */
import { TabwrightError } from '../errors.js';
import { challengeAdvice, NO_CREDENTIALS } from './network/http-auth.js';
import type { LoadState } from './settling/load-state.js';
import { beginTracking, isInterruption, type Outcome, settle, unseen } from './settling/settle.js';
import { certificateRemedy } from './sources/certificates.js';
import type { TabCall } from './tab-call.js';

export interface Arrival extends Outcome {
  /** False if the page stayed, because a dialog asks first or the address was a download. */
  arrived: boolean;
}

export interface HistoryEntry {
  id: number;
  url: string;
  /** Whether it is the answer to a form, so that loading it would send the form again. */
  isPosted: boolean;
  /** Whether going to it would only move within the current document. */
  isCurrentDocument: boolean;
}

const ANNOUNCEMENT_MS = 2000;

function loadError({ session, seq }: TabCall, failure: string): TabwrightError {
  const asked = session.journal.since(seq, 'request').findLast((each) => each.resourceType === 'document');
  const origin = failure === NO_CREDENTIALS && URL.parse(asked?.url ?? '')?.origin;
  if (origin)
    return new TabwrightError('NAVIGATION_FAILED', challengeAdvice(origin, session.gate.auth.credentials.has(origin)));
  const hint =
    failure === 'net::ERR_ABORTED'
      ? 'The server sent no content, or the load was cut short. Try once more.'
      : 'Check the address, and that its server is running.';
  return new TabwrightError('NAVIGATION_FAILED', `${failure}.`, certificateRemedy(failure, asked?.url) ?? hint);
}

/** Starts a navigation and follows it to its end. `start` resolves to the browser's error, if there was one. */
async function travel(turn: TabCall, start: () => Promise<string | undefined>, until?: LoadState): Promise<Arrival> {
  const { session, tab } = turn;
  const before = tab.document;
  if (tab.dialog) await turn.guard(Promise.resolve());
  beginTracking(turn);
  let failure: string | undefined;
  try {
    failure = await start();
    if (failure === 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') failure = undefined;
    if (failure) await turn.arrived(tab.frames.main);
  } catch (error) {
    if (!isInterruption(error)) throw error;
    return { ...unseen(turn), arrived: tab.document !== before };
  }
  const blocked = session.journal.since(turn.seq, 'blocked').at(-1);
  if (failure && blocked) throw new TabwrightError('BLOCKED', `The address redirects, and ${blocked.reason}`);
  if (failure && failure !== 'download') throw loadError(turn, failure);
  if (failure) tab.openings++;
  const outcome = await settle(turn, failure ? {} : { view: 'default', until });
  return { ...outcome, arrived: !failure && tab.dialog?.type !== 'beforeunload' };
}

export function goTo(turn: TabCall, url: string, until?: LoadState): Promise<Arrival> {
  return travel(
    turn,
    async () => {
      const { errorText, isDownload } = await turn.send('Page.navigate', { url });
      return isDownload ? 'download' : errorText;
    },
    until,
  );
}

/** For commands that answer before the navigation that they start is announced. */
function travelBy(turn: TabCall, command: () => Promise<unknown>, until?: LoadState): Promise<Arrival> {
  const { journal } = turn.session;
  return travel(
    turn,
    async () => {
      await command();
      await turn.until(
        () => turn.tab.frames.main.navigation === 'started' || journal.since(turn.seq, 'navigation').length > 0,
        ANNOUNCEMENT_MS,
      );
      await turn.arrived(turn.tab.frames.main);
      const documents = journal.since(turn.seq, 'response').filter(({ resourceType }) => resourceType === 'document');
      return documents.findLast(({ url }) => url === turn.tab.url)?.failure;
    },
    until,
  );
}

export function reloadPage(turn: TabCall, until?: LoadState): Promise<Arrival> {
  return travelBy(turn, () => turn.send('Page.reload'), until);
}

export function goToEntry(turn: TabCall, { id }: HistoryEntry): Promise<Arrival> {
  return travelBy(turn, () => turn.send('Page.navigateToHistoryEntry', { entryId: id }));
}

/** The browser shows a form's answer only from its cache, and otherwise waits for a reload. */
export function isWaitingToResubmit({ session, seq }: TabCall): boolean {
  const last = session.journal.since(seq, 'response').findLast(({ method }) => method === 'POST');
  return last?.failure === 'net::ERR_CACHE_MISS';
}

export async function historyOf(turn: TabCall): Promise<{ currentIndex: number; entries: HistoryEntry[] }> {
  const { posted } = turn.tab;
  await turn.guard(posted.noted);
  const { currentIndex, entries } = await turn.send('Page.getNavigationHistory');
  return {
    currentIndex,
    entries: entries.map((entry) => ({
      id: entry.id,
      url: entry.url,
      isPosted: posted.isPosted(entry),
      isCurrentDocument: posted.isCurrentDocument(entry),
    })),
  };
}
