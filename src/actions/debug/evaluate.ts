import * as z from 'zod';
import { asOperand, evaluateOnTarget, evaluate as evaluateScript } from '../../browser/evaluate.js';
import { pick } from '../../browser/input/aim.js';
import { isInterruption } from '../../browser/settling/settle.js';
import { defineAction } from '../action.js';
import { selector } from '../input.js';
import { literal } from '../playwright.js';
import { type SavedText, savedTextLines, saveText } from '../wording/saved-text.js';

function asExpression(script: string): string {
  const source = script.trim().replace(/;$/, '');
  if (/^(async\b\s*)?(function\b|(\([^)]*\)|\w+)\s*=>)/.test(source)) return `(${source}\n)()`;
  return /\b(return|await)\b/.test(source) ? `(async () => {${source}\n})()` : source;
}

export const evaluate = defineAction({
  name: 'browser_evaluate',
  description: 'Run JavaScript; returns JSON. With selector: el=>…',
  manual: {
    about: 'It does not wait for what the script starts.',
    script: 'An expression, statements or a function',
    selector: 'An element: the script is then a function, and is called with it',
  },
  input: z.strictObject({ script: z.string().min(1), selector: selector.optional(), save: z.boolean().optional() }),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    title: () => 'Run a script',
    playwright: ({ script, selector }, code) =>
      selector
        ? `await ${code.one()}.evaluate((element, source) => (0, eval)(source)(element), ${literal(asOperand(script))});`
        : `await page.evaluate(${literal(asExpression(script))});`,
  },
  needs: 'scripts',
  async run(context, { script, selector, save }): Promise<{ result?: unknown; saved?: SavedText; interrupted?: true }> {
    const turn = await context.turn();
    await turn.guard(turn.arrived(turn.tab.frames.main));
    const found =
      selector &&
      (await pick(
        turn,
        { selector, first: context.first },
        Math.min(context.waitMs, (turn.endsAt - performance.now()) / 2),
      ));
    try {
      const result = await (found ? evaluateOnTarget(turn, found.frame, script) : evaluateScript(turn, script));
      if (!save) return { result };
      const json = JSON.stringify(context.session.redactor.data(result) ?? null);
      return { saved: await saveText(context.session, 'result', json, '.json') };
    } catch (error) {
      if (isInterruption(error)) return { interrupted: true };
      throw error;
    }
  },
  render: ({ result, saved, interrupted }) => {
    if (interrupted) return 'The script was interrupted before it gave a result.';
    return saved ? savedTextLines(saved) : `Evaluate result:\n${JSON.stringify(result)}`;
  },
});
