/** What has gone wrong in a session's pages, for assertions and for the evidence of a failure. */

import type { ActionContext } from '../actions/action.js';
import { causesFound } from '../actions/debug/causes.js';
import { within } from '../async/waiting.js';
import { capture } from '../browser/reading/screenshot.js';
import type { Session } from '../browser/session.js';
import type { RequestFacts } from '../protocol/journal.js';
import { isFailedRequest } from '../protocol/journal.js';

const PICTURE_MS = 5000;

/** Each has its place in the source, if the reply that met it found one. */
export function consoleErrors(session: Session, seq: number): string[] {
  return session.journal.since(seq, 'console', 'exception').flatMap((entry) => {
    if (entry.kind === 'console' && entry.level !== 'error') return [];
    const text = entry.kind === 'exception' ? entry.message : entry.text;
    const place = session.state(causesFound).get(entry);
    return place ? `${text} (${place})` : text;
  });
}

export function requestFacts({ method, url, resourceType, status, failure }: RequestFacts): RequestFacts {
  return { method, url, resourceType, status, failure } as RequestFacts;
}

export function failedRequests({ journal }: Session, seq: number): RequestFacts[] {
  return journal.since(seq, 'response').filter(isFailedRequest).map(requestFacts);
}

/** The viewport, if it can be had. */
export async function pictureOf(context: ActionContext): Promise<Buffer | undefined> {
  if (!context.session.active) return undefined;
  try {
    return await within(PICTURE_MS, capture(await context.turn(), { area: 'viewport' }));
  } catch {
    // A crashed page, or one behind a dialog, has no picture. The outcome must still be reported.
    return undefined;
  }
}
