import { runInNewContext } from 'node:vm';
import * as z from 'zod';
import type { ActionContext } from '../../actions/action.js';
import { selector } from '../../actions/input.js';
import { wait } from '../../actions/wait.js';
import { poll } from '../../async/waiting.js';
import { beginTracking, settle } from '../../browser/settling/settle.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import { ask, operation, perform } from './operation.js';

const WAIT_MS = 10_000;
const LONGEST_MS = 300_000;
const PATTERN_MS = 1000;
const LOADED = `document.readyState === 'complete'`;

function patience({ timeoutMs = WAIT_MS }: ActionContext): number {
  if (timeoutMs > LONGEST_MS) throw new TabwrightError('BAD_INPUT', `A wait's timeout is ${LONGEST_MS} ms at most.`);
  return timeoutMs;
}

export async function appearance(context: ActionContext, kind: 'selector' | 'text', value: string): Promise<string> {
  const subject = kind === 'text' ? { text: value } : { selector: `css=${value}` };
  await perform(context, wait, { ...subject, timeout: patience(context) });
  return `The ${kind} ${quote(value)} is there`;
}

/** Idle is loaded, settled, and with no request that has yet to be answered. A stream that has begun does not count. */
export function idleness(context: ActionContext): Promise<string> {
  const ms = patience(context);
  return ask({ ...context, waitMs: ms }, async (turn) => {
    const busyWith = async (): Promise<string[]> => {
      beginTracking(turn);
      const { pending } = await settle(turn, { frame: true });
      const { result } = await turn.send('Runtime.evaluate', { expression: LOADED });
      const open = [...turn.tab.network.open.values()].filter(
        ({ status, resourceType }) => !status || ['xhr', 'script', 'stylesheet'].includes(resourceType),
      );
      return [...(result.value ? [] : ['loading']), ...pending, ...open.map(({ url }) => url)];
    };
    const [busy] = await poll(busyWith, (work) => !work.length, ms, turn.signal);
    if (busy) throw new TabwrightError('TIMEOUT', `The page was still busy after ${ms} ms: ${quote(busy)}.`);
    return 'The page is idle';
  });
}

export const waitForSelector = operation('waitForSelector', {
  description: 'Wait until a CSS selector matches something visible.',
  input: z.strictObject({ selector }),
  effect: 'read',
  run: async (context, input) => ({
    text: await appearance(context, 'selector', input.selector),
    found: true as const,
  }),
});

export const waitForText = operation('waitForText', {
  description: 'Wait until the page shows a text.',
  input: z.strictObject({ text: z.string().min(1) }),
  effect: 'read',
  run: async (context, input) => ({ text: await appearance(context, 'text', input.text), found: true as const }),
});

export const waitForIdle = operation('waitForIdle', {
  description: 'Wait until the page has loaded and its requests are answered.',
  input: z.strictObject({}),
  effect: 'read',
  run: async (context) => ({ text: await idleness(context), idle: true as const }),
});

/** A pattern that backtracks without end would otherwise stall every other agent in the process. */
function matches(url: string, source: string, flags: string | undefined): boolean {
  try {
    return runInNewContext('pattern.test(url)', { pattern: new RegExp(source, flags), url }, { timeout: PATTERN_MS });
  } catch (error) {
    throw new TabwrightError('BAD_INPUT', `The pattern cannot be used: ${messageOf(error)}.`);
  }
}

export const waitForURL = operation('waitForURL', {
  description: 'Wait for an exact URL, or one that matches a pattern.',
  input: z.strictObject({
    url: z.union([z.string().min(1), z.strictObject({ source: z.string().max(1000), flags: z.string().optional() })]),
  }),
  effect: 'read',
  // It is often started before the click that it waits for.
  immediate: true,
  async run(context, { url }) {
    const ms = patience(context);
    const isWanted = (now: string): boolean =>
      typeof url === 'string' ? now === (URL.parse(url)?.href ?? url) : matches(now, url.source, url.flags);
    const turn = await context.turn();
    const deadline = performance.now() + ms;
    for (let now = turn.tab.url; ; now = turn.tab.url) {
      if (isWanted(now)) return now;
      if (!(await turn.until(() => turn.tab.url !== now, deadline - performance.now())))
        throw new TabwrightError('TIMEOUT', `The URL was still ${quote(now)} after ${ms} ms.`);
    }
  },
});
