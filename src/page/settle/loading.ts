import { delay, eventOrTimeout } from './waits.js';

const LOAD_EVENT_MS = 1000;
/** A module is compiled off the page's thread once it has arrived, and nothing tells of when it is run. */
const COMPILE_MS = 50;

/** Follows the loading of a document and of its code. */
export class Loading {
  /** After `document.open()` a document loads again, and for ever unless the page closes it. */
  #startedAt = document.readyState === 'loading' ? undefined : 0;
  #armedAt = 0;
  /** When a script last arrived that the document's own loading did not wait for. */
  #scriptAt = -Infinity;
  readonly #observer = new PerformanceObserver((list) => this.#note(list.getEntries()));

  constructor() {
    addEventListener('DOMContentLoaded', () => {
      this.#startedAt ??= performance.now();
    });
    this.#observer.observe({ type: 'resource' });
  }

  arm(): void {
    this.#armedAt = performance.now();
    this.#scriptAt = -Infinity;
  }

  /** How long ago the document's own scripts and their imports had all run; 0 if they have yet to. */
  get startedMs(): number {
    return this.#startedAt === undefined ? 0 : performance.now() - this.#startedAt;
  }

  async parsed(): Promise<void> {
    if (document.readyState === 'loading' && this.#startedAt === undefined)
      await eventOrTimeout(document, 'readystatechange', 2 ** 30);
  }

  /** Modules run before `DOMContentLoaded`. What `load` adds is mostly pictures, which are not worth as long a wait. */
  async loaded(left: () => number): Promise<void> {
    if (document.readyState === 'complete') return;
    if (this.#startedAt === undefined) await eventOrTimeout(window, 'DOMContentLoaded load', left());
    const isComplete = (): boolean => document.readyState === 'complete';
    if (!isComplete()) await eventOrTimeout(window, 'load', Math.min(left(), LOAD_EVENT_MS));
  }

  /** Gives a script that has only just arrived the time to run. Resolves to whether there was one. */
  async scriptsRun(): Promise<boolean> {
    this.#note(this.#observer.takeRecords());
    const ms = this.#scriptAt + COMPILE_MS - performance.now();
    if (ms > 0) await delay(ms);
    return ms > 0;
  }

  #note(entries: PerformanceEntryList): void {
    const isLate = ({ initiatorType, startTime, responseEnd }: PerformanceResourceTiming): boolean =>
      initiatorType === 'script' && startTime >= this.#armedAt && responseEnd > (this.#startedAt ?? Infinity);
    if ((entries as PerformanceResourceTiming[]).some(isLate)) this.#scriptAt = performance.now();
  }
}
