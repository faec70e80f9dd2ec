/** Elements whose content the browser draws itself. */
import { tidy } from '../../../protocol/text.js';
import { imageOf } from '../../dom.js';
import type { Item } from '../item.js';
import { hintFor } from '../names.js';
import type { Painted } from '../paint/painted.js';

const LARGE_PX = 100;
const LARGE_CANVAS_PX = 120;

export function isLargeCanvas(element: Element): boolean {
  return element.localName === 'canvas' && Math.min(element.clientWidth, element.clientHeight) >= LARGE_CANVAS_PX;
}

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
      role !== 'text' || (/[\p{L}\p{N}]/u.test(value) && !self.name.includes(value) && value !== `${self.value}%`);
    return [{ ...self, children: drawn.filter(adds) }];
  }
  const isLarge = Math.min(width, height) >= LARGE_PX && self.element.matches('img:not([alt])');
  return isLarge && !isInName ? [{ ...self, states: hintFor(self.element), children: drawn }] : drawn;
}

/** For a cell with no words. A tick and a cross are told apart by what their author called them. */
function iconIn(cell: Element, painted: Painted): string {
  const icon = cell.querySelector('svg, i, img:not([alt=""]), [class*=icon]');
  if (!icon || !painted.shows(icon)) return '';
  const title = icon.closest('[title]')?.getAttribute('title');
  const hint = hintFor(icon.parentElement ?? cell).trim();
  return title && cell.contains(icon.closest('[title]'))
    ? `[icon=${title}]`
    : hint.replace('[hint=', '[icon=') || '[icon]';
}

/** What stands for a cell that holds no words: the value that it gives for its picture, or else the picture. */
export function drawnInCell(cell: Element, painted: Painted): string {
  const checked = cell.ariaChecked && (cell.ariaChecked === 'true' ? '[checked]' : `[checked=${cell.ariaChecked}]`);
  const said = checked || tidy(cell.ariaLabel ?? '');
  return said && painted.shows(cell) ? said : iconIn(cell, painted);
}
