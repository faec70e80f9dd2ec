/** What the parts of a capture share: its draft, the lock that orders the log, and the first fault. */

import { SerialQueue } from '../../async/queue.js';
import { messageOf, TabwrightError } from '../../errors.js';
import type { Draft } from '../file/draft.js';
import type { Entry } from '../file/format.js';
import type { ControlledTab } from '../tab/controlled-tab.js';

export class DraftWriter {
  readonly lock = new SerialQueue();
  readonly ending = new AbortController();
  /** The warnings that no step has told yet. */
  readonly untold: string[] = [];
  fault: TabwrightError | undefined;

  constructor(
    private readonly controlled: ControlledTab,
    readonly draft: Draft,
    private readonly onFault: () => void,
  ) {}

  warn(warning: string): void {
    if (this.draft.warnings.includes(warning) || this.draft.warnings.length >= 100) return;
    this.draft.warnings.push(warning);
    this.untold.push(warning);
  }

  /** The page goes on in real time, and the next step tells why. */
  readonly fail = (error: unknown): void => {
    if (this.ending.signal.aborted) return;
    this.fault = error instanceof TabwrightError ? error : new TabwrightError('INTERNAL', messageOf(error));
    this.onFault();
  };

  async onTab(work: () => Promise<unknown>): Promise<void> {
    if (!this.ending.signal.aborted) await work().catch(this.fail);
  }

  /** Logs what has already happened, and lets the page finish with it before its clock moves. */
  note(entry: Entry, index = this.draft.log.length): void {
    this.draft.log.splice(index, 0, entry);
    void this.lock.run(() => this.onTab(() => this.controlled.quiet(true)));
  }
}
