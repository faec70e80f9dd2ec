/** The requests that `requestSent` looks at: those made since the latest input began. */
import type { ActionContext } from '../../actions/action.js';
import { dialog } from '../../actions/dialog.js';
import { urlMatches } from '../../actions/wait.js';
import { KEPT_OF_EACH_KIND } from '../../browser/journal.js';
import type { RequestFacts } from '../../protocol/journal.js';
import { shorten } from '../../protocol/text.js';
import type { Assertion } from './input.js';
import type { Finding } from './rules.js';

const REQUESTS_NAMED = 5;

function sinceLatestInput({ session, actions }: ActionContext): number {
  const latest = session.journal
    .since(0, 'action')
    // An answer to a dialog is part of the input that opened it.
    .filter(({ action }) => action !== dialog.name)
    .findLast(({ action, error, acted }) => actions.get(action)?.replay.as === 'input' && (acted || !error));
  return latest?.since ?? 0;
}

/** Each request with its outcome, as far as that is known. */
function requestsSince({ session }: ActionContext, seq: number): RequestFacts[] {
  const open = session.tabs.flatMap(({ network }) => [...network.open.values()]);
  const outcomes: (RequestFacts & { seq?: number })[] = [...session.journal.since(seq, 'response'), ...open];
  // From the newest back, so that a late answer to an earlier request is left over.
  return session.journal
    .since(seq, 'request')
    .reverse()
    .map((request) => {
      const at = outcomes.findLastIndex(({ method, url }) => method === request.method && url === request.url);
      return at < 0 ? request : (outcomes.splice(at, 1)[0] ?? request);
    })
    .reverse();
}

export function judgeRequests(context: ActionContext, { expected = '', method, status, count }: Assertion): Finding {
  const all = requestsSince(context, sinceLatestInput(context));
  const toUrl = all.filter(({ url, resourceType }) => resourceType !== 'preflight' && urlMatches(url, expected));
  const sent = toUrl.filter((request) => !method || request.method === method.toUpperCase());
  const found = sent.filter((request) => !status || request.status === status).length;
  const lines = toUrl
    .slice(-REQUESTS_NAMED)
    .map((each) => `${each.method} ${shorten(each.url, 150)} ${each.status ?? each.failure ?? 'pending'}`);
  const actual = `${found} found${lines.length ? `; to that URL: ${lines.join(', ')}` : ''}`;
  if (count === undefined) return { pass: found > 0, actual };
  if (all.length >= KEPT_OF_EACH_KIND) return { pass: false, actual: `${actual}; too many requests to count them all` };
  const mayStillMatch = status && sent.some((request) => !request.status && !request.failure);
  return { pass: found === count && !mayStillMatch, actual };
}
