import { tidy } from '../../protocol/text.js';
import { type Dom, isTextControl, type Pseudo } from '../dom.js';
import { DrawnEditors } from './drawn-editors.js';
import { GeneratedContent, runsOn } from './generated.js';
import { Looks } from './looks.js';
import { headingLevel, roleOf } from './roles.js';
import type { Values } from './values.js';
import {
  hidesContent,
  Ink,
  isClippedAway,
  isOffThePage,
  isOutdented,
  isOutside,
  isScaledOrClippedAway,
  pageClip,
  skipsContent,
} from './visibility.js';
import { bulletOf, MARKS } from './writing.js';

const SKIPPED = new Set(['head', 'script', 'style', 'noscript', 'template', 'svg', 'iframe']);

const block = (text: string): string => (text.trim() ? `\n\n${text.trim()}\n\n` : '');
const indent = (text: string, by: string): string => text.trim().replace(/\n/g, `\n${by}`);

/** Writes what a person can read in an element as Markdown. */
export class Markdown {
  readonly #ink = new Ink();
  readonly #page = pageClip();
  readonly #looks = new Looks();
  readonly #generated: GeneratedContent;
  readonly #editors: DrawnEditors;

  constructor(
    private readonly dom: Dom,
    private readonly values: Values,
  ) {
    this.#generated = new GeneratedContent(dom);
    this.#editors = new DrawnEditors(dom);
  }

  of(root: Element): string {
    // A term says little without the definition that follows it.
    const definition = root.closest('dt')?.nextElementSibling;
    const parts = definition?.localName === 'dd' ? [root.closest('dt') ?? root, definition] : [root];
    const text = parts.map((part) => this.#element(part, false)).join('');
    return text
      .replace(/[ \t]+\n/g, '\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim();
  }

  #inside(element: Element, style: CSSStyleDeclaration, verbatim: boolean): string {
    if (skipsContent(style)) return '';
    let text = this.#pseudo(element, '::before');
    let inked: boolean | undefined;
    const isShut = element instanceof HTMLDetailsElement && !element.open;
    for (const child of this.dom.childrenOf(element)) {
      if (isShut && child.nodeName !== 'SUMMARY') continue;
      if (child instanceof Element) text += this.#element(child, verbatim);
      else if (child instanceof Text) {
        inked ??= this.#ink.shows(element, style);
        if (!inked || (isOutdented(style) && isOffThePage(child))) continue;
        text += verbatim ? child.data : child.data.replace(/\s+/g, ' ');
      }
    }
    return text + this.#pseudo(element, '::after');
  }

  #pseudo(element: Element, pseudo: Pseudo): string {
    const generated = this.#generated.of(element, pseudo);
    if (!generated || !this.#looks.showsGenerated(element, generated)) return '';
    return runsOn(generated.style) ? generated.text : ` ${generated.text} `;
  }

  #isHidden(element: Element, style: CSSStyleDeclaration): boolean {
    if (SKIPPED.has(element.localName) || hidesContent(style)) return true;
    const rect = element.getBoundingClientRect();
    const isShut = style.overflow !== 'visible' && element !== document.body && Math.min(rect.width, rect.height) <= 1;
    const isAway = style.position === 'absolute' && rect.height > 0 && isOutside(rect, this.#page);
    return isShut || isAway || isClippedAway(style) || isScaledOrClippedAway(rect, style);
  }

  #element(element: Element, verbatim: boolean): string {
    const hidden = this.#editors.fields.get(this.#editors.sheetFor(element) ?? element);
    if (hidden) return `\n\n${this.values.written(hidden)?.text ?? ''}\n\n`;
    const style = getComputedStyle(element);
    if (this.#isHidden(element, style)) return '';
    const tag = element.localName;
    if (tag === 'br') return '\n';
    if (tag === 'hr') return block('---');
    const written = element.matches('textarea, [contenteditable]') && this.values.written(element)?.text;
    if (written) return written.includes('\n') ? `\n\n${written}\n\n` : ` ${written} `;
    if (isTextControl(element) || tag === 'select') return ` ${this.values.shown(element)} `;
    if (element instanceof HTMLImageElement) return element.alt && `![${tidy(element.alt)}]`;
    if (tag === 'pre') return block(`\`\`\`\n${this.#inside(element, style, true).trimEnd()}\n\`\`\``);
    if (element instanceof HTMLTableElement && !element.querySelector('table')) return this.#table(element);
    const text = this.#inside(element, style, verbatim);
    if (verbatim || !text.trim()) return text;
    if (tag === 'code') return `\`${text}\``;
    if (element instanceof HTMLAnchorElement && /^https?:/.test(element.href) && !text.includes('\n')) {
      return `[${text.trim()}](${element.getAttribute('href')?.replace(/[\s)]/g, encodeURIComponent)})`;
    }
    const mark = MARKS.get(tag);
    if (mark) return text.replace(/\S(.*\S)?/s, (words) => mark + words + mark);
    if (tag !== 'form' && roleOf(element) === 'heading')
      return block(`${'#'.repeat(Math.min(6, headingLevel(element)))} ${tidy(text)}`);
    if (tag === 'blockquote') return block(`> ${indent(text, '> ')}`);
    if (tag === 'li') {
      return `\n${bulletOf(element)} ${indent(text.replace(/\n{2,}/g, '\n'), '  ')}`;
    }
    if (style.display === 'inline' || style.display === 'contents') return text;
    return style.display.startsWith('inline') ? ` ${text} ` : block(text);
  }

  #table(table: HTMLTableElement): string {
    const rows = [...table.rows]
      .filter((row) => row.checkVisibility({ opacityProperty: true }))
      .map((row) => [...row.cells].map((cell) => tidy(this.#element(cell, false)).replaceAll('|', '\\|')));
    rows.splice(1, 0, rows[0]?.map(() => '---') ?? []);
    const caption = table.caption ? this.#element(table.caption, false) : '';
    return caption + block(rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
  }
}
