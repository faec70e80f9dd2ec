/** Works out where each element can be drawn, from all the boxes that clip it. */
import type { Dom } from '../../dom.js';
import { type Clip, EVERYWHERE, intersection, isShut, NOWHERE, pageClip, windowClip } from './clip.js';
import { Look, UNCLIPPING } from './look.js';
import { overflowClip } from './overflow.js';
import { clipBounds, clipPathBounds, isFilteredOut, maskBounds, type Size } from './shapes.js';
import type { StyleCache } from './style-cache.js';
import { hasOwnLayer, isTurnedAway, toViewport } from './transforms.js';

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
  /** Whether it is on the far side of a box that hides its back. */
  isBehind: boolean;
}

const TOP_LAYER = ':modal, :popover-open';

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
    (!UNCLIPPING.test(display) &&
      (/layout|paint|strict|content/.test(style.contain) || style.contentVisibility !== 'visible')) ||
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

/** A box that can scroll is never broken up, so only `overflow: clip` has pieces. */
function brokenClip(element: Element, { style, rect }: Look, own: Clip): Clip | undefined {
  if (style.overflow !== 'clip' || style.overflowClipMargin !== '0px') return undefined;
  const pieces = [...element.getClientRects()];
  const { top, bottom, left, right } = rect;
  return pieces.length > 1 ? intersection({ top, bottom, left, right, pieces }, own) : undefined;
}

/** Holds caches that are right only while the page stands still. */
export class Clips {
  /** Looks that a walk has read on its way down, which need not be read again. */
  readonly passed = new Map<Element, Look>();
  readonly #places = new Map<Element, Place>();
  /** The same page, as if no box hid its back. */
  #twoSided: Clips | undefined;
  #hidesBacks = true;

  /** @param looks for a pass over a whole page, in which like elements may share a look */
  constructor(
    private readonly dom: Dom,
    private readonly looks?: StyleCache,
  ) {}

  /** @param look the element's own, if it has been read already */
  of(element: Element, look?: Look): Place {
    const known = this.#places.get(element);
    if (known) return known;
    const unknown: Element[] = [];
    let outer = this.dom.parentOf(element);
    for (; outer && !this.#places.has(outer); outer = this.dom.parentOf(outer)) unknown.push(outer);
    let parent = outer && this.#places.get(outer);
    for (const each of unknown.reverse()) parent = this.#place(each, this.passed.get(each) ?? new Look(each), parent);
    const around = parent?.element.localName === 'slot' ? undefined : parent;
    const shared = around && !look ? this.looks?.of(element, element.localName, around.look, around.inner) : undefined;
    return this.#place(element, look ?? shared ?? new Look(element), parent);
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
    const { transform } = look;
    const turn = transform && parent?.turn ? parent.turn.multiply(transform) : (transform ?? parent?.turn);
    const isFoldedAway = parent && element.localName !== 'summary' && isFolded(parent.element);
    const isTurned = this.#hidesBacks && look.hasEffect && isTurnedAway(this.dom, element, look.style);
    const escapes = !isTurned && parent?.isBehind && hasOwnLayer(element, look.style);
    const isBehind = isTurned || (parent?.isBehind === true && !escapes);
    const effect = isFoldedAway || isTurned ? NOWHERE : this.#effect(element, look, turn);
    const room = escapes ? this.#fromBothSides(element) : this.inside(parent, look.position);
    const own = effect === EVERYWHERE ? room : intersection(room, effect);
    let inner = look.skipsContent ? NOWHERE : own;
    if (look.clips && inner !== NOWHERE && !scrollsWindow(element))
      inner = brokenClip(element, look, own) ?? overflowClip(element, look, sizeOf(element, look, turn), turn, own);
    const place = { element, look, parent, own, inner, effect, turn, isBehind };
    this.#places.set(element, place);
    return place;
  }

  #fromBothSides(element: Element): Clip {
    this.#twoSided ??= new Clips(this.dom);
    this.#twoSided.#hidesBacks = false;
    return this.#twoSided.of(element).own;
  }

  #effect(element: Element, look: Look, turn: DOMMatrix | undefined): Clip {
    const { style, rect } = look;
    // A transparent field lies over the picture that is drawn for it.
    if (look.display === 'none' || (look.isTransparent && !element.matches('input, select'))) return NOWHERE;
    if (!look.hasEffect) return EVERYWHERE;
    if (isFilteredOut(style.filter)) return NOWHERE;
    const size = sizeOf(element, look, turn);
    const bounds = (part: Clip | undefined, box = rect, of = size): Clip => {
      if (part && isShut(part)) return NOWHERE;
      // The shapes of a drawing refer to other boxes than its bounds.
      return part && element instanceof HTMLElement ? toViewport(part, of, box, turn) : EVERYWHERE;
    };
    // The clip path of a stretch of text refers to its first line.
    const lines = look.display === 'inline' ? [...element.getClientRects()] : [];
    const [line = rect] = lines;
    const lineSize = lines.length > 1 ? line : size;
    return [
      bounds(clipPathBounds(style.clipPath, lineSize), line, lineSize),
      bounds(maskBounds(style, size)),
      bounds(look.isOutOfFlow ? clipBounds(style.clip, size) : undefined),
    ].reduce(intersection);
  }
}
