/** Takes the picture of a page that comes out the same each time, and leaves the page as it was. */
import type { ActionContext } from '../../actions/action.js';
import { areaOf } from '../../actions/screenshot.js';
import { poll } from '../../async/waiting.js';
import type { Frame } from '../../browser/frames.js';
import { boxesInTab, pick } from '../../browser/input/aim.js';
import { inspect } from '../../browser/reading/inspect.js';
import { capture, placeOf, pngSize } from '../../browser/reading/screenshot.js';
import { inEachFrame, linkFrames, retryOnNavigation } from '../../browser/reading/snapshots.js';
import { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import type { Box } from '../../protocol/page.js';
import { quote } from '../../protocol/text.js';

export interface StillOptions {
  selector?: string | undefined;
  fullPage?: boolean | undefined;
  masks?: string[] | undefined;
  /** A first picture that equals this one needs no second to show that the page is still. */
  like?: Buffer | undefined;
}

export interface Still {
  /** With the masks painted over. */
  png: Buffer;
  /** In the picture's pixels. */
  maskBoxes: Box[];
  /** Why the picture may not be what was meant. */
  warnings: string[];
  /** Names the elements in each of some boxes of the picture. */
  elementsIn(regions: Box[]): Promise<string[][]>;
}

type StillContext = Pick<ActionContext, 'turn' | 'first' | 'waitMs'>;

const DRAWN_TYPES = ['image', 'font', 'stylesheet'];
const MAX_SHOTS = 5;
const RELEASE_MS = 2000;

/** The page stays still until `use` has ended. */
export async function captureStill<Value>(
  context: StillContext,
  options: StillOptions,
  use: (still: Still) => Value | Promise<Value>,
): Promise<Value> {
  const turn = await context.turn();
  if (options.selector) await pick(turn, { selector: options.selector, first: context.first }, context.waitMs);
  // Looking a mask up notes its locator, which an export needs in place of a ref.
  if (turn.session.locating) for (const mask of options.masks ?? []) await inspect(turn, mask, 0);
  try {
    if (options.selector)
      await retryOnNavigation(turn, () => inEachFrame(turn, (frame) => turn.call(frame, 'keepScroll')));
    const shoot = (): Promise<Still> => retryOnNavigation(turn, () => shootOnce(context, turn, options));
    let still = await shoot();
    if (options.like?.equals(still.png)) return await use(still);
    for (let shots = 1; shots < MAX_SHOTS; shots++) {
      const previous = still;
      still = await shoot();
      if (still.png.equals(previous.png)) return await use(still);
    }
    return await use({ ...still, warnings: [...still.warnings, 'The page keeps changing. Mask what moves.'] });
  } finally {
    // The call's own turn sends nothing once it is cancelled. A frame that cannot be reached lets go by itself.
    const last = new TabCall(turn.session, turn.tab, AbortSignal.timeout(RELEASE_MS));
    await Promise.allSettled(turn.tab.frames.all().map((frame) => last.call(frame, 'releaseStill')));
  }
}

async function holdUntilLoaded(context: StillContext, turn: TabCall, beyondViewport: boolean): Promise<void> {
  const hold = async (): Promise<string[]> => {
    const named = await inEachFrame(turn, (frame) => turn.call(frame, 'holdStill', beyondViewport));
    // Only the network knows of the images that style sheets ask for.
    const assets = [...turn.tab.network.open.values()].filter(({ resourceType }) => DRAWN_TYPES.includes(resourceType));
    return [...named.flat(), ...assets.map(({ url }) => url)];
  };
  const [late] = await poll(hold, (loading) => loading.length === 0, context.waitMs, turn.signal);
  if (late === undefined) return;
  throw new TabwrightError(
    'TIMEOUT',
    `${quote(late)} was still loading after ${context.waitMs} ms, so no picture was taken.`,
    'Try again, or give a longer timeout.',
  );
}

async function maskBoxesIn(turn: TabCall, frame: Frame, selector: string): Promise<Box[]> {
  return boxesInTab(turn, frame, await turn.call(frame, 'boxes', selector));
}

async function shootOnce(context: StillContext, turn: TabCall, options: StillOptions): Promise<Still> {
  const { paintMasks } = await import('./pixels.js');
  await holdUntilLoaded(context, turn, Boolean(options.fullPage || options.selector));
  await linkFrames(turn);
  const area = await areaOf(context, turn, options);
  const { zoom: scale, asked: place } = await placeOf(turn, area);
  const warnings: string[] = [];
  const maskBoxes: Box[] = [];
  for (const selector of options.masks ?? []) {
    const boxes = (await inEachFrame(turn, (frame) => maskBoxesIn(turn, frame, selector))).flat();
    if (!boxes.length) warnings.push(`The mask ${quote(selector)} matches nothing visible.`);
    for (const box of boxes) {
      const [left, top] = [(box.x - place.x) * scale, (box.y - place.y) * scale];
      const [x, y] = [Math.floor(left), Math.floor(top)];
      const [right, bottom] = [Math.ceil(left + box.width * scale), Math.ceil(top + box.height * scale)];
      maskBoxes.push({ x, y, width: right - x, height: bottom - y });
    }
  }
  const png = await capture(turn, { area });
  const { width, height } = pngSize(png);
  if (width / scale < place.width - 2 || height / scale < place.height - 2) {
    throw new TabwrightError(
      'LIMIT',
      `The area is ${Math.round(place.width)}x${Math.round(place.height)}, and a picture holds only ${width}x${height} of it.`,
      'Compare it in parts, with selector.',
    );
  }
  const inViewport = (box: Box): Box => ({
    x: box.x / scale + place.x,
    y: box.y / scale + place.y,
    width: box.width / scale,
    height: box.height / scale,
  });
  return {
    png: paintMasks(png, maskBoxes),
    maskBoxes,
    warnings,
    elementsIn: (regions) => turn.call(turn.tab.frames.main, 'labelsIn', regions.map(inViewport)),
  };
}
