/** Elements whose content the browser draws itself. */
import { imageOf } from '../../dom.js';
import type { Item } from '../item.js';
import { hintFor } from '../names.js';

const LARGE_PX = 100;

/** The links of an image's map. */
export function areasOf(image: Element): Element[] {
  if (!image.hasAttribute('usemap')) return [];
  const root = image.getRootNode() as Document | ShadowRoot;
  return [...root.querySelectorAll('area[href], area[onclick]')].filter((area) => imageOf(area) === image);
}

/**
 * A picture with no name is left out, unless it is large and its author has not called it decoration with an empty `alt`.
 * @param drawn the words and links in it
 * @param isInName whether it lies in a control or a label, which has a line already
 */
export function asDrawing(self: Item, { width, height }: DOMRect, drawn: Item[], isInName: boolean): Item[] {
  if (self.name || self.role !== 'img') {
    const adds = ({ role, value }: Item): boolean =>
      role !== 'text' || (/[\p{L}\p{N}]/u.test(value) && !self.name.includes(value));
    return [{ ...self, children: drawn.filter(adds) }];
  }
  const isLarge = Math.min(width, height) >= LARGE_PX && self.element.matches('img:not([alt])');
  return isLarge && !isInName ? [{ ...self, states: hintFor(self.element), children: drawn }] : drawn;
}
