/** Decides what a person can see. Views, Markdown and checks all ask here, and text that fails never reaches a model. */
import { tidy } from '../../../protocol/text.js';
import { type Dom, imageOf, type Pseudo } from '../../dom.js';
import { GeneratedContent, runsOn } from '../text/generated.js';
import { type Clip, isOutside, isShut, NOWHERE, overlaps } from './clip.js';
import { Clips, isFolded, type Place } from './clips.js';
import type { Look } from './look.js';
import { reordered } from './order.js';
import { clipBounds, clipPathBounds } from './shapes.js';
import type { StyleCache } from './style-cache.js';
import { transformOf } from './transforms.js';
import { isFaded, TextVisibility, TRANSPARENT } from './visibility.js';

/** Words that are pushed aside to make way for a picture say what it shows, as `alt` does. */
function makesWayForPicture(element: Element): boolean {
  for (let at: Element | null = element; at; at = at.parentElement) {
    const { textIndent, backgroundImage } = getComputedStyle(at);
    if (textIndent !== '100%' && Math.abs(Number.parseFloat(textIndent)) < 999) return false;
    if (backgroundImage !== 'none') return true;
  }
  return false;
}

/** The browser gives no box for a pseudo-element, so its style has to tell. */
function hidesItself(style: CSSStyleDeclaration): boolean {
  const size = { width: Number.parseFloat(style.width), height: Number.parseFloat(style.height) };
  const isFlat = style.overflow !== 'visible' && (size.width <= 1 || size.height <= 1);
  const offsets = [style.left, style.top, style.display === 'inline' ? '' : style.textIndent];
  const isFar = offsets.some((offset) => Number.parseFloat(offset) <= -999);
  const some = { width: size.width || 100, height: size.height || 100 };
  const shapes = [clipBounds(style.clip, some), clipPathBounds(style.clipPath, some)];
  const isScaledAway = Number.isNaN(transformOf(style)?.inverse().a);
  return isFlat || isFar || isScaledAway || isFaded(style.opacity) || shapes.some((shape) => shape && isShut(shape));
}

/** Holds caches that are right only while the page stands still. */
export class Painted {
  readonly clips: Clips;
  readonly generated: GeneratedContent;
  readonly #ink = new TextVisibility();
  readonly #range = new Range();

  constructor(
    private readonly dom: Dom,
    looks?: StyleCache,
  ) {
    this.clips = new Clips(dom, looks);
    this.generated = new GeneratedContent(dom);
  }

  /** Whether an element's own text would be legible, wherever it lies. */
  hasInk(element: Element, look: Look): boolean {
    look.inked ??= this.#ink.shows(element, look.style) && (look.style.textIndent === '0px' || 'outdented');
    return look.inked !== false;
  }

  /**
   * What shows of a text node. Lines that are cut off become `…`; a line of which some shows is given whole.
   * @param clip where its parent's content can show
   */
  words(text: Text, parent: Element, look: Look, clip: Clip): string {
    if (clip === NOWHERE || !this.hasInk(parent, look)) return '';
    if (look.isShared && look.inked === true) return text.data;
    this.#range.selectNodeContents(text);
    const rect = this.#range.getBoundingClientRect();
    if (!overlaps(rect, clip)) {
      const isAlt = look.inked === 'outdented' && overlaps(look.rect, clip) && makesWayForPicture(parent);
      return isAlt ? text.data : '';
    }
    return rect.top < clip.top || rect.bottom > clip.bottom ? this.#linesWithin(text, clip) : text.data;
  }

  /** What shows of a `::before` or `::after`, with a space on each side if it stands apart. */
  pseudoWords(host: Element, pseudo: Pseudo, look: Look, inner: Clip): string {
    const generated = this.generated.of(host, pseudo);
    if (!generated || hidesItself(generated.style)) return '';
    const { style, text } = generated;
    const hasPaper = !TRANSPARENT.test(style.backgroundColor) && style.backgroundColor !== style.color;
    const isInked = hasPaper
      ? !TRANSPARENT.test(style.color) && style.fontSize !== '0px'
      : this.#ink.shows(host, style);
    const isPlaced = /absolute|fixed/.test(style.position);
    const clip = isPlaced ? this.clips.inside(this.clips.of(host), style.position) : inner;
    const hasPlace = !look.isShared && look.display !== 'contents' && style.position !== 'fixed';
    const isScaledAway = hasPlace && !isPlaced && look.display === 'inline' && isShut(look.rect);
    if (!isInked || clip === NOWHERE || isScaledAway || (hasPlace && isOutside(look.rect, clip))) return '';
    return runsOn(style) ? text : ` ${text} `;
  }

  /** Whether an element's box, or anything inside it, lies where it can be seen. */
  shows(element: Element): boolean {
    const stack = [imageOf(element) ?? element];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const place = this.clips.of(next);
      const { look } = place;
      if (look.display === 'none') continue;
      if (look.isVisible && overlaps(look.rect, place.own)) return true;
      for (const part of this.partsOf(place)) {
        if (part instanceof Element) stack.push(part);
        else if (part.trim()) return true;
      }
    }
    return false;
  }

  /** An element's child elements, and between them the text that it shows itself. */
  partsOf({ element, look, inner }: Place): (Element | string)[] {
    if (look.display === 'none' || look.skipsContent) return [];
    const isShut = isFolded(element);
    const children = reordered(this.dom, element, look) ?? this.dom.childrenOf(element);
    const parts = children.flatMap<Element | string>((child) => {
      if (child instanceof Element) return child;
      if (!(child instanceof Text) || isShut) return [];
      return /\S/.test(child.data) ? this.words(child, element, look, inner) || ' ' : child.data;
    });
    if (!look.generates) return parts;
    const before = this.pseudoWords(element, '::before', look, inner);
    return [before, ...parts, this.pseudoWords(element, '::after', look, inner)];
  }

  /** The words that show in an element, on one line. */
  textIn(element: Element): string {
    let text = '';
    const stack: (Element | string)[] = [element];
    for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
      if (typeof next === 'string') text += next;
      else {
        const place = this.clips.of(next);
        const gap = /^(inline|contents|none)$/.test(place.look.display) && next.localName !== 'br' ? '' : ' ';
        for (const part of [gap, ...this.partsOf(place).reverse(), gap]) stack.push(part);
      }
    }
    return tidy(text);
  }

  #linesWithin(text: Text, clip: Clip): string {
    const tops = [...this.#range.getClientRects()].map(({ top }) => top);
    const runsDown = tops.at(-1) !== tops[0] && tops.every((top, index) => top >= (tops[index - 1] ?? top));
    if (!runsDown) return text.data;
    const starts = [...text.data.matchAll(/\S{1,20}/gu)].map(({ index }) => index);
    const firstWord = (test: (rect: DOMRect) => boolean): number | undefined => {
      let low = 0;
      let high = starts.length;
      while (low < high) {
        const middle = (low + high) >> 1;
        const start = starts[middle] ?? 0;
        this.#range.setStart(text, start);
        this.#range.setEnd(text, start + 1);
        if (test(this.#range.getBoundingClientRect())) high = middle;
        else low = middle + 1;
      }
      return starts[low];
    };
    // The box of a line reaches past its letters, and may do so into the clip.
    const from = firstWord(({ bottom, height }) => bottom - height / 8 > clip.top);
    const to = firstWord(({ top, height }) => top + height / 8 >= clip.bottom);
    if (from === undefined) return '';
    const isFromStart = from === starts[0];
    return (isFromStart ? '' : '…') + text.data.slice(isFromStart ? 0 : from, to) + (to === undefined ? '' : '…');
  }
}
