/** Finds the elements for a selector: CSS, a Playwright selector, or visible text. */

import type { Reading } from '../../protocol/locator.js';
import { quote } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import { Refusal } from '../refusal.js';
import type { Snapshotter } from '../see/snapshotter.js';
import { chainQuery, splitChain } from './chain.js';
import { ENGINES } from './engines.js';
import { readsAsCss, readsAsSelector } from './guess.js';
import { Search } from './search.js';
import { Words } from './words.js';

export interface Matches {
  elements: Element[];
  /** A ref has none. */
  reading?: Reading;
}

export class Selectors {
  constructor(
    private readonly dom: Dom,
    private readonly sight: Snapshotter,
  ) {}

  all(selector: string, asShown = false): Element[] {
    return this.read(selector, asShown).elements;
  }

  /** Refuses a selector that it does not understand. `asShown` is described at `Search`. */
  read(selector: string, asShown = false): Matches {
    const source = selector.trim();
    const search = new Search(this.dom, asShown);
    const words = new Words(this.sight, search, source);
    const parts = splitChain(source);
    const namesEngine = parts.some(({ engine = '' }) => ENGINES.has(engine) || /^(nth|visible)$/.test(engine));
    const text = (elements: Element[]): Matches => ({ elements, reading: 'text' });
    const asText = (asCss?: () => Matches): Matches =>
      // A hidden "Delete" is what is meant, not the "Delete all" that happens to be on show.
      firstFound(asCss ? 'either' : 'text', [
        () => text(words.exact()),
        asCss,
        () => text(words.hidden()),
        () => text(words.tooltips()),
        () => text(words.partial()),
        () => text(words.inFields()),
      ]);
    try {
      const query = chainQuery(parts);
      const find = (): Matches => ({ elements: query(document, search), reading: 'selector' });
      if (namesEngine) return find();
      if (readsAsCss(source)) return firstFound('selector', [find, () => text(words.exact())]);
      // A capitalised word such as `Details` is meant as text, although CSS would take it for a tag.
      return asText(/^[A-Z][a-z]/.test(source) ? undefined : find);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      if (!namesEngine && !readsAsSelector(source)) return asText();
      const exact = namesEngine ? [] : words.exact();
      if (exact.length) return text(exact);
      const hint = namesEngine ? undefined : `If it is text, write text=${quote(source)}.`;
      throw new Refusal('BAD_INPUT', `${quote(selector)} is not a valid selector: ${error.message}.`, hint);
    }
  }
}

function firstFound(otherwise: Reading, ways: ((() => Matches) | undefined)[]): Matches {
  for (const way of ways) {
    const found = way?.();
    if (found?.elements.length) return found;
  }
  return { elements: [], reading: otherwise };
}
