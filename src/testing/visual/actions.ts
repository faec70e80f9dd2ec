import * as z from 'zod';
import { defineAction } from '../../actions/action.js';
import { args, literal } from '../../actions/playwright.js';
import { MODEL_PIXELS } from '../../actions/screenshot.js';
import { pngSize } from '../../browser/screenshot.js';
import { TabwrightError } from '../../errors.js';
import type { Box } from '../../protocol/page.js';
import { quote, refNumber } from '../../protocol/text.js';
import { Capture, loadBaseline, saveBaseline, unreadable } from './baselines.js';
import { saveComparison } from './comparisons.js';
import type { PngDiff, Size } from './pixels.js';
import { captureStill, type StillOptions } from './still.js';

const REGIONS_NAMED = 10;

const BaselineInput = z.strictObject({ name: z.string().trim().min(1).max(120), ...Capture.shape });

function refsIn({ selector = '', masks = [] }: StillOptions): string[] {
  return [selector, ...masks].filter((each) => refNumber(each) !== undefined);
}

const sizeText = ({ width, height }: Size): string => `${width}x${height}`;
const boxText = (box: Box): string => `${sizeText(box)} at ${box.x},${box.y}`;

/** Scaling a large diff down would lose small changes, so the reply shows the part where the largest begins. */
function partToShow(size: Size, region: Box | undefined): Box | undefined {
  const [width, height] = [Math.min(size.width, MODEL_PIXELS), Math.min(size.height, MODEL_PIXELS)];
  if (width === size.width && height === size.height) return undefined;
  const start = (at: number, room: number): number => Math.max(0, Math.min(at - MODEL_PIXELS / 10, room));
  return {
    x: start(region?.x ?? 0, size.width - width),
    y: start(region?.y ?? 0, size.height - height),
    width,
    height,
  };
}

export const visualBaseline = defineAction({
  name: 'visual_baseline',
  description: 'Save a picture for visual_compare.',
  manual: {
    name: 'Up to 120 characters. In file names, those outside `A-Za-z0-9_-` become `_`',
    selector: 'One element instead of the viewport. It wins over `fullPage`',
    fullPage: 'The whole page, up to 16,384 px a side',
    masks: 'Up to 100 selectors. Every match, in any frame, is ignored both where it was and where it is',
  },
  input: BaselineInput,
  effect: 'read',
  verdict: 'none',
  selectors: ['selector', 'masks'],
  replay: { as: 'nothing' },
  timing: 'waits',
  async run(context, { name, ...capture }) {
    const { id, config } = context.session;
    const { png, maskBoxes, warnings } = await captureStill(context, capture, (still) => still);
    const session = refsIn(capture).length ? id : undefined;
    const baselinePath = await saveBaseline(config.dataDir, png, { name, capture, maskBoxes, session });
    return { name, baselinePath, ...pngSize(png), warnings };
  },
  render: ({ name, baselinePath, warnings, ...size }) =>
    [`Baseline saved: ${name}`, `Size: ${sizeText(size)}`, `Saved: ${baselinePath}`, ...warnings].join('\n'),
});

export const visualCompare = defineAction({
  name: 'visual_compare',
  description: 'Compare with a baseline, reusing its options.',
  manual: {
    name: "The baseline's",
    selector: "In place of the baseline's",
    fullPage: "In place of the baseline's",
    masks: "In place of the baseline's",
    threshold: 'Pictures match if under this percentage of pixels differ; 0 allows none (default: 1)',
  },
  input: BaselineInput.extend({ threshold: z.number().min(0).max(100).optional().describe('% of pixels, default 1') }),
  effect: 'read',
  selectors: ['selector', 'masks'],
  replay: {
    as: 'check',
    checks: () => 'text',
    title: ({ name }) => `Compare with ${name}`,
    playwright({ name, selector, fullPage, masks = [], threshold = 1 }, code) {
      const settings = args(
        // Playwright's own tolerance of colour is twice ours.
        `threshold: 0.1, maxDiffPixelRatio: ${threshold / 100}`,
        fullPage && !selector ? 'fullPage: true' : '',
        masks.length ? `mask: [${masks.map((_, index) => code.all(`masks.${index}`)).join(', ')}]` : '',
      );
      return `await expect(${selector ? code.one() : 'page'}).toHaveScreenshot(${literal(`${name}.png`)}, { ${settings} });`;
    },
  },
  timing: 'waits',
  async run(context, { name, threshold, ...given }) {
    const { id, config } = context.session;
    const baseline = await loadBaseline(config.dataDir, name);
    const { selector, fullPage } = given.selector || given.fullPage !== undefined ? given : baseline.capture;
    const options = { selector, fullPage, masks: given.masks ?? baseline.capture.masks };
    // A test may have to save its own baseline, so the record spells out the options taken from this one.
    context.journalAs({ name, threshold, ...options });
    const foreign = refsIn(options).find((ref) => baseline.session !== id && !refsIn(given).includes(ref));
    if (foreign) {
      const reason = `The baseline was taken with the ref ${quote(foreign)} of another session, which is stale.`;
      throw new TabwrightError('STALE_REF', reason, 'Give selector and masks again.');
    }
    const { cropPng, diffPngs } = await import('./pixels.js');
    return captureStill(context, options, async ({ png, maskBoxes, warnings, elementsIn }) => {
      let diff: PngDiff;
      try {
        diff = diffPngs(baseline.png, png, { threshold, masks: [...baseline.maskBoxes, ...maskBoxes] });
      } catch (error) {
        throw unreadable(baseline.path, error);
      }
      const { image, regions: boxes, ...figures } = diff;
      const named = boxes.slice(0, REGIONS_NAMED);
      const elements = named.length ? await elementsIn(named) : [];
      const regions = named.map((box, index) => ({ ...box, elements: elements[index] ?? [] }));

      const { match, percent, resized } = figures;
      const facts = { name: baseline.name, capture: options, maskBoxes, match, percent, resized };
      const saved = await saveComparison(config.dataDir, { expected: baseline.png, current: png, diff: image }, facts);
      const paths = { baselinePath: baseline.path, ...saved };
      const shown = partToShow(pngSize(image), named[0]);
      context.attach({ data: shown ? cropPng(image, shown) : image, mimeType: 'image/png' });
      return { name, ...figures, ...paths, regions, regionCount: boxes.length, shown, warnings };
    });
  },
  verdict: { of: ({ match, diffPath }) => ({ pass: match, diffPath }) },
  render: ({ regions, regionCount, shown, ...data }) =>
    [
      `Visual Comparison: ${data.match ? 'MATCH' : 'CHANGED'}`,
      `Diff: ${data.percent.toFixed(2)}% (${data.diffPixels}/${data.totalPixels} pixels)`,
      ...(data.resized ? [`Size changed: ${sizeText(data.baselineSize)} to ${sizeText(data.currentSize)}`] : []),
      ...regions.map((region) => `Region ${boxText(region)}: ${region.elements.join(', ') || 'no element'}`),
      ...(regionCount > regions.length ? [`Smaller regions: ${regionCount - regions.length}`] : []),
      ...data.warnings,
      `Current: ${data.currentPath}`,
      `Diff image: ${data.diffPath}${shown ? ` (showing ${boxText(shown)})` : ''}`,
    ].join('\n'),
});
