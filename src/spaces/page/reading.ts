import * as z from 'zod';
import type { ActionContext } from '../../actions/action.js';
import { evaluate as evaluateScript } from '../../actions/debug/evaluate.js';
import { selector } from '../../actions/input.js';
import { listPage } from '../../browser/reading/listing.js';
import { capture } from '../../browser/reading/screenshot.js';
import { fromChild, readMarkdown, retryOnNavigation } from '../../browser/reading/snapshots.js';
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import type { QueryRequest, QueryRow } from '../../protocol/page.js';
import { FULL_VIEW_CHARS } from '../../protocol/text.js';
import { ask, cut, operation, perform } from './operation.js';
import { snap } from './snap.js';

const EVALUATE_CHARS = 20_000;
const SMALL_SCALE = 0.6;
const JPEG_QUALITY = 80;

export const snapshot = operation('snapshot', {
  description: "The page's controls with refs, and the start of its text.",
  input: z.strictObject({}),
  effect: 'read',
  run: (context) => snap(context),
});

export const readText = operation('readText', {
  description: 'The page as Markdown or plain text.',
  input: z.strictObject({ format: z.enum(['markdown', 'text']).default('markdown') }),
  effect: 'read',
  run: (context, { format }) =>
    ask(context, async (turn) => {
      if (format === 'markdown') return cut(context, await readMarkdown(turn), FULL_VIEW_CHARS);
      const { entries, partial } = await listPage(turn, 'text', FULL_VIEW_CHARS);
      const { text, truncated } = cut(context, entries.map((entry) => entry.text).join('\n'), FULL_VIEW_CHARS);
      return { text, truncated: truncated || partial };
    }),
});

export const screenshot = operation('screenshot', {
  description: 'Picture of the viewport: a JPEG at 60%, or with full a PNG at full resolution.',
  input: z.strictObject({ full: z.boolean().optional() }),
  effect: 'read',
  async run(context, { full }) {
    const shot = full
      ? ({ format: 'png', scale: undefined } as const)
      : ({ format: 'jpeg', scale: SMALL_SCALE, quality: JPEG_QUALITY } as const);
    const data = await ask(context, (turn) =>
      retryOnNavigation(turn, () => capture(turn, { area: 'viewport', ...shot })),
    );
    context.attach({ data, mimeType: `image/${shot.format}` });
    return { dataUrl: `data:image/${shot.format};base64,${data.toString('base64')}`, scale: shot.scale ?? 1 };
  },
});

/** The rows of the first frame that has any. */
export function rowsOf(turn: TabCall, request: QueryRequest): Promise<QueryRow[]> {
  return retryOnNavigation(turn, async () => {
    for (const frame of turn.tab.frames.all()) {
      const asked = turn.call(frame, 'query', request);
      const rows = await (frame.parent ? fromChild(asked) : asked);
      if (rows?.length) return rows;
    }
    return [];
  });
}

export const query = operation('query', {
  description: "The text of a selector's matches, or fields from each.",
  input: z.strictObject({
    selector,
    extract: z.record(z.string(), z.string().max(1000)).optional(),
    limit: z.int().min(1).max(10_000).default(100),
    html: z.boolean().optional(),
    contains: z.string().optional(),
  }),
  effect: 'read',
  async run(context, { selector, limit, ...request }) {
    const found = await ask(context, (turn) =>
      rowsOf(turn, { ...request, selector: `css=${selector}`, limit: limit + 1 }),
    );
    const rows = context.session.redactor.data(found.slice(0, limit));
    const text = JSON.stringify(rows);
    if (text.length > FULL_VIEW_CHARS)
      throw new TabwrightError('LIMIT', `The rows pass ${FULL_VIEW_CHARS} characters.`, 'Give a lower limit.');
    return { text, rows, truncated: found.length > limit };
  },
});

export async function resultOf(context: ActionContext, script: string): Promise<unknown> {
  const { result, interrupted } = await perform(context, evaluateScript, { script });
  if (!interrupted) return result;
  const code = context.session.active?.dialog ? 'DIALOG_OPEN' : 'NO_TAB';
  throw new TabwrightError(code, 'The script ran, but a dialog or the closing of the page kept it from answering.');
}

export const evaluate = operation('evaluate', {
  description: 'Run a JavaScript expression in the page; returns JSON.',
  input: z.strictObject({ expr: z.string().min(1) }),
  effect: 'act',
  async run(context, { expr }) {
    const value = (await resultOf(context, expr)) ?? null;
    return { ...cut(context, JSON.stringify(value), EVALUATE_CHARS), value };
  },
});
