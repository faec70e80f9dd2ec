import * as z from 'zod';
import type { ActionContext } from '../../actions/action.js';
import * as navigation from '../../actions/navigating/navigation.js';
import { resubmit } from '../../actions/navigating/resubmit.js';
import type { Arrival } from '../../browser/navigation.js';
import { clickEffect, type Effect, fields, fillEffect, pressEffect, scrollEffect, selectEffect } from './effects.js';
import { operation, perform } from './operation.js';
import { snap } from './snap.js';
import { target } from './target.js';
import type { EffectSnap } from './types.js';

async function told(
  context: ActionContext,
  { note, navigated, changed, cameAndWent, unmet }: Effect,
): Promise<EffectSnap> {
  const effect = changed ? note : `${note}; no change seen yet`;
  const lead = [effect, ...(unmet?.length ? [`Not as expected: ${unmet.join('; ')}`] : [])];
  const expectation = unmet && { expectation: { met: !unmet.length, unmet } };
  return { ...(await snap(context, lead, cameAndWent)), navigated, effect, changed, ...expectation };
}

export function arrivalNote({ arrived, url, status = 0 }: Arrival): string {
  return `${arrived ? 'Navigated to' : 'Still on'} ${url}${status >= 400 ? ` (HTTP ${status})` : ''}`;
}

export const goto = operation('goto', {
  description: 'Open a URL.',
  input: z.strictObject({ url: z.string().min(1) }),
  effect: 'act',
  run: async (context, input) => snap(context, [arrivalNote(await perform(context, navigation.navigate, input))]),
});

export const reload = operation('reload', {
  description: 'Reload the page.',
  input: z.strictObject({ resubmit }),
  effect: 'act',
  run: async (context, input) => snap(context, [arrivalNote(await perform(context, navigation.reload, input))]),
});

export const click = operation('click', {
  description: 'Click a target or the point x,y, or drag a target.',
  input: z.strictObject({ target: target.optional(), ...fields.click }),
  effect: 'act',
  run: async (context, input) => told(context, await clickEffect(context, input)),
});

export const fill = operation('fill', {
  description: "Replace a field's text.",
  input: z.strictObject({ target, ...fields.fill }),
  effect: 'act',
  async run(context, input) {
    // Only the inner action learns whether the field is a password.
    context.journalAs({ target: input.target, text: '••••' });
    return told(context, await fillEffect(context, input));
  },
});

export const select = operation('select', {
  description: "Choose a dropdown's option by value or label.",
  input: z.strictObject({ target, ...fields.select }),
  effect: 'act',
  run: async (context, input) => told(context, await selectEffect(context, input)),
});

export const press = operation('press', {
  description: 'Press a key such as ctrl+a, or several in turn.',
  input: z.strictObject({ target: target.optional(), ...fields.press }),
  effect: 'act',
  async run(context, input) {
    // Only the inner action learns whether a key is part of a password.
    context.journalAs({ target: input.target, key: '••••' });
    return told(context, await pressEffect(context, input));
  },
});

export const scroll = operation('scroll', {
  description: 'Scroll to the bottom, the top or a ref.',
  input: z.strictObject(fields.scroll),
  effect: 'act',
  run: async (context, input) => snap(context, [await scrollEffect(context, input)]),
});
