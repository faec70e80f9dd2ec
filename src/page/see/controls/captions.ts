/** Words that a control shows, but that its name leaves out. */
import type { Item } from '../item.js';
import type { Names } from '../names.js';
import type { Painted } from '../paint/painted.js';
import { FIELDS } from '../roles.js';

/** An icon font draws a word such as `shopping_cart` as one picture. */
function isIcon(element: Element): boolean {
  return /icon|symbols|awesome/i.test(getComputedStyle(element).fontFamily.split(',')[0] ?? '');
}

export function captionOf({ element, role, name, children }: Item, names: Names, painted: Painted): string {
  const isField = FIELDS.has(role);
  if (/^(input|textarea|select)$/.test(element.localName) || (isField && children.length)) return '';
  const adds = (words: string): boolean => /\d|../.test(words) && !name.toLowerCase().includes(words.toLowerCase());
  const hasOwnName = isField || element.matches('[aria-label], [aria-labelledby]');
  const content = hasOwnName ? names.content(element) : '';
  const drawn = adds(content) && !isField ? painted.textIn(element) : content;
  const only = element.childNodes.length === 1 ? element.firstElementChild : null;
  if (adds(drawn) && !isIcon(only ?? element)) return drawn;
  if (!element.firstElementChild || children.length) return '';
  const unspoken = [...element.querySelectorAll('[aria-hidden=true]:not([aria-hidden=true] *)')]
    .filter((part) => /[\p{L}\p{N}]/u.test(part.textContent) && !isIcon(part))
    .map((part) => painted.textIn(part));
  return unspoken.filter(adds).join(' ');
}
