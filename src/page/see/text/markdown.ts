import { FRAME_MARK, tidy } from '../../../protocol/text.js';
import { type Dom, isTextControl } from '../../dom.js';
import { drawnInCell, isLargeCanvas } from '../controls/drawings.js';
import { DrawnEditors, isTerminal } from '../fields/drawn-editors.js';
import { MARKS } from '../fields/editor-text.js';
import { isListBox, listBoxText, type Values } from '../fields/values.js';
import { overlaps } from '../paint/clip.js';
import type { Place } from '../paint/clips.js';
import { Painted } from '../paint/painted.js';
import { StyleCache } from '../paint/style-cache.js';
import { isUnrevealed } from '../paint/unrevealed.js';
import { headingLevel, roleOf } from '../roles.js';
import { CONTINUED, Columns } from './columns.js';
import { mathText } from './math.js';
import { SCRIPT_END, withScriptsMarked } from './scripts.js';

const SKIPPED = new Set(['head', 'script', 'style', 'noscript', 'template', 'defs', 'datalist']);
const UNREVEALED = '(Blank here; more may appear once scrolled to.)';
const CANVAS = '(A canvas; only a screenshot shows it.)';

const block = (text: string): string => (text.trim() ? `\n\n${text.trim()}\n\n` : '');
const indent = (text: string, by: string): string => text.trim().replace(/\n/g, `\n${by}`);

