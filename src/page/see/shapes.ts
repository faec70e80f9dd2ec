/** Folds the lines found inside an element into the shortest form that keeps their meaning. */

import { tidy } from '../../protocol/text.js';
import { captionFirst, isBoard, underContainer } from './controls/parts.js';
import { looksDisabled, statesOf } from './controls/states.js';
import { flatten, hasUsable, type Item } from './item.js';
import { hintFor } from './names.js';
import type { Look } from './paint/look.js';
import { CELLS, ITEMS, REGIONS } from './roles.js';
import { CONTINUED } from './text/columns.js';
import { isGap } from './text/generated.js';

export const STRUCK = ' [struck]';

const isText = (item: Item): boolean => item.role === 'text' && !item.usable;
const isWords = (item: Item): boolean =>
  isText(item) || item.role === 'heading' || (item.role === 'img' && !item.usable && !item.children.some(isText));

/** The text of a cell, or undefined if it holds so much that its table is only there for layout. */
function cellText(items: Item[]): string | undefined {
  const isLong = items.length > 3 && items.reduce((sum, { name, value }) => sum + name.length + value.length, 0) > 200;
  const isListing = items.some(({ value, writing }) => !writing && value.length > 200 && value.includes('\n'));
  if (isLong || isListing || items.length > 12 || items.some(({ role }) => role === 'row' || role === 'heading'))
    return undefined;
  const textOf = (item: Item): string => {
    if (item.role === 'text') return item.value.includes('\n') ? tidy(item.value) : item.value;
    if (CELLS.has(item.role) && !item.name) return item.children.map(textOf).filter(Boolean).join(' ');
    return item.role === 'link' || item.role === 'img' || CELLS.has(item.role) ? item.name : '';
  };
  return items.map(textOf).filter(Boolean).join(' ');
}

/**
 * A row's cells as one line, or undefined if its table is only there for layout.
 * @param columns the lines in each cell, or the text for a column that a merged cell covers
 */
export function rowText(columns: (Item[] | string)[]): string | undefined {
  const cells = columns.filter((column) => typeof column !== 'string');
  const texts = columns.map((column) => (typeof column === 'string' ? column : cellText(column)));
  if (texts.includes(undefined)) return undefined;
  // Cells that are controls have lines of their own.
  if (cells.every((items) => !cellText(items.filter(({ role }) => !CELLS.has(role))))) return '';
  // An empty cell is as empty in its further columns.
  for (const [index, text] of texts.entries()) if (text === CONTINUED && !texts[index - 1]) texts[index] = '';
  return texts.join(' | ').replace(/^ |( \| )+$/g, '');
}

export function controlsIn(items: Item[], controls: Item[] = []): Item[] {
  for (const item of items) {
    if (isWords(item)) controlsIn(item.children, controls);
    else controls.push(item);
  }
  return controls;
}

/** The lines inside a block, in their shortest form. */
export function folded({ element, role }: Item, { display, style }: Look, inside: Item[]): Item[] {
  const items = inside.length > 2 && element.ariaHidden === 'true' ? withoutRulers(inside) : inside;
  if (ITEMS.has(role)) return underFirst(items);
  return items.length > 1 && display.endsWith('flex') && style.flexDirection === 'row' ? sideBySide(items) : items;
}

/** A list item's first words head it, so that its controls read as belonging to them. */
function underFirst(items: Item[]): Item[] {
  const [first, ...rest] = items;
  if (!first || !rest.length || rest.length > 12 || !isWords(first)) return items;
  return [{ ...first, children: [...first.children, ...rest] }];
}

/** Short pieces of text laid side by side read as one line. */
function sideBySide(items: Item[]): Item[] {
  const isPiece = (item: Item | undefined): item is Item =>
    item !== undefined && isText(item) && !item.states && !item.children.length && !item.value.includes('\n');
  const lines: Item[] = [];
  for (const item of items) {
    const last = lines.at(-1);
    const joins = isPiece(last) && isPiece(item) && last.value.length + item.value.length < 160;
    if (joins) lines[lines.length - 1] = { ...last, value: `${last.value} ${item.value}` };
    else lines.push(item);
  }
  return lines;
}

