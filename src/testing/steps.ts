/** The steps of scenarios and batches that no face lists as tools. */

import * as z from 'zod';
import { type Action, defineAction, TRANSLATION } from '../actions/action.js';
import { check } from '../actions/fields/check.js';
import { selector } from '../actions/input.js';
import { args, literal, type Support } from '../actions/playwright.js';
import { pause } from '../async/waiting.js';
import { waitForNetworkIdle } from '../browser/settling/load-state.js';
import { beginTracking, settle } from '../browser/settling/settle.js';
import { TabwrightError } from '../errors.js';
import { shorten } from '../protocol/text.js';

/** Where the journal stood before the last interaction, whose navigation is usually over by the next step. */
export const lastInteraction = (): { seq: number } => ({ seq: 0 });

export const sleep = defineAction({
  name: 'sleep',
  description: 'Wait for a time.',
  input: z.strictObject({ ms: z.number().min(0).max(600_000).default(1000) }),
  effect: 'read',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'wait',
    title: ({ ms }) => `Sleep for ${ms} ms`,
    playwright: ({ ms }) => `await new Promise((resolve) => setTimeout(resolve, ${ms}));`,
  },
  run: ({ signal }, { ms }) => pause(ms, signal),
  render: () => 'Slept',
});

const NAVIGATIONS: Support = {
  setUp: [
    'const navigations = [];',
    'const noteNavigations = (tab) => tab.on("framenavigated", (frame) => navigations.push(frame));',
    'noteNavigations(page);',
    'context.on("page", noteNavigations);',
  ],
};

export const waitForNavigation = defineAction({
  name: 'waitForNavigation',
  description: 'Wait for the navigation that the last interaction causes.',
  input: z.strictObject({}),
  effect: 'read',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'wait',
    title: () => 'Wait for a navigation',
    playwright: (_, code) => {
      code.needs(NAVIGATIONS);
      code.beforePrevious('navigations.length = 0;');
      return `await expect.poll(${args('() => navigations.includes(page.mainFrame())', code.options())}).toBe(true);`;
    },
  },
  timing: 'waits',
  async run(context) {
    const { session, waitMs } = context;
    const turn = await context.turn();
    const { seq } = session.state(lastInteraction);
    const hasMoved = (): boolean => session.journal.since(seq, 'navigation').some(({ tab }) => tab === turn.tab.id);
    if (!(await turn.until(hasMoved, waitMs)))
      throw new TabwrightError('TIMEOUT', `No navigation came within ${waitMs} ms.`, `The URL is ${turn.tab.url}.`);
    beginTracking(turn);
    return (await settle(turn)).url;
  },
  render: (url) => `Navigated to: ${url}`,
});

const networkIdle = defineAction({
  name: 'waitForNetworkIdle',
  description: 'Wait until no request has been open for half a second.',
  input: z.strictObject({}),
  effect: 'read',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'wait',
    title: () => 'Wait for the network to be idle',
    playwright: (_, code) => `await page.waitForLoadState(${args('"networkidle"', code.options())});`,
  },
  timing: 'waits',
  async run(context) {
    const ms = context.waitMs;
    const busy = await waitForNetworkIdle(await context.turn(), { ms });
    if (busy === undefined) return;
    throw new TabwrightError('TIMEOUT', `The network was still busy after ${ms} ms, with ${shorten(busy, 200)}.`);
  },
  render: () => 'The network is idle',
});

const waitForSelector = defineAction({
  name: 'waitForSelector',
  description: 'Wait for an element to be visible.',
  input: z.strictObject({ selector }),
  effect: 'read',
  ...TRANSLATION,
  selectors: ['selector'],
  timing: 'open',
  run: async ({ run, timeoutMs: timeout }, input) => (await run('browser_wait', { ...input, timeout })).text,
  render: (text) => text,
});

const waitForText = defineAction({
  name: 'waitForText',
  description: 'Wait for a text to be shown.',
  input: z.strictObject({ expected: z.string().min(1) }),
  effect: 'read',
  ...TRANSLATION,
  timing: 'open',
  run: async ({ run, timeoutMs: timeout }, { expected }) =>
    (await run('browser_wait', { text: expected, timeout })).text,
  render: (text) => text,
});

/** An export has this in place of a step that it cannot repeat, so that the test does not pass without it. */
export const fail = defineAction({
  name: 'fail',
  description: 'Fail with a message.',
  input: z.strictObject({ message: z.string().min(1) }),
  effect: 'read',
  verdict: { of: (message: string) => ({ pass: false, message }) },
  selectors: [],
  replay: { as: 'check', playwright: ({ message }) => `throw new Error(${literal(message)});` },
  run: async (_, { message }) => message,
  render: (message) => `[FAIL] ${message}`,
});

export const stepActions: Action[] = [check, sleep, waitForSelector, waitForText, waitForNavigation, networkIdle, fail];
