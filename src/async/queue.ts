/** Runs work one at a time, in the order asked for. */
export class SerialQueue {
  #last: Promise<unknown> = Promise.resolve();
  #size = 0;

  /** How much work is running or waiting. */
  get size(): number {
    return this.#size;
  }

  /** Resolves once the work queued so far has ended, however it did. */
  get drained(): Promise<unknown> {
    return this.#last;
  }

  /** A failure goes to the caller alone, and later work still runs. */
  run<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const leave = (): number => this.#size--;
    const result = this.#last.then(work);
    this.#size++;
    this.#last = result.then(leave, leave);
    return result;
  }

  /** Uses the queue as a lock. Resolves to the function that releases it. */
  take(): Promise<() => void> {
    return new Promise((granted) => this.run(() => new Promise<void>(granted)));
  }
}

export async function inParallel<Item>(
  items: Item[],
  workers: number,
  work: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  const remaining = items.entries();
  const drain = async (): Promise<void> => {
    for (const [index, item] of remaining) await work(item, index);
  };
  await Promise.all(Array.from({ length: workers }, drain));
}
