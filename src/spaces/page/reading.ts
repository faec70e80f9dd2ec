import type { ActionContext } from '../../actions/action.js';
import { evaluate as evaluateScript } from '../../actions/debug/evaluate.js';
import { query as queryPage } from '../../actions/extras/query.js';
import { cut, pageText } from '../../actions/translation.js';
import { capture } from '../../browser/reading/screenshot.js';
import { readMarkdown, retryOnNavigation } from '../../browser/reading/snapshots.js';
import { TabwrightError } from '../../errors.js';
import { FULL_VIEW_CHARS } from '../../protocol/text.js';
import { ask, perform } from './calls.js';
import type { Parsed } from './inputs.js';
import type { CutText, PageResults, QueryResult } from './types.js';

const EVALUATE_CHARS = 20_000;
const FULL_SHOT = { area: 'viewport', format: 'png', scale: undefined } as const;
const SMALL_SHOT = { area: 'viewport', format: 'jpeg', scale: 0.6, quality: 80 } as const;

/** The tabs in which the agent has run a script since its last input. */
export const scripted = (): WeakSet<object> => new WeakSet();

export async function readText(context: ActionContext, { format }: Parsed<'readText'>): Promise<CutText> {
  if (format === 'text') return ask(context, (turn) => pageText(turn, FULL_VIEW_CHARS));
  return cut(context, await ask(context, readMarkdown), FULL_VIEW_CHARS);
}

export async function screenshot(
  context: ActionContext,
  { full }: Parsed<'screenshot'>,
): Promise<PageResults['screenshot']> {
  const shot = full ? FULL_SHOT : SMALL_SHOT;
  const data = await ask(context, (turn) => retryOnNavigation(turn, () => capture(turn, shot)));
  context.attach({ data, mimeType: `image/${shot.format}` });
  return { dataUrl: `data:image/${shot.format};base64,${data.toString('base64')}`, scale: shot.scale ?? 1 };
}

export async function query(context: ActionContext, { selector, ...request }: Parsed<'query'>): Promise<QueryResult> {
  const found = await perform(context, queryPage, { ...request, selector: `css=${selector}` });
  const text = JSON.stringify(found.rows);
  if (text.length <= FULL_VIEW_CHARS) return { text, ...found };
  throw new TabwrightError('LIMIT', `The rows pass ${FULL_VIEW_CHARS} characters.`, 'Give a lower limit.');
}

export async function resultOf(context: ActionContext, script: string): Promise<unknown> {
  const { result, interrupted } = await perform(context, evaluateScript, { script });
  if (!interrupted) return result;
  const code = context.session.active?.dialog ? 'DIALOG_OPEN' : 'NO_TAB';
  throw new TabwrightError(code, 'The script ran, but a dialog or the closing of the page kept it from answering.');
}

export async function evaluate(context: ActionContext, { expr }: Parsed<'evaluate'>): Promise<PageResults['evaluate']> {
  context.session.state(scripted).add(await context.session.currentTab());
  const value = (await resultOf(context, expr)) ?? null;
  return { ...cut(context, JSON.stringify(value), EVALUATE_CHARS), value };
}
