/** Lays out a table's merged cells, so that each value of a row is told in its own column. */

import type { Item } from '../item.js';

/** What a column of a row holds: a cell that starts there, one from a row above, or more of the cell to its left. */
export type Slot = { cell: Element; isFromAbove: boolean } | 'continued';

/** Printed for the further columns of a wide cell. */
export const CONTINUED = '←';
const MOST_COLUMNS = 60;
const CELL = '[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';

function widthOf(cell: Element): number {
  const span = cell instanceof HTMLTableCellElement ? cell.colSpan : Number(cell.ariaColSpan) || 1;
  return Math.max(1, Math.min(span, MOST_COLUMNS));
}

function heightOf(cell: Element): number {
  return cell instanceof HTMLTableCellElement ? cell.rowSpan || Infinity : Number(cell.ariaRowSpan) || 1;
}

/** Whether a part of a row only groups cells, as the pinned and the scrolling part of a grid's row do. */
export function groupsCells(part: Element): boolean {
  if (part instanceof HTMLTableCellElement || !/^(presentation|none|)$/.test(part.role ?? '')) return false;
  return part.querySelector(CELL) !== null && part.querySelector('[role=row]') === null;
}

/** What a row's parts hold. Among cells, a part that is none and says nothing, such as a resize handle, is no column. */
export function withoutDividers(parts: Map<Element, Item[]>): Item[][] {
  const hasCells = [...parts.keys()].some((part) => part.matches(CELL));
  const isDivider = ([part, items]: [Element, Item[]]): boolean =>
    hasCells && !part.matches(`td, th, ${CELL}`) && items.every(({ name, value }) => !name && !value);
  return [...parts].filter((part) => !isDivider(part)).map(([, items]) => items);
}

/** Holds caches that are right only while the page stands still. */
export class Columns {
  readonly #groups = new Map<Element, Map<Element, Slot[]>>();

  /** Undefined where no cells are merged. */
  of(row: Element): Slot[] | undefined {
    const group = row.parentElement;
    if (!group) return undefined;
    const rows = this.#groups.get(group) ?? laidOut(group);
    this.#groups.set(group, rows);
    return rows.get(row);
  }
}

function laidOut(group: Element): Map<Element, Slot[]> {
  const rows = new Map<Element, Slot[]>();
  if (!group.querySelector('[rowspan], [colspan], [aria-rowspan], [aria-colspan]')) return rows;
  /** By the column in which each starts: the cells that reach further down, and how many rows they have left. */
  const tall = new Map<number, { cell: Element; left: number }>();
  for (const row of group.children) {
    if (!row.checkVisibility() && getComputedStyle(row).display === 'none') continue;
    const slots: Slot[] = [];
    const put = (cell: Element, isFromAbove: boolean): void => {
      slots.push({ cell, isFromAbove }, ...Array<Slot>(widthOf(cell) - 1).fill('continued'));
    };
    const putTall = (): void => {
      for (let above = tall.get(slots.length); above; above = tall.get(slots.length)) {
        if (--above.left === 0) tall.delete(slots.length);
        put(above.cell, true);
      }
    };
    const cells = [...row.children].filter((cell) => getComputedStyle(cell).display !== 'none');
    for (const cell of cells) {
      putTall();
      if (heightOf(cell) > 1) tall.set(slots.length, { cell, left: heightOf(cell) - 1 });
      put(cell, false);
    }
    putTall();
    // A short row leaves a gap before the tall cells further right.
    for (const [column, above] of tall) if (column > slots.length && --above.left === 0) tall.delete(column);
    const isBanner = slots.slice(1).every((slot) => slot === 'continued');
    if (!isBanner && slots.length > cells.length) rows.set(row, slots);
  }
  return rows;
}
