import * as z from 'zod';
import { TabwrightError, toTabwrightError } from '../errors.js';
import { estimateTokens, shorten, VIEW_BUDGET } from '../protocol/text.js';
import { defineAction, type Reply } from './action.js';
import { errorText } from './error-text.js';
import { parseInput } from './input.js';
import type { Report } from './report.js';

type Done = Pick<Reply, 'text' | 'data'>;

const ABRIDGED = { lines: 6, chars: 600 };

/** An earlier reply, without the element lines that later actions have outdated. */
function abridged({ text, data }: Done): string {
  const elements = new Set((data as Partial<Report> | undefined)?.lines);
  const kept = text.split('\n').filter((line) => !elements.has(line));
  const short = shorten(kept.slice(0, ABRIDGED.lines).join('\n'), ABRIDGED.chars);
  return short === text ? text : `${short}\n(rest left out)`;
}

/** The last reply describes the page as it is now, so the earliest are abridged first. */
function joined(replies: Done[], budget: number): string {
  const texts = replies.map(({ text }, index) => `${index + 1}. ${text}`);
  for (const [index, reply] of replies.slice(0, -1).entries()) {
    if (estimateTokens(texts.join('\n')) <= budget) break;
    texts[index] = `${index + 1}. ${abridged(reply)}`;
  }
  return texts.join('\n');
}

export const batch = defineAction({
  name: 'browser_batch',
  description: 'Run tools in order, to the first failure: [{action:"browser_click",selector:"e3"}].',
  manual: {
    about: 'All input is checked first. A check that fails is a failure.',
    actions: "Each has a tool's name, and that tool's input",
  },
  input: z.strictObject({
    actions: z
      .array(z.looseObject({ action: z.string() }))
      .min(1)
      .max(100),
  }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: { as: 'steps' },
  timing: 'open',
  async run(context, { actions }) {
    context.journalAs({ actions: actions.map(({ action }) => context.actions.get(action)?.name ?? action) });
    const steps = actions.map(({ action: name, ...input }, index) => {
      try {
        const action = context.actions.find(name);
        parseInput(action, input);
        return { action, input };
      } catch (error) {
        const { reason, hint } = toTabwrightError(error);
        const known = context.actions.get(name)?.name ?? shorten(name, 80);
        throw new TabwrightError('BAD_INPUT', `Nothing was run. Action ${index + 1} (${known}): ${reason}`, hint);
      }
    });
    const done: Done[] = [];
    for (const [index, { action, input }] of steps.entries()) {
      const failure = (cause: string): TabwrightError => {
        const before = done.length ? `\nDone before it:\n${joined(done, VIEW_BUDGET / 2)}` : '';
        const reason = `Action ${index + 1} of ${steps.length} (${action.name}): ${cause}${before}`;
        return new TabwrightError('BATCH_FAILED', reason, 'Later actions were not run.');
      };
      context.progress(action.name, index, steps.length);
      const reply = await context.run(action, input).catch((error) => {
        throw failure(errorText(action.name, toTabwrightError(error)));
      });
      if (reply.verdict?.pass === false) throw failure(reply.text);
      done.push(reply);
      for (const image of reply.images) context.attach(image);
    }
    return { replies: done.map(({ text }) => text), results: done.map(({ data }) => data) };
  },
  render: ({ replies, results }) =>
    joined(
      replies.map((text, index) => ({ text, data: results[index] })),
      VIEW_BUDGET + 300,
    ),
});
