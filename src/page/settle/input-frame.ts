import { FRAME_TYPES } from '../../protocol/tracker.js';
import type { Dom } from '../dom.js';

const FRAME_ATTRIBUTES = `[autofocus], [on${FRAME_TYPES.replaceAll(' ', '], [on')}]`;
/** Searching a larger document takes longer than waiting for its frame. */
const MOST_ELEMENTS = 2000;

/** Follows the frame that is drawn after an input, since only then do a page's observers hear of what it changed. */
export class InputFrame {
  #drawn: Promise<unknown> | undefined;

  constructor(private readonly dom: Dom) {}

  arm(): void {
    this.#drawn = undefined;
    for (const type of ['pointerup', 'keyup']) addEventListener(type, this.#ask, true);
  }

  /**
   * The frame after the last input, unless the document is plain enough to be sure that nothing in it can react.
   * @param isHeard whether the page's scripts may have asked for anything that comes with a frame
   */
  take(isHeard: boolean): Promise<unknown> | undefined {
    const drawn = this.#drawn;
    if (!drawn || (!isHeard && this.#isPlain())) return undefined;
    this.#drawn = undefined;
    return drawn;
  }

  readonly #ask = (): void => {
    this.#drawn = new Promise(requestAnimationFrame);
  };

  #isPlain(): boolean {
    const isAlone = window === top && frames.length === 0 && this.dom.roots().length === 1;
    return isAlone && !document.getElementsByTagName('*')[MOST_ELEMENTS] && !document.querySelector(FRAME_ATTRIBUTES);
  }
}
