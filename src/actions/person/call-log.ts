/** What a person who watches a session learns of the calls that the journal does not hold as actions. */
import type { Session } from '../../browser/session.js';
import { toTabwrightError } from '../../errors.js';
import { shorten } from '../../protocol/text.js';
import type { RunningCall } from '../../protocol/viewer-shapes.js';
import { errorText } from '../wording/error-text.js';

const NAME_CHARS = 80;
const TARGET_CHARS = 200;
const REPLY_CHARS = 2000;

/** Outermost first. */
export const runningCallsOf = (): Set<RunningCall> => new Set();

/** Lists a call as running until the returned function is called. */
export function noteRunning(session: Session, action: string, target: string | undefined): () => void {
  const shown = target && shorten(session.redactor.text(target), TARGET_CHARS);
  const call = { action, target: shown, startedAt: new Date().toISOString() };
  const running = session.state(runningCallsOf).add(call);
  return () => running.delete(call);
}

/** For a call that ended before its action began. */
export function noteRefused(session: Session, name: string, error: unknown): void {
  const reply = shorten(session.redactor.text(errorText(name, toTabwrightError(error))), REPLY_CHARS);
  session.journal.add({ kind: 'refused', action: shorten(name, NAME_CHARS), reply });
}
