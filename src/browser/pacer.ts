/** How a capture or a replay gets a say in when an action runs. The page's clock stands still except in its waits. */
import type { CallRecord } from '../protocol/journal.js';

/** One action's share of the page's time. */
export interface Pace {
  /** Lets the page run during a wait. */
  lapse<Value>(wait: () => Promise<Value>): Promise<Value>;
  /** How much of a wait is needed: none in a replay, whose log has been run by then. */
  patience(ms: number): number;
  /** Whether a failed attempt is worth another. */
  mayRetry(): boolean;
}

export const REAL_TIME: Pace = { lapse: (wait) => wait(), patience: (ms) => ms, mayRetry: () => true };

export interface PacedCall {
  action: string;
  /** Why a capsule cannot hold it, if its action says so. */
  leftOut: string | undefined;
  /** Whole once the work has ended. */
  record(): CallRecord;
}

export interface Pacer {
  act<Value>(call: PacedCall, work: (pace: Pace) => Promise<Value>): Promise<Value>;
}
