/** The text of elements as selectors see it: hidden or not, and through shadow roots. */
import type { Dom } from '../dom.js';
import { stringValue } from './scanner.js';

export interface ElementText {
  whole: string;
  /** Each run of text directly inside the element. */
  runs: string[];
}

export type TextTest = (text: ElementText) => boolean;

const NO_TEXT = 'head, head *, script, style, noscript';

export function normalize(text: string): string {
  return text
    .replace(/[\u200b\u00ad]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

export const plainText = (whole: string): ElementText => ({ whole, runs: [whole] });

export function containing(words: string, clean = normalize): TextTest {
  const wanted = clean(words).toLowerCase();
  return ({ whole }) => clean(whole).toLowerCase().includes(wanted);
}

export function equalling(words: string, clean = normalize): TextTest {
  const wanted = clean(words);
  return ({ whole }) => clean(whole) === wanted;
}

export function havingRun(words: string): TextTest {
  const wanted = normalize(words);
  return ({ runs }) => (runs.length ? runs.some((run) => normalize(run) === wanted) : !wanted);
}

export function matching(pattern: RegExp): TextTest {
  return ({ whole }) => whole.search(pattern) >= 0;
}

/** `/pattern/flags` is a pattern, `"words"` the whole text, and bare or `"words"i` any part of it in any case. */
export function parseTextTest(source: string, clean = normalize): TextTest {
  const [, pattern, flags] = /^\/(.*)\/([dgimsuvy]*)$/s.exec(source) ?? [];
  if (pattern !== undefined) return matching(new RegExp(pattern, flags));
  if (/^\/.*\//s.test(source)) throw new SyntaxError(`${source} has unknown flags for a pattern; put text in quotes`);
  const [, quoted, flag] = /^(".*"|'.*')\s*([is])?$/s.exec(source) ?? [];
  if (quoted) return (flag === 'i' ? containing : equalling)(stringValue(quoted), clean);
  if (/^["']/.test(source)) throw new SyntaxError('text that starts with a quote must end with it');
  if (!source) throw new SyntaxError('the text is missing');
  return containing(source, clean);
}

/** Holds a cache that is right only while the page stands still. */
export class Texts {
  readonly #known = new Map<Node, ElementText>();

  constructor(private readonly dom: Dom) {}

  of(node: Element | ShadowRoot): ElementText {
    const text = this.#known.get(node) ?? this.#read(node);
    this.#known.set(node, text);
    return text;
  }

  passes(element: Element, test: TextTest): boolean {
    return test(this.of(element)) && !element.matches(NO_TEXT);
  }

  /** Whether the element passes, and nothing directly inside it does. */
  isSmallest(element: Element, test: TextTest): boolean {
    if (!this.passes(element, test)) return false;
    const shadow = this.dom.shadowOf(element);
    if (shadow && test(this.of(shadow))) return false;
    return ![...element.childNodes].some((child) => child instanceof Element && test(this.of(child)));
  }

  #read(node: Element | ShadowRoot): ElementText {
    if (node instanceof Element && node.matches(NO_TEXT)) return { whole: '', runs: [] };
    if (node instanceof HTMLInputElement && /^(button|submit|reset)$/.test(node.type)) return plainText(node.value);
    let whole = '';
    const runs = [''];
    for (const child of node.childNodes) {
      if (child instanceof Text) {
        whole += child.data;
        runs[runs.length - 1] += child.data;
      } else if (child instanceof Element) {
        whole += this.of(child).whole;
        runs.push('');
      }
    }
    const shadow = node instanceof Element && this.dom.shadowOf(node);
    return { whole: shadow ? whole + this.of(shadow).whole : whole, runs: runs.filter(Boolean) };
  }
}
