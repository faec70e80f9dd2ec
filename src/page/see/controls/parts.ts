/** Finds the parts of something clickable that take clicks in their own right. Its look is theirs too, so it says nothing. */
import type { Dom } from '../../dom.js';
import type { Item } from '../item.js';
import { isRepeated } from '../refs/records.js';
import { roleOf } from '../roles.js';

const OWN_HANDLER = '[onclick], [onmousedown], [onpointerdown], [draggable=true]';
const LIST_ITEM = 'li, tr';
const SMALLEST_ICON_PX = 10;
const SMALLEST_BOARD_PX = 200;
const SIBLINGS_COMPARED = 6;

export function isPart(dom: Dom, element: Element): boolean {
  if (dom.listening.has(element) || element.matches(OWN_HANDLER)) return !isBackground(element);
  return isOneOfChoices(element);
}

/** A drawing surface or a drop zone. It is something to point at, whatever has been put on it. */
export function isBoard(element: Element): boolean {
  const isLarge = (each: Element): boolean => Math.min(each.clientWidth, each.clientHeight) >= SMALLEST_BOARD_PX;
  const isSurface = (each: Element): boolean => each.matches('svg') && isLarge(each);
  if (element.hasAttribute('ondrop')) return true;
  return element instanceof HTMLElement && element.childElementCount <= 2 && [...element.children].some(isSurface);
}

/** The shape behind a container's words is the container, whichever of the two listens. */
function isBackground(element: Element): boolean {
  const parent = element.parentElement;
  if (element.textContent.trim() || !parent?.textContent.trim()) return false;
  const area = (each: Element): number => each.getBoundingClientRect().width * each.getBoundingClientRect().height;
  return area(element) * 2 > area(parent);
}

/** Puts a container's first words ahead of the bare icons, or a header's buttons, so that they still name it. */
export function captionFirst(items: Item[], isHeader = false): Item[] {
  const at = items.findIndex(({ role, name }) => !((role === 'clickable' && !name) || (isHeader && role === 'button')));
  const caption = items[at];
  return at > 0 && caption && !caption.usable ? [caption, ...items.toSpliced(at, 1)] : items;
}

/** The lines for a container whose first words are a part's, and so cannot name it. Among cards, they head the rest. */
export function underContainer(container: Element, items: Item[]): Item[] | undefined {
  const [first, ...rest] = items;
  if (first?.role !== 'clickable' || !first.name) return undefined;
  return isRepeated(container) ? [{ ...first, children: [...first.children, ...rest] }] : items;
}

/** One listener may serve a row of like things, and tell them apart by the event's target. */
function isOneOfChoices(element: Element): boolean {
  const parent = element.parentElement;
  if (!(parent instanceof HTMLElement) || parent.childElementCount < 2 || element.matches('td, th')) return false;
  if (/^(heading|row)$/.test(roleOf(parent))) return false;
  const alike = neighboursOf(element).filter((other) => isAlike(element, other));
  if (!alike.length) return false;
  const hasOwnWords = [...parent.childNodes].some((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data));
  const isMarked = element.matches(LIST_ITEM) || element.getAttributeNames().some((name) => name.startsWith('data-'));
  // Words in a sentence, or a first and a last name, are alike too.
  const isInline = getComputedStyle(element).display === 'inline';
  if (isInline && !isMarked && (hasOwnWords || (alike.length < 2 && !element.className))) return false;
  if (element.textContent.trim()) return true;
  // Shapes beside words decorate them. Only a bare row of shapes, such as stars or swatches, is a choice.
  const { width, height } = element.getBoundingClientRect();
  return !parent.textContent.trim() && Math.min(width, height) >= SMALLEST_ICON_PX;
}

function neighboursOf(element: Element): Element[] {
  const found: Element[] = [];
  for (const step of ['previousElementSibling', 'nextElementSibling'] as const) {
    for (let other = element[step], count = 0; other && count < SIBLINGS_COMPARED; other = other[step], count++)
      found.push(other);
  }
  return found;
}

function isAlike(element: Element, other: Element): boolean {
  if (element.localName !== other.localName) return false;
  if (element.matches(LIST_ITEM)) return true;
  // The chosen one of them may be the only one with a class.
  const [kind, otherKind] = [element.classList[0], other.classList[0]];
  if (kind && otherKind && kind !== otherKind) return false;
  const isBuiltAlike = element.firstElementChild?.localName === other.firstElementChild?.localName;
  const haveWordsAlike = !element.textContent.trim() === !other.textContent.trim();
  return isBuiltAlike && haveWordsAlike && getComputedStyle(element).fontSize === getComputedStyle(other).fontSize;
}
