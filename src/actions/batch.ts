import * as z from 'zod';
import { TabwrightError, toTabwrightError } from '../errors.js';
import { estimateTokens, VIEW_BUDGET } from '../protocol/text.js';
import { defineAction } from './action.js';
import { errorText } from './error-text.js';

/** The last reply describes the page as it is now, so earlier ones lose their element lines first. */
function joined(replies: string[], budget: number): string {
  const texts = replies.map((reply, index) => `${index + 1}. ${reply}`);
  for (const [index, text] of texts.slice(0, -1).entries()) {
    if (estimateTokens(texts.join('\n')) <= budget) break;
    const [first = '', ...rest] = text.split('\n');
    const notes = rest.filter((line) => /^[A-Z][\w ()]+: /.test(line)).slice(0, 5);
    texts[index] = [first, ...notes, ...(notes.length < rest.length ? ['(rest left out)'] : [])].join('\n');
  }
  return texts.join('\n');
}

const fullName = (name: string): string => (/^(browser|test|visual|session)_/.test(name) ? name : `browser_${name}`);

export const batch = defineAction({
  name: 'browser_batch',
  description: 'Run tools in order, to the first failure: [{action:"browser_click",selector:"e3"}].',
  manual: { about: 'All input is checked first.', actions: "Each has a tool's name, and that tool's input" },
  input: z.strictObject({
    actions: z
      .array(z.looseObject({ action: z.string() }))
      .min(1)
      .max(100),
  }),
  effect: 'act',
  timing: 'open',
  async run(context, { actions }) {
    const steps = actions.map(({ action, ...input }) => ({ name: fullName(action), input }));
    context.journalAs({ actions: steps.map(({ name }) => name) });
    for (const [index, { name, input }] of steps.entries()) {
      try {
        context.check(name, input);
      } catch (error) {
        const { reason, hint } = toTabwrightError(error);
        throw new TabwrightError('BAD_INPUT', `Nothing was run. Action ${index + 1} (${name}): ${reason}`, hint);
      }
    }
    const replies: string[] = [];
    const results: unknown[] = [];
    for (const [index, { name, input }] of steps.entries()) {
      context.progress(name, index, steps.length);
      const reply = await context.run(name, input).catch((error) => {
        const done = replies.length ? `\nDone before it:\n${joined(replies, VIEW_BUDGET / 2)}` : '';
        const reason = `Action ${index + 1} of ${steps.length} (${name}): ${errorText(name, toTabwrightError(error))}${done}`;
        throw new TabwrightError('BATCH_FAILED', reason, 'Later actions were not run.');
      });
      replies.push(reply.text);
      results.push(reply.data);
      for (const image of reply.images) context.attach(image);
    }
    return { replies, results };
  },
  render: ({ replies }) => joined(replies, VIEW_BUDGET + 300),
});
