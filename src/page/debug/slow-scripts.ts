/** The scripts that held the page up, as the browser reports them with each long frame. */
import type { ScriptRun } from '../../protocol/debug.js';
import { shorten } from '../../protocol/text.js';
import { delay } from '../settle/waits.js';

export interface LongFrame extends PerformanceEntry {
  scripts: (PerformanceEntry & {
    invoker: string;
    invokerType: string;
    sourceURL: string;
    sourceFunctionName: string;
    sourceCharPosition: number;
    /** Time in a dialog or a synchronous request. */
    pauseDuration: number;
  })[];
}

const SLOW_MS = 200;
const REPORT_PATIENCE_MS = 1000;
const POLL_MS = 10;
const KEPT = 10;

/** Longest first. */
export function runsIn(frames: LongFrame[], since = 0): ScriptRun[] {
  const scripts = frames.flatMap(({ scripts }) => scripts).filter(({ startTime }) => startTime >= since);
  const runs = scripts.map((script) => ({
    ms: Math.round(script.duration - script.pauseDuration),
    name: shorten(script.sourceFunctionName, 80),
    url: shorten(script.sourceURL, 500),
    position: script.invokerType.endsWith('-script') ? -1 : script.sourceCharPosition,
    event: script.invokerType === 'event-listener' ? /\.on(\w+)$/.exec(script.invoker)?.[1] : undefined,
  }));
  return runs.sort((a, b) => b.ms - a.ms);
}

export class SlowScripts {
  #armedAt: number | undefined;
  #runs: ScriptRun[] = [];
  /** When the last slow task began. A task is reported at once, but its scripts only when its frame is on screen. */
  #blockedAt = 0;
  /** When the last frame that has been reported ended. */
  #reportedUntil = 0;
  readonly #observer = new PerformanceObserver((list) => this.#note(list.getEntries()));

  arm(): void {
    this.#observer.observe({ entryTypes: ['longtask', 'long-animation-frame'] });
    this.#armedAt = performance.now();
    this.#runs = [];
    this.#blockedAt = 0;
  }

  /** Those since the action began. It waits only if the page was blocked. */
  async take(): Promise<ScriptRun[]> {
    if (this.#armedAt === undefined) return [];
    const deadline = performance.now() + REPORT_PATIENCE_MS;
    this.#note(this.#observer.takeRecords());
    while (this.#blockedAt > this.#reportedUntil && performance.now() < deadline) await delay(POLL_MS);
    this.#observer.disconnect();
    this.#armedAt = undefined;
    return this.#runs;
  }

  #note(entries: PerformanceEntry[]): void {
    for (const { entryType, name, startTime, duration } of entries) {
      // Times are rounded, so a frame may seem to end just after the next task began.
      if (entryType !== 'longtask') this.#reportedUntil = startTime + duration - POLL_MS;
      else if (duration > SLOW_MS && /^(self|multiple-contexts)$/.test(name)) this.#blockedAt = startTime;
    }
    const frames = entries.filter(({ entryType }) => entryType !== 'longtask') as LongFrame[];
    const slow = runsIn(frames, this.#armedAt).filter(({ ms }) => ms > SLOW_MS);
    this.#runs = [...this.#runs, ...slow].slice(0, KEPT);
  }
}
