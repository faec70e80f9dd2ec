/** What an agent is told of a person's use of its session. */
import type { Session } from '../../browser/session.js';
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { shorten } from '../../protocol/text.js';
import type { Action } from '../action.js';

/** @param turns the call's uses of tabs, if it had begun */
export function personInControl(action?: Action, turns?: TabCall[]): TabwrightError {
  const outcome =
    action && turns && mayHaveActed(action, turns)
      ? 'This call was cut short and its outcome is uncertain: take a snapshot before repeating it.'
      : 'This call did nothing.';
  const reason = `A person has control of this session. ${outcome}`;
  return new TabwrightError(
    'PERSON_IN_CONTROL',
    reason,
    'Try again once they have given it back, or wait for that with browser_ask_person.',
  );
}

/** An action that waits for an element has done nothing until it has found one. */
function mayHaveActed({ effect, timing }: Action, turns: TabCall[]): boolean {
  return effect === 'act' && (timing !== 'waits' || turns.some(({ acted, target }) => acted || target));
}

/** A line for the first reply after control has come back, and none for later ones. */
export function takeReturnNote({ control, active, redactor }: Session): string[] {
  if (!control.takeReturn()) return [];
  const where = active ? ` The current tab is ${active.id}, at ${shorten(redactor.text(active.url), 200)}` : '';
  return [`A person used the page and gave control back, so it may have changed.${where}`];
}
