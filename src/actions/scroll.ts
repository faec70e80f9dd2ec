import * as z from 'zod';
import { pick } from '../browser/aim.js';
import type { Frame } from '../browser/frames.js';
import { fromChild } from '../browser/see.js';
import { arm, settle } from '../browser/settle.js';
import type { Turn } from '../browser/turn.js';
import type { Scrolled, ScrollRequest } from '../protocol/page.js';
import { defineAction } from './action.js';
import { selector } from './input.js';
import { type Report, renderEffect } from './report.js';

/** A page that cannot move may be only the shell around a frame that can. */
async function scrollAnything(turn: Turn, request: ScrollRequest): Promise<Scrolled> {
  const scrollIn = (frame: Frame): Promise<Scrolled> => turn.call(frame, 'scroll', request);
  const scrolled = await scrollIn(turn.tab.frames.main);
  for (const frame of scrolled.range > 0 ? [] : turn.tab.frames.all().filter(({ shown }) => shown)) {
    const inner = await fromChild(scrollIn(frame));
    if (inner?.moved) return { ...inner, label: 'a frame' };
  }
  return scrolled;
}

export const scroll = defineAction({
  name: 'browser_scroll',
  description: 'Scroll by pixels (300), or bring selector into view.',
  manual: {
    about: 'It moves what a wheel would, inner panes included.',
    selector: 'An element to bring into view',
    direction: 'Which way (default: down)',
    pixels: 'How far (default: 300)',
  },
  input: z.strictObject({
    selector: selector.optional(),
    direction: z.enum(['up', 'down', 'left', 'right']).optional(),
    pixels: z.number().optional(),
  }),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ selector, direction = 'down', pixels = 300 }, code) {
      if (selector) return `await ${code.one()}.scrollIntoViewIfNeeded(${code.options()});`;
      const distance = direction === 'up' || direction === 'left' ? -pixels : pixels;
      return [
        'await page.mouse.move(page.viewportSize().width / 2, page.viewportSize().height / 2);',
        `await page.mouse.wheel(${direction === 'up' || direction === 'down' ? `0, ${distance}` : `${distance}, 0`});`,
      ];
    },
  },
  timing: 'waits',
  async run(context, { selector, direction = 'down', pixels = 300 }): Promise<Report> {
    const turn = await context.turn();
    await turn.arrived(turn.tab.frames.main);
    const target = selector && (await pick(turn, { selector, first: context.first }, context.waitMs));
    arm(turn);
    let summary: string;
    if (target) {
      await turn.call(target.frame, 'reveal');
      summary = `Scrolled to ${target.label}`;
    } else {
      const axis = direction === 'up' || direction === 'down' ? 'y' : 'x';
      const signed = direction === 'up' || direction === 'left' ? -pixels : pixels;
      const { label, moved, position, range } = await scrollAnything(turn, { axis, pixels: signed });
      summary = moved
        ? `Scrolled ${label} ${direction} by ${moved}px, to ${position} of ${range}`
        : `Did not scroll: ${label} cannot go further ${direction}`;
    }
    return { ...(await settle(turn, { frame: true, view: 'viewport' })), summary };
  },
  render: renderEffect,
});
