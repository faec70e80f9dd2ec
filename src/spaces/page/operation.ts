/** What the page operations share: their declaration, and how they reach the engine. */
import * as z from 'zod';
import { type Action, type ActionContext, defineAction, NOT_REPLAYED, TRANSLATION } from '../../actions/action.js';
import type { TabCall } from '../../browser/tab-call.js';
import type { CutText, PageOperation, PageResults } from './types.js';

type Declaration<Input extends z.ZodObject, Data> = Omit<
  Action<Input, Data>,
  'name' | 'render' | keyof typeof TRANSLATION
>;

/** A space has no way to answer a dialog or to choose a file, so those are left to the person. */
export const ACTION_NAMES = {
  browser_click: 'click',
  browser_dialog: "the person's help (handOff)",
  browser_navigate: 'goto',
  browser_select_option: 'select',
  browser_type: 'fill',
  browser_upload: "the person's help (handOff)",
};

function asText(data: PageResults[PageOperation]): string {
  if (typeof data === 'string') return data;
  return 'text' in data ? data.text : `Screenshot at ${Math.round(data.scale * 100)}%`;
}

/** By default an operation has no deadline of its own, since each thing that it runs has one. */
export function operation<Name extends PageOperation, Input extends z.ZodObject>(
  name: Name,
  declared: Declaration<Input, PageResults[Name]>,
): Action<Input, PageResults[Name]> {
  return defineAction<Input, PageResults[Name]>({
    ...TRANSLATION,
    timing: 'open',
    ...declared,
    name: `page.${name}`,
    quiet: true,
    unbounded: () => true,
    render: asText,
    actionNames: ACTION_NAMES,
  });
}

/** Runs one of the browser's actions within the caller's timeout. */
export async function perform<Data>(
  context: ActionContext,
  action: Action<z.ZodObject, Data>,
  input: object = {},
): Promise<Data> {
  return (await context.run(action, { timeout: context.timeoutMs, ...input })).data;
}

/** Asks the page something under a deadline, which an operation of many steps cannot have as a whole. */
export async function ask<Value>(context: ActionContext, question: (turn: TabCall) => Promise<Value>): Promise<Value> {
  let answer!: Value;
  const look = defineAction({
    name: 'space_look',
    description: 'Read the page.',
    input: z.object({}),
    effect: 'read',
    ...NOT_REPLAYED,
    timing: 'waits',
    quiet: true,
    async run(inner) {
      // The answer may hold frames, which must not be copied as a reply's data is.
      answer = await question(await inner.turn());
    },
    render: () => '',
  });
  await context.run(look, { timeout: Math.max(context.waitMs, context.session.config.timeoutMs) });
  return answer;
}

/** Half a secret would no longer be recognised, so cutting comes second. */
export function cut({ session }: ActionContext, whole: string, chars: number): CutText {
  const text = session.redactor.text(whole);
  return { text: text.slice(0, chars).toWellFormed(), truncated: text.length > chars };
}
