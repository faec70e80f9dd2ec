import { estimateTokens, shorten } from '../../protocol/text.js';
import type { Writing } from './fields/editor-text.js';
import { aroundCaret } from './text/excerpts.js';

/** One line of a view, with the lines indented under it. */
export interface Item {
  /** What the line stands for from one view to the next: its element, or its first piece of text. */
  node: Node;
  element: Element;
  role: string;
  name: string;
  states: string;
  value: string;
  /** For a field of several lines, what is printed in place of its value. */
  writing?: Writing | undefined;
  /** Whether the line gets a ref. */
  usable: boolean;
  /** Distance from the top of the viewport; floating content counts as being above everything. */
  top: number;
  children: Item[];
  /** The record that it belongs to, once that has been asked. */
  record?: string | undefined;
}

/** Has every member from the start: items of one shape keep the walk's compiled code valid. */
export function newItem(node: Node, element: Element, role: string, top: number): Item {
  return {
    node,
    element,
    role,
    name: '',
    states: '',
    value: '',
    writing: undefined,
    usable: false,
    top,
    children: [],
    record: undefined,
  };
}

export interface Line {
  item: Item;
  parent: Line | undefined;
}

export function flatten(items: Item[], parent?: Line, lines: Line[] = []): Line[] {
  for (const item of items) {
    const line = { item, parent };
    lines.push(line);
    flatten(item.children, line, lines);
  }
  return lines;
}

export function hasUsable(items: Item[]): boolean {
  return items.some((item) => item.usable || hasUsable(item.children));
}

function printedValue({ value, writing }: Item, chars: number): string {
  return writing ? (writing.excerpt ?? aroundCaret(writing, chars)) : shorten(value, chars);
}

export function costOf(item: Item, chars: number): number {
  const text = shorten(item.name, chars) + item.states + printedValue(item, chars);
  return (item.usable ? 11 : 5) + estimateTokens(text);
}

/** In characters, as a full view prints it. */
export function fullSize(item: Item): number {
  return item.name.length + item.value.length + item.states.length + 32;
}

export function labelOf({ role, name }: Pick<Item, 'role' | 'name'>, chars = 80): string {
  return name ? `${role} ${JSON.stringify(shorten(name, chars))}` : role;
}

export function print(item: Item, ref: number | undefined, chars: number): string {
  const head = `- ${labelOf(item, chars)}${item.states}${ref === undefined ? '' : ` [ref=e${ref}]`}`;
  const value = printedValue(item, chars);
  if (!value) return head;
  if (!/^["\s]|\[ref=|\p{Cc}/u.test(value)) return `${head}: ${value}`;
  const quoted = JSON.stringify(value);
  if (item.writing || quoted.length <= chars) return `${head}: ${quoted}`;
  // Escapes count towards the limit.
  return `${head}: ${JSON.stringify(shorten(value, Math.floor((chars * value.length) / quoted.length)))}`;
}