/** Line numbers and other rulers, which their authors mark as decoration, are given by their ends. */
function withoutRulers(items: Item[]): Item[] {
  const numberOf = (item: Item | undefined): number =>
    item?.role === 'text' && /^\d+$/.test(item.value) ? Number(item.value) : Number.NaN;
  const runs: Item[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && numberOf(item) === numberOf(run.at(-1)) + 1) run.push(item);
    else runs.push([item]);
  }
  return runs.flatMap(([first, ...rest]) => {
    if (!first) return [];
    return rest.length < 2
      ? [first, ...rest]
      : { ...first, role: 'ruler', usable: false, value: `${first.value}–${rest.at(-1)?.value}` };
  });
}

/** Marks the words and controls in a box that is struck through. */
export function struck(items: Item[]): Item[] {
  for (const { item } of flatten(items)) {
    if (item.role === 'text' && !item.value.includes('~~')) item.value = `~~${item.value}~~`;
    else if (item.name && !item.states.includes(STRUCK)) item.states += STRUCK;
  }
  return items;
}

/** A short phrase in a box of its own, such as a badge, which reads as part of the sentence around it. */
export function phraseOf(items: Item[]): Item | undefined {
  const [only] = items;
  return items.length === 1 &&
    only &&
    isText(only) &&
    !only.states &&
    only.value.length <= 60 &&
    !only.value.includes('\n')
    ? only
    : undefined;
}

/** Counters that roll give each digit a box, which is no wider than the digit and touches the next. */
export function isDigitOfNumber(element: Element, { rect, style }: Look): boolean {
  const isDigit = (node: Node | null): boolean => /^\d$/.test(node?.textContent ?? '');
  if (!isDigit(element) || ![element.previousSibling, element.nextSibling].some(isDigit)) return false;
  return rect.width < Number.parseFloat(style.fontSize) * 0.8 && !isGap(style.marginInline);
}

/** A label on a mere wrapper adds nothing to the one named control or region inside. */
export function speaksForItself(items: Item[]): boolean {
  const [only] = items;
  return items.length === 1 && only !== undefined && (REGIONS.has(only.role) || (only.usable && only.name !== ''));
}

/** A cell, or an element with no role, that takes clicks. It is named by its first words. */
export function asClickable(self: Item, inside: Item[]): Item[] {
  const items = captionFirst(inside, self.role === 'columnheader');
  const [first, ...rest] = items;
  const isCell = CELLS.has(self.role);
  const states = statesOf(self.element) || (looksDisabled(self.element) ? ' [disabled]' : '');
  const isCaptioned = first !== undefined && (isWords(first) || (isCell && first.role === 'text'));
  if (items.length === 1 && first?.usable && !first.children.length && !isCaptioned && !(isCell && states))
    return items;
  const parts = self.name || states || isCell ? undefined : underContainer(self.element, items);
  if (parts) return parts;
  const clickable = { ...self, role: isCell ? self.role : 'clickable', states, usable: true, children: items };
  if (!self.name && !first && !isCell) clickable.states += hintFor(self.element);
  if (!isCaptioned) return [clickable];
  const words = first.name || tidy(first.value);
  if (self.name && self.name !== words) return [clickable];
  return [{ ...clickable, name: words, children: [...first.children, ...rest] }];
}

/** A listener with no other sign of it may serve the element itself, or each of its children by delegation. */
export function asListener(self: Item, items: Item[]): Item[] {
  if (CELLS.has(self.role) && items.length <= 3 && items[0]?.role === 'text') return asClickable(self, items);
  if (items.length && isBoard(self.element))
    return [
      { ...self, role: 'clickable', states: self.name ? '' : hintFor(self.element), usable: true, children: items },
    ];
  if (hasUsable(items)) return items;
  if (speaksForItself(items)) return items.map((item) => ({ ...item, usable: true }));
  if (items.length <= 1) return asClickable(self, items);
  for (const { item } of flatten(items)) item.usable = items.length <= 50 && item.node.parentNode !== self.element;
  return items;
}
