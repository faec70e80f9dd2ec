/** Seeds every source of randomness that a page's scripts have. */
import { wrapMethod } from '../settle/patch.js';

const { imul } = Math;

export class Randomness {
  /** The four words of an sfc32 generator, while the page is held. */
  #state: [number, number, number, number] | undefined;

  constructor() {
    wrapMethod(Math, 'random', (call) =>
      this.#state ? (this.#word() * 2 ** 21 + (this.#word() >>> 11)) / 2 ** 53 : call(),
    );
    wrapMethod(Crypto.prototype, 'getRandomValues', (call) => {
      const array = call() as ArrayBufferView;
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      if (this.#state) for (let index = 0; index < bytes.length; index++) bytes[index] = this.#word();
      return array;
    });
    wrapMethod(Crypto.prototype, 'randomUUID', (call) => {
      if (!this.#state) return call();
      const digit = (place: string): string =>
        (place === 'x' ? this.#word() & 15 : 8 + (this.#word() & 3)).toString(16);
      return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, digit);
    });
  }

  seed(text: string): void {
    const state: [number, number, number, number] = [1, 2, 3, 4];
    this.#state = state;
    for (let index = 0; index < text.length; index++) {
      state[0] = imul(state[0] ^ text.charCodeAt(index), 0x9e3779b1);
      this.#word();
    }
    for (let round = 0; round < 12; round++) this.#word();
  }

  release(): void {
    this.#state = undefined;
  }

  #word(): number {
    const state = this.#state ?? [0, 0, 0, 0];
    const sum = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = (state[2] + (state[2] << 3)) | 0;
    state[2] = (((state[2] << 21) | (state[2] >>> 11)) + sum) | 0;
    return sum >>> 0;
  }
}
