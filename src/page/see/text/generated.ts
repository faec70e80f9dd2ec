/** The text that style sheets draw with `::before` and `::after`, which is in no node. */
import type { Dom, Pseudo } from '../../dom.js';
import { Counters, formatted } from './counters.js';

export interface Generated {
  /** What is drawn, without an icon font's glyphs. */
  text: string;
  /** What it adds to a name: the alternative that follows a slash in `content`, or else the text. */
  spoken: string;
  style: CSSStyleDeclaration;
}

const STRING = /"(?:[^"\\]|\\.)*"/.source;
/** A string, a function with its arguments, a keyword, or the slash. */
const PART = new RegExp(String.raw`${STRING}|[\w-]+\((?:${STRING}|\((?:${STRING}|[^()"])*\)|[^()"])*\)|[\w-]+|/`, 'gs');
const COUNTER = new RegExp(String.raw`^counters?\(([^,)]+)(?:, (${STRING}))?(?:, ([^)]+))?\)$`, 's');
const QUOTES = new Map(Object.entries({ 'open-quote': '“', 'close-quote': '”' }));
/** The browser draws these elements itself, and ignores their `::before` and `::after`. */
const REPLACED = /^(img|input|select|textarea|br|iframe|embed|object|video|audio|canvas|progress|meter)$/;

function unquoted(string: string): string {
  const character = (_: string, code?: string, plain = ''): string =>
    code ? String.fromCodePoint(Number.parseInt(code, 16)) : plain;
  return string.slice(1, -1).replace(/\\(?:([\da-f]{1,6}) ?|(.))/gis, character);
}

/** Whether either of an element's pseudo-elements may hold text. */
export function generatesText(element: Element): boolean {
  const mayHoldText = (pseudo: Pseudo): boolean =>
    !/^(none|normal|""|)$/.test(getComputedStyle(element, pseudo).content);
  return mayHoldText('::before') || mayHoldText('::after');
}

/** Holds caches that are right only while the page stands still. */
export class GeneratedContent {
  readonly counters: Counters;

  constructor(dom: Dom) {
    this.counters = new Counters(dom);
  }

  /** Undefined if there is no such text, or `display` or `visibility` hides it. */
  of(element: Element, pseudo: Pseudo): Generated | undefined {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    if (content === 'none' || style.display === 'none' || style.visibility !== 'visible') return undefined;
    if (!(element instanceof HTMLElement) || REPLACED.test(element.localName)) return undefined;
    const parts: string[] = content.match(PART) ?? [];
    const slash = parts.indexOf('/');
    const textOf = (some: string[]): string =>
      some
        .map((part) => this.#part(element, pseudo, part))
        .join('')
        .replace(/[\p{Private_Use}\u200b\u2060\ufeff]/gu, '');
    const drawn = textOf(slash < 0 ? parts : parts.slice(0, slash));
    const spoken = slash < 0 ? drawn : textOf(parts.slice(slash + 1));
    return drawn || spoken ? { text: drawn || spoken, spoken, style } : undefined;
  }

  #part(element: Element, pseudo: Pseudo, part: string): string {
    if (part.startsWith('"')) return unquoted(part);
    const [, name, separator, style] = COUNTER.exec(part) ?? [];
    if (!name) return QUOTES.get(part) ?? '';
    const numbers = this.counters.at(element, pseudo, name)?.map((value) => formatted(value, style)) ?? ['#'];
    return separator ? numbers.join(unquoted(separator)) : (numbers.at(-1) ?? '');
  }
}

/** Whether a pseudo-element's text runs on from the words beside it, with no gap. */
export function runsOn({ display, position, float, marginInline, paddingInline }: CSSStyleDeclaration): boolean {
  const isInLine = display.startsWith('inline') && float === 'none' && !/absolute|fixed/.test(position);
  return isInLine && !isGap(marginInline) && !isGap(paddingInline);
}

/** Whether a margin or padding is wide enough to part two words. */
export function isGap(lengths: string): boolean {
  return /(^| )([3-9]|\d\d+)(\.\d+)?px/.test(lengths);
}
