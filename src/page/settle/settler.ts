/** Waits, in the isolated world, until the work that an action caused has ended. */
import type { SettleRequest } from '../../protocol/page.js';
import { TRACKER_EVENTS, type TrackerQuestion, type TrackerStatus } from '../../protocol/tracker.js';
import type { InputFrame } from './input-frame.js';
import type { Motion } from './motion.js';
import type { Mutations } from './mutations.js';
import { delay, eventOrTimeout, nextFrame, nextTask } from './waits.js';

const LOAD_EVENT_MS = 1000;
const QUIET_DOM_MS = 60;
/** A busy page draws late, and a hidden one not at all. */
const LATE_FRAME_MS = 300;

export class Settler {
  #status: TrackerStatus | undefined;
  #download = false;
  /** After `document.open()` a document loads again, and for ever unless the page closes it. */
  #wasParsed = document.readyState !== 'loading';

  constructor(
    private readonly motion: Motion,
    private readonly mutations: Mutations,
    private readonly inputFrame: InputFrame,
  ) {
    addEventListener('DOMContentLoaded', () => {
      this.#wasParsed = true;
    });
    navigation.addEventListener('navigate', ({ downloadRequest }) => {
      this.#download ||= downloadRequest !== null;
    });
    performance.addEventListener(TRACKER_EVENTS.status, (event) => {
      const status = JSON.parse((event as CustomEvent<string>).detail);
      this.#status = { ...status, pending: status.pending.split('\n').filter(Boolean) };
    });
  }

  /** Undefined in a page that has no tracker. */
  ask(question: TrackerQuestion): TrackerStatus | undefined {
    this.#status = undefined;
    performance.dispatchEvent(new CustomEvent(TRACKER_EVENTS.ask, { detail: question }));
    return this.#status;
  }

  /** Whether the page may be listening for keys or input on any of these. */
  hearsKeysOn(targets: EventTarget[]): boolean {
    const hears = (relatedTarget: EventTarget): boolean =>
      performance.dispatchEvent(new FocusEvent(TRACKER_EVENTS.keys, { relatedTarget, cancelable: true }));
    return this.ask('status')?.hearsKeys !== false && targets.some(hears);
  }

  takeDownload(): boolean {
    const download = this.#download;
    this.#download = false;
    return download;
  }

  arm(): void {
    this.ask('arm');
    this.motion.arm();
    this.mutations.start();
    this.inputFrame.arm();
  }

  async settle({ capMs, frame, isDrawn }: SettleRequest): Promise<{ pending: string[]; tracked: boolean }> {
    if (document.readyState === 'loading' && !this.#wasParsed)
      await eventOrTimeout(document, 'readystatechange', 2 ** 30);
    const deadline = performance.now() + capMs;
    const left = (): number => deadline - performance.now();
    if (document.readyState !== 'complete') await eventOrTimeout(window, 'load', Math.min(left(), LOAD_EVENT_MS));
    if (frame) await nextFrame();
    // Once only, since a page that is always starting animations would never be done.
    let hasDrawn = false;
    while (left() > 0) {
      const before = this.ask('status');
      const drawn = isDrawn && this.inputFrame.take(before?.hearsFrames !== false);
      if (drawn) await Promise.race([drawn, delay(LATE_FRAME_MS)]);
      await nextTask();
      await nextTask();
      const status = this.ask('status');
      const toggle = this.mutations.toggle;
      if (status && status.waitMs > 0) {
        await eventOrTimeout(performance, TRACKER_EVENTS.ended, Math.min(left(), status.waitMs));
      } else if (toggle) await toggle;
      else if (status?.activity === before?.activity) {
        const started = this.motion.takeStarted();
        const moving = this.motion.running();
        if (moving.length) await Promise.all(moving.map((each) => eventOrTimeout(each, 'finish cancel', left())));
        else if (started && !hasDrawn) {
          hasDrawn = true;
          await nextFrame(LATE_FRAME_MS);
        } else if (status || (await this.#isQuiet(capMs - left())))
          return { pending: status?.pending ?? [], tracked: !!status };
      }
    }
    const status = this.ask('give-up');
    return { pending: status?.pending.length ? status.pending : ['timers or animations'], tracked: !!status };
  }

  /** Without a tracker, causes are unknown, so a page that keeps changing gets only a short wait. */
  async #isQuiet(waitedMs: number): Promise<boolean> {
    const { count } = this.mutations;
    await delay(QUIET_DOM_MS);
    return count === this.mutations.count || waitedMs > LOAD_EVENT_MS;
  }
}
