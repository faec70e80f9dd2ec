/** Held by one at a time, in the order asked for. */
export class Lock {
  #free: Promise<void> = Promise.resolve();

  /** Resolves to the function that lets go. */
  take(): Promise<() => void> {
    return new Promise((granted) => {
      this.#free = this.#free.then(() => new Promise(granted));
    });
  }

  async run<Value>(work: () => Promise<Value>): Promise<Value> {
    const unlock = await this.take();
    return work().finally(unlock);
  }
}
