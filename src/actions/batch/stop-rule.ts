/** Decides whether a batch that repeats goes on. */

import { within } from '../../async/waiting.js';
import { inspect, mayBeText } from '../../browser/reading/inspect.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode, TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import type { Action, ActionContext } from '../action.js';
import { look } from '../page-conditions.js';

export interface StopRule {
  kind: 'until' | 'while';
  selector: string;
}

const MATCHES_CHECKED = 20;

async function isShown(turn: TabCall, selector: string): Promise<boolean> {
  if ((await look(turn, { visible: selector })).met) return true;
  return mayBeText(turn, selector) && (await look(turn, { text: selector })).met;
}

async function goesOn(turn: TabCall, { kind, selector }: StopRule): Promise<boolean> {
  if (kind === 'until') return !(await isShown(turn, selector));
  const { elements } = await inspect(turn, selector, MATCHES_CHECKED);
  return elements.some(({ painted, enabled }) => painted && enabled);
}

export async function isMet(context: ActionContext, condition: StopRule): Promise<boolean> {
  const { timeoutMs } = context.session.config;
  const answer = await within(timeoutMs, goesOn(await context.turn(), condition)).catch((error) => {
    // The page cannot be asked, and the next step may be the dialog's answer.
    if (hasCode(error, 'DIALOG_OPEN')) return true;
    throw error;
  });
  if (answer === undefined) throw new TabwrightError('TIMEOUT', `The page did not answer within ${timeoutMs} ms.`);
  return !answer;
}

/**
 * The places of the steps before which the condition is checked: those that act, so that the last page is still read.
 * A script may only read, so just the last one counts, and only if nothing else acts.
 */
export function checkedPlaces(actions: Action[]): number[] {
  const acting = actions.flatMap(({ effect, needs }, place) => (effect === 'act' && !needs ? place : []));
  const lastScript = actions.findLastIndex(({ effect }) => effect === 'act');
  if (acting.length) return acting;
  return [lastScript < 0 ? actions.length : lastScript];
}

export function stateOf({ kind, selector }: StopRule, met: boolean): string {
  if (kind === 'until') return `${quote(selector)} is ${met ? 'shown' : 'not shown'}`;
  return `${quote(selector)} is ${met ? 'gone or disabled' : 'still shown and enabled'}`;
}
