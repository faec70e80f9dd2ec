/** How transforms turn a box. */
import type { Dom } from '../../dom.js';
import type { Clip } from './clip.js';
import type { Size } from './shapes.js';

const AXES = new Map(Object.entries({ x: '1, 0, 0', y: '0, 1, 0', z: '0, 0, 1' }));

/** An element's `rotate`, `scale` and `transform` as one matrix. Undefined if it has none. */
export function transformOf({ display, rotate, scale, transform }: CSSStyleDeclaration): DOMMatrix | undefined {
  if (/^(inline|contents|none|)$/.test(display)) return undefined;
  const steps: string[] = [];
  if (rotate !== 'none') {
    const parts = rotate.split(' ');
    const angle = parts.pop();
    steps.push(`rotate3d(${AXES.get(parts[0] ?? 'z') ?? parts.join(', ')}, ${angle})`);
  }
  if (scale !== 'none') steps.push(`scale(${scale.split(' ').slice(0, 2).join(', ')})`);
  if (transform.startsWith('matrix')) steps.push(transform);
  return steps.length ? new DOMMatrix(steps.join(' ')) : undefined;
}

/** Whether an element with `backface-visibility: hidden` shows its back, as the far side of a flip card does. */
export function isTurnedAway(dom: Dom, element: Element, style: CSSStyleDeclaration): boolean {
  if (style.backfaceVisibility !== 'hidden') return false;
  let matrix = transformOf(style) ?? new DOMMatrix();
  for (let outer = dom.parentOf(element); outer; outer = dom.parentOf(outer)) {
    const around = getComputedStyle(outer);
    if (around.transformStyle !== 'preserve-3d' || around.overflow !== 'visible' || around.opacity !== '1') break;
    matrix = transformOf(around)?.multiply(matrix) ?? matrix;
  }
  return matrix.inverse().m33 < 0;
}

/** Chromium draws such a box by itself, and so also on the hidden back of the box around it. */
export function hasOwnLayer(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.backfaceVisibility === 'hidden' || /^(inline|contents)$/.test(style.display)) return false;
  const transform = element.computedStyleMap().get('transform');
  return style.willChange.includes('transform') || (transform instanceof CSSTransformValue && !transform.is2D);
}

/**
 * The bounds in the viewport of a part of a box.
 * @param rect the whole box's bounds, which give its place and scale
 * @param turn the transforms of the element and of those around it
 */
export function toViewport(part: Clip, size: Size, rect: DOMRect, turn: DOMMatrix | undefined): Clip {
  const { a, b, c, d } = turn ?? { a: 1, b: 0, c: 0, d: 1 };
  const scaleX = rect.width / (Math.abs(a) * size.width + Math.abs(c) * size.height) || 1;
  const scaleY = rect.height / (Math.abs(b) * size.width + Math.abs(d) * size.height) || 1;
  const fromCentreX = (part.left + part.right - size.width) / 2;
  const fromCentreY = (part.top + part.bottom - size.height) / 2;
  const halfWidth = (part.right - part.left) / 2;
  const halfHeight = (part.bottom - part.top) / 2;
  const x = rect.left + rect.width / 2 + scaleX * (a * fromCentreX + c * fromCentreY);
  const y = rect.top + rect.height / 2 + scaleY * (b * fromCentreX + d * fromCentreY);
  const across = scaleX * (Math.abs(a) * halfWidth + Math.abs(c) * halfHeight);
  const down = scaleY * (Math.abs(b) * halfWidth + Math.abs(d) * halfHeight);
  return { top: y - down, bottom: y + down, left: x - across, right: x + across };
}
