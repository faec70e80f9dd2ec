/** Finds where to let go of something so that it lands before or after an item of a list. */
import type { DropSide, Point } from '../../protocol/page.js';
import type { Dom } from '../dom.js';
import { whenAtRest } from './rest.js';
import { middleOf } from './spots.js';

const ITEM_DEPTH = 4;
const INSET = 0.2;

/**
 * A point in the item's near half. It is undefined if the pointer is there already, or in the gap that the list has
 * opened on that side: lists that make room during a drag would swap again if it moved on.
 */
export async function dropPoint(
  dom: Dom,
  target: Element,
  side: DropSide,
  pointer: Point | undefined,
): Promise<Point | undefined> {
  const item = dom.lineage(target).slice(0, ITEM_DEPTH).find(neighbourOf) ?? target;
  if (!pointer) item.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  await whenAtRest(() => JSON.stringify(item.getBoundingClientRect()));
  const box = item.getBoundingClientRect();
  const other = neighbourOf(item)?.getBoundingClientRect();
  const isAcross = other !== undefined && Math.abs(other.y - box.y) < box.height / 2 && Math.abs(other.x - box.x) > 1;
  const isReversed = isAcross && getComputedStyle(item).direction === 'rtl';
  const sign = (side === 'before') === isReversed ? 1 : -1;
  const axis = isAcross ? 'x' : 'y';
  const length = isAcross ? box.width : box.height;
  const middle = middleOf(box);
  const offset = pointer ? (pointer[axis] - middle[axis]) * sign : 0;
  if (offset > 0 && offset < length * 1.5) return undefined;
  return { ...middle, [axis]: middle[axis] + sign * length * (0.5 - INSET) };
}

/** Another item of the same list. The one being dragged may be out of its flow. */
function neighbourOf(item: Element): Element | undefined {
  const { position } = getComputedStyle(item);
  const isInLine = (other: Element): boolean => {
    const place = getComputedStyle(other).position;
    return place === position || !['absolute', 'fixed'].includes(place);
  };
  const isAlike = (other: Element): boolean =>
    other !== item && other.localName === item.localName && other.classList[0] === item.classList[0];
  if (getComputedStyle(item).display === 'inline' || item.matches('td, th')) return undefined;
  const before = item.previousElementSibling;
  const after = item.nextElementSibling;
  return [before, after, before?.previousElementSibling, after?.nextElementSibling]
    .filter((other) => other instanceof Element)
    .find((other) => isAlike(other) && other.checkVisibility() && isInLine(other));
}
