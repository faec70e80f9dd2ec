/** An error is worded for an agent, and a scenario's report is read by a person. */
import type { ActionContext } from '../../actions/action.js';
import { selectorsIn } from '../../actions/selector-fields.js';
import { inFrameOf } from '../../browser/reading/snapshots.js';
import type { ErrorCode, TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import type { StepCall } from '../scenario.js';

/** The advice of these is to look at the page again, which nobody can once a run is over. */
const ABOUT_THE_PAGE = new Set<ErrorCode>([
  'COVERED',
  'NOT_FOUND',
  'NOT_INTERACTABLE',
  'STALE_REF',
  'TIMEOUT',
  'UNCERTAIN',
  'VALUE_REJECTED',
]);

export function withoutAdvice({ code, reason, message }: TabwrightError): string {
  return ABOUT_THE_PAGE.has(code) ? reason : message;
}

async function choicesFor(context: ActionContext, selector: string): Promise<string[]> {
  const turn = await context.turn();
  const [, { count, choices }] = await inFrameOf(turn, selector, (frame) => turn.call(frame, 'choices', selector));
  if (count < 2) return [];
  return [
    `${count} elements match ${quote(selector)}. Use one of these selectors:`,
    ...choices.map((choice) => `  ${JSON.stringify(choice.selector)} for ${choice.label}`),
  ];
}

/** For a step whose selector matched several elements: a selector for each, as it is written in a file. */
export async function ambiguityText(context: ActionContext, { action, input }: StepCall): Promise<string | undefined> {
  const lines: string[] = [];
  // The page may have changed since, and the error's own words then serve.
  for (const selector of selectorsIn(action, input).values())
    lines.push(...(await choicesFor(context, selector.trim()).catch(() => [])));
  return lines.length ? [...lines, 'To take the first, run with --first-match.'].join('\n') : undefined;
}
