/** Looks up what lies behind the page's events, for the notes of the next reply. */

import { within } from '../../async/waiting.js';
import { slowCode } from '../../browser/debug/slow-code.js';
import { type Sources, servedPlace, sourcesOf } from '../../browser/debug/sources.js';
import type { Session } from '../../browser/session.js';
import { isLoopback } from '../../policy/url-pattern.js';
import { isFailedRequest, type JournalEntry } from '../../protocol/journal.js';
import { framesIn } from '../../protocol/stack.js';
import { quote, tidy } from '../../protocol/text.js';
import { slowCodeText } from './places.js';
import { detailOf, shownBody } from './request-report.js';

/** An app under development is worth waiting for. Most errors of other sites are of no concern to the agent. */
const LOCAL_PATIENCE_MS = 3000;
const PATIENCE_MS = 500;
const BODY_PATIENCE_MS = 500;
/** As many as a reply tells. */
const OF_EACH_KIND = 3;

/** For an error its place, for a failed request its body, and for a slow script its function. */
export const causesFound = (): WeakMap<JournalEntry, string> => new WeakMap();

/** Undefined once an entry's document has gone, since the same addresses may now hold other code. */
export function sourcesAt(session: Session, { tab: id, at }: { tab?: string; at: number }): Sources | undefined {
  const tab = session.tabs.find((each) => each.id === id);
  return tab?.state === 'open' && !tab.dialog && at >= tab.network.documentAt ? sourcesOf(session, tab) : undefined;
}

/** Entries with the same key have the same note. Undefined for those that have no cause to look up. */
function keyOf(entry: JournalEntry): string | undefined {
  if (entry.kind === 'exception') return entry.stack;
  if (entry.kind === 'console') return entry.level === 'error' ? entry.text + entry.stack : undefined;
  if (entry.kind === 'slow') return `${entry.url} ${entry.position}`;
  if (entry.kind !== 'response' || !isFailedRequest(entry)) return undefined;
  return `${entry.method} ${entry.url} ${entry.failure ?? entry.status}`;
}

/** Sends nothing to the browser unless something went wrong. */
export async function findCauses(session: Session, since: number): Promise<void> {
  const found = session.state(causesFound);
  const lookups = (['exception', 'console', 'response', 'slow'] as const).flatMap((kind) => {
    const entries: JournalEntry[] = session.journal.since(since, kind);
    const alike = new Map<string, JournalEntry[]>();
    for (const entry of entries) {
      const key = keyOf(entry);
      if (key !== undefined) alike.set(key, [...(alike.get(key) ?? []), entry]);
    }
    return [...alike.values()].slice(0, OF_EACH_KIND).map(async (same) => {
      const last = same.at(-1) as JournalEntry;
      const keep = (cause: string | undefined): void => {
        for (const entry of cause ? same : []) found.set(entry, cause ?? '');
      };
      keep(servedCause(session, last));
      const cause = await causeOf(session, last);
      for (const entry of same) found.delete(entry);
      keep(cause);
    });
  });
  if (!lookups.length) return;
  const page = URL.parse(session.active?.url ?? '');
  await within(page && isLoopback(page) ? LOCAL_PATIENCE_MS : PATIENCE_MS, Promise.all(lookups));
}

/** What can be said of an error without asking the browser. */
function servedCause(session: Session, entry: JournalEntry): string | undefined {
  const frames = 'stack' in entry ? framesIn(entry.stack ?? '') : [];
  const origin = session.active?.frames.main.origin ?? '';
  return frames.map((frame) => servedPlace(frame, origin)).find(({ isOwn }) => isOwn)?.at;
}

async function causeOf(session: Session, entry: JournalEntry): Promise<string | undefined> {
  if (entry.kind === 'response') return failureText(session, entry.id ?? '');
  const sources = sourcesAt(session, entry);
  if (entry.kind === 'slow') {
    const tab = session.tabs.find(({ id }) => id === entry.tab);
    return sources && tab && slowCodeText(await slowCode(session, tab, entry, tab.frames.get(entry.frameId)));
  }
  if (!sources || !('stack' in entry)) return servedCause(session, entry);
  return (await sources.ownPlace(entry.stack ?? ''))?.at;
}

async function failureText(session: Session, id: string): Promise<string | undefined> {
  const detail = detailOf(session, id)?.detail;
  if (detail?.blockedBy) return `blocked by ${detail.blockedBy}`;
  // The view shows a document's body.
  if (!detail?.failedBody || detail.facts.resourceType === 'document') return undefined;
  const body = await within(BODY_PATIENCE_MS, detail.failedBody);
  if (!body || !('text' in body)) return undefined;
  const text = shownBody(session, detail, body.text);
  const isPage = /^\s*<(!doctype|html)/i.test(text);
  const words = tidy(isPage ? text.replace(/<(head|style|script)\b.*?(<\/\1>|$)|<[^>]*>|&nbsp;/gis, ' ') : text);
  return words ? quote(words) : undefined;
}
