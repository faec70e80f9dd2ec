/** What the page was doing when a step failed. */
import type { Session } from '../../browser/session.js';
import type { RequestFacts } from '../../protocol/journal.js';
import type { StepResult } from '../../protocol/saved-work/scenario-result.js';
import { consoleErrors, failedRequests, requestFacts } from '../page-faults.js';

const KEPT = 20;
const TO_THE_BACK_END = new Set(['document', 'fetch', 'xhr', 'eventsource', 'ping']);

type Evidence = Pick<StepResult, 'url' | 'consoleErrors' | 'failedRequests' | 'requests' | 'blockedRequests'>;

/** Those that ended, and then those that are still open. */
function requestsSince({ journal, tabs }: Session, seq: number): RequestFacts[] {
  const open = tabs.flatMap(({ network }) => [...network.open.values()]);
  return [...journal.since(seq, 'response'), ...open]
    .filter(({ resourceType }) => TO_THE_BACK_END.has(resourceType))
    .map(requestFacts);
}

/** @param since where the journal stood when the run began, and before its latest input */
export function evidenceOf(session: Session, since: { run: number; input: number }): Evidence {
  const blocked = session.journal.since(since.run, 'blocked').map(({ url, reason }) => `${url} (${reason})`);
  return {
    ...(session.active && { url: session.active.url }),
    consoleErrors: consoleErrors(session, since.run).slice(-KEPT),
    failedRequests: failedRequests(session, since.run).slice(-KEPT),
    requests: requestsSince(session, since.input).slice(-KEPT),
    ...(blocked.length > 0 && { blockedRequests: [...new Set(blocked)].slice(0, KEPT) }),
  };
}
