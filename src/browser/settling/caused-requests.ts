/** Tells the requests that an action caused from those that a page makes by itself. */
import type { SentReceipt } from '../../protocol/receipts.js';
import type { Write } from '../../protocol/tracker.js';
import type { OpenRequest } from '../network/network.js';
import type { TabCall } from '../tab-call.js';

/** The tracker cannot see a page load code; without a tracker, it sees no request at all. */
const LOADS = ['script', 'stylesheet'];
const REQUESTS = [...LOADS, 'fetch', 'xhr'];

/** The open requests of this call that no document's tracker waits for. */
export function untrackedRequests({ tab, session, startedAt }: TabCall, hasTracker: boolean): OpenRequest[] {
  return [...tab.network.open.values()].filter((request) => {
    if (request.startedAt < startedAt) return false;
    if (request.isBeingRead) return true;
    // A worker's stream may stay open for good, so its request is followed only until it is answered.
    if (request.isFromWorker) return !request.status && !isHabit(request, tab.network.recent, startedAt);
    return (hasTracker ? LOADS : REQUESTS).includes(request.resourceType) || session.policy.refusal(request.url);
  });
}

/**
 * The writes of this call. A tracker's word decides where there is one. A form, a worker and a document that has gone
 * leave none, and then a request is the action's unless the page has a habit of making it.
 */
export function takeSent({ tab, startedAt }: TabCall, writes: Write[]): SentReceipt[] {
  const { recent } = tab.network;
  const caused = recent.filter((request) => {
    if (request.startedAt < startedAt || request.method === 'GET' || request.isCaused) return false;
    if (request.failure?.includes('BLOCKED_BY_CLIENT')) return false;
    if (request.resourceType === 'document') return true;
    return writeOf(request, writes)?.isCaused ?? !isHabit(request, recent, startedAt);
  });
  for (const request of caused) request.isCaused = true;
  return caused.map(({ id, method, url, status, failure, isMocked }) => ({
    kind: 'sent',
    id,
    method,
    url,
    status,
    failure,
    isMocked,
  }));
}

function writeOf({ method, url, sentAt, isFromWorker }: OpenRequest, writes: Write[]): Write | undefined {
  const alike = writes.filter((write) => !isFromWorker && write.method === method && write.url === withoutQuery(url));
  return alike.sort((a, b) => Math.abs(a.at - sentAt) - Math.abs(b.at - sentAt))[0];
}

function isHabit({ method, url }: OpenRequest, recent: OpenRequest[], before: number): boolean {
  const earlier = recent.filter((each) => each.startedAt < before && !each.isCaused && each.method === method);
  return earlier.filter((each) => withoutQuery(each.url) === withoutQuery(url)).length >= 2;
}

function withoutQuery(url: string): string {
  return url.replace(/\?.*/, '');
}
