/** Finds the elements for a selector: CSS, a Playwright selector, or visible text. */
import { quote } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import { Refusal } from '../refusal.js';
import type { Snapshotter } from '../see/snapshotter.js';
import { chainQuery, splitChain } from './chain.js';
import { ENGINES } from './engines.js';
import { readsAsCss, readsAsSelector } from './guess.js';
import { Search } from './search.js';
import { Words } from './words.js';

export class Selectors {
  constructor(
    private readonly dom: Dom,
    private readonly sight: Snapshotter,
  ) {}

  /** Refuses a selector that it does not understand. `asShown` is described at `Search`. */
  all(selector: string, asShown = false): Element[] {
    const source = selector.trim();
    const search = new Search(this.dom, asShown);
    const words = new Words(this.sight, search, source);
    const parts = splitChain(source);
    const namesEngine = parts.some(({ engine = '' }) => ENGINES.has(engine) || /^(nth|visible)$/.test(engine));
    const asText = (asCss: () => Element[]): Element[] =>
      // A hidden "Delete" is what is meant, not the "Delete all" that happens to be on show.
      firstFound(
        () => words.exact(),
        asCss,
        () => words.hidden(),
        () => words.partial(),
      );
    try {
      const query = chainQuery(parts);
      const find = (): Element[] => query(document, search);
      if (namesEngine) return find();
      if (readsAsCss(source)) return firstFound(find, () => words.exact());
      // A capitalised word such as `Details` is meant as text, although CSS would take it for a tag.
      return asText(/^[A-Z][a-z]/.test(source) ? () => [] : find);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      if (!namesEngine && !readsAsSelector(source)) return asText(() => []);
      const exact = namesEngine ? [] : words.exact();
      if (exact.length) return exact;
      const hint = namesEngine ? undefined : `If it is text, write text=${quote(source)}.`;
      throw new Refusal('BAD_INPUT', `${quote(selector)} is not a valid selector: ${error.message}.`, hint);
    }
  }
}

function firstFound(...ways: (() => Element[])[]): Element[] {
  for (const way of ways) {
    const found = way();
    if (found.length) return found;
  }
  return [];
}
