/** Words for a change of attributes, if it can have changed how an element looks. */
import { shorten } from '../../protocol/text.js';
import type { Dom } from '../dom.js';

/** What scripts set in place of `:hover` and `:focus`. */
const POINTER_STATE = /hover|focus|ripple/i;
const UNPAINTED_PROPERTY =
  /^(-webkit-)?(cursor|user-select|pointer-events|touch-action|will-change|transition|outline)/;
const DRAWN_ATTRIBUTE = /^(hidden|width|height|dir|colspan|rowspan)$/;
const UNDRAWN_SVG_ATTRIBUTE = /^(data-|aria-|id$|role$|tabindex$)/;
const WORDS_SHOWN = 4;

export class Restyles {
  readonly #selectors = new WeakMap<CSSStyleSheet, { count: number; text: string }>();

  constructor(private readonly dom: Dom) {}

  /** @param before the earlier value of each attribute that was set */
  describe(element: Element, before: Map<string, string | null>): string {
    const words = [...before].flatMap(([name, old]) => {
      const value = element.getAttribute(name);
      if (value === old) return [];
      if (name === 'class') return this.#classWords(element, old ?? '', value ?? '');
      if (name === 'style') return styleWords(old ?? '', value ?? '');
      if (!this.#isDrawn(element, name)) return [];
      return [value === null ? `-${name}` : value ? `${name}=${shorten(value, 40)}` : `+${name}`];
    });
    return [...words.slice(0, WORDS_SHOWN), ...(words.length > WORDS_SHOWN ? ['…'] : [])].join(' ');
  }

  #classWords(element: Element, old: string, value: string): string[] {
    const before = old.split(/\s+/);
    const after = value.split(/\s+/);
    const only = (names: string[], others: string[]): string[] =>
      names.filter(
        (name) =>
          name &&
          !others.includes(name) &&
          !POINTER_STATE.test(name) &&
          this.#isSelected(element, `.${CSS.escape(name)}`),
      );
    return [
      ...only(after, before).map((name) => `+${shorten(name, 40)}`),
      ...only(before, after).map((name) => `-${shorten(name, 40)}`),
    ];
  }

  #isDrawn(element: Element, name: string): boolean {
    // A field's `value` attribute may mirror a password.
    if (POINTER_STATE.test(name) || (name === 'value' && element.localName === 'input')) return false;
    if (DRAWN_ATTRIBUTE.test(name) || (element instanceof SVGElement && !UNDRAWN_SVG_ATTRIBUTE.test(name))) return true;
    return this.#isSelected(element, `[${name}`);
  }

  /** Whether any rule that can reach the element has this piece of a selector. */
  #isSelected(element: Element, piece: string): boolean {
    const roots = [element.getRootNode() as Document | ShadowRoot, this.dom.shadowOf(element) ?? []].flat();
    const sheets = roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
    const pattern = new RegExp(`${RegExp.escape(piece)}(?![\\w-])${piece.startsWith('.') ? '|\\[class' : ''}`);
    try {
      return sheets.some((sheet) => pattern.test(this.#selectorsOf(sheet)));
    } catch {
      // A sheet from another origin throws when its rules are read, and may hold any selector.
      return true;
    }
  }

  #selectorsOf(sheet: CSSStyleSheet): string {
    const known = this.#selectors.get(sheet);
    if (known?.count === sheet.cssRules.length) return known.text;
    const text = selectorsIn(sheet.cssRules);
    this.#selectors.set(sheet, { count: sheet.cssRules.length, text });
    return text;
  }
}

function selectorsIn(rules: CSSRuleList | undefined): string {
  let text = '';
  for (const rule of rules ?? []) {
    if (rule instanceof CSSStyleRule) text += `${rule.selectorText},`;
    if (rule instanceof CSSImportRule) text += selectorsIn(rule.styleSheet?.cssRules);
    else text += selectorsIn((rule as Partial<CSSGroupingRule>).cssRules);
  }
  return text;
}

function styleWords(old: string, value: string): string[] {
  const before = declarations(old);
  const after = declarations(value);
  const set = [...after].filter(([name, each]) => before.get(name) !== each);
  const unset = [...before.keys()].filter((name) => !after.has(name));
  return [...set.map(([name, each]) => `${name}:${shorten(each, 40)}`), ...unset.map((name) => `-${name}`)];
}

function declarations(style: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const [, name = '', value = ''] of style.matchAll(/(?:^|;)\s*([\w-]+)\s*:([^;]*)/g))
    if (!UNPAINTED_PROPERTY.test(name)) found.set(name, value.trim());
  return found;
}
