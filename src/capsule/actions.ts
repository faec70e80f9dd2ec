/** The `capsules` tool set. Its handlers load the capsule code when first called. */

import * as z from 'zod';
import { type Action, defineAction, NOT_REPLAYED } from '../actions/action.js';
import { selector } from '../actions/input.js';
import { tabList } from '../actions/navigating/tabs.js';
import { snapshot } from '../actions/reading.js';
import { TabwrightError } from '../errors.js';
import { REPLACED } from '../files/data-directory.js';
import { printable, quote } from '../protocol/text.js';

interface Engine {
  readonly mayLaunch: boolean;
}

const handlers = (): Promise<typeof import('./handlers.js')> => import('./handlers.js');
const name = z.string().trim().min(1).max(1000);
const warned = (lines: string[], warnings: string[]): string =>
  [...lines, ...warnings.map((warning) => `Warning: ${warning}`)].map(printable).join('\n');

const start = defineAction({
  name: 'capsule_start',
  description:
    'Start capturing this tab for offline replay. Opens url, or reloads. masks: selectors to hide in pictures.',
  manual: {
    url: 'Without it, the page is loaded again',
    masks: 'Selectors of what to hide in pictures',
    keepCredentials: 'Keep the real cookies and tokens, for a `live` replay that needs the sign-in',
  },
  input: z.strictObject({
    url: z.string().min(1).optional(),
    masks: z.array(selector).max(100).optional(),
    keepCredentials: z.boolean().optional().meta({ unlisted: true }),
  }),
  effect: 'act',
  verdict: 'none',
  selectors: ['masks'],
  replay: { as: 'steps' },
  run: async (context, input) => (await handlers()).startCapture(context, input),
  render: ({ url }) => `Capturing ${url}. Take a snapshot, act, and call capsule_step at each state to compare.`,
});

const step = defineAction({
  name: 'capsule_step',
  description: 'Keep the page as it is now as a step that a replay compares.',
  manual: { label: "The step's name in reports" },
  input: z.strictObject({ label: name.optional() }),
  effect: 'save',
  ...NOT_REPLAYED,
  timing: 'open',
  run: async ({ session }, { label }) => (await handlers()).takeStep(session, label),
  render: ({ index, label, warnings }) =>
    warned([`Captured step ${index}${label ? ` ${quote(label)}` : ''}`], warnings),
});

const finish = (engine: Engine): Action =>
  defineAction({
    name: 'capsule_finish',
    description: 'End the capture, save the capsule and check that it replays.',
    manual: {
      about: 'It takes a last step if actions followed the one before.',
      name: 'Saves `capsules/<name>.capsule` in the data directory, replacing one of that name (default: a timestamp)',
    },
    input: z.strictObject({ name: name.optional() }),
    effect: 'act',
    ...NOT_REPLAYED,
    timing: 'open',
    run: async (context, input) => (await handlers()).finishCapture(context, engine.mayLaunch, input.name),
    render: ({ name: saved, path, replaced, steps, warnings, check }) =>
      warned(
        [`Saved capsule ${quote(saved)} (steps: ${steps}): ${path}`, ...(replaced ? [REPLACED] : []), ...check.lines],
        warnings,
      ),
  });

const replay = (engine: Engine): Action =>
  defineAction({
    name: 'capsule_replay',
    description:
      'Replay a capsule (name or path) offline in a fresh browser; tells what differs. against: origin of a new build to test on the recorded back end.',
    manual: {
      about: "The agent's tabs are left alone.",
      name: 'From `capsule_finish`',
      path: 'A file within the file roots',
      live: '[Patterns](../guides/capsules.md#--live) of what to fetch from the running app',
    },
    input: z.strictObject({
      name: name.optional(),
      path: name.optional(),
      against: name.optional(),
      live: z.array(name).max(100).default([]),
    }),
    effect: 'act',
    verdict: { of: ({ success }) => ({ pass: success }) },
    selectors: [],
    replay: {
      as: 'check',
      title: ({ name, path }) => `Replay the capsule ${name ?? path}`,
      playwright: () => ({ none: 'only Tabwright replays a capsule' }),
    },
    timing: 'open',
    async run(context, input) {
      if (engine.mayLaunch) return (await handlers()).replayCapsule(context, input);
      const reason = 'A replay needs a browser of its own, and a server that others can reach launches none.';
      throw new TabwrightError('BLOCKED', reason, 'Start it with --allow-launch.');
    },
    render: ({ summary, warnings }) => warned(summary, warnings),
  });

const MAX_TOLD = 8;

const open = (engine: Engine): Action =>
  defineAction({
    name: 'capsule_open',
    description:
      'Replay a capsule (name or path) to a step (default: the last) in a new tab that you can then use; the capsule answers its requests. against: origin of a new build.',
    manual: {
      about: 'The tab has cookies and storage of its own. [Details](../guides/capsules.md#opening-a-capsule).',
      name: 'From `capsule_finish`',
      path: 'A file within the file roots',
      step: 'Its number, from 0, or its label',
    },
    input: z.strictObject({
      name: name.optional(),
      path: name.optional(),
      step: z.union([z.int().min(0), name]).optional(),
      against: name.optional(),
    }),
    effect: 'act',
    ...NOT_REPLAYED,
    timing: 'open',
    async run(context, input) {
      if (input.against && !engine.mayLaunch)
        throw new TabwrightError(
          'BLOCKED',
          'A server that others can reach fetches no build.',
          'Start it with --allow-launch.',
        );
      const opened = await (await handlers()).openInTab(context, input);
      const { text } = await (context.session.active?.dialog ? context.run(tabList, {}) : context.run(snapshot, {}));
      return { ...opened, view: text };
    },
    render({ tabId, step: index, label, totalSteps, divergences, view }) {
      const told = divergences.slice(0, MAX_TOLD).map((each) => `Differs at step ${each.step}: ${each.details}`);
      const untold = divergences.length - told.length;
      const head = `Opened step ${index}${label ? ` ${quote(label)}` : ''} (steps: ${totalSteps}) in tab ${tabId}. Its requests are answered from the capsule.`;
      return `${warned([head, ...told, ...(untold ? [`And ${untold} more differences`] : [])], [])}\n${view}`;
    },
  });

export function capsuleActions(engine: Engine): Action[] {
  return [start, step, finish(engine), replay(engine), open(engine)];
}
