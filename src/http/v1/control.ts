/** Passes a session between its agent and a person. */

import { personInputOf } from '../../browser/person/person-input.js';
import { showWaitingTab } from '../../browser/person/waiting-tab.js';
import type { Session } from '../../browser/session.js';
import { isSameSecret } from '../access.js';
import { HttpError } from '../json-routes.js';

export function takeControl(session: Session): { token: string; grant: number | undefined } {
  const { control, clockDriver } = session;
  if (control.isAttended)
    throw new HttpError(409, 'PERSON_IN_CONTROL', 'A person has control of this session already.');
  // The page's clock is held between actions, and the capsule would record the person's requests.
  if (clockDriver)
    throw new HttpError(409, 'BLOCKED', 'Control cannot be taken while a capsule is captured or replayed.');
  if (control.isAgents) showWaitingTab(session);
  if (!control.token) session.state(personInputOf).begin();
  return { token: control.take(), grant: control.summary.grant };
}

export function requireToken({ control }: Session, given: string | undefined): void {
  if (control.token && isSameSecret(given, control.token)) return;
  const reason = control.isAgents
    ? 'The agent has control. Take it first.'
    : 'Only the viewer that took control has it.';
  throw new HttpError(403, 'BLOCKED', reason);
}

export async function giveControlBack(session: Session, token: string | undefined): Promise<void> {
  requireToken(session, token);
  await session.state(personInputOf).finish();
  requireToken(session, token);
  session.control.giveBack();
}
