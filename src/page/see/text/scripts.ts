/** Keeps raised and lowered digits apart from those beside them: `$19^99`, not `$1999`. */

/** Noncharacters, which no text holds. They stand around a superscript or subscript until its neighbours are known. */
const RAISED = '\ufdd0';
const LOWERED = '\ufdd1';
/** It also parts any digits on its two sides. */
export const SCRIPT_END = '\ufdd2';

export type Script = typeof RAISED | typeof LOWERED | '';

export function scriptOf(element: Element, style: CSSStyleDeclaration): Script {
  const { verticalAlign } = style;
  if (verticalAlign === 'super') return RAISED;
  if (verticalAlign === 'sub') return LOWERED;
  const shift = style.position === 'relative' ? -Number.parseFloat(style.top) : 0;
  const rise = verticalAlign.endsWith('top') ? 1 : shift + (Number.parseFloat(verticalAlign) || 0);
  const parent = rise && element.parentElement;
  if (!parent || Number.parseFloat(style.fontSize) >= Number.parseFloat(getComputedStyle(parent).fontSize)) return '';
  return rise > 0 ? RAISED : LOWERED;
}

/** Writes `^` or `_` where a reader would otherwise see another number. `1st` and `H2O` stay as they are. */
export function withScriptsMarked(text: string): string {
  if (!text.includes(SCRIPT_END)) return text;
  return text
    .replace(/(?<=\d\ufdd2+)(?=\d)(?<!\p{L}\ufdd1\d+\ufdd2+)/gu, ' ')
    .replace(/(?<=\S)\ufdd0(?=\[?[-+−]?\d+(?!\d*\]($|[^(])))|(?<=\d)\ufdd0(?!st|nd|rd|th|er?\ufdd2)(?=[a-z(])/g, '^')
    .replace(/(?<=\d)\ufdd1(?=\d)/g, '_')
    .replace(/[\ufdd0-\ufdd2]/g, '');
}
