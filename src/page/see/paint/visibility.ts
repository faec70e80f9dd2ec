/** What an element's own style says of whether it can be seen. `paint/` adds where it lies. */

/** Whether an opacity is too low for anything to be made out. */
export function isFaded(opacity: string): boolean {
  return opacity !== '1' && Number.parseFloat(opacity) < 0.02;
}

/** Hides an element with all that is inside it. */
export function hidesContent(style: CSSStyleDeclaration): boolean {
  return style.display === 'none' || (isFaded(style.opacity) && style.display !== 'contents');
}

/** Whether a box is drawn without what is inside it, as `hidden="until-found"` also asks. Only some boxes can be. */
export function skipsContent(style: CSSStyleDeclaration): boolean {
  return (
    style.contentVisibility === 'hidden' &&
    !/^(inline( list-item)?|contents|ruby.*|(inline-)?table(-(?!cell).*)?)$/.test(style.display)
  );
}

export const TRANSPARENT = /(^rgba\(.*,|\/) 0(\.0[01]\d*)?\)$/;

/** Reads the colour of text against what is behind it, once for each element. */
export class TextVisibility {
  readonly #backdrops = new Map<Element, string>();

  shows(element: Element, style: CSSStyleDeclaration): boolean {
    if (style.visibility !== 'visible' || Number.parseFloat(style.fontSize) < 2) return false;
    if (element instanceof SVGElement && !(element instanceof SVGForeignObjectElement))
      return isSvgPaint(style.fill, style.fillOpacity) || isSvgPaint(style.stroke, style.strokeOpacity);
    const color = style.webkitTextFillColor;
    if (TRANSPARENT.test(color)) return isOutlined(style) || this.#isPaintedThrough(element);
    return !isAlike(color, this.#backdrop(element, style)) || isOutlined(style) || mayLieBetween(element);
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

/** Whether nobody could tell two colours apart. */
function isAlike(one: string, other: string): boolean {
  if (one === other) return true;
  if (!one.startsWith('rgb(') || !other.startsWith('rgb(')) return false;
  const channels = other.slice(4).split(',');
  return one
    .slice(4)
    .split(',')
    .every(
      (channel, index) => Math.abs(Number.parseInt(channel, 10) - Number.parseInt(channels[index] ?? '', 10)) <= 3,
    );
}

function isSvgPaint(paint: string, opacity: string): boolean {
  return paint !== 'none' && !TRANSPARENT.test(paint) && !isFaded(opacity);
}

/** A shadow counts unless it is blurred, which is how a spoiler is hidden. */
function isOutlined({ textShadow, webkitTextStrokeWidth, webkitTextStrokeColor }: CSSStyleDeclaration): boolean {
  const isStroked = webkitTextStrokeWidth !== '0px' && !TRANSPARENT.test(webkitTextStrokeColor);
  return isStroked || /px [0-4](\.\d+)?px(,|$)/.test(textShadow);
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
