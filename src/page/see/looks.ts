import { type Generated, generatesText, isGap } from './generated.js';
import { type SingledOut, singledOut } from './singled-out.js';
import {
  type Clip,
  Ink,
  isClippedAway,
  isOffThePage,
  isOutdented,
  isOutside,
  isScaledOrClippedAway,
  skipsContent,
} from './visibility.js';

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
  readonly skipsContent: boolean;
  /** Whether its `::before` or `::after` may hold text. */
  readonly generates: boolean;
  /** Whether its own text can be read, once that has been asked. With an outdent, that depends on the line. */
  inked: boolean | 'outdented' | undefined;
  /** Whether a margin parts it from the words beside it, likewise. */
  spaced: boolean | undefined;
  /** Whether it stands for all the elements of its kind, none of which a clip cuts off. `rect` is then the first one's. */
  isShared = false;
  /** Whether it is shared, and its elements are no more than a stretch of the words around them. */
  isWording = false;
  /** Whether it is known that a clip around its lines cuts none of them off at the end. */
  isUncut = false;
  /** The looks of its children that others may share, by kind. */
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
    this.skipsContent = isBox && skipsContent(style);
    this.generates = display !== 'none' && generatesText(element);
  }
}

/** Fewer elements than this do not repay the search of the style sheets. */
const READ_EXACTLY = 500;
const SHOWN = { opacityProperty: true, visibilityProperty: true };

/**
 * Reads looks for one walk. Far into a long walk, a plain element that the browser says is shown takes the look of an
 * earlier one of its kind: with the same tags, classes and inline styles all the way up, as the rows of a table or the
 * tokens of a listing have, and singled out by no rule.
 */
export class Looks {
  readonly #ink = new Ink();
  #count = 0;
  #singledOut: SingledOut | undefined;

  /** @param parent the look around it, or undefined to share nothing */
  of(element: Element, tag: string, parent: Look | undefined, clip: Clip): Look {
    const isAnywhere = clip.bottom === Infinity;
    if (!parent || !(isAnywhere || parent.isUncut)) return new Look(element);
    if (++this.#count === READ_EXACTLY) this.#singledOut = singledOut();
    const singled = this.#singledOut;
    const kind = singled && kindOf(element, tag, singled.ids);
    if (!kind || !element.checkVisibility(SHOWN)) return new Look(element);
    parent.kinds ??= new Map();
    const isAlike = !singled.elements.has(element);
    const shared = isAlike && parent.kinds.get(kind);
    if (shared) return shared;

    const look = new Look(element, true);
    const isInFlow = look.position === 'static' && look.rect.width > 0 && !isOutside(look.rect, clip);
    if (isInFlow && look.clips) look.isUncut = isAnywhere && fitsItsContent(element, look.style);
    else if (isInFlow && isAlike && !look.skipsContent && (isAnywhere || look.display === 'inline')) {
      look.isUncut = !isAnywhere;
      look.isShared = true;
      parent.kinds.set(kind, look);
    }
    if (!look.isShared && look.rect.height > 0 && element.firstElementChild) {
      // Its children can still share with those of another that hands the same down to them.
      const { color, fontSize, backgroundColor } = look.style;
      const heritage = [kind, look.display, look.cursor, color, fontSize, backgroundColor].join('\0');
      look.kinds = parent.kinds.get(heritage)?.kinds;
      parent.kinds.set(heritage, look);
    }
    return look;
  }

  standsApart(element: Element, look: Look): boolean {
    if (look.spaced === false || (!element.previousSibling && !element.nextSibling)) return false;
    look.spaced ??= isGap(look.style.marginInline);
    return look.spaced;
  }

  showsGenerated(element: Element, { style }: Generated): boolean {
    const isShut = style.overflow !== 'visible' && [style.width, style.height].some((side) => /^[01]px$/.test(side));
    const isFar = [style.left, style.top, style.textIndent].some((offset) => Number.parseFloat(offset) <= -999);
    const isAway = isClippedAway(style) || isScaledOrClippedAway(new DOMRect(), style);
    const hasPaper = style.backgroundColor !== 'rgba(0, 0, 0, 0)' && style.backgroundColor !== style.color;
    return !(isShut || isFar || isAway || style.opacity === '0') && (hasPaper || this.#ink.shows(element, style));
  }

  /** @param text the words in question. Without them an outdent is let pass, as a control drawn as a picture has one. */
  showsText(element: Element, look: Look, text?: Text): boolean {
    look.inked ??= this.#ink.shows(element, look.style) && (isOutdented(look.style) ? 'outdented' : true);
    return look.inked === 'outdented' ? !text || !isOffThePage(text) : look.inked;
  }
}

/** Undefined for an element that is empty, is under a shadow root's sheets, or has an attribute that may set it apart. */
function kindOf(element: Element, tag: string, styledIds: Set<string>): string | undefined {
  if (!element.hasChildNodes() || element.getRootNode() !== document) return undefined;
  if (!element.hasAttributes()) return tag;
  let kind = tag;
  for (const name of element.getAttributeNames()) {
    if (name === 'class' || name === 'style') kind += `\0${name}=${element.getAttribute(name)}`;
    else if (name === 'href') kind += '\0href';
    else if (name !== 'title' && (name !== 'id' || styledIds.has(element.id))) return undefined;
  }
  return kind;
}

/** Only a box that a script could scroll reports all of its overflow. What a person can scroll to is not cut off. */
function fitsItsContent(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.overflowY !== 'hidden' || element.scrollHeight > element.clientHeight) return false;
  return style.overflowX !== 'hidden' || element.scrollWidth <= element.clientWidth;
}
