import type { Dom } from '../dom.js';
import { type Clip, isOutside } from './paint/clip.js';
import type { Look } from './paint/look.js';
import type { Overlays } from './paint/overlays.js';

const LONG_LIST = 200;
const ENDS = 12;
const FLOAT_SEARCH = 400;

function isInViewport(element: Element): boolean {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

/** The stretch of the page that a walk covers, in viewport pixels. It keeps a walk's cost apart from the page's size. */
export class Band {
  /** What was passed over above the band and below it, in order. */
  readonly above: Element[] = [];
  readonly below: Element[] = [];
  #floatSearch = FLOAT_SEARCH;
  /** Banners and dialogs that are drawn in the viewport wherever their parents lie, and those parents. */
  #kept: Set<Element> | undefined;

  constructor(
    private readonly dom: Dom,
    private readonly overlays: Overlays,
    public bottom: number,
  ) {}

  /** @param clip where the element can show */
  excludes(element: Element, { rect, clips, style }: Look, clip: Clip): boolean {
    if (rect.height === 0) return false;
    // `overflow: clip` may have a margin, or leave one axis open.
    const holdsAll = (): boolean => clips && /hidden|auto|scroll/.test(style.overflowY);
    const isAbove = rect.bottom <= 0 && (holdsAll() || rect.top + element.scrollHeight <= 0);
    if (!isAbove && rect.top < this.bottom) return false;
    this.#searchFloats(element);
    if (this.#keptElements().has(element)) return false;
    if (!isOutside(rect, clip)) (isAbove ? this.above : this.below).push(element);
    return true;
  }

  childrenOf(element: Element): Iterable<Node> {
    const isLong = element.childElementCount > LONG_LIST && !this.dom.shadowOf(element);
    return isLong && getComputedStyle(element).columnCount === 'auto'
      ? this.#withKept(element)
      : this.dom.childrenOf(element);
  }

  #keptElements(): Set<Element> {
    this.#kept ??= new Set(
      this.overlays
        .all()
        .filter(isInViewport)
        .flatMap((overlay) => this.dom.lineage(overlay)),
    );
    return this.#kept;
  }

  /** Looks among an element's last descendants, for what no readable style sheet gives away. */
  #searchFloats(element: Element): void {
    const queue = [element];
    for (let looked = 0; looked < queue.length && looked < 16 && this.#floatSearch > 0; looked++) {
      let child = queue[looked]?.lastElementChild;
      for (let count = 0; child && count < 4; count++, child = child.previousElementSibling) {
        this.#floatSearch--;
        if (!isInViewport(child)) queue.push(child);
        else for (const each of this.dom.lineage(child)) this.#keptElements().add(each);
      }
    }
  }

  *#withKept(list: Element): Iterable<Node> {
    const left = new Set<Node>([...this.#keptElements()].filter((each) => each.parentElement === list));
    for (const node of this.#nearBand(list)) {
      left.delete(node);
      yield node;
    }
    yield* left;
  }

  /** A long list's children near the band, found by halving, and its two ends, where headers and overlays sit. */
  *#nearBand(element: Element): Iterable<Node> {
    const start = this.#firstInBand(element.children);
    let node: Node | null = element.firstChild;
    for (let count = 0; node && node !== start && count < ENDS; count++, node = node.nextSibling) yield node;
    node = start;
    for (let misses = 0; node && misses < ENDS; node = node.nextSibling) {
      yield node;
      if (node instanceof Element) misses = node.getBoundingClientRect().top >= this.bottom ? misses + 1 : 0;
    }
    const tail: Node[] = [];
    for (let end = element.lastChild; node && end && tail.length < ENDS * 2; end = end.previousSibling) {
      tail.unshift(end);
      if (end === node) break;
    }
    yield* tail;
  }

  #firstInBand(children: HTMLCollection): Element | null {
    const isAbove = (index: number): boolean => {
      const rect = children[index]?.getBoundingClientRect();
      return rect !== undefined && rect.height > 0 && rect.bottom <= 0;
    };
    let [low, high] = [0, LONG_LIST];
    while (isAbove(high)) [low, high] = [high, high * 2];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (isAbove(middle)) low = middle;
      else high = middle;
    }
    return children.item(low);
  }
}
