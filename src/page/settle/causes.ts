/** Works out which of a page's work an action caused. Runs in the page's own world, before any of its scripts. */
import type { Origin, TrackerStatus } from '../../protocol/tracker.js';

/** One link in a chain of work that leads back to an action. Background work has no cause. */
export interface Cause {
  epoch: number;
  /** What the work is exactly (a function, a request) and roughly (its source, its path). */
  exact: unknown;
  rough: string;
  isRequest: boolean;
  at: number;
  parent: Cause | undefined;
}

export interface Work {
  cause: Cause | undefined;
  /** Whether an action started it. A loop that has been followed long enough loses its cause, but not this. */
  isCaused: boolean;
  /** How a reply names the work if it is still pending. */
  label: string;
  /** The time after which it is no longer waited for. */
  until: number;
  /** Set for a timer that is too long to wait for as a matter of course. */
  dueAt?: number;
  repeats?: boolean | undefined;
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
  /**
   * A `request` goes to a server. A `task` only yields to the browser, as a framework does between slices of a render.
   * A `part` is the next piece of one answer, and so is no loop however many there are.
   */
  type?: 'request' | 'task' | 'part';
}

/** A loop may be an animation or a list drawn in slices, so it is followed for this long. */
const LOOP_MS = 400;
const TASK_LOOP_MS = 2000;
const LONGEST_AWAITED_TIMER_MS = 1000;
/** Longer timers are time-outs and refreshes. Nearly every page sets some as it starts. */
const LONGEST_NAMED_TIMER_MS = { action: 15_000, startUp: 5000 };
const FRAME_MS = 16;
const CHAIN_SEARCH = 24;
const HABITS_KEPT = 200;

// Pages replace built-ins, so take ours now.
const now = performance.now.bind(performance);
const postTask = scheduler.postTask.bind(scheduler);

export class Causes {
  activity = 0;
  /** Whether a frame has been asked for. In a tab behind others it can be long in coming. */
  awaitsFrame = false;
  hearsKeys = false;
  hearsFrames = false;
  #epoch = 0;
  #lastFrameAt = -Infinity;
  /**
   * The cause of the code that is running. It is set when a known task starts and lasts until that task is over, so
   * that promise continuations inherit it. Code that the browser calls in any other way runs as `unknown`.
   */
  #current: Cause | 'unknown' | undefined;
  #isExitPosted = false;
  #isInFrame = false;
  /** The last work that unknown code started. The next is chained to it, so that a loop shows as one. */
  #lastStray: Cause | undefined;
  /** Whether the last action has had its reply. */
  #isResting = false;
  /** How often unknown code has started each kind of work between actions, and in which epoch it first did. */
  readonly #habits = new Map<string, { count: number; epoch: number }>();
  #hasCutLoop = false;
  readonly #open = new Set<Work>();
  /** Requests that once outlived the cap. */
  readonly #endless = new Set<string>();

  constructor(private readonly onEnd: () => void) {
    this.arm();
  }

  arm(): void {
    this.#epoch++;
    this.#open.clear();
    this.#lastStray = undefined;
    this.#isResting = false;
    this.#hasCutLoop = false;
    this.enterUnknown();
  }

  rest(): void {
    this.#isResting = true;
  }

  /** Whether the page has had no action yet, so that its own loading is what is followed. */
  get isStartingUp(): boolean {
    return this.#epoch === 1;
  }

