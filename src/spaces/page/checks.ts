/** Expectations and conditions: what must be true of the page. */
import * as z from 'zod';
import type { ActionContext } from '../../actions/action.js';
import { selector } from '../../actions/input.js';
import { poll } from '../../async/waiting.js';
import type { Frame } from '../../browser/frames.js';
import { type Count, countMatches, findText, findVisible, inspect, isAbsent } from '../../browser/reading/inspect.js';
import { fromChild } from '../../browser/reading/snapshots.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode, messageOf, TabwrightError } from '../../errors.js';
import type { ElementFacts } from '../../protocol/page.js';
import { quote, tidy } from '../../protocol/text.js';
import { ask } from './operation.js';
import { hasTarget, selectorOf, targetFields } from './target.js';
import type { Condition, Expectation } from './types.js';

export interface Subject {
  selector: string;
  frame: Frame;
}

const EXPECT_MS = 2000;
const words = z.string().min(1).max(10_000);
const state = { checked: z.boolean().optional(), value: z.string().optional(), text: z.string().optional() };

export const expectation = z.strictObject({
  ...state,
  gone: z.union([z.boolean(), words]).optional(),
  appears: words.optional(),
});

export const condition = z
  .strictObject({
    ...targetFields,
    ...state,
    urlContains: words.optional(),
    selectorExists: selector.optional(),
    textContains: words.optional(),
    not: z.boolean().optional(),
  })
  .refine(
    (given) => given.urlContains ?? given.selectorExists ?? given.textContains ?? hasTarget(given),
    'Give urlContains, selectorExists, textContains or a target',
  );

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
async function findShown(turn: TabCall, what: string, isWanted: boolean): Promise<Count> {
  const asText = await findText(turn, what);
  if (asText.count) return asText;
  const asSelector = await findVisible(turn, `css=${what}`, isWanted ? 'there' : 'gone').catch(async (error) => {
    if (!hasCode(error, 'BAD_INPUT')) throw error;
    await inspect(turn, what, 0);
    return asText;
  });
  return { count: asSelector.count, gap: asSelector.gap ?? asText.gap };
}

async function unmetPresence(turn: TabCall, what: string, isWanted: boolean): Promise<string[]> {
  try {
    const found = await findShown(turn, what, isWanted);
    if (isWanted) return found.count ? [] : [`${quote(what)} did not appear`];
    if (isAbsent(found)) return [];
    return [`${quote(what)} ${found.count ? 'is still there' : `may still be there: ${found.gap}`}`];
  } catch (error) {
    // The input has been sent, so its reply must not be lost.
    if (hasCode(error, 'BAD_INPUT')) return [messageOf(error)];
    throw error;
  }
}

/** A condition can be negated, so "no" needs proof. */
function isPresent({ count, gap }: Count): boolean {
  if (!count && gap) throw new TabwrightError('TIMEOUT', `The condition cannot be checked: ${gap}.`);
  return count > 0;
}

/** The element that was used, even if its name has changed, or else what has taken its place. */
async function factsOf(turn: TabCall, { frame, selector }: Subject): Promise<ElementFacts | undefined> {
  const used = await fromChild(turn.call(frame, 'inspect', undefined, 1));
  return used?.elements[0] ?? (await inspect(turn, selector, 1)).elements[0];
}

/** Waits a little for an expectation to come true, and says what has not. */
export function unmetOf(
  context: ActionContext,
  expected: Expectation,
  subject: Subject | undefined,
): Promise<string[]> {
  const { gone, appears } = expected;
  const attempt = async (turn: TabCall): Promise<string[]> => {
    const facts = subject && (await factsOf(turn, subject));
    const unmet = mismatches(facts, expected);
    if (typeof gone === 'boolean' && !subject) unmet.push('gone needs a target, a selector or text');
    else if (typeof gone === 'boolean' && gone === Boolean(facts?.visible))
      unmet.push(gone ? 'the element is still there' : 'the element has gone');
    if (typeof gone === 'string') unmet.push(...(await unmetPresence(turn, gone, false)));
    if (appears) unmet.push(...(await unmetPresence(turn, appears, true)));
    return unmet;
  };
  return ask(context, (turn) =>
    poll(
      () => attempt(turn),
      (unmet) => !unmet.length,
      context.timeoutMs ?? EXPECT_MS,
      turn.signal,
    ),
  ).catch((error) => (hasCode(error, 'DIALOG_OPEN') ? ['a dialog hides the page'] : Promise.reject(error)));
}

export async function holds(context: ActionContext, given: Condition): Promise<boolean> {
  const { urlContains, selectorExists, textContains, not = false } = given;
  const subject = hasTarget(given) && (await selectorOf(context, given));
  const any = await ask(context, async (turn) => {
    if (selectorExists && isPresent(await countMatches(turn, `css=${selectorExists}`))) return true;
    if (textContains && isPresent(await findText(turn, textContains))) return true;
    if (urlContains && turn.tab.url.includes(urlContains)) return true;
    const isThere = subject && isPresent(await countMatches(turn, subject));
    const facts = isThere ? (await inspect(turn, subject, 1)).elements[0] : undefined;
    return facts !== undefined && !mismatches(facts, given).length;
  });
  return any !== not;
}
