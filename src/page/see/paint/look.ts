import { generatesText, isGap } from '../text/generated.js';
import { type Script, scriptOf } from '../text/scripts.js';
import { transformOf } from './transforms.js';
import { isFaded, skipsContent } from './visibility.js';

/** Boxes of these kinds ignore `overflow` and `contain`. */
export const UNCLIPPING = /^(inline( list-item)?|contents|none|ruby.*|table-(?!cell|caption).*)$/;

/** How an element is drawn. Reading this from the browser is most of a walk's cost. */
export class Look {
  readonly style: CSSStyleDeclaration;
  readonly rect: DOMRect;
  readonly display: string;
  readonly position: string;
  readonly cursor: string;
  readonly isOutOfFlow: boolean;
  /** Whether it is a flex or grid box. */
  readonly arrangesItems: boolean;
  /** Whether it clips its content. */
  readonly clips: boolean;
  /** Whether a clip path, a mask, a filter or its back may hide it with all that is inside it. */
  readonly hasEffect: boolean;
  readonly isTransparent: boolean;
  readonly isVisible: boolean;
  readonly skipsContent: boolean;
  /** Whether its own text can be read, once that has been asked. With an outdent, that depends on the line. */
  inked: boolean | 'outdented' | undefined;
  /** Whether it stands for all the elements of its kind, none of which a clip cuts off. `rect` is then the first one's. */
  isShared = false;
  /** Whether it is shared, and its elements are no more than a stretch of the words around them. */
  isWording = false;
  /** The looks of its children that others may share, by kind. */
  kinds: Map<string, Look> | undefined;
  readonly #element: Element;
  #generates: boolean | undefined;
  #isSpaced: boolean | undefined;
  #isPadded: boolean | undefined;
  #isStruck: boolean | undefined;
  #keepsLines: boolean | undefined;
  #script: Script | undefined;
  #transform: [DOMMatrix | undefined] | undefined;

  /**
   * @param isShown whether the browser has just said that the element is visible and has some opacity
   * @param isBare whether it is known to have no `::before` or `::after`
   */
  constructor(element: Element, isShown = false, isBare = false) {
    const style = getComputedStyle(element);
    // An element that has left the document has no style at all.
    const display = style.display || 'none';
    const hasBox = display !== 'contents' && display !== 'none';
    const mayClip = !UNCLIPPING.test(display);
    this.#element = element;
    this.#generates = isBare ? false : undefined;
    this.style = style;
    this.rect = element.getBoundingClientRect();
    this.display = display;
    this.arrangesItems = display.endsWith('flex') || display.endsWith('grid');
    this.position = hasBox ? style.position : 'static';
    this.cursor = style.cursor;
    this.isOutOfFlow = this.position === 'absolute' || this.position === 'fixed';
    this.clips = mayClip
      ? style.overflow !== 'visible' || containsPaint(element, style, this.rect)
      : hasBox && element.localName === 'svg' && style.overflow !== 'visible';
    this.hasEffect =
      hasBox &&
      (style.clipPath !== 'none' ||
        style.maskImage !== 'none' ||
        style.filter !== 'none' ||
        (display !== 'inline' && style.backfaceVisibility === 'hidden') ||
        (this.isOutOfFlow && style.clip !== 'auto'));
    this.isTransparent = hasBox && isFaded(style.opacity);
    this.isVisible = isShown || style.visibility === 'visible';
    this.skipsContent = mayClip && skipsContent(style);
  }

  /** Whether its `::before` or `::after` may hold text. */
  get generates(): boolean {
    this.#generates ??= generatesText(this.#element);
    return this.#generates;
  }

  /** Whether a margin parts it from the words beside it. */
  get isSpaced(): boolean {
    this.#isSpaced ??= isGap(this.style.marginInline);
    return this.#isSpaced;
  }

  /** Padding parts two numbers, but not a word from its marked middle. */
  get isPadded(): boolean {
    this.#isPadded ??= isGap(this.style.paddingInline);
    return this.#isPadded;
  }

  get isStruck(): boolean {
    this.#isStruck ??= this.style.textDecorationLine.includes('line-through') || this.#element.localName === 'del';
    return this.#isStruck;
  }

  /** Whether the line breaks in its text are drawn. */
  get keepsLines(): boolean {
    this.#keepsLines ??= this.style.whiteSpaceCollapse !== 'collapse';
    return this.#keepsLines;
  }

  get transform(): DOMMatrix | undefined {
    this.#transform ??= [transformOf(this.style)];
    return this.#transform[0];
  }

  get script(): Script {
    this.#script ??= scriptOf(this.#element, this.style);
    return this.#script;
  }
}

function containsPaint(element: Element, style: CSSStyleDeclaration, { top, bottom }: DOMRect): boolean {
  // Until it is scrolled to, such a box has a stand-in size that says nothing of what it will show.
  if (style.contentVisibility === 'auto') {
    const child = element.firstElementChild;
    if (child?.checkVisibility()) return child.checkVisibility({ contentVisibilityAuto: true });
    return bottom > 0 && top < innerHeight;
  }
  return /paint|strict|content/.test(style.contain);
}
