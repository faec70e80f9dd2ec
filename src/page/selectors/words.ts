/** Finds elements by the words that a person sees. */

import { sheetOf } from '../see/fields/editor-text.js';
import { isListBox } from '../see/fields/values.js';
import type { Item, Line } from '../see/item.js';
import { Names } from '../see/names.js';
import { CELLS, CONTROLS, roleOf } from '../see/roles.js';
import type { Snapshotter } from '../see/snapshotter.js';
import type { Search } from './search.js';
import { containing, equalling, plainText, type TextTest } from './text.js';

/** What an app adds to a control's words: a colon, dots, a star, or its shortcut, as in `Edit [e]` or `Find (Ctrl+F)`. */
const DECORATION = /\s*([:*…]|\.{3}|[[(](\S|[^\s()[\]+]+\+[^\s()[\]]+)[\])])+$/;

export class Words {
  #lines: Line[] | undefined;

  constructor(
    private readonly sight: Snapshotter,
    private readonly search: Search,
    private readonly words: string,
  ) {}

  exact(): Element[] {
    return this.#shown(equalling(this.words));
  }

  /** Controls that go by another name, and show these words when the pointer rests on them. */
  tooltips(): Element[] {
    const test = equalling(this.words);
    return this.#items()
      .filter(({ role, element }) => CONTROLS.has(role) && test(plainText(element.getAttribute('title') ?? '')))
      .map(({ element }) => element);
  }

  partial(): Element[] {
    return this.#shown(containing(this.words));
  }

  /** What a field shows within itself: a line or a word of an editor, or an option of a list box. */
  inFields(): Element[] {
    const test = containing(this.words);
    return this.#items()
      .filter(({ element, writing }) => (writing ? test(plainText(writing.text)) : isListBox(element)))
      .flatMap(({ element }) => this.#smallest(this.search.tree.find(sheetOf(element) ?? element), test));
  }

  /** An icon's hidden caption stands for its control, if that goes by the same words. */
  hidden(): Element[] {
    const names = new Names(this.search.dom);
    const isNamed = (control: Element): boolean =>
      containing(this.words)(plainText(names.of(control, roleOf(control))));
    return this.#smallest(this.search.tree.find(document), equalling(this.words)).map((element) => {
      const control = element.closest('a[href], button');
      return control && isNamed(control) ? control : element;
    });
  }

  /** Controls by their name come before other text, so that a heading never hides the button of the same name. */
  #shown(test: TextTest): Element[] {
    const items = this.#items();
    const named = items.filter(({ name }) => name && test(plainText(name)));
    const controls = named.filter(({ role }) => CONTROLS.has(role) || role === 'clickable' || CELLS.has(role));
    const isDecorated = ({ role, name }: Item): boolean =>
      CONTROLS.has(role) && test(plainText(name.replace(DECORATION, '')));
    const best = controls.length ? controls : items.filter(isDecorated);
    if (best.length) return [...new Set(best.map(({ element }) => element))];
    const hasWords = containing(this.words);
    const texts = items
      .filter(({ role, value }) => !CONTROLS.has(role) && hasWords(plainText(value)))
      .flatMap(({ element }) => this.#smallest([element, ...this.search.tree.find(element)], test));
    return [...new Set([...named.map(({ element }) => element), ...texts])];
  }

  #items(): Item[] {
    this.#lines ??= document.documentElement ? this.sight.linesOf(document.documentElement) : [];
    return this.#lines.map(({ item }) => item);
  }

  #smallest(elements: Element[], test: TextTest): Element[] {
    return elements.filter((element) => this.search.texts.isSmallest(element, test));
  }
}