  get origin(): Origin {
    if (this.#current === 'unknown') return 'unknown';
    if (this.isLive(this.#current)) return 'action';
    return this.#isInFrame ? 'render-loop' : 'background';
  }

  isLive(cause: Cause | undefined): boolean {
    return cause?.epoch === this.#epoch;
  }

  enterAction(): void {
    this.#set(this.#root());
  }

  enterUnknown(): void {
    this.#current = 'unknown';
  }

  enter(cause: Cause | undefined): void {
    this.#set(cause);
    if (this.isLive(cause)) this.activity++;
  }

  /** Notes that the task just entered is an animation frame, or a timer as fast as one. */
  noteFrame(): void {
    this.#isInFrame = true;
    this.#lastFrameAt = now();
  }

  /** Whether work that starts now may be the action's. */
  get mayBeCaused(): boolean {
    return this.#current === 'unknown' || this.isLive(this.#current);
  }

  start(kind: WorkKind): Work {
    const isStray = this.#current === 'unknown';
    const parent = this.#parentFor(kind);
    const work: Work = { cause: undefined, isCaused: !!parent, label: kind.label ?? '', until: 0 };
    if (!parent) return work;
    if ((kind.delay ?? 0) > LONGEST_AWAITED_TIMER_MS) this.#planLongTimer(work, kind, parent);
    else this.#plan(work, kind, parent);
    if (isStray) this.#lastStray = work.cause ?? this.#lastStray;
    if (work.cause || work.label) this.#open.add(work);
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
      if (cause && label && until === Infinity && now() - cause.at > LONGEST_AWAITED_TIMER_MS)
        this.#endless.add(cause.rough);
    });
  }

  status(): TrackerStatus {
    const at = now();
    const status: TrackerStatus = {
      waitMs: 0,
      timerMs: 0,
      pending: [],
      looping: this.#hasCutLoop,
      activity: this.activity,
      hearsKeys: this.hearsKeys,
      hearsFrames: this.hearsFrames,
      animating: this.awaitsFrame || at - this.#lastFrameAt < 80,
    };
    this.#open.forEach(({ label, until, dueAt, repeats }) => {
      status.waitMs = Math.max(status.waitMs, Math.min(until - at, 60_000));
      if (dueAt) status.timerMs = Math.min(status.timerMs || Infinity, Math.max(1, dueAt - at));
      else if (repeats) status.looping = true;
      if (label && status.pending.length < 5) status.pending[status.pending.length] = label;
    });
    return status;
  }

  #root(): Cause {
    return { epoch: this.#epoch, exact: undefined, rough: '', isRequest: false, at: 0, parent: undefined };
  }

  #set(cause: Cause | undefined): void {
    this.#current = cause;
    this.#isInFrame = false;
    if (this.#isExitPosted) return;
    this.#isExitPosted = true;
    // Nothing tells of the end of a task, but one of this priority runs next.
    postTask(this.#exit, { priority: 'user-blocking' }).catch(this.#exit);
  }

  readonly #exit = (): void => {
    this.#isExitPosted = false;
    this.enterUnknown();
  };

  /** What unknown code starts is the action's, unless the page was already in the habit of starting it. */
  #parentFor({ rough, type }: WorkKind): Cause | undefined {
    if (this.#current !== 'unknown') return this.isLive(this.#current) ? this.#current : undefined;
    const habit = this.#habits.get(rough) ?? { count: 0, epoch: this.#epoch };
    if (habit.count >= 2 && habit.epoch < this.#epoch) return undefined;
    if (this.#isResting && type !== 'task' && this.#habits.size < HABITS_KEPT) {
      habit.count++;
      this.#habits.set(rough, habit);
    }
    return this.#lastStray ?? this.#root();
  }

  #plan(work: Work, kind: WorkKind, parent: Cause): void {
    const { exact, rough, type, repeats, delay = 0, patience = Infinity } = kind;
    const at = now();
    const loop = repeats ? { at, parent } : loopStart(parent, kind);
    const loopEnd = loop ? loop.at + (type === 'task' ? TASK_LOOP_MS : LOOP_MS) : Infinity;
    work.repeats = repeats;
    if (at + delay >= loopEnd) {
      this.#hasCutLoop = true;
      return;
    }
    work.until = this.#endless.has(rough) ? 0 : Math.min(at + delay + patience, loopEnd);
    const place = loop ?? { at, parent: parent.exact === exact ? parent.parent : parent };
    work.cause = {
      epoch: this.#epoch,
      exact,
      rough,
      isRequest: type === 'request',
      at: place.at,
      parent: place.parent,
    };
  }

  #planLongTimer(work: Work, kind: WorkKind, parent: Cause): void {
    const { exact, rough, delay = 0 } = kind;
    if (delay > LONGEST_NAMED_TIMER_MS[this.isStartingUp ? 'startUp' : 'action'] || loopStart(parent, kind)) return;
    const at = now();
    work.dueAt = at + delay;
    work.cause = { epoch: this.#epoch, exact, rough, isRequest: false, at, parent };
  }
}

/** Work is a loop when it is exactly what caused it, or when the chain holds two more that are roughly alike. */
function loopStart(parent: Cause, kind: WorkKind): Pick<Cause, 'at' | 'parent'> | undefined {
  if (kind.type === 'part') return undefined;
  const isBrief = kind.type === 'task' || (kind.delay ?? Infinity) <= FRAME_MS;
  let alike = 0;
  let link: Cause | undefined = parent;
  for (let depth = 0; link && depth < CHAIN_SEARCH; depth++, link = link.parent) {
    // A framework schedules every render alike. If an answer lies between two, only its request can show a loop.
    if (isBrief && link.isRequest) return undefined;
    if (link.exact === kind.exact) return link;
    // The first of the alike links stays in the chain, so that the next round is known as a loop too.
    if (link.rough === kind.rough && ++alike === 2) return { at: link.at, parent: link };
  }
  return undefined;
}
