import type { Box } from '../../../protocol/page.js';
import { quote } from '../../../protocol/text.js';
import type { RefBox } from '../../../protocol/viewer.js';
import { isRendered } from '../../dom.js';
import type { Refs } from './refs.js';

const MAX_BOXES = 1000;

export function isInViewport({ x, y, width, height }: Box): boolean {
  return width > 0 && height > 0 && x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;
}

export function refBoxes(refs: Refs): RefBox[] {
  const boxes: RefBox[] = [];
  for (const [element, { id, role, name }] of refs.live()) {
    const { x, y, width, height } = element.getBoundingClientRect();
    if (!isInViewport({ x, y, width, height }) || !isRendered(element)) continue;
    const label = name ? `${role} ${quote(name)}` : role;
    if (boxes.push({ ref: `e${id}`, label, x, y, width, height }) === MAX_BOXES) break;
  }
  return boxes;
}
