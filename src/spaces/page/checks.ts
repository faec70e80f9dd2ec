/** Expectations and conditions: what must be true of the page. */
import type { ActionContext } from '../../actions/action.js';
import { look, type Condition as PageCondition } from '../../actions/page-conditions.js';
import { poll } from '../../async/waiting.js';
import type { Frame } from '../../browser/frames.js';
import { inspect } from '../../browser/reading/inspect.js';
import { fromChild } from '../../browser/reading/snapshots.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode, messageOf, TabwrightError } from '../../errors.js';
import type { ElementFacts } from '../../protocol/page.js';
import { quote, tidy } from '../../protocol/text.js';
import { ask } from './calls.js';
import { hasTarget } from './inputs.js';
import { selectorOf } from './target.js';
import type { Condition, Expectation } from './types.js';

export interface Subject {
  selector: string;
  frame: Frame;
}

const EXPECT_MS = 2000;

function mismatches(facts: ElementFacts | undefined, { checked, value, text }: Expectation): string[] {
  if ((checked ?? value ?? text) === undefined) return [];
  if (!facts) return ['there is no such element'];
  const held = tidy(facts.text);
  return [
    checked !== undefined && facts.checked !== checked && `checked is ${facts.checked}`,
    value !== undefined && held !== tidy(value) && facts.optionValue !== value && `the value is ${quote(held)}`,
    text !== undefined && !held.includes(tidy(text)) && `the text is ${quote(held)}`,
  ].filter((each) => each !== false);
}

/** `what` is CSS or text. What is neither, but a faulty selector, is refused. */
async function unmetPresence(turn: TabCall, what: string, gone: boolean): Promise<string[]> {
  const asText = await look(turn, { text: what }, gone);
  const asSelector = asText.count
    ? asText
    : await look(turn, { visible: `css=${what}` }, gone).catch((error) =>
        hasCode(error, 'BAD_INPUT') ? inspect(turn, what, 0).then(() => asText) : Promise.reject(error),
      );
  if (!gone) return asSelector.met ? [] : [`${quote(what)} did not appear`];
  if (asSelector.count) return [`${quote(what)} is still there`];
  const gap = asSelector.gap ?? asText.gap;
  return gap ? [`${quote(what)} may still be there: ${gap}`] : [];
}

/** The element that was used, even if its name has changed, or else what has taken its place. */
async function factsOf(turn: TabCall, { frame, selector }: Subject): Promise<ElementFacts | undefined> {
  const used = await fromChild(turn.call(frame, 'inspect', undefined, 1));
  return used?.elements[0] ?? (await inspect(turn, selector, 1)).elements[0];
}

/** Waits a little for an expectation to come true, and says what has not. */
export async function unmetOf(context: ActionContext, expected: Expectation, subject?: Subject): Promise<string[]> {
  const { gone, appears } = expected;
  const attempt = async (turn: TabCall): Promise<string[]> => {
    const facts = subject && (await factsOf(turn, subject));
    const unmet = mismatches(facts, expected);
    if (typeof gone === 'boolean' && !subject) unmet.push('gone needs a target, a selector or text');
    else if (gone === Boolean(facts?.visible)) unmet.push(gone ? 'the element is still there' : 'the element has gone');
    if (typeof gone === 'string') unmet.push(...(await unmetPresence(turn, gone, true)));
    if (appears) unmet.push(...(await unmetPresence(turn, appears, false)));
    return unmet;
  };
  const isMet = (unmet: string[]): boolean => !unmet.length;
  try {
    return await ask(context, (turn) => poll(() => attempt(turn), isMet, context.timeoutMs ?? EXPECT_MS, turn.signal));
  } catch (error) {
    // The input has been sent, so its reply must not be lost.
    if (hasCode(error, 'BAD_INPUT')) return [messageOf(error)];
    if (hasCode(error, 'DIALOG_OPEN')) return ['a dialog hides the page'];
    throw error;
  }
}

/** A condition can be negated, so "no" needs proof. */
async function isSo(turn: TabCall, condition: PageCondition): Promise<boolean> {
  const { met, gap } = await look(turn, condition);
  if (!met && gap) throw new TabwrightError('TIMEOUT', `The condition cannot be checked: ${gap}.`);
  return met;
}

export async function holds(context: ActionContext, given: Condition): Promise<boolean> {
  const { urlContains, selectorExists, textContains, not = false } = given;
  const subject = hasTarget(given) && (await selectorOf(context, given));
  const any = await ask(context, async (turn) => {
    if (selectorExists && (await isSo(turn, { exists: `css=${selectorExists}` }))) return true;
    if (textContains && (await isSo(turn, { text: textContains }))) return true;
    if (urlContains && turn.tab.url.includes(urlContains)) return true;
    if (!subject || !(await isSo(turn, { exists: subject }))) return false;
    const [facts] = (await inspect(turn, subject, 1)).elements;
    return facts !== undefined && !mismatches(facts, given).length;
  });
  return any !== not;
}
