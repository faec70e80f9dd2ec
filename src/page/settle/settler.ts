/** Waits, in the isolated world, until the work that an action caused has ended. */
import type { Quiet, SettleRequest } from '../../protocol/settle.js';
import { TRACKER_EVENTS, type TrackerStatus, type Write } from '../../protocol/tracker.js';
import { SlowScripts } from '../debug/slow-scripts.js';
import type { Dom } from '../dom.js';
import type { Receipts } from '../receipts/receipts.js';
import { askStatus, askWrites } from './ask.js';
import { asksToWait, startUpState } from './busy-signs.js';
import type { InputFrame } from './input-frame.js';
import { Loading } from './loading.js';
import type { Motion } from './motion.js';
import type { Mutations } from './mutations.js';
import { delay, eventOrTimeout, nextFrame, nextTask } from './waits.js';

const QUIET_DOM_MS = 60;
const RESTLESS_DOM_MS = 1000;
/** A busy page draws late, and a hidden one not at all. */
const LATE_FRAME_MS = 300;
/** How long work that the tracker cannot follow is given to show itself, when nothing else has come of an action. */
const GRACE_MS = 60;
/** A page that waits for a timer puts up a placeholder, which changes fewer places than this. */
const MANY_PLACES = 5;

/** One wait for a document to settle. */
interface Wait extends SettleRequest {
  left(): number;
  /** The frame after a CSS animation is awaited once only, since a page that keeps starting them would never be done. */
  hasDrawn: boolean;
}

export class Settler {
  readonly #loading = new Loading();
  readonly #slow = new SlowScripts();
  #download = false;
  #isStartingUp = true;
  #hadGrace = false;
  #armedAt = 0;

  constructor(
    private readonly dom: Dom,
    private readonly motion: Motion,
    private readonly mutations: Mutations,
    private readonly inputFrame: InputFrame,
    private readonly receipts: Receipts,
  ) {
    navigation.addEventListener('navigate', ({ downloadRequest }) => {
      this.#download ||= downloadRequest !== null;
    });
  }

  /** Undefined in a page that has no tracker. */
  readonly ask = askStatus;

  /** Whether the page may be listening for keys or input on any of these. */
  hearsKeysOn(targets: EventTarget[]): boolean {
    const hears = (relatedTarget: EventTarget): boolean =>
      performance.dispatchEvent(new FocusEvent(TRACKER_EVENTS.keys, { relatedTarget, cancelable: true }));
    return askStatus()?.hearsKeys !== false && targets.some(hears);
  }

  takeDownload(): boolean {
    const download = this.#download;
    this.#download = false;
    return download;
  }

  /** @param elements those whose moves are worth measuring */
  async arm(elements: Element[]): Promise<void> {
    // A drag aims again on its way, and all of it is one action.
    if (this.inputFrame.isHeld) return;
    this.#isStartingUp = false;
    this.#hadGrace = false;
    askStatus('arm');
    this.#loading.arm();
    this.motion.arm();
    this.#slow.arm();
    this.mutations.start();
    this.inputFrame.arm();
    this.#armedAt = Date.now();
    await this.receipts.arm(elements);
  }

