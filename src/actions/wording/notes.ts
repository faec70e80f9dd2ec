/** Words for the page's events since the last reply. */

import { challengeAdvice } from '../../browser/network/http-auth.js';
import type { Session } from '../../browser/session.js';
import { isFailedRequest, type JournalEntry } from '../../protocol/journal.js';
import { withoutFrames } from '../../protocol/stack.js';
import { quote, shorten } from '../../protocol/text.js';
import { causesFound, findCauses } from '../debug/causes.js';
import { type ActionNames, adviceWith } from '../registry.js';
import { firstFew, localUrl } from './receipt-lines.js';

const PROMPT_STATES = {
  dismissed: 'It was dismissed.',
  open: 'Only a person can answer it, and the page may get no input until then.',
  picker: 'The next click closes it. Use browser_select_option or browser_type on the field.',
};
const toldUpTo = (): { seq: number } => ({ seq: 0 });

/** Await this before `takeNotes`, for the notes to have their causes. */
export function prepareNotes(session: Session): Promise<void> {
  return findCauses(session, session.state(toldUpTo).seq);
}

interface NoteOptions {
  names?: ActionNames | undefined;
  isBrief?: boolean | undefined;
  /** How far the reader has been told, for one that keeps its own place. */
  told?: { seq: number };
}

export function takeNotes(
  session: Session,
  { names, isBrief, told = session.state(toldUpTo) }: NoteOptions = {},
): string[] {
  const entries = session.journal.since(told.seq);
  told.seq = session.journal.seq;
  const byKind = new Map<string, Map<string, string>>();
  for (const entry of entries) {
    if (isPickerOfLeftPage(entry, entries)) continue;
    const note = noteFor(entry, session, (advice) => adviceWith(names, advice));
    if (!note || (isBrief && entry.kind === 'slow')) continue;
    // A request that fails again and again is told once, by its last id.
    const line = withCause(note, entry, session.state(causesFound).get(entry));
    byKind.set(entry.kind, (byKind.get(entry.kind) ?? new Map()).set(note, line));
  }
  return [...byKind.values()].flatMap((notes) => firstFew([...notes.values()]));
}

function isPickerOfLeftPage(entry: JournalEntry, entries: JournalEntry[]): boolean {
  if (entry.kind !== 'prompt' || entry.state !== 'picker') return false;
  return entries.some((later) => later.seq > entry.seq && later.kind === 'navigation' && later.tab === entry.tab);
}

function withCause(note: string, entry: JournalEntry, cause: string | undefined): string {
  if (entry.kind === 'response') return `${note} [${entry.id}]${cause ? `: ${cause}` : ''}`;
  if (entry.kind === 'slow') return `${note} in ${cause ?? quote(entry.name || entry.url)}`;
  return cause ? `${note} (${cause})` : note;
}

function noteFor(entry: JournalEntry, session: Session, advise: (advice: string) => string): string | undefined {
  switch (entry.kind) {
    case 'console':
      return entry.level === 'error' ? `Console error: ${quote(withoutFrames(entry.text))}` : undefined;
    case 'exception':
      return `Console error: ${quote(entry.message)}`;
    case 'slow':
      return `Slow: ${entry.ms} ms`;
    case 'response': {
      if (!isFailedRequest(entry)) return undefined;
      return `Failed request: ${entry.method} ${localUrl(entry.url, session.active?.frames.main.origin)} ${[entry.status, entry.failure].filter(Boolean).join(' with ')}${entry.isMocked ? ' (mocked)' : ''}`;
    }
    case 'routed': {
      const request = `${entry.method} ${localUrl(entry.url, session.active?.frames.main.origin)}`;
      if (!entry.isMocked) return `Delayed by a route: ${request} ${entry.delayMs} ms`;
      return `Mocked by a route: ${request} ${entry.status ?? 'fails'}${entry.delayMs ? ` after ${entry.delayMs} ms` : ''}`;
    }
    case 'blocked':
      return `Blocked request: ${shorten(entry.url, 120)} (${entry.reason})`;
    case 'dialog': {
      const where = entry.tab === session.active?.id ? '' : ` in ${entry.tab}`;
      return `Dialog (${entry.type})${where}: ${quote(entry.message, 500)}. ${advise('Answer it with browser_dialog.')}`;
    }
    case 'prompt':
      return `Browser prompt: ${entry.about}. ${advise(PROMPT_STATES[entry.state])}`;
    case 'app-link':
      return `App link: ${quote(entry.url)} leads outside the browser, so no page opens.`;
    case 'chooser':
      return session.active?.chooser && advise('File chooser opened. Use browser_upload, with no selector.');
    case 'challenge':
      return session.gate.auth.challenger && `Sign-in: ${challengeAdvice(entry.origin, entry.wasAnswered)}`;
    case 'download':
      if (entry.path) return `Downloaded: ${entry.path}`;
      return `${entry.isInBrowser ? "Downloaded to the browser's own folder" : 'Download not saved'}: ${quote(entry.name)}`;
    case 'reattached': {
      // The last one names every extension so far.
      if (session.journal.since(entry.seq, 'reattached').some(({ tab }) => tab === entry.tab)) return undefined;
      const which = entry.extensionIds.length ? ` (${shorten(entry.extensionIds.join(', '), 110)})` : '';
      return `Another extension's frame${which} made Chrome detach from ${entry.tab}. It is attached again; no input was repeated, and requests made meanwhile were not seen.`;
    }
    case 'tab': {
      const tab = session.tabs.find(({ id }) => id === entry.tab);
      if (entry.change === 'popup') return `Popup: ${entry.tab} ${tab ? shorten(tab.url, 200) : '(closed again)'}`;
      if (entry.change === 'crashed') return tab && `Tab crashed: ${entry.tab}`;
      const isNews =
        entry.change === 'closed' && session.active && Number(entry.tab?.slice(1)) > Number(session.active.id.slice(1));
      return isNews ? `Tab closed: ${entry.tab}. The current tab is ${session.active?.id}.` : undefined;
    }
    default:
      return undefined;
  }
}
