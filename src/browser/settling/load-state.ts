/** The moments of a page's load that a caller can ask for by name, in place of settling. */

import { poll } from '../../async/waiting.js';
import { CdpError } from '../cdp.js';
import type { OpenRequest } from '../network/network.js';
import type { TabCall } from '../tab-call.js';

export const LOAD_STATES = ['domcontentloaded', 'load', 'networkidle2', 'networkidle0'] as const;
export type LoadState = (typeof LOAD_STATES)[number];

const IDLE_MS = 500;
const LOADED = `document.readyState === 'complete'`;
const PARSED = `${LOADED} || performance.getEntriesByType('navigation')[0]?.domContentLoadedEventEnd > 0`;

export async function hasReached(turn: TabCall, state: 'load' | 'domcontentloaded'): Promise<boolean> {
  await turn.arrived(turn.tab.frames.main);
  try {
    const { result } = await turn.send('Runtime.evaluate', { expression: state === 'load' ? LOADED : PARSED });
    return result.value === true;
  } catch (error) {
    // The page moved on while it was being asked.
    if (error instanceof CdpError) return false;
    throw error;
  }
}

interface IdleOptions {
  ms: number;
  /** How many requests may stay open. */
  allowed?: number;
  /** When the half second may begin, by `performance.now()`. By default, when the last request ended. */
  since?: number;
  ignores?(request: OpenRequest): boolean;
}

/**
 * The network is idle once no request has been open for half a second. An event stream never ends, so it does not
 * count. Gives undefined, or at the deadline the URL that kept the network busy.
 */
export async function waitForNetworkIdle(turn: TabCall, options: IdleOptions): Promise<string | undefined> {
  const { network } = turn.tab;
  const { ms, allowed = 0, since = network.lastEnded.at, ignores } = options;
  const open = (): OpenRequest[] =>
    [...network.open.values()].filter((request) => request.resourceType !== 'eventsource' && !ignores?.(request));
  const isBusy = (): boolean => open().length > allowed;
  const deadline = performance.now() + ms;
  let idleAt = since + IDLE_MS;
  while (await turn.until(isBusy, Math.max(0, Math.min(idleAt, deadline) - performance.now()))) {
    if (!(await turn.until(() => !isBusy(), Math.max(0, deadline - performance.now()))))
      return open()[0]?.url ?? network.lastEnded.url;
    idleAt = performance.now() + IDLE_MS;
  }
  return idleAt <= deadline ? undefined : network.lastEnded.url;
}

/** Waits until the call's own time is up. */
export async function reach(turn: TabCall, state: LoadState): Promise<void> {
  await poll(() => hasReached(turn, state === 'load' ? 'load' : 'domcontentloaded'), Boolean, Infinity, turn.signal);
  if (state === 'load' || state === 'domcontentloaded') return;
  await waitForNetworkIdle(turn, { ms: Infinity, allowed: state === 'networkidle2' ? 2 : 0, since: performance.now() });
}
