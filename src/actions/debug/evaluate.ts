import * as z from 'zod';
import { evaluate as evaluateScript } from '../../browser/evaluate.js';
import { isInterruption } from '../../browser/settle.js';
import { defineAction } from '../action.js';
import { literal } from '../playwright.js';

function asExpression(script: string): string {
  const source = script.trim().replace(/;$/, '');
  if (/^(async\b\s*)?(function\b|(\([^)]*\)|\w+)\s*=>)/.test(source)) return `(${source}\n)()`;
  return /\b(return|await)\b/.test(source) ? `(async () => {${source}\n})()` : source;
}

export const evaluate = defineAction({
  name: 'browser_evaluate',
  description: 'Run JavaScript in the page; returns JSON.',
  manual: { about: 'It does not wait for what the script starts.', script: 'An expression, statements or a function' },
  input: z.strictObject({ script: z.string().min(1) }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'logged',
    title: () => 'Run a script',
    playwright: ({ script }) => `await page.evaluate(${literal(asExpression(script))});`,
  },
  needs: 'scripts',
  async run(context, { script }): Promise<{ result?: unknown; interrupted?: true }> {
    const turn = await context.turn();
    await turn.guard(turn.arrived(turn.tab.frames.main));
    try {
      return { result: await evaluateScript(turn, script) };
    } catch (error) {
      if (isInterruption(error)) return { interrupted: true };
      throw error;
    }
  },
  render: ({ result, interrupted }) =>
    interrupted ? 'The script was interrupted before it gave a result.' : `Evaluate result:\n${JSON.stringify(result)}`,
});
