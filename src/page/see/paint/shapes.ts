/** The bounds of what `clip`, `clip-path`, a mask or a filter leaves of a box, in the box's own pixels. */

import { type Clip, NOWHERE } from './clip.js';
import { isFaded, TRANSPARENT } from './visibility.js';

export interface Size {
  width: number;
  height: number;
}

const LENGTH = /calc\([^()]*\)|-?[\d.]+(?:e[+-]?\d+)?(?:px|%)/g;
const COLOUR = /(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;

/** The browser has already reduced every length to pixels, a percentage, or a sum of the two. */
function pixels(length: string, whole: number): number {
  const terms = length.replaceAll('- ', '-').match(/-?[\d.]+(?:e[+-]?\d+)?(?:px|%)/g) ?? [];
  return terms.reduce((sum, term) => sum + Number.parseFloat(term) * (term.endsWith('%') ? whole / 100 : 1), 0);
}

/** Undefined for a shape whose bounds are not worked out, which then hides nothing. */
export function clipPathBounds(clipPath: string, { width, height }: Size): Clip | undefined {
  const [, shape, inside = ''] = /^(inset|polygon|circle|ellipse)\((.*)\)$/.exec(clipPath) ?? [];
  if (!shape || /(min|max|clamp)\(/.test(inside)) return undefined;
  const [main = '', centre = '50% 50%'] = inside.split(/ ?(?:round|at) /);
  const lengths: string[] = main.match(LENGTH) ?? [];
  const [first] = lengths;
  if (!first) return undefined;
  if (shape === 'inset') {
    const [top = first, right = top, bottom = top, left = right] = lengths;
    return {
      top: pixels(top, height),
      bottom: height - pixels(bottom, height),
      left: pixels(left, width),
      right: width - pixels(right, width),
    };
  }
  if (shape === 'polygon') {
    const xs = lengths.flatMap((length, index) => (index % 2 ? [] : pixels(length, width)));
    const ys = lengths.flatMap((length, index) => (index % 2 ? pixels(length, height) : []));
    return { top: Math.min(...ys), bottom: Math.max(...ys), left: Math.min(...xs), right: Math.max(...xs) };
  }
  if (/side|top|bottom|left|right|center/.test(inside)) return undefined;
  const [atX = '', atY = ''] = centre.match(LENGTH) ?? [];
  const x = pixels(atX, width);
  const y = pixels(atY, height);
  const across = pixels(first, shape === 'circle' ? Math.hypot(width, height) / Math.SQRT2 : width);
  const down = lengths[1] ? pixels(lengths[1], height) : across;
  return { top: y - down, bottom: y + down, left: x - across, right: x + across };
}

export function clipBounds(clip: string, { width, height }: Size): Clip | undefined {
  const sides = /^rect\((.*)\)$/.exec(clip)?.[1]?.split(/,? /);
  const side = (index: number, auto: number): number =>
    sides?.[index] === 'auto' ? auto : Number.parseFloat(sides?.[index] ?? '');
  return sides && { top: side(0, 0), right: side(1, width), bottom: side(2, height), left: side(3, 0) };
}

export function maskBounds(style: CSSStyleDeclaration, { width, height }: Size): Clip | undefined {
  const { maskImage, maskClip, maskSize } = style;
  if (maskImage === 'none') return undefined;
  const colours = maskImage.includes('url(') ? null : maskImage.match(COLOUR);
  if (colours?.every((colour) => TRANSPARENT.test(colour)) || /^[^,]*(?<![\d.])0(px|%)[^,]*$/.test(maskSize))
    return NOWHERE;
  return maskClip.includes('no-clip') || maskImage.includes('#')
    ? undefined
    : { top: 0, left: 0, bottom: height, right: width };
}

/** A blur this wide is how spoilers and paywalls hide their words. */
const ILLEGIBLE_BLUR_PX = 5;

export function isFilteredOut(filter: string): boolean {
  if (Number(/blur\(([\d.]+)px/.exec(filter)?.[1]) >= ILLEGIBLE_BLUR_PX) return true;
  return isFaded(/opacity\(([^)]+)\)/.exec(filter)?.[1] ?? '1');
}
