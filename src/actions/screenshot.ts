import * as z from 'zod';
import { boxOf, pick } from '../browser/aim.js';
import { capture, pngSize, type Shot } from '../browser/screenshot.js';
import { steadily } from '../browser/see.js';
import type { Turn } from '../browser/turn.js';
import { savedLines, saveFile } from '../files/data-directory.js';
import { fileName, generatedStem } from '../files/names.js';
import { type ActionContext, defineAction } from './action.js';
import { selector } from './input.js';

/** The longest side that models accept when a conversation holds many images. */
export const MODEL_PIXELS = 2000;

export async function areaOf(
  context: Pick<ActionContext, 'first' | 'waitMs'>,
  turn: Turn,
  input: { selector?: string; fullPage?: boolean },
): Promise<Shot['area']> {
  if (!input.selector) return input.fullPage ? 'page' : 'viewport';
  const { frame } = await pick(turn, { selector: input.selector, first: context.first }, context.waitMs);
  await turn.call(frame, 'reveal');
  return boxOf(turn, frame);
}

export const screenshot = defineAction({
  name: 'browser_screenshot',
  description: 'Picture of the viewport, page or element.',
  manual: {
    about: "It saves the full picture; the reply's is at most 2,000 px a side.",
    fullPage: 'The whole page',
    selector: 'One element. It wins over `fullPage`',
  },
  input: z.strictObject({
    fullPage: z.boolean().optional(),
    selector: selector.optional(),
    savePath: z.string().optional().describe('file name'),
  }),
  effect: 'save',
  verdict: 'none',
  selectors: ['selector'],
  replay: { as: 'nothing' },
  timing: 'waits',
  async run(context, input) {
    const turn = await context.turn();
    const area = await areaOf(context, turn, input);
    const png = await steadily(turn, () => capture(turn, { area }));
    const { width, height } = pngSize(png);
    const scale = Math.min(1, (MODEL_PIXELS - 1) / Math.max(width, height));
    const name = input.savePath ? fileName(input.savePath, '.png') : `${generatedStem('screenshot')}.png`;
    const { path, replaced } = await saveFile(context.session.config.dataDir, 'screenshots', name, png);
    context.attach({ data: scale < 1 ? await capture(turn, { area, scale }) : png, mimeType: 'image/png', path });
    return { url: turn.tab.url, path, replaced, width, height, scale };
  },
  render: ({ url, path, replaced, width, height, scale }) =>
    `Screenshot captured${scale < 1 ? ` (${width}x${height}, shown at ${Math.round(scale * 100)}%)` : ''}\nURL: ${url}\n${savedLines({ path, replaced }).join('\n')}`,
});
