import * as z from 'zod';
import { settle } from '../browser/settling/settle.js';
import { TabwrightError } from '../errors.js';
import { defineAction } from './action.js';
import { promptAnswer } from './fields/secrets.js';
import { args, type Support } from './playwright.js';
import { type Report, renderEffect } from './wording/report.js';

function noDialog(): TabwrightError {
  return new TabwrightError('NO_DIALOG', 'No dialog is open.', 'For a dialog drawn by the page, click its button.');
}

const ANSWERS: Support = {
  setUp: [
    'const answers = [];',
    'context.on("dialog", (dialog) => {',
    '  const { accept, text } = answers.shift() ?? {};',
    '  return accept ? dialog.accept(text ?? dialog.defaultValue()) : dialog.dismiss();',
    '});',
  ],
};

export const dialog = defineAction({
  name: 'browser_dialog',
  description: 'Answer an alert, confirm or prompt.',
  manual: { about: 'It never waits behind another call.', accept: 'False dismisses it', text: "A prompt's answer" },
  input: z.strictObject({ accept: z.boolean().default(true), text: z.string().optional() }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'observed',
    playwright({ accept, text }, code) {
      code.needs(ANSWERS);
      // Playwright must be told how to answer a dialog before the step that opens it.
      code.beforePrevious(
        `answers.push({ ${args(`accept: ${accept}`, text === undefined ? '' : `text: ${code.text(text)}`)} });`,
      );
      return 'await expect.poll(() => answers, "a dialog should have opened").toEqual([]);';
    },
  },
  immediate: true,
  async run(context, { accept, text }): Promise<Report> {
    const { session } = context;
    const tab = [session.active, ...session.tabs].find((each) => each?.dialog);
    const open = tab?.dialog;
    if (!tab || !open) throw noDialog();
    const promptText = text === undefined ? open.defaultPrompt : promptAnswer(context, tab, { accept, text });
    if (!(await tab.answerDialog(accept, promptText))) throw noDialog();
    const turn = await context.turn(tab);
    return { ...(await settle(turn)), summary: `${accept ? 'Accepted' : 'Dismissed'} the ${open.type} dialog` };
  },
  render: renderEffect,
});
