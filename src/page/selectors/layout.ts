/** The distances behind `:near()`, `:left-of()` and the like. */
const NEAR_PX = 50;

const GAPS = {
  'left-of': (box: DOMRect, anchor: DOMRect) => anchor.left - box.right,
  'right-of': (box: DOMRect, anchor: DOMRect) => box.left - anchor.right,
  above: (box: DOMRect, anchor: DOMRect) => anchor.top - box.bottom,
  below: (box: DOMRect, anchor: DOMRect) => box.top - anchor.bottom,
};

export type Side = keyof typeof GAPS | 'near';

export const isSide = (name: string): name is Side => name === 'near' || Object.hasOwn(GAPS, name);

const sumOfPositive = (lengths: number[]): number => lengths.reduce((sum, length) => sum + Math.max(length, 0), 0);

/** Infinite if the box is not on that side of the anchor, or is too far. Being out of line adds to it. */
export function distance(side: Side, box: DOMRect, anchor: DOMRect, within: number | undefined): number {
  if (side === 'near') {
    const gap = sumOfPositive(Object.values(GAPS).map((gapOf) => gapOf(box, anchor)));
    return gap > (within ?? NEAR_PX) ? Infinity : gap;
  }
  const gap = GAPS[side](box, anchor);
  if (gap < 0 || gap > (within ?? Infinity)) return Infinity;
  const isVertical = side === 'above' || side === 'below';
  const offsets = isVertical
    ? [box.left - anchor.left, anchor.right - box.right]
    : [box.top - anchor.top, anchor.bottom - box.bottom];
  return gap + sumOfPositive(offsets);
}
