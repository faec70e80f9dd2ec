import type { Divergence } from '../file/format.js';

export interface ReplayResult {
  success: boolean;
  replaySuccessRate: number;
  determinismViolationRate: number;
  /** The index of the first step that diverged. */
  timeToDivergence?: number | undefined;
  divergences: Divergence[];
  overheadMs: number;
}
