/** Finds the elements that style sheets tell apart from others with the same tags and classes all the way up. */

export interface SingledOut {
  /** The ids that selectors name. */
  ids: Set<string>;
  /** Those whose look a rule sets by their place, their state, their neighbours or their address. */
  elements: Set<Element>;
  /** A selector for all that can have a `::before` or `::after`. */
  hosts: string;
}

const BY_CIRCUMSTANCE =
  /[+~]|\[(href|title|id)\b|#[\w-]*\\|(?<![:\\]):(?!:|(root|is|where|not|link|visited|any-link|before|after)\b)/;
/** The properties that a look is made of, and those that can move or shrink an element out of sight. */
const TELLING =
  /^(--|color$|content$|background-color|font-size|display|flex-(direction|wrap)|content-visibility|cursor|position|overflow|clip|transform|scale|translate|zoom|rotate|text-indent|text-decoration-line|vertical-align|white-space|-webkit-text-(fill|stroke)|contain$|mask|filter|backface|opacity|margin-(left|right|inline)|(max-)?(width|height)|all$)/;

/** Matching more than this against each element takes longer than reading each element's style. */
const MOST_SELECTORS = 200;

const standsAlone = (selector: string): boolean => CSS.supports(`selector(:is(${selector}))`);

function hostOf(selector: string): string {
  return selector.replace(/(^|[\s>+~,])::(before|after)/g, '$1*').replace(/::(before|after)/g, '');
}

/** Undefined if that cannot be known, or not quickly. */
export function singledOut(): SingledOut | undefined {
  const ids = new Set<string>();
  const selectors = new Set<string>();
  const hosts = new Set(['q']);

  /** @param isConditional whether the rules depend on the size of a container */
  const scan = (rules: CSSRuleList, outer: string, isConditional: boolean): void => {
    for (const rule of rules) {
      const { selectorText, style, cssRules, styleSheet } = rule as Partial<CSSStyleRule & CSSImportRule>;
      if (rule instanceof CSSKeyframesRule || rule instanceof CSSPageRule) continue;
      const scope = rule instanceof CSSScopeRule ? `:is(${rule.start ?? '*'}, ${rule.end ?? ':root'})` : undefined;
      const selector = selectorText?.replace(/&|:scope\b/g, () => `:is(${outer || ':root'})`) ?? scope ?? outer;
      for (const id of selector.match(/(?<=#)[^\s.,:;#>+~()[\]{}]+/g) ?? []) ids.add(id);
      if (/::(before|after)/.test(selector) && (style?.content || style?.all)) hosts.add(hostOf(selector));
      if (style && selector && (isConditional || BY_CIRCUMSTANCE.test(selector))) {
        const telling = [...style].filter((name) => TELLING.test(name));
        const host = hostOf(selector);
        if (telling.length) selectors.add(host);
        if (telling.some((name) => name.startsWith('--'))) selectors.add(`:is(${host}) *`);
      }
      const inner = styleSheet?.cssRules ?? cssRules;
      if (inner?.length) scan(inner, selector, isConditional || !!scope || rule instanceof CSSContainerRule);
    }
  };

  try {
    for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) scan(sheet.cssRules, '', false);
    if (selectors.size > MOST_SELECTORS) return undefined;
    // The browser has quick ways to find one selector's matches, and none for a list.
    const elements = new Set([...selectors].flatMap((selector) => [...document.querySelectorAll(selector)]));
    const anyHost = [...hosts].join();
    return { ids, elements, hosts: hosts.size <= MOST_SELECTORS && [...hosts].every(standsAlone) ? anyHost : '*' };
  } catch {
    // A sheet from another origin throws when its rules are read, and so does a selector that cannot stand alone.
    return undefined;
  }
}
