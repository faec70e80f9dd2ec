import * as z from 'zod';
import { aim, aimOnce, boxOf, patiently, pick } from '../browser/aim.js';
import { toggledTo } from '../browser/locate.js';
import { clickAt, drag as dragMouse, moveMouse, type Press } from '../browser/mouse.js';
import { arm, isInterruption, type Outcome, type SettleOptions, settle } from '../browser/settle.js';
import type { Turn } from '../browser/turn.js';
import { hasCode, TabwrightError } from '../errors.js';
import type { Landing, Point, TargetRequest } from '../protocol/page.js';
import { defineAction } from './action.js';
import { selector } from './input.js';
import { args, literal } from './playwright.js';
import { type Report, renderReport } from './report.js';

/** Sends input, then waits out what it caused. */
export async function act(turn: Turn, input: () => Promise<unknown>, options?: SettleOptions): Promise<Outcome> {
  try {
    await input();
  } catch (error) {
    if (!isInterruption(error) || !turn.acted) throw error;
  }
  return settle(turn, options);
}

/** A press that the page's guard stopped reached nothing, so it alone is safe to send again. */
export function clickOn(
  turn: Turn,
  request: TargetRequest,
  press: Press,
  waitMs: number,
): Promise<Outcome & { label: string }> {
  return patiently(turn, request.selector, waitMs, async (careful) => {
    const { frame, label, point } = await aimOnce(turn, { ...request, purpose: 'click', careful });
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
    if (landed === 'none' && !label.startsWith('iframe')) throw uncertain(label);
    return { ...outcome, label };
  });
}

function uncertain(label: string): TabwrightError {
  return new TabwrightError(
    'UNCERTAIN',
    `The click was sent, but it is uncertain that ${label} got it.`,
    'Take a snapshot before repeating it.',
  );
}

export const click = defineAction({
  name: 'browser_click',
  description: 'Click an element, or the point x,y.',
  manual: {
    selector: 'The element',
    x: 'With `y`, a point in place of `selector`',
    y: 'With `x`',
    button: 'The mouse button (default: left)',
    count: '2 is a double click (default: 1)',
    modifiers: 'Keys to hold',
  },
  input: z
    .strictObject({
      selector: selector.optional(),
      x: z.number().optional(),
      y: z.number().optional(),
      button: z.enum(['left', 'right', 'middle']).optional(),
      count: z.int().min(1).max(3).optional(),
      modifiers: z.array(z.enum(['Alt', 'Control', 'Meta', 'Shift'])).optional(),
    })
    .refine(
      ({ selector, x, y }) => (selector ? x === undefined && y === undefined : x !== undefined && y !== undefined),
      'Give either selector, or both x and y',
    ),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ selector, x, y, button, count: clickCount, modifiers }, code) {
      if (selector) return `await ${code.one()}.click(${code.options({ button, clickCount, modifiers })});`;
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
    if (selector) {
      const { label, ...outcome } = await clickOn(turn, { selector, first: context.first }, press, context.waitMs);
      const isPlain = Object.values(press).every((option) => option === undefined);
      const checked = isPlain ? await toggledTo(turn, selector) : undefined;
      if (checked !== undefined) context.exportAs('browser_check', { selector, checked });
      return { ...outcome, summary: `Clicked ${label}` };
    }
    const label = await turn.call(turn.tab.frames.main, 'describePoint', { x, y });
    await arm(turn);
    return { ...(await act(turn, () => clickAt(turn, { x, y }, press))), summary: `Clicked ${label} at ${x},${y}` };
  },
  render: renderReport,
});

export const hover = defineAction({
  name: 'browser_hover',
  description: 'Hover over an element.',
  manual: { selector: 'The element' },
  input: z.strictObject({ selector }),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright: (_, code) => `await ${code.one()}.hover(${code.options()});`,
  },
  timing: 'waits',
  async run(context, { selector }): Promise<Report> {
    const turn = await context.turn();
    const { point, label } = await aim(turn, { selector, first: context.first, purpose: 'point' }, context.waitMs);
    return { ...(await act(turn, () => moveMouse(turn, point))), summary: `Hovered ${label}` };
  },
  render: renderReport,
});

export const drag = defineAction({
  name: 'browser_drag',
  description: 'Drag one element onto another.',
  manual: {
    about: 'It does HTML5 and pointer drags.',
    sourceSelector: 'What to drag',
    targetSelector: 'Where to drop it',
  },
  input: z.strictObject({ sourceSelector: selector, targetSelector: selector }),
  effect: 'act',
  verdict: 'none',
  selectors: ['sourceSelector', 'targetSelector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright: (_, code) =>
      `await ${code.one('sourceSelector')}.dragTo(${args(code.one('targetSelector'), code.options({ steps: 5 }))});`,
  },
  timing: 'waits',
  async run(context, { sourceSelector, targetSelector }): Promise<Report> {
    const { first, waitMs } = context;
    const turn = await context.turn();
    const goal = { selector: targetSelector, first, purpose: 'point' } as const;
    const target = await aim(turn, goal, waitMs);
    const source = await aim(turn, { selector: sourceSelector, first, purpose: 'point' }, waitMs);
    const destination = async (): Promise<Point> => {
      try {
        return (await aim(turn, goal, 0)).point;
      } catch (error) {
        // The thing being dragged often covers its goal.
        if (!hasCode(error, 'COVERED', 'NOT_INTERACTABLE')) throw error;
        const { x, y, width, height } = await boxOf(turn, (await pick(turn, goal, 0)).frame);
        return { x: x + width / 2, y: y + height / 2 };
      }
    };
    const outcome = await act(turn, () => dragMouse(turn, source.point, destination));
    return { ...outcome, summary: `Dragged ${source.label} to ${target.label}` };
  },
  render: renderReport,
});
