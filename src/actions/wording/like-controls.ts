/** Shortens a long run of like controls in an action's reply: the first few have lines, and the rest share one. */
import { parseLine, type ViewLine } from '../../protocol/view-line.js';

type Control = ViewLine & { ref: number };

const FEWEST_ITEMS = 10;
const ITEMS_SHOWN = 3;
/** How many controls an item may have, such as a task's checkbox and its Delete button. */
const ITEM_SIZES = [1, 2, 3];

/** A named control that has neither a value nor lines under it. */
function controlAt(lines: string[], place: number): Control | undefined {
  const { ref, ...line } = parseLine(lines[place] ?? '');
  const hasChildren = lines[place + 1]?.startsWith(`${line.indent} `);
  return ref && line.name && !line.value && !hasChildren ? { ...line, ref } : undefined;
}

const isLike = (a: Control, b: Control): boolean => a.indent === b.indent && a.role === b.role && a.states === b.states;

/** The like items from `start` on, as a column for each control of an item. */
function columnsAt(controls: (Control | undefined)[], start: number, size: number): Control[][] | undefined {
  const run: Control[] = [];
  for (let next = controls[start]; next && isLike(next, run.at(-size) ?? next); next = controls[start + run.length])
    run.push(next);
  const count = Math.floor(run.length / size);
  if (count < FEWEST_ITEMS) return undefined;
  const columns = Array.from({ length: size }, (_, column) =>
    run.filter((_, place) => place % size === column).slice(0, count),
  );
  // Controls of one name, such as Delete, are told apart only by their neighbours, which one column keeps in order.
  const isNamedApart = columns.every((column) => new Set(column.map(({ name }) => name)).size === count);
  return size === 1 || isNamedApart ? columns : undefined;
}

/** Whether names and refs both count up evenly, so that the first and the last say it all. */
function countsUp(column: Control[], refStep: number): boolean {
  const nameAfter = (name: string): string => name.replace(/\d+(?=\D*$)/, (number) => String(Number(number) + 1));
  return column.every(({ name, ref }, place) => {
    const next = column[place + 1];
    return !next || (next.name === nameAfter(name) && next.ref === ref + refStep);
  });
}

function sharedLine(column: Control[], size: number): string {
  const [{ indent, role, states }] = column as [Control];
  const names = column.map(({ ref, name }) => `e${ref} ${name}`);
  const listed = countsUp(column, size) ? `${names[0]} to ${names.at(-1)}` : names.join(', ');
  return `${indent}- ${column.length} more ${role}${states}: ${listed}`;
}

export function joinLikeControls(lines: string[]): string[] {
  const controls = lines.map((_, place) => controlAt(lines, place));
  const joined: string[] = [];
  for (let place = 0; place < lines.length; ) {
    const columns = ITEM_SIZES.map((size) => columnsAt(controls, place, size)).find(Boolean) ?? [];
    const size = columns.length;
    joined.push(...lines.slice(place, place + (size * ITEMS_SHOWN || 1)));
    joined.push(...columns.map((column) => sharedLine(column.slice(ITEMS_SHOWN), size)));
    place += columns.flat().length || 1;
  }
  return joined;
}
