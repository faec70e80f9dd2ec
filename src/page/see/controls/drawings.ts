/** Elements whose content the browser draws itself. */
import { imageOf } from '../../dom.js';

export const DRAWINGS = new Set(['iframe', 'img', 'canvas', 'progressbar', 'meter', 'video', 'audio']);
const LARGE_PX = 100;

/** The links of an image's map. */
export function areasOf(image: Element): Element[] {
  if (!image.hasAttribute('usemap')) return [];
  const root = image.getRootNode() as Document | ShadowRoot;
  return [...root.querySelectorAll('area[href], area[onclick]')].filter((area) => imageOf(area) === image);
}

/** A large picture may be what a page is about, unless its author calls it decoration with an empty `alt`. */
export function isUndescribedPicture(element: Element, { width, height }: DOMRect): boolean {
  return Math.min(width, height) >= LARGE_PX && element.matches('img:not([alt])');
}
