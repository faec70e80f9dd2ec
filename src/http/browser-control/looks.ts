/** What this dialect reads from a page that no tool gives in the same form. */
import * as z from 'zod';
import { defineAction, NOT_REPLAYED } from '../../actions/action.js';
import { selector } from '../../actions/input.js';
import { waitFor } from '../../actions/page-conditions.js';
import { inspect } from '../../browser/reading/inspect.js';
import { capture } from '../../browser/reading/screenshot.js';
import { retryOnNavigation } from '../../browser/reading/snapshots.js';
import { TabwrightError } from '../../errors.js';

export const query = defineAction({
  name: 'control_query',
  description: 'The elements that match now.',
  input: z.strictObject({ selector, multiple: z.boolean() }),
  effect: 'read',
  verdict: 'none',
  selectors: ['selector'],
  replay: { as: 'nothing' },
  async run(context, { selector, multiple }) {
    const { elements } = await inspect(await context.turn(), selector, multiple ? Number.MAX_SAFE_INTEGER : 1);
    return elements.map(({ textContent: text, visible, tagName, className }) => ({
      text,
      visible,
      tagName,
      className,
    }));
  },
  render: (elements) => `${elements.length} found`,
});

export const appear = defineAction({
  name: 'control_wait',
  description: 'Wait for an element to be visible, or only present.',
  input: z.strictObject({ selector, visible: z.boolean() }),
  effect: 'read',
  verdict: 'none',
  selectors: ['selector'],
  replay: { as: 'nothing' },
  timing: 'waits',
  async run(context, { selector, visible }) {
    const condition = visible ? { rendered: selector } : { exists: selector };
    if ((await waitFor(await context.turn(), condition, context.waitMs)).met) return;
    const state = visible ? 'visible' : 'present';
    throw new TabwrightError(
      'TIMEOUT',
      `Waiting for selector ${selector} failed: not ${state} within ${context.waitMs} ms.`,
    );
  },
  render: () => 'It is there',
});

/** Unscaled and unsaved. */
export const picture = defineAction({
  name: 'control_screenshot',
  description: 'A PNG of the page or the viewport.',
  input: z.strictObject({ fullPage: z.boolean() }),
  effect: 'read',
  ...NOT_REPLAYED,
  async run(context, { fullPage }) {
    const turn = await context.turn();
    const data = await retryOnNavigation(turn, () => capture(turn, { area: fullPage ? 'page' : 'viewport' }));
    context.attach({ data, mimeType: 'image/png' });
  },
  render: () => 'Screenshot captured',
});
