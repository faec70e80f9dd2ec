/** Scrolls an element to where the pointer can reach it. */
import type { Point } from '../../protocol/page.js';
import type { Dom } from '../dom.js';

const ALIGNMENTS: ScrollLogicalPosition[] = ['center', 'end', 'start'];
/** A row, a column, and one more of either. */
const LAYERS_PASSED = 3;
const CLEARANCE_PX = 12;

/**
 * Says whether the element is clear in the end.
 * @param spot the point of the element that matters most, wherever it has been scrolled to
 */
export function scrollClear(dom: Dom, element: Element, spot: () => Point, isClear: () => boolean): boolean {
  const panes = dom.lineage(element).slice(1);
  const align = (block: ScrollLogicalPosition): boolean => {
    element.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    return isClear();
  };
  const moveBy = ({ x, y }: Point): void => {
    const start = spot();
    for (const pane of panes) {
      const now = spot();
      if (!isScrollable(pane)) continue;
      pane.scrollBy({ left: now.x - start.x - x, top: now.y - start.y - y, behavior: 'instant' });
    }
  };
  const pinnedOver = ({ x, y }: Point): Element | undefined =>
    dom.lineage(dom.elementAt(x, y) ?? element).find((each) => !dom.contains(each, element) && isPinned(each));

  const leaveCover = (layers: number): boolean => {
    const from = spot();
    const cover = layers > 0 && pinnedOver(from);
    if (!cover) return false;
    return waysOut(from, cover.getBoundingClientRect()).some((way) => {
      moveBy(way);
      const to = spot();
      const hasMoved = to.x !== from.x || to.y !== from.y;
      if (hasMoved && (isClear() || leaveCover(layers - 1))) return true;
      moveBy({ x: from.x - to.x, y: from.y - to.y });
      return false;
    });
  };

  if (ALIGNMENTS.some(align)) return true;
  align('center');
  // The spot of an element larger than the window may still lie outside it.
  const { x, y } = spot();
  if (!dom.elementAt(x, y)) moveBy({ x: innerWidth / 2 - x, y: innerHeight / 2 - y });
  return isClear() || leaveCover(LAYERS_PASSED);
}

function isScrollable(pane: Element): boolean {
  return pane === document.scrollingElement || /auto|scroll/.test(getComputedStyle(pane).overflow);
}

function isPinned(element: Element): boolean {
  return ['sticky', 'fixed', 'absolute'].includes(getComputedStyle(element).position);
}

/** The moves that take a point just past each edge of a cover without leaving the window, shortest first. */
function waysOut(from: Point, cover: DOMRect): Point[] {
  const xs = [cover.left - CLEARANCE_PX, cover.right + CLEARANCE_PX].filter((x) => x > 0 && x < innerWidth);
  const ys = [cover.top - CLEARANCE_PX, cover.bottom + CLEARANCE_PX].filter((y) => y > 0 && y < innerHeight);
  const ways = [...xs.map((x) => ({ x: x - from.x, y: 0 })), ...ys.map((y) => ({ x: 0, y: y - from.y }))];
  return ways.sort((a, b) => Math.hypot(a.x, a.y) - Math.hypot(b.x, b.y));
}
