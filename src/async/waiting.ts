/** Every way to wait. `poll` is for what must be asked again, and `ChangeNotifier` for what announces itself. */

/** Rejects with the signal's reason as soon as it aborts. The work itself runs on, and its result is dropped. */
export function abortable<Value>(work: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** A timer that is any longer fires at once. */
const LONGEST_MS = 2 ** 31 - 1;

/** The work's value, or undefined if it takes longer. */
export function within<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.min(ms, LONGEST_MS), undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const elapsed = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  return abortable(elapsed, signal).finally(() => clearTimeout(timer));
}

/** Tries until an attempt is good or the time is up, and returns the last one. */
export async function poll<Value>(
  attempt: () => Value | Promise<Value>,
  isGood: (value: Value) => boolean,
  ms: number,
  signal?: AbortSignal,
  rest: (ms: number) => Promise<void> = (gap) => pause(gap, signal),
): Promise<Value> {
  const deadline = performance.now() + ms;
  for (let gap = 15; ; gap = Math.min(gap * 2, 100)) {
    const value = await attempt();
    const left = deadline - performance.now();
    if (isGood(value) || left <= 0) return value;
    await rest(Math.min(gap, left));
  }
}

/** Tells its watchers that some state may have changed. */
export class ChangeNotifier {
  readonly #watchers = new Set<() => void>();

  readonly notify = (): void => {
    for (const watcher of [...this.#watchers]) watcher();
  };

  /** Returns the function that stops the watching. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** Resolves to whether the state came in time. It is tested at each change, so one that passes by is not missed. */
  async until(holds: () => boolean, ms = Infinity, signal?: AbortSignal): Promise<boolean> {
    if (holds()) return true;
    let unwatch: (() => void) | undefined;
    const reached = new Promise<true>((resolve, reject) => {
      unwatch = this.watch(() => {
        try {
          if (holds()) resolve(true);
        } catch (error) {
          reject(error);
        }
      });
    });
    return (await within(ms, abortable(reached, signal)).finally(unwatch)) ?? false;
  }
}
