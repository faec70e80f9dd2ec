import type { Dom } from '../../dom.js';
import type { Look } from './look.js';

/** A longer list is searched by halving, and reading each entry's style would cost more than the view. */
const MOST_ITEMS = 200;

/** The children of a flex or grid box in the order in which they are drawn, or undefined if that is the DOM's. */
export function reordered(dom: Dom, box: Element, look: Look): Node[] | undefined {
  if (!look.arrangesItems || box.childElementCount > MOST_ITEMS) return undefined;
  const children = dom.childrenOf(box);
  if (children.length < 2) return undefined;
  const orders = new Map(children.map((each) => [each, each instanceof Element ? +getComputedStyle(each).order : 0]));
  // Pieces of text that follow each other are one item, and keep their order.
  const isReversed =
    look.display.endsWith('flex') &&
    /^\w+-reverse( nowrap)?$/.test(look.style.flexFlow) &&
    !children.some((each) => each instanceof Text && each.data.trim());
  if (!isReversed && ![...orders.values()].some(Boolean)) return undefined;
  children.sort((a, b) => (orders.get(a) ?? 0) - (orders.get(b) ?? 0));
  return isReversed ? children.reverse() : children;
}
