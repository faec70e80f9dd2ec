/** The text of a text area or an editor as it is laid out: its lines, their formatting, and where the caret is. */
import { isEditor } from '../../dom.js';
import { hidesContent, TextVisibility } from '../paint/visibility.js';
import { drawnEditorOf, drawnWriting } from './drawn-editors.js';

export interface Writing {
  text: string;
  caret: number;
  selected: string;
  /** Whether the editor draws only some of its lines. */
  isPartial: boolean;
  /** The part to print, where the rest is known already. */
  excerpt?: string;
}

export const MARKS = new Map(Object.entries({ b: '**', strong: '**', i: '*', em: '*', del: '~~', s: '~~' }));
/** An empty block this tall holds the place of lines that are not drawn. */
const GAP_PX = 100;

/** For the hidden field of an editor that draws its own text: the box that a person sees. */
export function sheetOf(element: Element): Element | undefined {
  return drawnEditorOf(element)?.sheet;
}

export function writingIn(element: Element): Writing | undefined {
  const drawn = drawnEditorOf(element);
  if (drawn) return drawnWriting(element, drawn);
  if (element instanceof HTMLTextAreaElement) {
    const { value, selectionStart, selectionEnd } = element;
    const hasFocus = element.matches(':focus');
    const selected = hasFocus ? value.slice(selectionStart, selectionEnd) : '';
    return { text: value, caret: hasFocus ? selectionEnd : 0, selected, isPartial: false };
  }
  return isEditor(element) ? new Writer().of(element) : undefined;
}

/** Some lists draw their own markers, so the tag does not tell. */
function bulletOf(item: Element): string {
  const { listStyleType } = getComputedStyle(item);
  if (listStyleType !== 'none') return /^(disc|circle|square|")/.test(listStyleType) ? '-' : '1.';
  const counts = (each: Element | null): boolean =>
    each !== null && getComputedStyle(each, '::before').content.includes('counter');
  return counts(item) || counts(item.firstElementChild) ? '1.' : '-';
}

/** Writes a line for each line on the screen, with Markdown's marks. */
class Writer {
  readonly #ink = new TextVisibility();
  readonly #selection = getSelection();
  #text = '';
  #caret = 0;
  #isPartial = false;
  /** What the next line starts with, or undefined in the middle of one. */
  #lead: string | undefined = '';

  of(editor: Element): Writing {
    this.#content(editor, getComputedStyle(editor), '');
    const selected = editor.contains(this.#selection?.anchorNode ?? null) ? String(this.#selection) : '';
    const text = this.#text.slice(1).replace(/(?<=\S) $/, '');
    return { text, caret: Math.max(0, this.#caret - 1), selected, isPartial: this.#isPartial };
  }

  #put(text: string): void {
    this.#text += this.#lead === undefined ? text : `\n${this.#lead}${text}`;
    this.#lead = undefined;
  }

  #content(element: Element, style: CSSStyleDeclaration, indent: string): void {
    const { focusNode, focusOffset = 0 } = this.#selection ?? {};
    for (const [index, child] of element.childNodes.entries()) {
      if (child instanceof Element) this.#element(child, indent);
      else if (child instanceof Text && this.#ink.shows(element, style)) {
        const data = child.data.replace(/[\u200b\ufeff]/g, '');
        const words = style.whiteSpaceCollapse === 'collapse' ? data.replace(/[ \t\n]+/g, ' ') : data;
        const isLineStart = this.#lead !== undefined && style.whiteSpaceCollapse === 'collapse';
        const drawn = isLineStart ? words.replace(/^ /, '') : words;
        if (drawn) this.#put(drawn.replaceAll('\u00a0', ' '));
        if (child === focusNode) this.#caret = this.#text.length - Math.max(0, drawn.length - focusOffset);
      }
      if (element === focusNode && index < Math.max(1, focusOffset)) this.#caret = this.#text.length;
    }
  }

  #element(element: Element, indent: string): void {
    const style = getComputedStyle(element);
    const tag = element.localName;
    if (hidesContent(style) || element.matches('[aria-hidden=true][contenteditable=false]')) return;
    if (element instanceof HTMLImageElement) return void (element.alt && this.#put(`![${element.alt}]`));
    if (tag === 'br') {
      this.#put('');
      this.#lead = indent;
    } else if (style.display === 'table-cell') {
      this.#put(`${element.previousElementSibling ? ' | ' : ''}${(element as HTMLElement).innerText.trim()}`);
    } else if (style.display.startsWith('inline') || style.display === 'contents') this.#inline(element, style, indent);
    else if (element.firstChild) this.#block(element, style, indent);
    else if (tag === 'hr' || (tag === 'div' && element.clientHeight > GAP_PX)) {
      this.#isPartial ||= tag === 'div';
      this.#lead ??= indent;
      this.#put(tag === 'hr' ? '---' : '…');
      this.#lead = indent;
    }
  }

  #inline(element: Element, style: CSSStyleDeclaration, indent: string): void {
    const href = element.localName === 'a' && element.getAttribute('href');
    const mark = element.textContent.trim() ? MARKS.get(element.localName) : undefined;
    if (href || mark) this.#put(mark ?? '[');
    this.#content(element, style, indent);
    if (href || mark) this.#text += mark ?? `](${href})`;
  }

  #block(element: Element, style: CSSStyleDeclaration, indent: string): void {
    const tag = element.localName;
    const level = Number(/^h([1-6])$/.exec(tag)?.[1] ?? 0);
    const marker = tag === 'li' ? bulletOf(element) : tag === 'blockquote' ? '>' : '#'.repeat(level);
    this.#lead = (this.#lead ?? indent) + (marker && `${marker} `);
    this.#content(element, style, indent + (tag === 'li' ? '  ' : tag === 'blockquote' ? '> ' : ''));
    this.#lead = indent;
  }
}
