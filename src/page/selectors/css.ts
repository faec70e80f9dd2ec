import { type Complex, type Pseudo, parseCss } from './css-parser.js';
import { distance } from './layout.js';
import type { Query, Search } from './search.js';
import { hasVisibleBox, parentOf, type Root } from './tree.js';

export function cssQuery(source: string): Query {
  const list = parseCss(source);
  return (root, search) => new Matcher(search, root).all(list);
}

function usesScope({ pseudos, before }: Complex): boolean {
  return pseudos.some(({ kind }) => kind === 'scope') || (before !== undefined && usesScope(before.complex));
}

/** Matches from the right, as browsers do, but also out through shadow roots. Every compound must lie inside `root`. */
class Matcher {
  /** Without these, a long selector would try every choice of ancestors. */
  readonly #verdicts = new Map<Complex, Map<Element, boolean>>();
  readonly #lists = new Map<Complex[], Element[]>();

  constructor(
    private readonly search: Search,
    private readonly root: Root,
    private readonly scope: Root = root,
  ) {}

  all(list: Complex[]): Element[] {
    let found = this.#lists.get(list);
    if (!found) {
      found = list.flatMap((complex) => this.#around(complex).#find(complex));
      if (list.length > 1) found = this.search.tree.sorted(found);
      this.#lists.set(list, found);
    }
    return found;
  }

  /** A selector that names `:scope` can reach that element and its siblings. */
  #around(complex: Complex): Matcher {
    if (this.root !== this.scope || !(this.root instanceof Element) || !usesScope(complex)) return this;
    return new Matcher(this.search, parentOf(this.root) ?? document, this.scope);
  }

  #find(complex: Complex): Element[] {
    const [first] = complex.pseudos;
    const candidates =
      !complex.native && first?.kind === 'is'
        ? this.all(first.list)
        : this.search.tree.find(this.root, complex.native || '*');
    const found = candidates.filter((element) => this.#matches(element, complex));
    const layout = complex.pseudos.filter((pseudo) => pseudo.kind === 'layout').at(-1);
    if (!layout) return found;
    const measured = found.map((element) => ({ element, away: this.#distance(element, layout) }));
    return measured.sort((one, other) => one.away - other.away).map(({ element }) => element);
  }

  #matches(element: Element, complex: Complex): boolean {
    const verdicts = this.#verdicts.get(complex) ?? new Map<Element, boolean>();
    this.#verdicts.set(complex, verdicts);
    const verdict =
      verdicts.get(element) ??
      (element !== this.root &&
        element.matches(complex.native || '*') &&
        complex.pseudos.every((pseudo) => this.#meets(element, pseudo)) &&
        this.#follows(element, complex));
    verdicts.set(element, verdict);
    return verdict;
  }

  #follows(element: Element, { before }: Complex): boolean {
    if (!before) return true;
    const { combinator, complex } = before;
    const isSideways = combinator === '+' || combinator === '~';
    const next = (from: Element): Element | null | undefined =>
      isSideways ? from.previousElementSibling : parentOf(from);
    for (let other = next(element); other && other !== this.root; other = next(other)) {
      if (this.#matches(other, complex)) return true;
      if (combinator === '>' || combinator === '+') break;
    }
    return false;
  }

  #meets(element: Element, pseudo: Pseudo): boolean {
    const { texts } = this.search;
    switch (pseudo.kind) {
      case 'scope':
        return element === (this.scope instanceof Element ? this.scope : document.documentElement);
      case 'visible':
        return hasVisibleBox(element);
      case 'is':
      case 'not':
        return pseudo.list.some((each) => this.#around(each).#matches(element, each)) === (pseudo.kind === 'is');
      case 'has':
        return pseudo.list.some((each) => new Matcher(this.search, element).all([each]).length > 0);
      case 'text':
        return pseudo.smallest ? texts.isSmallest(element, pseudo.test) : texts.passes(element, pseudo.test);
      case 'nth-match':
        return this.all(pseudo.list)[pseudo.position - 1] === element;
      case 'layout':
        return this.#distance(element, pseudo) < Infinity;
    }
  }

  #distance(element: Element, { side, list, within }: Pseudo & { kind: 'layout' }): number {
    const box = element.getBoundingClientRect();
    return this.all(list)
      .filter((anchor) => anchor !== element)
      .reduce(
        (least, anchor) => Math.min(least, distance(side, box, anchor.getBoundingClientRect(), within)),
        Infinity,
      );
  }
}
