/** What Node and a document say to each other about waiting for an action's work. */
import type { ScriptRun } from './debug.js';
import type { Write } from './tracker.js';

export interface SettleRequest {
  capMs: number;
  /** Wait for one rendered frame first, because scroll and observer events come with it. */
  frame?: boolean | undefined;
  /** Whether the tab is drawn on time, so that the frame after an input can be waited for. */
  isDrawn?: boolean | undefined;
  /** Have `settleAndShow` also do what `typed` does, which saves a round trip. */
  readBack?: boolean | undefined;
}

export interface Quiet {
  pending: string[];
  /** Whether a new page still shows a splash screen or the like. */
  isLoading: boolean;
  /** False in a page that loaded before the tracker, whose requests Node must watch instead. */
  tracked: boolean;
  /** The latest writes of the page's scripts, of this action and before. */
  writes: Write[];
  /** The scripts that have held the page up since the action began. */
  slow: ScriptRun[];
  /** How long ago the document's own scripts had all run; 0 if they have yet to. */
  startedMs: number;
}
