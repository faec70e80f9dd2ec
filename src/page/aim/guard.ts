import type { Landing, Point } from '../../protocol/page.js';

const PRESSES = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'auxclick', 'contextmenu'];
const EXPIRY_MS = 2000;

/**
 * A page can change between the hit test and the press. The guard checks again as the press arrives, ahead of the
 * page's own listeners, and swallows a press that would land on anything else.
 */
export class Guard {
  #accepts: ((point: Point) => boolean) | undefined;
  #hasLeft: ((point: Point) => boolean) | undefined;
  #landing: Landing = 'none';
  #expiresAt = 0;

  constructor() {
    this.#listen();
  }

  /** @param hasLeft whether the target has moved away from a point, which is asked at the release */
  expect(accepts: ((point: Point) => boolean) | undefined, hasLeft?: (point: Point) => boolean): void {
    // `document.open()` drops listeners; adding the same one again is free.
    this.#listen();
    this.#accepts = accepts;
    this.#hasLeft = hasLeft;
    this.#landing = 'none';
    this.#expiresAt = performance.now() + EXPIRY_MS;
  }

  /** Stands the guard down, so that a person's own clicks are never touched. */
  finish(): Landing {
    this.#accepts = undefined;
    return this.#landing;
  }

  #listen(): void {
    for (const type of PRESSES) addEventListener(type, this.#check, true);
  }

  readonly #check = (event: Event): void => {
    if (!this.#accepts || !event.isTrusted || !(event instanceof MouseEvent)) return;
    const point = { x: event.clientX, y: event.clientY };
    if (this.#landing === 'none') this.#landing = this.#accepts(point) ? 'hit' : 'stopped';
    if (this.#landing === 'hit' && event.type === 'pointerup') {
      if (this.#hasLeft?.(point)) this.#landing = 'slipped';
      this.#hasLeft = undefined;
    }
    if (this.#landing !== 'stopped' || performance.now() > this.#expiresAt) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
}
