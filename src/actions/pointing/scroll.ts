import * as z from 'zod';
import type { Frame } from '../../browser/frames.js';
import { pick, pointAt } from '../../browser/input/aim.js';
import { turnWheel } from '../../browser/input/mouse.js';
import { fromChild } from '../../browser/reading/snapshots.js';
import { beginTracking, settle } from '../../browser/settling/settle.js';
import type { TabCall } from '../../browser/tab-call.js';
import type { Point, Scrolled, ScrollRequest } from '../../protocol/page.js';
import { defineAction } from '../action.js';
import { selector } from '../input.js';
import { type Report, renderEffect } from '../wording/report.js';
import { POINT } from './pointer.js';

/** A page that cannot move may be only the shell around a frame that can. */
async function scrollAnything(turn: TabCall, request: ScrollRequest): Promise<Scrolled> {
  const scrollIn = (frame: Frame): Promise<Scrolled> => turn.call(frame, 'scroll', request);
  const scrolled = await scrollIn(turn.tab.frames.main);
  for (const frame of scrolled.range > 0 ? [] : turn.tab.frames.all().filter(({ shown }) => shown)) {
    const inner = await fromChild(scrollIn(frame));
    if (inner?.moved) return { ...inner, label: 'a frame' };
  }
  return scrolled;
}

/** Turns a real wheel, which a map or a canvas may take for itself. */
async function scrollAt(
  turn: TabCall,
  point: Point,
  { axis, pixels }: ScrollRequest,
): Promise<[string, Scrolled | undefined]> {
  const { label, frame, inner } = await pointAt(turn, point);
  // A frame that cannot move hands the wheel on to the page.
  const watched = new Map([[turn.tab.frames.main, point]]).set(frame, inner);
  await Promise.all([
    beginTracking(turn),
    ...[...watched].map(([each, at]) => turn.call(each, 'watchPanes', at, axis)),
  ]);
  await turnWheel(turn, point, axis, pixels);
  const moves = await Promise.all([...watched.keys()].map((each) => fromChild(turn.call(each, 'scrolledPane'))));
  return [label, moves.findLast(Boolean)];
}

function movedLine({ label, moved, position, range }: Scrolled, direction: string): string {
  return `Scrolled ${label} ${direction} by ${moved}px, to ${position} of ${range}`;
}

export const scroll = defineAction({
  name: 'browser_scroll',
  description: 'Scroll by pixels (300), at x,y if given, or bring selector into view.',
  manual: {
    about: 'It moves what a wheel would, inner panes included.',
    selector: 'An element to bring into view',
    direction: 'Which way (default: down)',
    pixels: 'How far (default: 300)',
    x: 'With `y`, where to turn the wheel',
  },
  input: z
    .strictObject({
      selector: selector.optional(),
      direction: z.enum(['up', 'down', 'left', 'right']).optional(),
      pixels: z.number().optional(),
      ...POINT,
    })
    .refine(
      ({ selector, x, y }) => (x === undefined ? y === undefined : y !== undefined && !selector),
      'Give both x and y, and no selector with them',
    ),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ selector, direction = 'down', pixels = 300, x, y }, code) {
      if (selector) return `await ${code.one()}.scrollIntoViewIfNeeded(${code.options()});`;
      const distance = direction === 'up' || direction === 'left' ? -pixels : pixels;
      return [
        `await page.mouse.move(${x ?? 'page.viewportSize().width / 2'}, ${y ?? 'page.viewportSize().height / 2'});`,
        `await page.mouse.wheel(${direction === 'up' || direction === 'down' ? `0, ${distance}` : `${distance}, 0`});`,
      ];
    },
  },
  timing: 'waits',
  async run(context, { selector, direction = 'down', pixels = 300, x, y }): Promise<Report & { scrolled: boolean }> {
    const turn = await context.turn();
    await turn.arrived(turn.tab.frames.main);
    const target = selector && (await pick(turn, { selector, first: context.first }, context.waitMs));
    const axis = direction === 'up' || direction === 'down' ? 'y' : 'x';
    const request: ScrollRequest = { axis, pixels: direction === 'up' || direction === 'left' ? -pixels : pixels };
    let summary: string;
    let hasMoved = true;
    if (target) {
      beginTracking(turn);
      await turn.call(target.frame, 'reveal');
      summary = `Scrolled to ${target.label}`;
    } else if (x !== undefined && y !== undefined) {
      const [label, scrolled] = await scrollAt(turn, { x, y }, request);
      hasMoved = Boolean(scrolled?.moved);
      summary = scrolled
        ? movedLine(scrolled, direction)
        : `Turned the wheel ${direction} over ${label}; no pane scrolled`;
    } else {
      beginTracking(turn);
      const scrolled = await scrollAnything(turn, request);
      hasMoved = scrolled.moved > 0;
      summary = hasMoved
        ? movedLine(scrolled, direction)
        : `Did not scroll: ${scrolled.label} cannot go further ${direction}`;
    }
    return { ...(await settle(turn, { frame: true, view: 'viewport' })), summary, scrolled: hasMoved };
  },
  render: (report) => renderEffect(report),
});
