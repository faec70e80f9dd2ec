/** Works out the numbers that style sheets draw, which the browser does not give to scripts. */
import type { Dom, Pseudo } from '../../dom.js';

interface Counter {
  value: number;
  /** The element at whose end it ceases. */
  within: Element | undefined;
}

/** Counting reads the style of all that comes before a number. Past this many elements a number is given as `#`. */
const MOST_ELEMENTS = 5000;
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function alphabetic(value: number): string {
  return value > 0 ? alphabetic(Math.floor((value - 1) / 26)) + String.fromCharCode(97 + ((value - 1) % 26)) : '';
}

function roman(value: number): string {
  const [letters, worth] = ROMAN.find(([, each]) => each <= value) ?? [];
  return letters && worth ? letters + roman(value - worth) : '';
}

/** A number in a counter style. Those of other scripts are given as decimals, and bullets not at all. */
export function formatted(value: number, style = 'decimal'): string {
  if (/^(none|disc|circle|square|disclosure-)/.test(style)) return '';
  if (style === 'decimal-leading-zero') return String(value).padStart(2, '0');
  const [, letterCase, system] = /^(lower|upper)-(alpha|latin|roman)$/.exec(style) ?? [];
  if (!system || value < 1 || value > 3999) return String(value);
  const letters = system === 'roman' ? roman(value) : alphabetic(value);
  return letterCase === 'upper' ? letters.toUpperCase() : letters;
}

/** The number that a property such as `counter-reset` gives to one counter. */
function amount(declaration: string, name: string): number | undefined {
  const words = declaration.split(' ');
  const at = words.indexOf(name);
  return at < 0 ? undefined : Number(words[at + 1]);
}

/** Holds caches that are right only while the page stands still. */
export class Counters {
  readonly #ordinals = new Map<Element, number>();
  readonly #tallies = new Map<Element, Map<string, Tally>>();
  #left = MOST_ELEMENTS;

  constructor(private readonly dom: Dom) {}

  /** The number, letter or sign that is drawn before a list item, such as `3.`. Empty for a bullet. */
  markerOf(item: Element, { display, style }: { display: string; style: CSSStyleDeclaration }): string {
    if (!display.includes('list-item')) return '';
    const { listStyleType } = style;
    const { content } = getComputedStyle(item, '::marker');
    const given = /^"([^"]*)"$/.exec(content === 'normal' ? listStyleType : content)?.[1]?.trim();
    if (given !== undefined) return /^[\p{Private_Use}•◦▪■·–—›»*-]?$/u.test(given) ? '' : given;
    return formatted(1, listStyleType) && `${formatted(this.#ordinal(item), listStyleType)}.`;
  }

  #ordinal(item: Element): number {
    const list = item.parentElement;
    if (list && !this.#ordinals.has(item)) {
      const items = [...list.children].filter((each) => getComputedStyle(each).display.includes('list-item'));
      const step = list.hasAttribute('reversed') ? -1 : 1;
      const given = (element: Element, key: string): number => Number.parseInt(element.getAttribute(key) ?? '', 10);
      let next = [given(list, 'start'), step < 0 ? items.length : 1].find(Number.isFinite) ?? 1;
      for (const each of items) {
        const value = [given(each, 'value'), next].find(Number.isFinite) ?? next;
        this.#ordinals.set(each, value);
        next = value + step;
      }
    }
    return this.#ordinals.get(item) ?? 1;
  }

  /** The values of the nested counters of one name, outermost first. Undefined if they lie too far into the page. */
  at(element: Element, pseudo: Pseudo, name: string): number[] | undefined {
    const lineage = this.dom.lineage(element);
    if (name === 'list-item')
      return lineage.flatMap((each) => (each.localName === 'li' ? this.#ordinal(each) : [])).reverse();
    const resets = (each: Element): boolean => amount(getComputedStyle(each).counterReset, name) !== undefined;
    const root = lineage.findLast(resets) ?? document.documentElement;
    const tallies = this.#tallies.get(root) ?? new Map<string, Tally>();
    const tally = tallies.get(name) ?? new Tally(this.dom, root, name);
    this.#tallies.set(root, tallies.set(name, tally));
    const values = tally.values[pseudo];
    while (!values.has(element) && this.#left > 0 && !tally.steps.next().done) this.#left--;
    return values.get(element);
  }
}

/** Follows one counter through an element, a step for each element in it. */
class Tally {
  readonly values = { '::before': new Map<Element, number[]>(), '::after': new Map<Element, number[]>() };
  readonly steps: Generator<void>;
  readonly #open: Counter[] = [];

  constructor(
    private readonly dom: Dom,
    root: Element,
    private readonly name: string,
  ) {
    this.steps = this.#visit(root, undefined);
  }

  *#visit(element: Element, parent: Element | undefined): Generator<void> {
    const style = getComputedStyle(element);
    if (style.display === 'none') return;
    this.#apply(style, parent);
    this.#note(element, '::before');
    yield;
    for (const child of this.dom.childrenOf(element)) if (child instanceof Element) yield* this.#visit(child, element);
    this.#note(element, '::after');
    if (this.#open.at(-1)?.within === element) this.#open.pop();
  }

  #note(element: Element, pseudo: Pseudo): void {
    const style = getComputedStyle(element, pseudo);
    if (style.content === 'none' || style.display === 'none') return;
    this.#apply(style, element);
    this.values[pseudo].set(element, this.#open.length ? this.#open.map(({ value }) => value) : [0]);
  }

  #apply(style: CSSStyleDeclaration, within: Element | undefined): void {
    const reset = amount(style.counterReset, this.name);
    const increment = amount(style.counterIncrement, this.name);
    const set = amount(style.counterSet, this.name);
    if ((reset ?? increment ?? set) === undefined) return;
    let counter = this.#open.at(-1);
    if (!counter || (reset !== undefined && counter.within !== within)) {
      counter = { value: 0, within };
      this.#open.push(counter);
    }
    counter.value = set ?? (reset ?? counter.value) + (increment ?? 0);
  }
}
