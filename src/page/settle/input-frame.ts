import { FRAME_TYPES } from '../../protocol/tracker.js';
import type { Dom } from '../dom.js';

const HANDLERS = FRAME_TYPES.split(' ').map((type) => `[on${type}]`);
const FRAME_MARKUP = `${HANDLERS}, [autofocus], [style*=timeline], [attributeName], animateMotion`;
/** Styles that follow scrolling or an anchor do so in a frame. An imported sheet may hold some. */
const FRAME_STYLES = /timeline|scroll-state|anchor|@import/;
/** Searching more than this takes longer than waiting for the frame. */
const MOST = { elements: 2000, rules: 500 };

/** Follows the frame that is drawn after an input, since only then do a page's observers hear of what it changed. */
export class InputFrame {
  /** Whether a press or a key has ended in this document since the action began. */
  hadInput = false;
  #drawn: Promise<unknown> | undefined;
  #isPressed = false;

  constructor(private readonly dom: Dom) {}

  arm(): void {
    this.#drawn = undefined;
    this.hadInput = false;
    for (const type of ['pointerup', 'keyup']) addEventListener(type, this.#ask, true);
    addEventListener('pointerdown', this.#notePress, true);
  }

  /** Whether a button that this action pressed is still down. */
  get isHeld(): boolean {
    return this.#isPressed && document.querySelector(':active') !== null;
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

  /** A button that stays down past the end of an action is no longer that action's. */
  release(): void {
    this.#isPressed = false;
  }

  readonly #notePress = (): void => {
    this.#isPressed = true;
  };

  readonly #ask = (): void => {
    this.hadInput = true;
    this.#isPressed = false;
    this.#drawn = new Promise(requestAnimationFrame);
  };

  #isPlain(): boolean {
    const isAlone = window === top && frames.length === 0 && this.dom.roots().length === 1;
    const isSmall = !document.getElementsByTagName('*')[MOST.elements];
    return isAlone && isSmall && !document.querySelector(FRAME_MARKUP) && hasPlainStyles();
  }
}

function hasPlainStyles(): boolean {
  try {
    const lists = [...document.styleSheets, ...document.adoptedStyleSheets].map(({ cssRules }) => cssRules);
    if (lists.reduce((count, { length }) => count + length, 0) > MOST.rules) return false;
    return !lists.some((rules) => [...rules].some(({ cssText }) => FRAME_STYLES.test(cssText)));
  } catch {
    // A sheet from another origin throws when its rules are read.
    return false;
  }
}
