import * as z from 'zod';
import { readMarkdown, snapshot as takeSnapshot } from '../browser/reading/snapshots.js';
import { TabwrightError } from '../errors.js';
import { charsWithin, quote, shorten, VIEW_BUDGET } from '../protocol/text.js';
import { defineAction } from './action.js';
import { selector } from './input.js';
import { titleLine, viewLines } from './wording/report.js';
import { type SavedText, savedTextLines, saveText } from './wording/saved-text.js';

export const snapshot = defineAction({
  name: 'browser_snapshot',
  description: 'The page as text with refs. find searches all of it; save writes it to a file.',
  manual: {
    about: 'It stops at about 2,500 tokens.',
    find: 'Text to search the whole page for',
    full: 'The whole page, up to 2 MB',
    controls: 'Only controls, with their rows and dialogs',
  },
  input: z.strictObject({
    find: z.string().max(1000).optional(),
    selector: selector.optional(),
    cursor: z.string().optional(),
    full: z.boolean().optional(),
    controls: z.boolean().optional(),
    save: z.boolean().optional(),
  }),
  effect: 'read',
  verdict: 'none',
  selectors: ['selector'],
  replay: { as: 'nothing' },
  async run(context, { full, save, ...request }) {
    const turn = await context.turn();
    const view = await takeSnapshot(turn, {
      ...request,
      budget: VIEW_BUDGET,
      extent: full || save ? 'full' : 'default',
    });
    const saved = save ? await saveText(context.session, 'snapshot', viewLines(view).join('\n'), '.txt') : undefined;
    return { ...view, url: turn.tab.url, title: turn.tab.title, find: request.find, controls: request.controls, saved };
  },
  render(view) {
    const subject = view.controls ? 'No control' : 'Nothing';
    const none = view.controls ? 'No control is shown.' : 'The page shows nothing.';
    const empty = view.find ? `${subject} on the page matches ${quote(view.find)}.` : none;
    const lines = view.lines.length || (view.controls && view.cursor) ? viewLines(view) : [empty];
    return [
      `URL: ${shorten(view.url, 500)}`,
      titleLine(view.title),
      ...(view.saved ? [savedTextLines(view.saved)] : lines),
    ].join('\n');
  },
  unbounded: ({ full }) => full === true,
});

export const read = defineAction({
  name: 'browser_read',
  description: 'The page or a part as Markdown.',
  manual: {
    about: 'A long text comes in pages.',
  },
  input: z.strictObject({
    selector: selector.optional(),
    cursor: z.string().regex(/^\d+$/, 'expected the cursor of an earlier read').optional(),
    save: z.boolean().optional(),
  }),
  effect: 'read',
  verdict: 'none',
  selectors: ['selector'],
  replay: { as: 'nothing' },
  async run(context, { selector, cursor, save }): Promise<{ markdown?: string; cursor?: string; saved?: SavedText }> {
    const turn = await context.turn();
    const whole = await readMarkdown(turn, selector);
    const start = Number(cursor ?? 0);
    if (start > whole.length)
      throw new TabwrightError('BAD_INPUT', 'The cursor is past the end.', 'Read again without it.');
    const rest = context.session.redactor.text(whole).slice(start);
    if (save) return { saved: await saveText(context.session, 'read', rest, '.md') };
    const most = charsWithin(rest, VIEW_BUDGET);
    const lineEnd = rest.lastIndexOf('\n', most);
    const length = most < rest.length && lineEnd > most / 2 ? lineEnd : most;
    return {
      markdown: rest.slice(0, length).trim(),
      cursor: length < rest.length ? String(start + length) : undefined,
    };
  },
  render: ({ markdown, cursor, saved }) =>
    saved
      ? savedTextLines(saved)
      : (markdown || 'No text shows there.') + (cursor ? `\n(More: cursor="${cursor}")` : ''),
});
