import type { Dom } from '../dom.js';

const LONG_LIST = 200;
const ENDS = 12;
const FLOAT_SEARCH = 400;

/** The stretch of the page that a walk covers, in viewport pixels. It keeps a walk's cost apart from the page's size. */
export class Band {
  /** Whether something was passed over above the band. */
  above = false;
  /** The first node passed over below it. */
  below: Node | undefined;
  #floatSearch = FLOAT_SEARCH;

  constructor(
    private readonly dom: Dom,
    public bottom: number,
  ) {}

  excludes(element: Element, rect: DOMRect): boolean {
    if (rect.height === 0) return false;
    if (rect.bottom <= 0) this.above = true;
    else if (rect.top >= this.bottom) this.below ??= element;
    else return false;
    return true;
  }

  /** Banners and dialogs that are drawn in the viewport although their parent lies outside the band. */
  floatsIn(element: Element): Element[] {
    const floats: Element[] = [];
    const queue = [element];
    for (let looked = 0; looked < queue.length && looked < 16 && this.#floatSearch > 0; looked++) {
      let child = queue[looked]?.lastElementChild;
      for (let count = 0; child && count < 4; count++, child = child.previousElementSibling) {
        this.#floatSearch--;
        (getComputedStyle(child).position === 'fixed' ? floats : queue).push(child);
      }
    }
    return floats;
  }

  childrenOf(element: Element): Iterable<Node> {
    const isLong = element.childElementCount > LONG_LIST && !this.dom.shadowOf(element);
    return isLong && getComputedStyle(element).columnCount === 'auto'
      ? this.#nearBand(element)
      : this.dom.childrenOf(element);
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
