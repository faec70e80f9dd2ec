/** Decides what a person can see. Text that fails here never reaches a model. */

export interface Clip {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

/** Hides an element with all that is inside it. */
export function hidesContent(style: CSSStyleDeclaration): boolean {
  return style.display === 'none' || style.opacity === '0';
}

/** Whether a box is drawn without what is inside it, as `hidden="until-found"` also asks. Only some boxes can be. */
export function skipsContent(style: CSSStyleDeclaration): boolean {
  return (
    style.contentVisibility === 'hidden' &&
    !/^(inline( list-item)?|contents|ruby.*|(inline-)?table(-(?!cell).*)?)$/.test(style.display)
  );
}

/** Whether the first line starts further out than any hanging indent would. */
export function isOutdented(style: CSSStyleDeclaration): boolean {
  return Number.parseFloat(style.textIndent) <= -999;
}

/** Outdented words that make way for a picture say what it shows, as `alt` does, and so do not count. */
export function isOffThePage(text: Text): boolean {
  for (let at = text.parentElement; at && isOutdented(getComputedStyle(at)); at = at.parentElement)
    if (getComputedStyle(at).backgroundImage !== 'none') return false;
  const range = new Range();
  range.selectNode(text);
  return range.getBoundingClientRect().right <= pageClip().left;
}

/** The patterns that keep text for screen readers only. */
export function isClippedAway(style: CSSStyleDeclaration): boolean {
  return /^rect\(([01]px,? ?){4}\)$/.test(style.clip);
}

export function isScaledOrClippedAway(rect: DOMRect, style: CSSStyleDeclaration): boolean {
  const isFlat = rect.width === 0 || rect.height === 0;
  if (isFlat && (/^matrix\((0, |[^,]+, 0, 0, 0,)/.test(style.transform) || style.scale === '0')) return true;
  return /^(inset\((50|100)%|circle\(0(px|%))/.test(style.clipPath);
}

export const NOWHERE: Clip = { top: Infinity, bottom: -Infinity, left: Infinity, right: -Infinity };

export function isOutside(rect: DOMRect, clip: Clip): boolean {
  return rect.bottom <= clip.top || rect.top >= clip.bottom || rect.right <= clip.left || rect.left >= clip.right;
}

/** Everything that scrolling the window can bring into view. */
export function pageClip(): Clip {
  const rightToLeft = getComputedStyle(document.body ?? document.documentElement).direction === 'rtl';
  return { top: -scrollY, bottom: Infinity, left: rightToLeft ? -Infinity : -scrollX, right: Infinity };
}

export function windowClip(): Clip {
  return { top: 0, bottom: innerHeight, left: 0, right: innerWidth };
}

/** The area in which an element's content can show. A pane that scrolls can bring any of it into view. */
export function clipWithin(outer: Clip, rect: DOMRect, style: CSSStyleDeclaration): Clip {
  const along = (overflow: string, from: number, to: number, low: number, high: number): [number, number] => {
    if (overflow === 'visible') return [low, high];
    const scrolls = (overflow === 'auto' || overflow === 'scroll') && to - from > 1;
    return scrolls ? [-Infinity, Infinity] : [Math.max(from, low), Math.min(to, high)];
  };
  const [top, bottom] = along(style.overflowY, rect.top, rect.bottom, outer.top, outer.bottom);
  const [left, right] = along(style.overflowX, rect.left, rect.right, outer.left, outer.right);
  return { top, bottom, left, right };
}

export function isShut(clip: Clip): boolean {
  return clip.bottom - clip.top <= 1 || clip.right - clip.left <= 1;
}

const TRANSPARENT = /^rgba\(.*, 0\)$/;

/** Reads the colour of text against what is behind it, once for each element. */
export class Ink {
  readonly #backdrops = new Map<Element, string>();

  shows(element: Element, style: CSSStyleDeclaration): boolean {
    if (style.visibility !== 'visible' || Number.parseFloat(style.fontSize) < 2) return false;
    if (element instanceof SVGElement) return true;
    const color = style.color;
    if (TRANSPARENT.test(color)) return this.#isPaintedThrough(element);
    return color !== this.#backdrop(element, style) || style.textShadow !== 'none' || mayLieBetween(element);
  }

  #isPaintedThrough(element: Element | null): boolean {
    if (!element) return false;
    return getComputedStyle(element).backgroundClip === 'text' || this.#isPaintedThrough(element.parentElement);
  }

  /** The nearest background colour behind an element. */
  #backdrop(element: Element | null, style?: CSSStyleDeclaration): string {
    if (!element) return 'rgb(255, 255, 255)';
    let backdrop = this.#backdrops.get(element);
    if (backdrop === undefined) {
      const color = (style ?? getComputedStyle(element)).backgroundColor;
      backdrop = TRANSPARENT.test(color) ? this.#backdrop(element.parentElement) : color;
      this.#backdrops.set(element, backdrop);
    }
    return backdrop;
  }
}

/** Whether an image, a positioned layer or a shadow root may lie between an element and that colour. */
function mayLieBetween(element: Element | null): boolean {
  if (!element) return true;
  const style = getComputedStyle(element);
  if (style.backgroundImage !== 'none' || element.assignedSlot || element.localName.includes('-')) return true;
  if (!TRANSPARENT.test(style.backgroundColor)) return false;
  if (element === document.documentElement) return style.colorScheme !== 'normal' || window !== top;
  return style.position !== 'static' || mayLieBetween(element.parentElement);
}
