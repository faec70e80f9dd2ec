/** How a capture or a replay gets a say in when an action runs. The page's clock stands still except in its waits. */
import type { CallRecord } from '../protocol/journal.js';

/** One action's share of the page's time. */
export interface ActionClock {
  /** Lets the page run during a wait. */
  whileClockRuns<Value>(wait: () => Promise<Value>): Promise<Value>;
  /** How much of a wait is needed: none in a replay, whose log has been run by then. */
  waitBudget(ms: number): number;
  /** Whether a failed attempt is worth another. */
  mayRetry(): boolean;
}

export const REAL_TIME: ActionClock = {
  whileClockRuns: (wait) => wait(),
  waitBudget: (ms) => ms,
  mayRetry: () => true,
};

export interface DrivenCall {
  action: string;
  /** Why a capsule cannot hold it, if its action says so. */
  leftOut: string | undefined;
  /** Whole once the work has ended. */
  record(): CallRecord;
}

export interface ClockDriver {
  act<Value>(call: DrivenCall, work: (clock: ActionClock) => Promise<Value>): Promise<Value>;
}
