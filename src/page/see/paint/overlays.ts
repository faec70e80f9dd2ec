/** Finds what is drawn over the viewport from anywhere in the document, without reading every element's style. */
import type { Dom } from '../../dom.js';

/** Each selector costs a pass over the document. */
const MOST_SELECTORS = 40;

function fixedSelectors(rules: CSSRuleList): string[] {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSStyleRule)
      return rule.style.position === 'fixed' && !rule.selectorText.includes('::') ? rule.selectorText : [];
    return rule instanceof CSSGroupingRule ? fixedSelectors(rule.cssRules) : [];
  });
}

export class Overlays {
  readonly #sheets = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();

  constructor(private readonly dom: Dom) {}

  /** The top layer and the elements that may be fixed. */
  all(): Element[] {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
    const selectors = [...new Set(sheets.flatMap((sheet) => this.#selectorsOf(sheet)))].slice(-MOST_SELECTORS);
    return [
      ...selectors.flatMap((selector) => [...document.querySelectorAll(selector)]),
      ...this.dom.all('dialog:modal', '[popover]:popover-open', '[style*=fixed]'),
      ...(document.fullscreenElement ? this.dom.all(':fullscreen') : []),
    ];
  }

  #selectorsOf(sheet: CSSStyleSheet): string[] {
    try {
      const known = this.#sheets.get(sheet);
      if (known?.rules === sheet.cssRules.length) return known.selectors;
      const selectors = fixedSelectors(sheet.cssRules).filter((selector) => CSS.supports(`selector(:is(${selector}))`));
      this.#sheets.set(sheet, { rules: sheet.cssRules.length, selectors });
      return selectors;
    } catch {
      // A sheet from another origin throws when its rules are read. The band's own search covers the usual places.
      return [];
    }
  }
}
