/** A document's clocks and timers. They move only when told to. */
import { wrapMethod } from '../settle/patch.js';

interface Timer {
  /** Epoch milliseconds. */
  at: number;
  every: number | undefined;
  run(): void;
}

const FRAME_MS = 16;
/** A loop that waits for the clock would never end, so this many readings in one task cost a millisecond. */
const READINGS_PER_MS = 1000;
const LONGEST_DELAY = 2 ** 31 - 1;
const IDLE_MS = 50;

const { apply, construct } = Reflect;
const NativeDate = Date;
const microtask = queueMicrotask.bind(globalThis);
const report = reportError.bind(globalThis);

export class Clock {
  #origin = 0;
  #now = 0;
  /** What the date is ahead by, once the page has real time back. */
  #lead = 0;
  #readings = 0;
  #lastId = 0;
  readonly #timers = new Map<unknown, Timer>();

  constructor() {
    this.#holdDates();
    this.#holdTimers();
  }

  start(at: number): void {
    this.#origin = this.#now = at;
  }

  /** The first timer that is due by then. Running it takes it off the list. */
  next(until: number): Pick<Timer, 'at' | 'run'> | undefined {
    let first: [unknown, Timer] | undefined;
    for (const each of this.#timers) if (each[1].at <= until && (!first || each[1].at < first[1].at)) first = each;
    if (!first) return undefined;
    const [id, timer] = first;
    const run = (): void => {
      this.#timers.delete(id);
      if (timer.every) this.#timers.set(id, { ...timer, at: this.#now + timer.every });
      try {
        timer.run();
      } catch (error) {
        report(error);
      }
    };
    return { at: timer.at, run };
  }

  /** Returns the time that passed. */
  moveTo(at: number): number {
    const passed = Math.max(0, at - this.#now);
    this.#now += passed;
    return passed;
  }

  get now(): number {
    return this.#now;
  }

  /** Moves the date without running what lies between. */
  setDateAhead(ms: number): void {
    this.#lead = ms;
  }

  #elapsed(): number {
    if (this.#readings++ === 0)
      microtask(() => {
        this.#readings = 0;
      });
    if (this.#readings % READINGS_PER_MS === 0) this.#now++;
    return this.#now - this.#origin;
  }

  readonly #date = (): number => this.#origin + this.#elapsed() + this.#lead;

  #add(delay: unknown, run: () => void, repeats = false): number {
    // No timer is due at once, so a chain of them cannot hold the clock.
    const ms = Number(delay) >= 1 && Number(delay) <= LONGEST_DELAY ? Math.floor(Number(delay)) : 1;
    this.#timers.set(++this.#lastId, { at: this.#now + ms, every: repeats ? ms : undefined, run });
    return this.#lastId;
  }

  #holdDates(): void {
    const date = this.#date;
    wrapMethod(NativeDate, 'now', date);
    const HeldDate = new Proxy(NativeDate, {
      construct: (target, args, newTarget) => construct(target, args.length ? args : [date()], newTarget),
      apply: () => new NativeDate(date()).toString(),
    });
    NativeDate.prototype.constructor = HeldDate;
    globalThis.Date = HeldDate;
    wrapMethod(Performance.prototype, 'now', () => this.#elapsed());
    wrapMethod(Performance.prototype, 'timeOrigin', () => this.#origin + this.#lead, 'get');
    const stamps = new WeakMap<object, number>();
    const stampOf = (_call: unknown, _args: unknown, event: object): unknown =>
      stamps.get(event) ?? stamps.set(event, this.#now - this.#origin).get(event);
    wrapMethod(Event.prototype, 'timeStamp', stampOf, 'get');

    const formats = Intl.DateTimeFormat.prototype;
    const formatOf = (call: () => unknown): unknown => {
      const format = call() as (when: unknown) => string;
      return (when: unknown = date()) => format(when);
    };
    wrapMethod(formats, 'format', formatOf, 'get');
    wrapMethod(formats, 'formatToParts', (call, args) => {
      args[0] ??= date();
      return call();
    });
    if ('Temporal' in globalThis) holdTemporal(date);
  }

  #holdTimers(): void {
    for (const name of ['setTimeout', 'setInterval']) {
      wrapMethod(globalThis, name, (_, [handler, delay, ...args]) => {
        const run = (): void =>
          apply(typeof handler === 'function' ? handler : Function(String(handler)), window, args);
        return this.#add(delay, run, name === 'setInterval');
      });
    }
    wrapMethod(globalThis, 'requestAnimationFrame', (call, [callback]) => {
      if (typeof callback !== 'function') return call();
      return this.#add(FRAME_MS - ((this.#now - this.#origin) % FRAME_MS), () => callback(this.#now - this.#origin));
    });
    wrapMethod(globalThis, 'requestIdleCallback', (call, [callback]) => {
      if (typeof callback !== 'function') return call();
      return this.#add(1, () => {
        const end = this.#elapsed() + IDLE_MS;
        callback({ didTimeout: false, timeRemaining: () => Math.max(0, end - this.#elapsed()) });
      });
    });
    for (const name of ['clearTimeout', 'clearInterval', 'cancelAnimationFrame', 'cancelIdleCallback'])
      wrapMethod(globalThis, name, (_, [id]) => void this.#timers.delete(Number(id)));
    wrapMethod(AbortSignal, 'timeout', (_, [delay]) => {
      const controller = new AbortController();
      this.#add(delay, () => controller.abort(new DOMException('signal timed out', 'TimeoutError')));
      return controller.signal;
    });
  }
}

function holdTemporal(date: () => number): void {
  const { Now, Instant } = Temporal;
  const zoned = ([zone]: unknown[]): Temporal.ZonedDateTime =>
    Instant.fromEpochMilliseconds(date()).toZonedDateTimeISO((zone as string | undefined) ?? Now.timeZoneId());
  wrapMethod(Now, 'instant', () => Instant.fromEpochMilliseconds(date()));
  wrapMethod(Now, 'zonedDateTimeISO', (_, args) => zoned(args));
  wrapMethod(Now, 'plainDateTimeISO', (_, args) => zoned(args).toPlainDateTime());
  wrapMethod(Now, 'plainDateISO', (_, args) => zoned(args).toPlainDate());
  wrapMethod(Now, 'plainTimeISO', (_, args) => zoned(args).toPlainTime());
}
