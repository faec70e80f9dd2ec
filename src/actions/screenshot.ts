import * as z from 'zod';
import { boxOf, pick } from '../browser/input/aim.js';
import { capture, type Preview, pngSize, preview, type Shot } from '../browser/reading/screenshot.js';
import { retryOnNavigation } from '../browser/reading/snapshots.js';
import type { TabCall } from '../browser/tab-call.js';
import { savedLines, saveFile } from '../files/data-directory.js';
import { fileName, generatedStem } from '../files/names.js';
import { type ActionContext, defineAction } from './action.js';
import { selector } from './input.js';

/** How to turn a pixel of the picture into `x` and `y`, unless they are the same. */
function mappingLines({ origin, zoom }: Pick<Preview, 'origin' | 'zoom'>): string[] {
  if (zoom === 1 && !origin.x && !origin.y) return [];
  const factor = zoom === 1 ? '' : ` * ${Number((1 / zoom).toPrecision(5))}`;
  const shift = (by: number): string => (by ? ` ${by < 0 ? '-' : '+'} ${Math.abs(by)}` : '');
  return [`Its pixel px,py is at x = px${factor}${shift(origin.x)}, y = py${factor}${shift(origin.y)}`];
}

export async function areaOf(
  context: Pick<ActionContext, 'first' | 'waitMs'>,
  turn: TabCall,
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
    about:
      "It saves the full picture; the reply's is in the pixels of `x` and `y`, or the reply maps it to them. That one is at most 2,000 px a side and under 1 MB.",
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
    const png = await retryOnNavigation(turn, () => capture(turn, { area }));
    const { width, height } = pngSize(png);
    const { data, mimeType, scale, origin, zoom, cutAt } = await retryOnNavigation(turn, () =>
      preview(turn, { area }, png),
    );
    const name = input.savePath ? fileName(input.savePath, '.png') : `${generatedStem('screenshot')}.png`;
    const { path, replaced } = await saveFile(context.session.config.dataDir, 'screenshots', name, png);
    context.attach({ data, mimeType, path });
    return { url: turn.tab.url, path, replaced, width, height, scale, origin, zoom, cutAt };
  },
  render(shot) {
    const size = shot.zoom < 1 ? ` (${shot.width}x${shot.height}, shown at ${Math.round(shot.scale * 100)}%)` : '';
    const cut = shot.cutAt ? [`Cut at ${shot.cutAt} px. Scroll to the rest and take the viewport.`] : [];
    return [`Screenshot captured${size}`, ...cut, ...mappingLines(shot), `URL: ${shot.url}`, ...savedLines(shot)].join(
      '\n',
    );
  },
});
