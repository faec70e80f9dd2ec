import { tidy } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import type { Item } from './item.js';
import { FIELDS } from './roles.js';

const ROW = 'tr, li, article, [role=row], [role=listitem], [role=article]';
const HEADING = 'h1, h2, h3, h4, h5, h6, [role=heading]';
const NOT_WORDS =
  'button, select, textarea, script, style, [role=button], [role=alert], [role=status], [contenteditable], [hidden]';
const DIALOG = 'dialog, [role=dialog], [role=alertdialog]';
const CARD_DEPTH = 4;
const NEARBY_ROWS = 4;
const LEADING_WORDS = 3;
const HEADING_SEARCH = 30;

/**
 * Says which record a control belongs to, so that one of many "Delete" buttons is never taken for another.
 * Holds caches that are right only while the page stands still.
 */
export class Records {
  readonly #words = new Map<Element, string[]>();
  readonly #headings = new Map<Element, string>();

  constructor(private readonly dom: Dom) {}

  ofItem(item: Item): string {
    item.record ??= this.of(item.element, item.role);
    return item.record;
  }

  of(element: Element, role: string): string {
    const href = role === 'link' ? element.getAttribute('href') : null;
    if (href && !/^(#$|javascript:)/.test(href)) return href;
    const row = this.rowOf(element);
    if (row) return row.words;
    const route = /^#[/!]/.test(location.hash) ? location.hash : '';
    // Typing in a field often rewrites the query, which must not outdate the field itself.
    const page = location.pathname + (FIELDS.has(role) ? route.split('?')[0] : location.search + route);
    return `${this.#headingBefore(element)} ${page}`;
  }

  /** The nearest row, list item or card among look-alike siblings, with its first words. */
  rowOf(element: Element): { row: Element; words: string } | undefined {
    let depth = 0;
    for (let row: Element | undefined = element; row && row !== document.body; row = this.dom.parentOf(row)) {
      // One dialog serves many records, and names the record in the words after its title.
      const isDialog = row !== element && row.matches(DIALOG);
      const isRow = row.matches(ROW) || (row !== element && depth++ < CARD_DEPTH && isRepeated(row));
      const words = isDialog ? this.#leadingWords(row).slice(0, 2).join(' ') : isRow && this.#tellingWords(row);
      if (words) return { row, words };
    }
    return undefined;
  }

  /** The first words, and as many more as it takes where nearby rows start alike ("Sale", "Active"). */
  #tellingWords(row: Element): string {
    const own = this.#leadingWords(row);
    let shared = 0;
    for (const step of ['previousElementSibling', 'nextElementSibling'] as const) {
      for (let other = row[step], count = 0; other && count < NEARBY_ROWS; other = other[step], count++) {
        if (shared + 1 >= own.length) break;
        const theirs = this.#leadingWords(other);
        shared = Math.max(
          shared,
          own.findIndex((words, index) => words !== theirs[index]),
        );
      }
    }
    return own.slice(0, shared + 1).join(' ');
  }

  #leadingWords(row: Element): string[] {
    const known = this.#words.get(row);
    if (known) return known;
    const found: string[] = [];
    const collect = (within: Element): void => {
      for (const child of this.dom.childrenOf(within)) {
        if (found.length === LEADING_WORDS) return;
        if (child instanceof Element && (!child.matches(NOT_WORDS) || isTitleOf(row, child))) collect(child);
        const words = child instanceof Text ? tidy(child.data) : '';
        if (/[\p{L}\p{N}]/u.test(words) && !isPosition(words, row)) found.push(words);
      }
    };
    collect(row);
    this.#words.set(row, found);
    return found;
  }

  #headingBefore(element: Element): string {
    let text = this.#headings.get(element);
    if (text !== undefined) return text;
    let sibling = element.previousElementSibling;
    for (let count = 0; sibling && text === undefined && count < HEADING_SEARCH; count++) {
      const heading = [sibling, sibling.firstElementChild].find((each) => each?.matches(HEADING));
      text = heading ? tidy(heading.textContent) : this.#headings.get(sibling);
      sibling = sibling.previousElementSibling;
    }
    const parent = text === undefined && this.dom.parentOf(element);
    text ??= parent ? this.#headingBefore(parent) : '';
    this.#headings.set(element, text);
    return text;
  }
}

/** The button across the top of a panel that opens. The panel is known by it, not by what it shows when open. */
function isTitleOf(row: Element, button: Element): boolean {
  const opens = button.matches(':is(button, [role=button])[aria-expanded]:not([aria-haspopup])');
  return opens && button.clientWidth * 2 > row.clientWidth;
}

/** Cells of one row look alike too, but unlike cards they are not built alike inside. */
function isRepeated(element: Element): boolean {
  if (element.matches('td, th, [role=cell], [role=gridcell]')) return false;
  return [element.previousElementSibling, element.nextElementSibling].some(
    (sibling) =>
      sibling?.localName === element.localName &&
      sibling.classList[0] === element.classList[0] &&
      sibling.lastElementChild?.localName === element.lastElementChild?.localName,
  );
}

function isPosition(words: string, row: Element): boolean {
  const number = /^#?(\d{1,3})[.)]?$/.exec(words)?.[1];
  if (number === undefined) return false;
  const siblings = row.parentNode?.children;
  return [-1, 0].some((offset) => siblings?.[Number(number) + offset] === row);
}
