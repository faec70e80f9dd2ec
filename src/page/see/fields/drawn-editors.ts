/** Code editors and terminals take their keys in a hidden field, and draw the text themselves. */
import type { Dom } from '../../dom.js';
import type { Writing } from './editor-text.js';

export interface DrawnEditor {
  /** The box that a person sees as the editor. */
  sheet: Element;
  /** The part of it that shows the text. */
  lines: Element;
}

const SHEET_DEPTH = 4;
const LINES_DEPTH = 5;
const SHOWN = { opacityProperty: true, visibilityProperty: true };
const OTHER_FIELDS = 'input, select, textarea:not([aria-hidden=true]), [contenteditable]';

function isSliver(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width <= 2 || height <= 2;
}

/** Whether an element takes keys but shows nothing of them itself. */
export function isHiddenField(element: Element): boolean {
  if (!(element instanceof HTMLTextAreaElement))
    return !element.firstChild && Boolean((element as { editContext?: unknown }).editContext);
  const { parentElement: parent } = element;
  if (!parent || element.ariaHidden === 'true' || !element.checkVisibility({ visibilityProperty: true })) return false;
  const { position, opacity, zIndex } = getComputedStyle(element);
  if (position === 'static') return false;
  const isClipped = isSliver(parent) && getComputedStyle(parent).overflow !== 'visible';
  return opacity === '0' || Number(zIndex) < 0 || isSliver(element) || isClipped;
}

export function drawnEditorOf(field: Element): DrawnEditor | undefined {
  if (!isHiddenField(field)) return undefined;
  let sheet = field.parentElement;
  for (let depth = 0; sheet && depth < SHEET_DEPTH && !sheet.matches('body, form'); depth++) {
    const lines = isSliver(sheet) ? undefined : linesIn(sheet, field);
    if (lines) return { sheet, lines };
    sheet = sheet.parentElement;
  }
  // An `EditContext` has no other use than an editor.
  const parent = field instanceof HTMLTextAreaElement ? null : field.parentElement;
  return parent && parent !== document.body ? { sheet: parent, lines: parent } : undefined;
}

/** The outermost wide area over which the pointer offers to type. */
function linesIn(sheet: Element, field: Element): Element | undefined {
  const isLines = (element: Element): boolean =>
    getComputedStyle(element).cursor === 'text' &&
    !element.matches(`label, textarea, ${OTHER_FIELDS}`) &&
    element.getBoundingClientRect().width >= sheet.getBoundingClientRect().width / 3 &&
    [...element.querySelectorAll(OTHER_FIELDS)].every((other) => other === field || !other.checkVisibility(SHOWN));
  let level = [sheet];
  for (let depth = 0; depth < LINES_DEPTH; depth++) {
    const found = level.find(isLines);
    if (found) return found;
    const others = level.filter((element) => getComputedStyle(element).cursor !== 'text');
    level = others.flatMap((element) => [...element.children]).filter((element) => element !== field);
  }
  return undefined;
}

/** A terminal's text is output, which keys can add to but never replace. Its field holds one line, or is named so. */
export function isTerminal(field: Element): boolean {
  const isNamed = /\bterminal (input|\d)/i.test(field.ariaLabel ?? '');
  return field instanceof HTMLTextAreaElement && (isNamed || (field.ariaMultiLine === 'false' && isHiddenField(field)));
}

/** The hidden field of the editor that an element is part of. */
export function fieldDrawnBy(dom: Dom, element: Element): Element | undefined {
  return hiddenFields(dom).find((field) => drawnEditorOf(field)?.sheet.contains(element));
}

function hiddenFields(dom: Dom): Element[] {
  return dom.all('textarea', '[role=textbox]').filter(isHiddenField);
}

/** For one walk: where each editor is listed as a textbox, and the parts that this textbox stands for. */
export class DrawnEditors {
  readonly fields = new Map<Element, Element>();
  readonly parts = new Set<Element>();

  constructor(dom: Dom) {
    for (const field of hiddenFields(dom)) {
      const editor = drawnEditorOf(field);
      if (editor) this.#add(field, editor);
    }
  }

  /** A walk of a part that is left out shows its editor instead. */
  sheetFor(part: Element): Element | undefined {
    return this.parts.has(part) ? [...this.fields.keys()].findLast((sheet) => sheet.contains(part)) : undefined;
  }

  #add(field: Element, { sheet, lines }: DrawnEditor): void {
    this.fields.set(sheet, field);
    this.parts.add(field);
    for (const part of sheet.querySelectorAll('[aria-hidden=true]')) if (!part.textContent) this.parts.add(part);
    if (lines.querySelector('canvas, a[href], button')) return;
    for (const part of lines === sheet ? sheet.children : [lines]) this.parts.add(part);
  }
}

interface Row {
  text: string;
  box: DOMRect;
}

/** Editors reuse their rows as they scroll, so the order is that on the screen. */
function rowsOf(lines: Element): Row[] {
  const { cursor } = getComputedStyle(lines);
  const rows = new Map<Element, Row>();
  const walker = document.createTreeWalker(lines, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    let block = node.parentElement;
    if (!block?.checkVisibility(SHOWN) || block instanceof HTMLTextAreaElement) continue;
    while (block.parentElement && getComputedStyle(block).display.startsWith('inline')) block = block.parentElement;
    // Line numbers have a pointer of their own.
    if (getComputedStyle(block).cursor !== cursor) continue;
    const row = rows.get(block) ?? { text: '', box: block.getBoundingClientRect() };
    row.text += (node as Text).data.replace(/[\u200b\u200c\ufeff]/g, '').replaceAll('\u00a0', ' ');
    rows.set(block, row);
  }
  return [...rows.values()].filter(({ text, box }) => text.trim() && box.height).sort((a, b) => a.box.top - b.box.top);
}

export function drawnWriting(field: Element, { sheet, lines }: DrawnEditor): Writing {
  const rows = rowsOf(lines);
  const lineHeight = Math.min(...rows.map(({ box }) => box.height));
  // The field follows the caret, so that an input method's popup opens in the right place.
  const caretTop = field.getBoundingClientRect().top;
  let text = '';
  let caret = 0;
  for (const [index, { text: words, box }] of rows.entries()) {
    const above = rows[index - 1]?.box;
    if (above) text += '\n'.repeat(1 + Math.max(0, Math.round((box.top - above.bottom) / lineHeight)));
    text += words.trimEnd();
    if (box.top <= caretTop + 1) caret = text.length;
  }
  const top = rows[0]?.box.top ?? 0;
  const bottom = rows.at(-1)?.box.bottom ?? 0;
  const isFull = bottom - top > sheet.clientHeight - 2 * lineHeight;
  const isScrolled = top - lines.getBoundingClientRect().top > lineHeight * 0.9;
  return { text, caret, selected: '', isPartial: rows.length > 0 && (isFull || isScrolled) };
}
