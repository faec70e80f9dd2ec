import { basename } from 'node:path';
import * as z from 'zod';
import { pick } from '../browser/aim.js';
import { CdpError, ignoreGone } from '../browser/cdp.js';
import { arm, settle } from '../browser/settle.js';
import type { Turn } from '../browser/turn.js';
import { TabwrightError } from '../errors.js';
import { readableFile } from '../files/roots.js';
import { quote } from '../protocol/text.js';
import { type ActionContext, defineAction } from './action.js';
import { selector } from './input.js';
import { args, literal, type Support } from './playwright.js';
import { act, clickOn } from './pointer.js';
import { type Report, renderEffect } from './report.js';
import { promptAnswer } from './secrets.js';

const CHOOSER_MS = 1000;

/** Clicks the element, and takes the file chooser that it opens. */
async function chooserBehind(
  context: ActionContext,
  turn: Turn,
  selector: string,
): Promise<NonNullable<Turn['tab']['chooser']>> {
  const { tab } = turn;
  const intercept = (enabled: boolean): Promise<unknown> =>
    Promise.all(
      [...tab.processes].map((cdp) => cdp.send('Page.setInterceptFileChooserDialog', { enabled }).catch(ignoreGone)),
    );
  tab.chooser = undefined;
  await turn.guard(intercept(true));
  try {
    const { label } = await clickOn(turn, { selector, first: context.first }, {}, context.waitMs);
    await turn.until(() => tab.chooser !== undefined, CHOOSER_MS);
    if (tab.chooser) return tab.chooser;
    throw new TabwrightError(
      'NOT_INTERACTABLE',
      `${label} was clicked, but opened no file chooser.`,
      'Give the file input or its button.',
    );
  } finally {
    tab.chooser = undefined;
    void intercept(!tab.target.borrowed);
  }
}

const CHOOSE_FILES: Support = {
  functions: `async function choose(page, button, paths) {
  const chooser = page.waitForEvent("filechooser");
  await button.click();
  await (await chooser).setFiles(paths);
}`,
};

export const upload = defineAction({
  name: 'browser_upload',
  description: 'Give files to a file input or its button.',
  manual: {
    selector: 'A file input, or a button that opens a chooser',
    paths: 'Files within the [file roots](../files.md#file-roots)',
  },
  input: z.strictObject({ selector, paths: z.array(z.string().min(1)).min(1).max(100) }),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: { none: 'An upload is not replayed, since a replay reads no file.' },
    playwright({ paths }, code) {
      if (code.inputType() === 'file') return `await ${code.one()}.setInputFiles(${literal(paths)});`;
      code.needs(CHOOSE_FILES);
      return `await choose(page, ${code.one()}, ${literal(paths)});`;
    },
  },
  timing: 'waits',
  async run(context, { selector, paths }): Promise<Report> {
    const files = await Promise.all(paths.map((path) => readableFile(path, context.session.config)));
    const turn = await context.turn();
    const { frame, label } = await pick(turn, { selector, first: context.first }, context.waitMs);
    const objectId = await turn.handle(frame, 'fileInput');
    const node = objectId ? (await turn.sendTo(frame.cdp, 'DOM.describeNode', { objectId })).node : undefined;
    const has = (name: string): boolean =>
      Boolean(node?.attributes?.some((each, index) => index % 2 === 0 && each === name));
    if (has('disabled')) throw new TabwrightError('NOT_INTERACTABLE', `${label} is disabled.`);
    const { cdp, backendNodeId, multiple } = node
      ? { cdp: frame.cdp, backendNodeId: node.backendNodeId, multiple: has('multiple') }
      : await chooserBehind(context, turn, selector);
    if (files.length > 1 && !multiple)
      throw new TabwrightError('BAD_INPUT', `${label} takes one file.`, 'Give one path.');
    arm(turn);
    turn.acted = true;
    const outcome = await act(turn, () => turn.sendTo(cdp, 'DOM.setFileInputFiles', { files, backendNodeId }));
    return { ...outcome, summary: `Uploaded ${files.map((file) => quote(basename(file))).join(', ')} to ${label}` };
  },
  render: renderEffect,
});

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
    await tab.cdp.send('Page.handleJavaScriptDialog', { accept, promptText }).catch((error) => {
      // Another call answered it first, or its page has gone.
      throw error instanceof CdpError && !tab.cdp.closed ? noDialog() : error;
    });
    const turn = await context.turn(tab);
    return { ...(await settle(turn)), summary: `${accept ? 'Accepted' : 'Dismissed'} the ${open.type} dialog` };
  },
  render: renderEffect,
});
