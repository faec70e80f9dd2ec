import type { Dom } from '../../dom.js';
import type { Look } from './look.js';

/** A longer list is searched by halving, and reading each entry's style would cost more than the view. */
const MOST_ITEMS = 200;

const isWords = (node: Node): boolean => node instanceof Text && node.data.trim() !== '';
const isAbsolute = (element: Element): boolean => getComputedStyle(element).position === 'absolute';

/** A box's children in the order in which they are drawn, or undefined if that is the DOM's. */
export function reordered(dom: Dom, box: Element, look: Look): Node[] | undefined {
  if (!look.arrangesItems && look.position === 'static') return undefined;
  if (box.childElementCount > MOST_ITEMS) return undefined;
  const children = dom.childrenOf(box);
  if (children.length < 2) return undefined;
  return byPlace(children, look) ?? (look.arrangesItems ? byOrder(children, look) : undefined);
}

/** A virtual list or grid moves its rows and cells into place, and leaves them where they were in the DOM. */
function byPlace(children: Node[], look: Look): Node[] | undefined {
  const elements = children.filter((each) => each instanceof Element);
  if (elements.length < 2 || !elements.every(isAbsolute) || children.some(isWords)) return undefined;
  const boxes = new Map(elements.map((each) => [each, each.getBoundingClientRect()]));
  const drawn = [...boxes].filter(([, { width, height }]) => width && height);
  const share = (side: 'left' | 'top'): boolean => new Set(drawn.map(([, box]) => Math.round(box[side]))).size === 1;
  if (share('left') === share('top')) return undefined;
  const isColumn = share('left');
  const across = look.style.direction === 'rtl' ? -1 : 1;
  drawn.sort(([, a], [, b]) => (isColumn ? a.top - b.top : (a.left - b.left) * across));
  return [...new Set([...drawn.map(([element]) => element), ...elements])];
}

function byOrder(children: Node[], look: Look): Node[] | undefined {
  const orders = new Map(children.map((each) => [each, each instanceof Element ? +getComputedStyle(each).order : 0]));
  // Pieces of text that follow each other are one item, and keep their order.
  const isReversed =
    look.display.endsWith('flex') && /^\w+-reverse( nowrap)?$/.test(look.style.flexFlow) && !children.some(isWords);
  if (!isReversed && ![...orders.values()].some(Boolean)) return undefined;
  children.sort((a, b) => (orders.get(a) ?? 0) - (orders.get(b) ?? 0));
  return isReversed ? children.reverse() : children;
}
