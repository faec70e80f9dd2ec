/** Works out which of a page's work an action caused. Runs in the page's own world, before any of its scripts. */
import type { TrackerStatus } from '../../protocol/tracker.js';

/** One link in a chain of work that leads back to an action. Background work has no cause. */
export interface Cause {
  epoch: number;
  /** What the work is exactly (a function, a request) and roughly (its source, its path). */
  exact: unknown;
  rough: string;
  at: number;
  parent: Cause | undefined;
}

export interface Work {
  cause: Cause | undefined;
  /** How a reply names the work if it is still pending. */
  label: string;
  /** The time after which it is no longer waited for. */
  until: number;
}

export interface WorkKind {
  exact: unknown;
  rough: string;
  label?: string;
  /** When it is due, if that is known. */
  delay?: number;
  /** How long an answer that may never come is worth waiting for. */
  patience?: number;
  repeats?: boolean;
}

/** A loop may be an animation or a list drawn in slices, so it is followed for this long. */
const LOOP_MS = 400;
const LONGEST_TIMER_MS = 1000;
const CHAIN_SEARCH = 24;

// Pages replace built-ins, so take ours now.
const now = performance.now.bind(performance);
const NativeSet = Set;

export class Causes {
  activity = 0;
  lastFrameAt = -Infinity;
  /** Whether a frame has been asked for. In a tab behind others it can be long in coming. */
  awaitsFrame = false;
  hearsKeys = false;
  hearsFrames = false;
  #epoch = 0;
  /**
   * The cause of the code that is running. It is set when a known task starts and is not unset when it returns, so
   * that promise continuations, which run right after, inherit it.
   */
  #current: Cause | undefined;
  readonly #open = new NativeSet<Work>();
  /** Requests that once outlived the cap. */
  readonly #endless = new NativeSet<string>();

  constructor(private readonly onEnd: () => void) {
    this.arm();
  }

  arm(): void {
    this.#epoch++;
    this.#open.clear();
    this.enterAction();
  }

  enterAction(): void {
    this.#current = { epoch: this.#epoch, exact: undefined, rough: '', at: now(), parent: undefined };
  }

  get current(): Cause | undefined {
    return this.#current?.epoch === this.#epoch ? this.#current : undefined;
  }

  enter(cause: Cause | undefined): void {
    this.#current = cause;
    if (this.current) this.activity++;
  }

  start({ exact, rough, label = '', delay = 0, patience = Infinity, repeats }: WorkKind): Work {
    const parent = this.current;
    const at = now();
    const work: Work = { cause: undefined, label, until: 0 };
    if (!parent || delay > LONGEST_TIMER_MS) return work;
    const loop = repeats ? { at, parent } : loopStart(parent, exact, rough);
    const until = this.#endless.has(rough) ? 0 : Math.min(at + patience, loop ? loop.at + LOOP_MS : Infinity);
    if (at + delay < until) {
      work.until = until;
      work.cause = { epoch: parent.epoch, exact, rough, at: loop?.at ?? at, parent: loop ? loop.parent : parent };
    }
    if (work.cause || label) this.#open.add(work);
    return work;
  }

  /** Ends a piece of work, whose result is about to be handed to the page. */
  finish(work: Work): void {
    this.enter(work.cause);
    this.cancel(work);
  }

  cancel(work: Work): void {
    if (this.#open.delete(work)) this.onEnd();
  }

  giveUp(): void {
    this.#open.forEach(({ cause, label, until }) => {
      if (cause && label && until === Infinity && now() - cause.at > LONGEST_TIMER_MS) this.#endless.add(cause.rough);
    });
  }

  status(): TrackerStatus {
    const at = now();
    const status: TrackerStatus = {
      waitMs: 0,
      pending: [],
      activity: this.activity,
      hearsKeys: this.hearsKeys,
      hearsFrames: this.hearsFrames,
      animating: this.awaitsFrame || at - this.lastFrameAt < 80,
    };
    this.#open.forEach(({ label, until }) => {
      status.waitMs = Math.max(status.waitMs, Math.min(until - at, 60_000));
      if (label && status.pending.length < 5) status.pending[status.pending.length] = label;
    });
    return status;
  }
}

/** Work is a loop when it is exactly what caused it, or when the chain holds two more that are roughly alike. */
function loopStart(parent: Cause, exact: unknown, rough: string): Pick<Cause, 'at' | 'parent'> | undefined {
  let alike = 0;
  let link: Cause | undefined = parent;
  for (let depth = 0; link && depth < CHAIN_SEARCH; depth++, link = link.parent) {
    if (link.exact === exact) return link;
    // The first of the alike links stays in the chain, so that the next round is known as a loop too.
    if (link.rough === rough && ++alike === 2) return { at: link.at, parent: link };
  }
  return undefined;
}
