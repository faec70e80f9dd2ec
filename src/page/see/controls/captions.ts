/** Words that a control shows, but that its name leaves out. */
import { flatten, type Item } from '../item.js';
import type { Names } from '../names.js';
import type { Painted } from '../paint/painted.js';
import { FIELDS } from '../roles.js';

/** An icon font draws a word such as `shopping_cart` as one picture. */
function isIcon(element: Element): boolean {
  return /icon|symbols|awesome/i.test(getComputedStyle(element).fontFamily.split(',')[0] ?? '');
}

/** What a combobox draws beside the field inside it, such as its choice, unless a line of its own says so. */
function wordsBeside(combobox: Item, painted: Painted): string {
  const inner = [...flatten(combobox.children)].map(({ item }) => item);
  const bare = (words: string): string => words.replace(/^[\s*]+|[\s*:,]+$/g, '');
  const isTold = (words: string): boolean =>
    [combobox, ...inner].some(({ name, value }) => bare(name) === words || value.includes(words));
  const piecesIn = (part: Element): string[] => {
    if (inner.some(({ element }) => element === part) || isIcon(part)) return [];
    const holdsControl = inner.some(({ element }) => part.contains(element));
    return holdsControl ? [...part.children].flatMap(piecesIn) : [bare(painted.textIn(part))];
  };
  const pieces = [...combobox.element.children].flatMap(piecesIn);
  return pieces.filter((words) => /[\p{L}\p{N}]/u.test(words) && !isTold(words)).join(', ');
}

export function captionOf(item: Item, names: Names, painted: Painted): string {
  const { element, role, name, children } = item;
  if (role === 'combobox' && children.length) return wordsBeside(item, painted);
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
