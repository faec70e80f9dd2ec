import { type Clip, Ink, isOutside, isScaledOrClippedAway } from './visibility.js';

/** How an element is drawn. Reading this from the browser is most of a walk's cost. */
export class Look {
  readonly style: CSSStyleDeclaration;
  readonly rect: DOMRect;
  readonly display: string;
  readonly position: string;
  readonly cursor: string;
  /** Whether it clips its content. */
  readonly clips: boolean;
  readonly isTransparent: boolean;
  readonly isAway: boolean;
  readonly isVisible: boolean;
  /** Whether its own text can be read, once that has been asked. */
  inked: boolean | undefined;
  /** Whether a margin parts it from the words beside it, likewise. */
  spaced: boolean | undefined;
  /** Whether it stands for all the elements of its kind, none of which a clip cuts off. `rect` is then the first one's. */
  isShared = false;
  /** Whether it is shared, and its elements are no more than a stretch of the words around them. */
  isWording = false;
  /** Whether it is known that a clip around its lines cuts none of them off at the end. */
  isUncut = false;
  /** The first look of each kind among its children, and among those of the earlier elements of its own kind. */
  kinds: Map<string, Look> | undefined;

  /** @param isShown whether the browser has just said that the element is visible and opaque */
  constructor(element: Element, isShown = false) {
    const style = getComputedStyle(element);
    const { display } = style;
    const isBox = display !== 'inline' && display !== 'none';
    this.style = style;
    this.rect = element.getBoundingClientRect();
    this.display = display;
    this.position = style.position;
    this.cursor = style.cursor;
    this.clips = isBox && display !== 'contents' && style.overflow !== 'visible';
    this.isTransparent = !isShown && style.opacity === '0';
    this.isAway = isBox && isScaledOrClippedAway(this.rect, style);
    this.isVisible = isShown || style.visibility === 'visible';
  }
}

/** A default view visits fewer elements than this, so it never shares. */
const READ_EXACTLY = 1500;
const HANDED_DOWN = ['color', 'fontSize', 'cursor', 'backgroundColor'] as const;
const SHOWN = { opacityProperty: true, visibilityProperty: true };

/**
 * Reads looks for one walk. Far into a long walk, a plain element that the browser says is shown takes the look of an
 * earlier one of its kind: with the same tags, classes and inline styles all the way up, as the rows of a table or the
 * tokens of a listing have.
 */
export class Looks {
  readonly #ink = new Ink();
  #count = 0;
  #styledIds: Set<string> | null | undefined;

  /** @param parent the look around it, or undefined where the element's own place matters */
  of(element: Element, tag: string, parent: Look | undefined, clip: Clip): Look {
    const isAnywhere = clip.bottom === Infinity;
    if (!parent || !(isAnywhere || parent.isUncut) || ++this.#count < READ_EXACTLY) return new Look(element);
    const kind = element.hasChildNodes() && this.#kindOf(element, tag);
    if (!kind || !element.checkVisibility(SHOWN)) return new Look(element);
    parent.kinds ??= new Map();
    const earlier = parent.kinds.get(kind);
    if (earlier?.isShared) return earlier;
    const look = new Look(element, true);
    if (earlier?.kinds && HANDED_DOWN.every((name) => look.style[name] === earlier.style[name]))
      look.kinds = earlier.kinds;
    parent.kinds.set(kind, look);
    if (look.position !== 'static' || look.rect.width === 0 || isOutside(look.rect, clip)) return look;
    if (look.clips) look.isUncut = isAnywhere && fitsItsContent(element, look.style);
    else if (isAnywhere || look.display === 'inline') {
      look.isUncut = !isAnywhere;
      look.isShared = true;
    }
    return look;
  }

  /** Undefined for an element that has an attribute which may set it apart in style or in meaning. */
  #kindOf(element: Element, tag: string): string | undefined {
    if (!element.hasAttributes()) return tag;
    let kind = tag;
    for (const name of element.getAttributeNames()) {
      if (name === 'class' || name === 'style') kind += `\0${name}=${element.getAttribute(name)}`;
      else if (name === 'href') kind += '\0href';
      else if (name !== 'title' && !(name === 'id' && this.#hasUnstyledId(element))) return undefined;
    }
    return kind;
  }

  #hasUnstyledId(element: Element): boolean {
    if (this.#styledIds === undefined) this.#styledIds = styledIds();
    return this.#styledIds?.has(element.id) === false && element.getRootNode() === document;
  }

  standsApart(element: Element, look: Look): boolean {
    if (look.spaced === false || (!element.previousSibling && !element.nextSibling)) return false;
    look.spaced ??= /(^| )([3-9]|\d\d+)(\.\d+)?px/.test(look.style.marginInline);
    return look.spaced;
  }

  showsText(element: Element, look: Look): boolean {
    look.inked ??= this.#ink.shows(element, look.style);
    return look.inked;
  }
}

/** Only a box that a script could scroll reports all of its overflow. What a person can scroll to is not cut off. */
function fitsItsContent(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.overflowY !== 'hidden' || element.scrollHeight > element.clientHeight) return false;
  return style.overflowX !== 'hidden' || element.scrollWidth <= element.clientWidth;
}

/** The ids that the document's style sheets name, or null if that cannot be known. */
function styledIds(): Set<string> | null {
  const textOf = (sheet: CSSStyleSheet | null): string =>
    [...(sheet?.cssRules ?? [])]
      .map((rule) => (rule instanceof CSSImportRule ? textOf(rule.styleSheet) : rule.cssText))
      .join(' ');
  try {
    const text = [...document.styleSheets, ...document.adoptedStyleSheets].map(textOf).join(' ');
    return /\[id\b|#[\w-]*\\/.test(text) ? null : new Set(text.match(/(?<=#)[^\s.,:;#>+~()[\]{}]+/g));
  } catch {
    // A sheet from another origin throws when its rules are read.
    return null;
  }
}
