import * as z from 'zod';
import type { Frame } from '../../browser/frames.js';
import { aim, aimOnce, pointAt, retryUntilActionable } from '../../browser/input/aim.js';
import { clickAt, moveMouse, type Press } from '../../browser/input/mouse.js';
import { toggledTo } from '../../browser/reading/locate.js';
import {
  beginTracking,
  isInterruption,
  type Outcome,
  type SettleOptions,
  settle,
} from '../../browser/settling/settle.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode, TabwrightError } from '../../errors.js';
import type { Landing, Point, TargetRequest } from '../../protocol/page.js';
import { quote } from '../../protocol/text.js';
import { defineAction } from '../action.js';
import { selector } from '../input.js';
import { literal } from '../playwright.js';
import { type Report, renderReport } from '../wording/report.js';

/** Sends input, then waits out what it caused. */
export async function act(turn: TabCall, input: () => Promise<unknown>, options?: SettleOptions): Promise<Outcome> {
  try {
    await input();
  } catch (error) {
    if (!isInterruption(error) || !turn.acted) throw error;
  }
  return settle(turn, options);
}

/** A guarded press: where it goes, and what should get it. */
interface Click {
  frame: Frame;
  point: Point;
  label: string;
  /** Whether it goes on into a document that the frame's guard does not watch. */
  isEmbedded: boolean;
}

type Clicked = Outcome & { label: string; slipped: boolean };

/** A press that the page's guard stopped reached nothing, so it alone is safe to send again. */
export function clickOn(turn: TabCall, request: TargetRequest, press: Press, waitMs: number): Promise<Clicked> {
  return retryUntilActionable(turn, request.selector, waitMs, async (careful) =>
    send(turn, await aimOnce(turn, { ...request, purpose: 'click', careful }), press),
  );
}

async function clickPoint(turn: TabCall, point: Point, press: Press): Promise<Clicked> {
  const pointed = await pointAt(turn, point);
  await beginTracking(turn);
  await turn.call(pointed.frame, 'expectPress');
  return send(turn, { ...pointed, point }, press);
}

async function send(turn: TabCall, { frame, point, label, isEmbedded }: Click, press: Press): Promise<Clicked> {
  const world = frame.world;
  let landed: Landing | undefined;
  const outcome = await act(turn, () => clickAt(turn, point, press), {
    onLanding(where, landing) {
      if (where === frame && where.world === world) landed ??= landing;
      if (landing !== 'stopped' || landed === 'hit') return;
      throw new TabwrightError(
        'COVERED',
        `${label} is covered or moved as the pointer reaches it.`,
        'Take a snapshot.',
      );
    },
  }).catch((error) => {
    throw hasCode(error, 'STALE_REF') ? uncertain(label) : error;
  });
  const { appLink } = turn.tab.network;
  if (landed === 'none' && !isEmbedded) throw appLink ? behindPrompt(appLink) : uncertain(label);
  return { ...outcome, label, slipped: landed === 'slipped' };
}

function summaryOf(label: string, slipped: boolean): string {
  return slipped ? `Pressed ${label}, but it moved away before the release, so it got no click` : `Clicked ${label}`;
}

function uncertain(label: string): TabwrightError {
  return new TabwrightError(
    'UNCERTAIN',
    `The click was sent, but it is uncertain that ${label} got it.`,
    'Take a snapshot before repeating it.',
  );
}

function behindPrompt(url: string): TabwrightError {
  return new TabwrightError(
    'UNCERTAIN',
    `The page did not get the click. The browser may still be asking whether to open ${quote(url)} in an app.`,
    'Unless a person answers that, navigate to about:blank and go back.',
  );
}

export const POINT = { x: z.number().optional(), y: z.number().optional() };

type Aimable = { selector?: string | undefined; x?: number | undefined; y?: number | undefined };

const ELEMENT_OR_POINT = 'Give either selector, or both x and y';

function isElementOrPoint({ selector, x, y }: Aimable): boolean {
  return selector ? x === undefined && y === undefined : x !== undefined && y !== undefined;
}

export const click = defineAction({
  name: 'browser_click',
  description: 'Click an element, or the point x,y.',
  manual: {
    button: 'The mouse button (default: left)',
    count: '2 is a double click (default: 1)',
    modifiers: 'Keys to hold',
  },
  input: z
    .strictObject({
      selector: selector.optional(),
      ...POINT,
      button: z.enum(['left', 'right', 'middle']).optional(),
      count: z.int().min(1).max(3).optional(),
      modifiers: z.array(z.enum(['Alt', 'Control', 'ControlOrMeta', 'Meta', 'Shift'])).optional(),
    })
    .refine(isElementOrPoint, ELEMENT_OR_POINT),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ selector, x, y, button, count: clickCount, modifiers }, code) {
      if (selector)
        return `await ${code.one()}.click(${code.options({ button, clickCount, modifiers, force: code.force() })});`;
      const keys = (way: string): string[] =>
        (modifiers ?? []).map((key) => `await page.keyboard.${way}(${literal(key)});`);
      return [
        ...keys('down'),
        `await page.mouse.click(${x}, ${y}, ${literal({ button, clickCount })});`,
        ...keys('up'),
      ];
    },
  },
  timing: 'waits',
  async run(context, { selector, x = 0, y = 0, ...press }): Promise<Report> {
    const turn = await context.turn();
    const { label, slipped, ...outcome } = selector
      ? await clickOn(turn, { selector, first: context.first }, press, context.waitMs)
      : await clickPoint(turn, { x, y }, press);
    const isPlain = Object.values(press).every((option) => option === undefined);
    const checked = selector && isPlain ? await toggledTo(turn, selector) : undefined;
    if (checked !== undefined) context.exportAs('browser_check', { selector, checked });
    return { ...outcome, summary: summaryOf(selector ? label : `${label} at ${x},${y}`, slipped) };
  },
  render: renderReport,
});

export const hover = defineAction({
  name: 'browser_hover',
  description: 'Hover over an element, or the point x,y.',
  input: z.strictObject({ selector: selector.optional(), ...POINT }).refine(isElementOrPoint, ELEMENT_OR_POINT),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright: ({ selector, x, y }, code) =>
      selector
        ? `await ${code.one()}.hover(${code.options({ force: code.force() })});`
        : `await page.mouse.move(${x}, ${y});`,
  },
  timing: 'waits',
  async run(context, { selector, x = 0, y = 0 }): Promise<Report> {
    const turn = await context.turn();
    if (!selector) {
      const { label } = await pointAt(turn, { x, y });
      await beginTracking(turn);
      return { ...(await act(turn, () => moveMouse(turn, { x, y }))), summary: `Hovered ${label} at ${x},${y}` };
    }
    const { point, label } = await aim(turn, { selector, first: context.first, purpose: 'point' }, context.waitMs);
    return { ...(await act(turn, () => moveMouse(turn, point))), summary: `Hovered ${label}` };
  },
  render: renderReport,
});
