import * as z from 'zod';
import { type ActionContext, defineAction } from '../../actions/action.js';
import { args, literal } from '../../actions/playwright.js';
import { MODEL_PIXELS, pngSize } from '../../browser/reading/screenshot.js';
import { savedLines } from '../../files/data-directory.js';
import { fileStem } from '../../files/names.js';
import type { Box } from '../../protocol/page.js';
import { findBaseline, loadBaseline, saveBaseline, unlessDamaged, unreadable } from './baselines.js';
import { saveComparison } from './comparisons.js';
import { blindSpots, optionsFor, optionsText, refsIn } from './options.js';
import type { PngDiff, Size } from './pixels.js';
import { Capture } from './sidecar.js';
import { captureStill } from './still.js';

const REGIONS_NAMED = 10;

const BaselineInput = z.strictObject({ name: z.string().trim().min(1).max(120), ...Capture.shape });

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

interface SavedBaseline extends Size {
  name: string;
  baselinePath: string;
  replaced: boolean;
  warnings: string[];
}

async function takeBaseline(context: ActionContext, name: string, capture: Capture): Promise<SavedBaseline> {
  const { id, config } = context.session;
  const { png, maskBoxes, warnings } = await captureStill(context, capture, (still) => still);
  const session = refsIn(capture).length ? id : undefined;
  const { path, replaced } = await saveBaseline(config.dataDir, png, { name, capture, maskBoxes, session });
  return { name, baselinePath: path, replaced, ...pngSize(png), warnings };
}

export const visualBaseline = defineAction({
  name: 'visual_baseline',
  description: 'Save a picture for visual_compare.',
  manual: {
    about: 'Given only the name of a baseline that exists, it keeps the options of that one.',
    name: 'Up to 120 characters',
    selector: 'One element instead of the viewport. It wins over `fullPage`',
    fullPage: 'The whole page, up to 16,384 px a side',
    masks: 'Up to 100 selectors. Every match, in any frame, is ignored both where it was and where it is',
  },
  input: BaselineInput,
  effect: 'save',
  verdict: 'none',
  selectors: ['selector', 'masks'],
  replay: { as: 'nothing' },
  timing: 'waits',
  async run(context, { name, ...given }) {
    const earlier = (await findBaseline(context.session.config.dataDir, name).catch(unlessDamaged))?.capture ?? {};
    // A ref does not outlast its page, so it cannot be taken over.
    const keeps = Object.values(given).every((option) => option === undefined) && !refsIn(earlier).length;
    const saved = await takeBaseline(context, name, keeps ? earlier : given);
    const before = optionsText(earlier);
    const note = before && before !== optionsText(given) ? [`Options ${keeps ? 'kept' : 'replaced'}: ${before}`] : [];
    return { ...saved, warnings: [...note, ...saved.warnings] };
  },
  render: ({ name, baselinePath: path, replaced, warnings, ...size }) =>
    [`Baseline saved: ${name}`, `Size: ${sizeText(size)}`, ...savedLines({ path, replaced }), ...warnings].join('\n'),
});

/** What a comparison step does when baselines are updated. Its own masks go on applying to that step alone. */
export const visualUpdate = defineAction({
  ...visualBaseline,
  async run(context, { name, masks, ...area }) {
    const { id, config } = context.session;
    const baseline = await findBaseline(config.dataDir, name);
    if (!baseline) return takeBaseline(context, name, { ...area, masks });
    // An export gives selectors in place of masks that were refs, which no later session can use.
    const given = refsIn({ masks: baseline.capture.masks }).length ? { ...area, masks } : area;
    return takeBaseline(context, name, optionsFor(baseline, given, id));
  },
});

export const visualCompare = defineAction({
  name: 'visual_compare',
  description: 'Compare with a baseline, reusing its options.',
  manual: {
    name: "The baseline's",
    selector: "In place of the baseline's",
    fullPage: "In place of the baseline's",
    masks: "In place of the baseline's",
    threshold:
      'Pictures match if under this percentage of pixels differ to the eye. Without it, any change beyond [noise](../guides/testing.md#what-counts-as-a-change) counts',
  },
  input: BaselineInput.extend({ threshold: z.number().min(0).max(100).optional().describe('% of pixels to allow') }),
  effect: 'save',
  selectors: ['selector', 'masks'],
  replay: {
    as: 'check',
    checks: () => 'text',
    title: ({ name }) => `Compare with ${name}`,
    playwright({ name, selector, fullPage, masks = [], threshold }, code) {
      const settings = args(
        // Playwright's `threshold` is its tolerance of colour, by default 0.2.
        threshold === undefined
          ? 'threshold: 0.02, maxDiffPixels: 0'
          : `threshold: 0.1, maxDiffPixelRatio: ${threshold / 100}`,
        fullPage && !selector ? 'fullPage: true' : '',
        masks.length ? `mask: [${masks.map((_, index) => code.all(`masks.${index}`)).join(', ')}]` : '',
      );
      return `await expect(${selector ? code.one() : 'page'}).toHaveScreenshot(${literal(`${fileStem(name)}.png`)}, { ${settings} });`;
    },
  },
  timing: 'waits',
  async run(context, { name, threshold, ...given }) {
    const { id, config } = context.session;
    const baseline = await loadBaseline(config.dataDir, name);
    const options = optionsFor(baseline, given, id);
    // A test may have to save its own baseline, so the record spells out the options taken from this one.
    context.journalAs({ name, threshold, ...options });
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
      const saved = await saveComparison(config.dataDir, baseline, { current: png, diff: image }, facts);
      const paths = { baselinePath: baseline.path, ...saved };
      const shown = partToShow(pngSize(image), named[0]);
      context.attach({ data: shown ? cropPng(image, shown) : image, mimeType: 'image/png' });
      const gaps = [...warnings, ...blindSpots(baseline, options)];
      return { name, ...figures, ...paths, regions, regionCount: boxes.length, shown, warnings: gaps };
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
