import { tidy } from '../../../protocol/text.js';
import { soundsCommitting } from '../../aim/consequence.js';
import type { Dom } from '../../dom.js';
import type { Subject } from '../../refs/subjects.js';
import type { Item } from '../item.js';
import { FIELDS } from '../roles.js';

const ROW = 'tr, li, article, [role=row], [role=listitem], [role=article]';
const HEADING = 'h1, h2, h3, h4, h5, h6, [role=heading]';
const NOT_WORDS =
  'button, select, textarea, script, style, svg, [role=button], [role=alert], [role=status], [role=code], [contenteditable], [hidden]';
const DIALOG = 'dialog, [role=dialog], [role=alertdialog]';
const PART = 'main, [role=main], [role=tabpanel]';
const NAVIGATION = 'nav, search, [role=navigation], [role=search], [role=tablist]';
const BAR = 'header, footer, [role=banner], [role=contentinfo], [role=menubar], [role=toolbar]';
/** A notebook's or a console's prompt. Its count, and the output after it, change each time that the same entry runs. */
const PROMPT = /^(In ?)?\[[\d *]*\]:$/;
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
  readonly #subjects = new Map<Element, Subject>();

  constructor(private readonly dom: Dom) {}

  ofItem(item: Item): string {
    item.record ??= this.of(item.element, item.role);
    return item.record;
  }

  of(element: Element, role: string): string {
    const href = role === 'link' ? element.getAttribute('href') : null;
    if (href && !/^(#$|javascript:)/.test(href)) return href;
    const found = this.rowOf(element);
    const known = this.dom.knownRecords.get(element);
    const row = found?.row ?? known?.row;
    const wordsOf = (each: Element): string => this.#leadingWords(each).join('\n');
    if (known && row && known.words.get(row) === wordsOf(row) && this.dom.contains(row, element)) return known.record;
    const record = found?.words ?? `${this.#headingBefore(element)} ${this.#subjectOf(element, role)}`;
    const holders = found ? [found.row] : this.dom.lineage(element).slice(1, CARD_DEPTH + 1);
    const words = new Map(holders.map((each) => [each, wordsOf(each)]));
    this.dom.knownRecords.set(element, { record, row: found?.row, words });
    return record;
  }

  /** Which of the things that its part of the page has shown, each at an address of its own, a control acts on. */
  #subjectOf(element: Element, role: string): number {
    const lineage = this.dom.lineage(element);
    const part = lineage.find((each) => each.matches(PART));
    if (servesEveryPage(element, lineage, part)) return 0;
    // Typing in a field often rewrites the query, which must not outdate the field itself.
    const address = FIELDS.has(role) ? 'path' : 'query';
    const root = part ?? document.body ?? document.documentElement;
    const known = this.#subjects.get(root) ?? this.dom.subjects.of(root, this.dom.roots());
    this.#subjects.set(root, known);
    return known[address];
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
    let isPrompted = false;
    const collect = (within: Element): void => {
      for (const child of this.dom.childrenOf(within)) {
        if (isPrompted || found.length === LEADING_WORDS) return;
        if (child instanceof Element && (!child.matches(NOT_WORDS) || isTitleOf(row, child))) collect(child);
        const words = child instanceof Text ? tidy(child.data) : '';
        if (PROMPT.test(words)) isPrompted = true;
        else if (/[\p{L}\p{N}]/u.test(words) && !isPosition(words, row)) found.push(words);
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

/** The app's navigation, and its bars outside the main part, unless the control there commits to something. */
function servesEveryPage(element: Element, lineage: Element[], part: Element | undefined): boolean {
  const isBar = (each: Element): boolean => !part && each.matches(BAR) && document.querySelector(PART) !== null;
  if (!lineage.some((each) => each.matches(NAVIGATION) || isBar(each))) return false;
  return !soundsCommitting(element.ariaLabel || element.textContent.trim() || (element.getAttribute('title') ?? ''));
}

/** The button across the top of a panel that opens. The panel is known by it, not by what it shows when open. */
function isTitleOf(row: Element, button: Element): boolean {
  const opens = button.matches(':is(button, [role=button])[aria-expanded]:not([aria-haspopup])');
  return opens && button.clientWidth * 2 > row.clientWidth;
}

/** Cells of one row look alike too, but unlike cards they are not built alike inside. */
export function isRepeated(element: Element): boolean {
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
