/** Keeps a replay's log in step with a caller who acts for themselves. */
import type { ActEntry } from '../file/format.js';
import type { CallerAct } from './caller-watcher.js';

export class CallerSync {
  /** What the caller has done in this step and the log has yet to reach. */
  #done: CallerAct[] = [];
  #previous: CallerAct | undefined;
  #isTurnOver = false;
  #isFirst = true;
  #wake: (() => void) | undefined;
  #onWaiting: (() => void) | undefined;

  hear(act: CallerAct): () => void {
    const isCounted = act.replaces && this.#previous?.action === act.action;
    this.#previous = act;
    if (!isCounted) this.#done.push(act);
    this.#wake?.();
    return () => {
      this.#done = this.#done.filter((each) => each !== act);
    };
  }

  /** Starts the log towards the next step. Resolves when it is there, or needs the caller. */
  untilCallersTurn(reach: () => Promise<void>): Promise<void> {
    this.#done = [];
    this.#previous = undefined;
    this.#isTurnOver = false;
    return new Promise((resolve) => {
      this.#onWaiting = resolve;
      void reach().then(resolve);
    });
  }

  /** The caller will do no more before the step. */
  endTurn(): void {
    this.#isTurnOver = true;
    this.#wake?.();
  }

  /** Resolves to whether the engine must do the action, as it does a first navigation that the caller left out. */
  readonly onOutside = async ({ action }: ActEntry): Promise<boolean> => {
    const isOpening = this.#isFirst && action === 'browser_navigate';
    this.#isFirst = false;
    for (;;) {
      // The pointer moves before each click, and the log keeps only the click.
      const index = this.#done.findIndex((act) => action === 'browser_hover' || act.action !== 'browser_hover');
      if (index >= 0) {
        this.#done.splice(0, index + 1);
        return false;
      }
      if (this.#isTurnOver) return isOpening;
      this.#onWaiting?.();
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  };
}
