/** How the page operations reach the engine. */
import * as z from 'zod';
import { type Action, type ActionContext, defineAction, NOT_REPLAYED } from '../../actions/action.js';
import type { TabCall } from '../../browser/tab-call.js';

export const ACTION_NAMES = {
  browser_click: 'click',
  browser_dialog: 'the dialog operation',
  browser_navigate: 'goto',
  browser_select_option: 'select',
  browser_type: 'fill',
  browser_upload: 'upload',
};

/** Runs one of the browser's actions within the caller's timeout. */
export async function perform<Data>(
  context: ActionContext,
  action: Action<z.ZodObject, Data>,
  input: object,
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
