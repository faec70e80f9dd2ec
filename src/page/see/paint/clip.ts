/** Rectangles in viewport pixels, outside which nothing is drawn. */

export interface Clip {
  top: number;
  bottom: number;
  left: number;
  right: number;
  /** The pieces of a clipping box that columns have broken up. Nothing is drawn between them. */
  pieces?: Clip[] | undefined;
}

export const NOWHERE: Clip = { top: Infinity, bottom: -Infinity, left: Infinity, right: -Infinity };
export const EVERYWHERE: Clip = { top: -Infinity, bottom: Infinity, left: -Infinity, right: Infinity };

/** A strip of one pixel shows nothing that can be read. */
export function isShut(clip: Clip): boolean {
  return !(clip.bottom - clip.top > 1 && clip.right - clip.left > 1);
}

export function intersection(one: Clip, other: Clip): Clip {
  const shared = {
    top: Math.max(one.top, other.top),
    bottom: Math.min(one.bottom, other.bottom),
    left: Math.max(one.left, other.left),
    right: Math.min(one.right, other.right),
    pieces: one.pieces ?? other.pieces,
  };
  return isShut(shared) ? NOWHERE : shared;
}

export function overlaps(rect: Clip, clip: Clip): boolean {
  return intersection(rect, clip) !== NOWHERE && (clip.pieces?.some((piece) => overlaps(rect, piece)) ?? true);
}

export function isOutside(rect: Clip, clip: Clip): boolean {
  return rect.bottom <= clip.top || rect.top >= clip.bottom || rect.right <= clip.left || rect.left >= clip.right;
}

export function isInside(rect: Clip, clip: Clip): boolean {
  return rect.top >= clip.top && rect.bottom <= clip.bottom && rect.left >= clip.left && rect.right <= clip.right;
}

/** Whether it cuts off nothing at the end of a line or of the content. */
export function isOpenEnded(clip: Clip): boolean {
  return clip.bottom === Infinity && clip.right === Infinity;
}

export function windowClip(): Clip {
  return { top: 0, bottom: innerHeight, left: 0, right: innerWidth };
}

/** Everything that scrolling the window can bring into view. A page that a dialog has locked still counts as tall. */
export function pageClip(): Clip {
  const root = document.documentElement;
  const rootStyle = getComputedStyle(root);
  const { direction, writingMode, overflowX } = getComputedStyle(document.body ?? root);
  const { scrollWidth, clientWidth, scrollHeight, clientHeight } = document.scrollingElement ?? root;
  const isVertical = writingMode !== 'horizontal-tb';
  const runsLeft = isVertical ? writingMode.endsWith('rl') : direction === 'rtl';
  const top = isVertical ? clientHeight - scrollHeight : -scrollY;
  const isLocked = /hidden|clip/.test(rootStyle.overflow === 'visible' ? overflowX : rootStyle.overflowX);
  if (isLocked && scrollWidth > clientWidth) return { top, bottom: Infinity, left: 0, right: innerWidth };
  return { top, bottom: Infinity, left: (runsLeft ? clientWidth - scrollWidth : 0) - scrollX, right: Infinity };
}