/** Marks each line, after any bullet or heading sign. */
function struckThrough(text: string): string {
  return text.replace(/^( *(?:(?:[-#>]+|\w+\.) )?)(\S(?:.*\S)?)/gm, '$1~~$2~~');
}

/** Writes what a person can read in an element as Markdown. */
export class Markdown {
  readonly #painted: Painted;
  readonly #editors: DrawnEditors;
  readonly #columns = new Columns();

  constructor(
    private readonly dom: Dom,
    private readonly values: Values,
  ) {
    this.#painted = new Painted(dom, new StyleCache(dom));
    this.#editors = new DrawnEditors(dom);
  }

  /** An element inside another of these is read with that one. */
  ofAll(roots: Element[]): string {
    const all = new Set(roots);
    const outermost = roots.filter((root) => !this.dom.lineage(root).some((each) => each !== root && all.has(each)));
    return outermost
      .map((root) => this.#of(root))
      .filter(Boolean)
      .join('\n\n');
  }

  #of(root: Element): string {
    // A term says little without the definition that follows it.
    const definition = root.closest('dt')?.nextElementSibling;
    const parts = definition?.localName === 'dd' ? [root.closest('dt') ?? root, definition] : [root];
    const text = parts.map((part) => this.#element(part, false)).join('');
    return withScriptsMarked(text)
      .replace(/(?<![ \t])[ \t]+\n/g, '\n')
      .replace(/\n{3,}/g, '\n\n')
      .replace(/(^\((?:Blank here|A canvas);.*)(\n\n\1)+/gm, '$1')
      .trim();
  }

  #inside(place: Place, verbatim: boolean): string {
    let text = '';
    for (const part of this.#painted.partsOf(place)) {
      if (part instanceof Element) text += this.#element(part, verbatim);
      else text += verbatim || place.look.keepsLines ? part : part.replace(/\s+/g, ' ');
    }
    return text;
  }

  #element(element: Element, verbatim: boolean): string {
    const tag = element.localName;
    const sheet = this.#editors.sheetFor(element) ?? element;
    const hidden = this.#editors.fields.get(sheet);
    if (hidden && this.#painted.shows(sheet)) {
      const isOnCanvas = isTerminal(hidden) && [...sheet.querySelectorAll('canvas')].some(isLargeCanvas);
      return `\n\n${this.values.written(hidden)?.text || (isOnCanvas ? CANVAS : '')}\n\n`;
    }
    if (SKIPPED.has(tag)) return '';
    const place = this.#painted.clips.of(element);
    const { look } = place;
    if (look.display === 'none') return '';
    if (tag === 'br') return '\n';
    if (!(look.isVisible && overlaps(look.rect, place.own)) && !this.#painted.shows(element)) {
      const isBlank = isUnrevealed(element, look) && place.parent && overlaps(look.rect, place.parent.inner);
      return isBlank ? block(UNREVEALED) : look.display === 'inline' && element.firstChild ? ' ' : '';
    }
    const text = this.#shown(place, verbatim);
    if (verbatim || !text.trim()) return text;
    const struck = look.isStruck && !text.includes('~~') ? struckThrough(text) : text;
    if (look.display !== 'inline') return struck;
    const gap = look.isSpaced && !/^\s/.test(struck) ? ' ' : look.isPadded ? SCRIPT_END : '';
    return gap + (look.script ? look.script + struck + SCRIPT_END : struck) + gap;
  }

  #shown(place: Place, verbatim: boolean): string {
    const { element, look } = place;
    const tag = element.localName;
    if (tag === 'math') return ` ${mathText(element, this.#painted)} `;
    if (tag === 'hr') return block('---');
    const frameId = this.dom.frameIds.get(element);
    if (frameId) return block(FRAME_MARK + frameId + FRAME_MARK);
    const written = element.matches('textarea, [contenteditable]') && this.values.written(element)?.text;
    if (written) return written.includes('\n') ? `\n\n${written}\n\n` : ` ${written} `;
    if (isListBox(element)) return block(listBoxText(element));
    if (isLargeCanvas(element)) return block(CANVAS) + this.#inside(place, verbatim);
    if (isTextControl(element) || tag === 'select') return ` ${this.values.shown(element)} `;
    if (element instanceof HTMLImageElement) return element.alt && `![${tidy(element.alt)}]`;
    if (tag === 'pre') return block(`\`\`\`\n${this.#inside(place, true).trimEnd()}\n\`\`\``);
    if (element instanceof HTMLTableElement && !element.querySelector('table')) return this.#table(element);
    const inside = this.#inside(place, verbatim);
    const isWordless = !inside.trim() && element.firstElementChild && element.matches('[role=cell], [role=gridcell]');
    const text = isWordless ? drawnInCell(element, this.#painted) : inside;
    if (verbatim || !text.trim()) return text;
    if (tag === 'code' && !text.includes('\n')) return `\`${text}\``;
    if (element instanceof HTMLAnchorElement && /^https?:/.test(element.href) && !text.includes('\n')) {
      return `[${text.trim()}](${element.getAttribute('href')?.replace(/[\s)]/g, encodeURIComponent)})`;
    }
    const mark = MARKS.get(tag);
    if (mark) return text.replace(/\S(.*\S)?/s, (words) => mark + words + mark);
    if (tag !== 'form' && roleOf(element) === 'heading')
      return block(`${'#'.repeat(Math.min(6, headingLevel(element)))} ${tidy(text)}`);
    if (tag === 'blockquote') return block(`> ${indent(text, '> ')}`);
    if (tag === 'li') {
      return `\n${this.#painted.generated.counters.markerOf(element, look) || '-'} ${indent(text.replace(/\n{2,}/g, '\n'), '  ')}`;
    }
    if (tag === 'text' || tag === 'svg') return ` ${text} `;
    if (/^(inline|contents|ruby)$/.test(look.display)) return text;
    return /^(inline|ruby)/.test(look.display) ? ` ${text} ` : block(text);
  }

  #table(table: HTMLTableElement): string {
    const textOf = (cell: Element): string =>
      (tidy(this.#element(cell, false)) || drawnInCell(cell, this.#painted)).replaceAll('|', '\\|');
    const cellsOf = (row: HTMLTableRowElement): string[] =>
      this.#columns.of(row)?.map((slot) => (slot === 'continued' ? CONTINUED : textOf(slot.cell))) ??
      [...row.cells].filter((cell) => getComputedStyle(cell).display !== 'none').map(textOf);
    const rows = [...table.rows].filter((row) => this.#painted.shows(row)).map(cellsOf);
    rows.splice(1, 0, rows[0]?.map(() => '---') ?? []);
    const caption = table.caption ? this.#element(table.caption, false) : '';
    return caption + block(rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
  }
}
