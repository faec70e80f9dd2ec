/** Says what a press at a point would land on, and what that is to the element that was aimed at. */
import type { Point } from '../../protocol/page.js';
import type { Dom } from '../dom.js';
import { CONTROLS, roleOf } from '../see/roles.js';
import { boxesOf, isWithin } from './spots.js';

export const POPUP = 'dialog, [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox]';
const BUSY = '[aria-busy=true], [role=progressbar], [role=status], [role=alert], progress';
const WIDGET_DEPTH = 3;
const WIDGET_PADDING_PX = 32;

export function isControl(element: Element): boolean {
  return CONTROLS.has(roleOf(element));
}

/** The browser takes slotted text for its host, although a press on it goes through the slot. */
export function hitAt(dom: Dom, point: Point): Element | undefined {
  const hit = dom.elementAt(point.x, point.y);
  if (!hit || !dom.shadowOf(hit)) return hit;
  const isUnder = (node: Node): boolean => node instanceof Text && boxesOf(node).some((box) => isWithin(point, box));
  const text = [...hit.childNodes].find(isUnder);
  return text ? dom.parentOf(text) : hit;
}

/** The elements from `hit` up to `outer`, without `outer`; undefined if `hit` is no part of it. */
export function partsUpTo(dom: Dom, hit: Element, outer: Element): Element[] | undefined {
  const lineage = dom.lineage(hit);
  const depth = lineage.indexOf(outer);
  return depth < 0 ? undefined : lineage.slice(0, depth);
}

/**
 * Whether `hit` is a layer that the element's own widget draws over it, such as a ripple, a placeholder or a card's
 * link. The two then share a close wrapper that is hardly larger. A layer that says the widget is busy is a cover.
 */
export function isOwnLayer(dom: Dom, hit: Element, element: Element): boolean {
  const widget = dom
    .lineage(element)
    .slice(1, WIDGET_DEPTH + 1)
    .find((outer) => dom.contains(outer, hit));
  const layers = (widget && widget !== document.body && partsUpTo(dom, hit, widget)) || [];
  const layer = layers.at(-1);
  if (!widget || !layer || dom.contains(layer, element) || layers.some(isCover)) return false;
  const control = layers.find(isControl);
  if (control)
    return !isControl(element) && control.localName === 'a' && getComputedStyle(control).position === 'static';
  if (!isHardlyLarger(widget, element) || !isHardlyLarger(layer, widget)) return false;
  const isLive = (each: Element): boolean => dom.listening.has(each) || each.matches('label, [onclick], [onmousedown]');
  return !layer.textContent.trim() || getComputedStyle(hit).cursor === 'pointer' || [...layers, widget].some(isLive);
}

function isCover(layer: Element): boolean {
  const { position, cursor } = getComputedStyle(layer);
  if (['fixed', 'sticky'].includes(position) || ['wait', 'progress', 'not-allowed'].includes(cursor)) return true;
  const spins = (animation: Animation): boolean => animation.effect?.getComputedTiming().endTime === Infinity;
  return layer.matches(`${POPUP}, ${BUSY}`) || layer.getAnimations({ subtree: true }).some(spins);
}

function isHardlyLarger(outer: Element, inner: Element): boolean {
  const large = outer.getBoundingClientRect();
  const small = inner.getBoundingClientRect();
  // A wrapper that is a block is as wide as its line, whatever it holds.
  return large.height <= small.height * 2 + WIDGET_PADDING_PX;
}
