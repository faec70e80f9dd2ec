/** Works out where each element can be drawn, from all the boxes that clip it. */
import type { Dom } from '../../dom.js';
import { type Clip, EVERYWHERE, intersection, isShut, NOWHERE, pageClip, windowClip } from './clip.js';
import { Look } from './look.js';
import { overflowClip } from './overflow.js';
import { clipBounds, clipPathBounds, isFilteredOut, maskBounds, type Size } from './shapes.js';
import { isTurnedAway, toViewport, transformOf } from './transforms.js';

export interface Place {
  element: Element;
  look: Look;
  /** Undefined for the root and in the top layer, which nothing around it clips. */
  parent: Place | undefined;
  /** Where its own box can show. */
  own: Clip;
  /** Where its content can show. */
  inner: Clip;
  /** The part of those limits that positioned content cannot escape. */
  effect: Clip;
  turn: DOMMatrix | undefined;
}

export const TOP_LAYER = ':modal, :popover-open';

/** Whether a closed `details` hides all but its summary. A style sheet can say otherwise. */
export function isFolded(element: Element): boolean {
  return (
    element.localName === 'details' &&
    getComputedStyle(element, '::details-content').contentVisibility !== 'visible' &&
    !element.hasAttribute('open')
  );
}

/** Whether a box is the containing block of what is positioned in this way inside it. */
function contains({ element, look }: Place, position: string): boolean {
  const { style, display } = look;
  if (display === 'contents') return false;
  if ((position === 'absolute' && look.position !== 'static') || element instanceof SVGForeignObjectElement)
    return true;
  if (element === document.documentElement) return style.transform !== 'none';
  if (style.filter !== 'none' || style.backdropFilter !== 'none' || style.willChange.includes('filter')) return true;
  if (display === 'inline') return false;
  return (
    [style.transform, style.translate, style.rotate, style.scale, style.perspective].some((each) => each !== 'none') ||
    /transform|translate|rotate|scale|perspective/.test(style.willChange) ||
    /layout|paint|strict|content/.test(style.contain) ||
    style.contentVisibility !== 'visible' ||
    style.transformStyle === 'preserve-3d'
  );
}

/** The overflow of these two is the window's. */
function scrollsWindow(element: Element): boolean {
  const root = document.documentElement;
  return element === root || (element === document.body && getComputedStyle(root).overflow === 'visible');
}

function sizeOf(element: Element, { rect }: Look, turn: DOMMatrix | undefined): Size {
  if (element instanceof HTMLElement) return { width: element.offsetWidth, height: element.offsetHeight };
  return turn && element.clientWidth ? { width: element.clientWidth, height: element.clientHeight } : rect;
}

/** Holds caches that are right only while the page stands still. */
export class Clips {
  readonly #places = new Map<Element, Place>();

  constructor(private readonly dom: Dom) {}

  /** @param look the element's own, if it has been read already */
  of(element: Element, look?: Look): Place {
    const known = this.#places.get(element);
    if (known) return known;
    const unknown: Element[] = [];
    let outer = this.dom.parentOf(element);
    for (; outer && !this.#places.has(outer); outer = this.dom.parentOf(outer)) unknown.push(outer);
    let parent = outer && this.#places.get(outer);
    for (const each of unknown.reverse()) parent = this.#place(each, new Look(each), parent);
    return this.#place(element, look ?? new Look(element), parent);
  }

  /** Where something with this `position` can show, if it is a child of `parent`. */
  inside(parent: Place | undefined, position: string): Clip {
    if (position !== 'absolute' && position !== 'fixed') return parent?.inner ?? pageClip();
    let effects = EVERYWHERE;
    for (let at = parent; at; at = at.parent) {
      if (contains(at, position)) return intersection(at.inner, effects);
      effects = intersection(at.effect, effects);
    }
    return intersection(position === 'fixed' ? windowClip() : pageClip(), effects);
  }

  #place(element: Element, look: Look, around: Place | undefined): Place {
    const isOnTop = look.isOutOfFlow && element.matches(TOP_LAYER) && element.checkVisibility();
    const parent = isOnTop ? undefined : around;
    const transform = transformOf(look.style);
    const turn = transform && parent?.turn ? parent.turn.multiply(transform) : (transform ?? parent?.turn);
    const isFoldedAway = parent && element.localName !== 'summary' && isFolded(parent.element);
    const effect = isFoldedAway ? NOWHERE : this.#effect(element, look, turn);
    const own = intersection(this.inside(parent, look.position), effect);
    let inner = look.skipsContent ? NOWHERE : own;
    if (look.clips && inner !== NOWHERE && !scrollsWindow(element))
      inner = overflowClip(element, look, sizeOf(element, look, turn), turn, own);
    const place = { element, look, parent, own, inner, effect, turn };
    this.#places.set(element, place);
    return place;
  }

  #effect(element: Element, look: Look, turn: DOMMatrix | undefined): Clip {
    const { style, rect } = look;
    // A transparent field lies over the picture that is drawn for it.
    if (look.display === 'none' || (look.isTransparent && !element.matches('input, select'))) return NOWHERE;
    if (!look.hasEffect) return EVERYWHERE;
    if (isFilteredOut(style.filter) || isTurnedAway(this.dom, element, style)) return NOWHERE;
    const size = sizeOf(element, look, turn);
    const parts = [
      clipPathBounds(style.clipPath, size),
      maskBounds(style, size),
      look.isOutOfFlow ? clipBounds(style.clip, size) : undefined,
    ].filter((part) => part !== undefined);
    if (parts.some(isShut)) return NOWHERE;
    // The shapes of a line of text or of a drawing refer to other boxes than their bounds.
    if (look.display === 'inline' || !(element instanceof HTMLElement)) return EVERYWHERE;
    return parts.map((part) => toViewport(part, size, rect, turn)).reduce(intersection, EVERYWHERE);
  }
}
