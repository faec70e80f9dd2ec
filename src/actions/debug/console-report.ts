/** The console's messages, with their stacks through source maps and their objects in depth. */

import { within } from '../../async/waiting.js';
import { type Place, servedPlace } from '../../browser/debug/sources.js';
import type { Session } from '../../browser/session.js';
import { maskedBody } from '../../policy/masking.js';
import type { JournalEntry } from '../../protocol/journal.js';
import { framesIn, withoutFrames } from '../../protocol/stack.js';
import { causesFound, sourcesAt } from './causes.js';
import { placeText } from './places.js';

type Logged = JournalEntry & { kind: 'console' | 'exception' };

export interface ConsoleMessage {
  at: number;
  type: string;
  text: string;
  /** The app's own frames, innermost first. */
  stack?: string[];
  /** Whether nested values were read now, and so may have changed since they were logged. */
  isExpanded?: boolean;
}

/** Only the newest are looked up, since older ones seldom fit in the reply. */
const LOOKED_UP = 30;
const FRAMES_SHOWN = 5;
const PATIENCE_MS = 5000;

export async function consoleReport(
  session: Session,
  since: number,
  type: string | undefined,
): Promise<ConsoleMessage[]> {
  const typeOf = (entry: Logged): string => ('level' in entry ? entry.level : 'error');
  const entries = session.journal.since(since, 'console', 'exception').filter((each) => !type || typeOf(each) === type);
  const messages = entries.map(async (entry, index) => {
    const text = 'level' in entry ? entry.text : entry.message;
    const message = { at: entry.at, type: typeOf(entry), text: entry.stack ? withoutFrames(text) : text };
    if (index < entries.length - LOOKED_UP) return message;
    const [stack, expanded] = await Promise.all([
      within(PATIENCE_MS, stackOf(session, entry)),
      within(PATIENCE_MS, expandedText(session, entry)),
    ]);
    return { ...message, ...(stack?.length && { stack }), ...(expanded && { text: expanded, isExpanded: true }) };
  });
  return Promise.all(messages);
}

async function expandedText(session: Session, entry: Logged): Promise<string | undefined> {
  const tab = session.tabs.find(({ id }) => id === entry.tab);
  if (!('objects' in entry) || !entry.objects || tab?.dialog) return undefined;
  const text = await tab?.console.expanded(entry.objects);
  return text && session.redactor.stored(maskedBody(withoutFrames(text), []));
}

async function stackOf(session: Session, entry: Logged): Promise<string[]> {
  const frames = framesIn(entry.stack ?? '');
  if (!frames.length) return [];
  const sources = sourcesAt(session, entry);
  const foundEarlier = session.state(causesFound).get(entry);
  if (!sources && foundEarlier) return [foundEarlier];
  const origin = session.active?.frames.main.origin ?? '';
  const places: Place[] = await Promise.all(frames.map((frame) => sources?.place(frame) ?? servedPlace(frame, origin)));
  const own = places.filter(({ isOwn }) => isOwn);
  return [...new Set((own.length ? own : places.slice(0, 1)).map(placeText))].slice(0, FRAMES_SHOWN);
}