  async settle(request: SettleRequest): Promise<Quiet> {
    this.inputFrame.release();
    await this.#loading.parsed();
    const deadline = performance.now() + request.capMs;
    const wait = { ...request, left: () => deadline - performance.now(), hasDrawn: false };
    if (this.#isStartingUp) this.receipts.log.watch();
    else this.receipts.log.resume();
    await this.#loading.loaded(wait.left);
    if (request.frame) await nextFrame();
    let isQuiet = false;
    while (!isQuiet && wait.left() > 0) isQuiet = !(await this.#waitForNext(wait));
    const status = askStatus(isQuiet ? 'status' : 'give-up');
    this.receipts.log.rest();
    const writes = askWrites();
    const isLoading = this.#isStartingUp && !isQuiet && startUpState(this.dom) === 'loading';
    const pending = this.#pending(status, isQuiet, writes);
    return {
      pending: isLoading && !pending.length ? ['a sign that the page is loading'] : pending,
      isLoading,
      tracked: status !== undefined,
      writes,
      startedMs: this.#loading.startedMs,
      slow: await this.#slow.take(),
    };
  }

  /** Waits for the first thing that is under way. Resolves to whether there was any. */
  async #waitForNext(wait: Wait): Promise<boolean> {
    const before = askStatus();
    const drawn = wait.isDrawn && this.inputFrame.take(before?.hearsFrames !== false);
    if (drawn) await Promise.race([drawn, delay(LATE_FRAME_MS)]);
    await nextTask();
    await nextTask();
    const status = askStatus();
    if (status && status.waitMs > 0) {
      await eventOrTimeout(performance, TRACKER_EVENTS.ended, Math.min(wait.left(), status.waitMs));
      return true;
    }
    if (this.mutations.toggle) {
      await this.mutations.toggle;
      return true;
    }
    if (status?.activity !== before?.activity) return true;
    if (await this.#waitForMotion(wait)) return true;
    if (await this.#loading.scriptsRun()) return true;
    if (!status) return this.#waitForQuietDom(wait);
    return this.#waitForAnyEffect(wait, status);
  }

  async #waitForMotion(wait: Wait): Promise<boolean> {
    const started = this.motion.takeStarted();
    const moving = this.motion.running();
    if (moving.length) {
      await Promise.all(moving.map((each) => eventOrTimeout(each, 'finish cancel', wait.left())));
      return true;
    }
    if (started && !wait.hasDrawn) {
      wait.hasDrawn = true;
      await nextFrame(LATE_FRAME_MS);
      return true;
    }
    return this.receipts.scrolls.finish(wait.left);
  }

  /** Without a tracker, causes are unknown, so a page that keeps changing gets only a short wait. */
  async #waitForQuietDom({ capMs, left }: Wait): Promise<boolean> {
    const { count } = this.mutations;
    const waitedMs = capMs - left();
    await delay(QUIET_DOM_MS);
    return count !== this.mutations.count && waitedMs <= RESTLESS_DOM_MS;
  }

  /** An empty page and "No change" each cost the agent a turn if they are wrong, so both get a second look. */
  async #waitForAnyEffect({ left, isDrawn }: Wait, { timerMs }: TrackerStatus): Promise<boolean> {
    const state = this.#isStartingUp && startUpState(this.dom);
    if (state === 'loading') {
      await delay(Math.min(GRACE_MS, left()));
      return true;
    }
    const isBare = state ? state === 'blank' : this.inputFrame.hadInput && !this.receipts.hasEffect;
    if (!isBare) return false;
    if (!this.#hadGrace) {
      this.#hadGrace = true;
      await delay(Math.min(GRACE_MS, left()));
      if (isDrawn) await nextFrame();
      await this.receipts.canvases.compareLooped();
      return true;
    }
    if (!timerMs || timerMs > left()) return false;
    await eventOrTimeout(performance, TRACKER_EVENTS.ended, timerMs + GRACE_MS);
    return true;
  }

  /** Once an action has visibly done its job, a long timer only hides a toast, saves or refreshes. */
  #looksDone(writes: Write[]): boolean {
    const { contents } = this.receipts.log;
    const hasWritten = writes.some(({ isCaused, at }) => isCaused && at >= this.#armedAt);
    return contents.size >= (hasWritten ? 1 : MANY_PLACES) && !asksToWait(this.mutations.touched());
  }

  #pending(status: TrackerStatus | undefined, isQuiet: boolean, writes: Write[]): string[] {
    const pending = [...(status?.pending ?? [])];
    if (status?.timerMs && !this.#looksDone(writes))
      pending.push(`a timer, due in ${Math.ceil(status.timerMs / 1000)} s`);
    if (this.receipts.log.isFlowing && (status?.looping || !isQuiet) && !pending.length)
      pending.push('content that is still changing');
    if (!isQuiet && !pending.length && (status?.waitMs || this.motion.running().length))
      pending.push('timers or animations');
    return pending;
  }
}
