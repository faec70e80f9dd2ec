/** Finds a point at which real input will reach an element. */
import type { AimRequest, Point } from '../../protocol/page.js';
import { type Dom, imageOf, isDisabled, isRendered, isToggle } from '../dom.js';
import { Refusal } from '../refusal.js';
import { sheetOf } from '../see/fields/editor-text.js';
import { wrapperOf } from '../see/fields/stand-ins.js';
import { Names } from '../see/names.js';
import { nextFrame } from '../settle/waits.js';
import type { Finder } from './finder.js';
import { hitAt, isControl, isOwnLayer, POPUP, partsUpTo } from './hits.js';
import { boxesOf, middleOf, spotsOn } from './spots.js';
import { scrollClear } from './uncover.js';

const SLOW_FRAME_MS = 1100;
const WORDS_TRIED = 3;

export interface Shot {
  point: Point;
  scrolled: boolean;
  /** Whether a press at a point would reach the element. */
  reaches: (point: Point) => boolean;
  /** What a reply should name: the element, or the part or layer of it that takes the press in its own right. */
  receiver: Element;
  /** What another tool, which presses an element's middle, must be given to press the same thing. */
  part: Element;
}

export class Aim {
  constructor(
    private readonly dom: Dom,
    private readonly finder: Finder,
  ) {}

  /**
   * @param mayMove whether anything on the page is known to be moving
   * @param caption the words that the agent knows the element by, on which a press should land if it can
   */
  async at(element: Element, purpose: AimRequest['purpose'], mayMove: boolean, caption?: Text): Promise<Shot> {
    const refuse = (state: string, hint?: string): Refusal =>
      new Refusal('NOT_INTERACTABLE', `${this.finder.label(element)} is ${state}.`, hint);
    const surfaces = this.#surfacesOf(element);
    const [main] = surfaces;
    if (!main) throw refuse('not visible', 'Hover over or open what holds it first.');
    if (purpose !== 'point' && isDisabled(element.closest('button') ?? element)) {
      throw refuse('disabled', 'Do what the page needs to enable it first.');
    }
    if (mayMove && !(await this.#isStill(main)))
      throw refuse('still moving', 'Wait for it to stop, or click by x and y.');

    const hits = (test: (hit: Element, surface: Element) => boolean) => (point: Point) => {
      const hit = hitAt(this.dom, point);
      return hit !== undefined && surfaces.some((surface) => test(hit, surface));
    };
    const isDirect = hits((hit, surface) => this.#belongs(hit, surface, element, purpose));
    const isOnPart = hits((hit, surface) => this.dom.contains(surface, hit));
    const isOnLayer = hits((hit, surface) => isOwnLayer(this.dom, hit, surface));
    const spots = (): Point[] => [caption ?? [], surfaces].flat().flatMap(spotsOn);
    const findDirect = (): Point | undefined =>
      spots().find(isDirect) ?? surfaces.flatMap(ownWordsOf).flatMap(spotsOn).find(isDirect);
    const shot = (point: Point, reaches: Shot['reaches'], scrolled: boolean): Shot => {
      const receiver = purpose === 'click' ? this.#receiverAt(point, element, surfaces, reaches === isDirect) : element;
      const hit = hitAt(this.dom, point);
      const isExact = hit && (reaches === isOnLayer || hit === caption?.parentElement);
      return { point, scrolled, reaches, receiver, part: isExact ? hit : element };
    };

    const isCaptionClear = !caption || spotsOn(caption).some(isOnPart);
    const direct = isCaptionClear ? findDirect() : undefined;
    if (direct) return shot(direct, isDirect, false);
    const [first] = spots();
    const isFilledByParts = isCaptionClear && boxesOf(main).every(isWhollyInViewport) && spots().every(isOnPart);
    if (first && isFilledByParts) return shot(first, isOnPart, false);

    // What scrolling takes away was no layer of the element's own.
    const isExposed = (point: Point): boolean => isDirect(point) || isOnPart(point);
    const isCleared =
      caption && this.#scrollClear(caption.parentElement ?? main, () => spotsOn(caption).some(isExposed));
    if (!isCleared) surfaces.some((surface) => this.#scrollClear(surface, () => spots().some(isExposed)));
    const cleared = findDirect();
    if (cleared) return shot(cleared, isDirect, true);
    for (const reaches of [isOnPart, isOnLayer]) {
      const point = spots().find(reaches);
      if (point) return shot(point, reaches, true);
    }
    const [spot] = spots();
    if (!spot) throw refuse('outside the area that can be scrolled into view');
    throw this.covered(element, spot);
  }

  covered(element: Element, { x, y }: Point): Refusal {
    const hit = this.dom.elementAt(x, y);
    const label = this.finder.label(element);
    const modal = document.querySelector('dialog:modal');
    if (!hit || (!modal && this.dom.contains(hit, element))) {
      return new Refusal(
        'NOT_INTERACTABLE',
        `${label} does not take the pointer.`,
        'Use the control that is drawn for it.',
      );
    }
    const layers = this.dom.lineage(hit).filter((layer) => !this.dom.contains(layer, element));
    const layer = layers.at(-1) ?? modal ?? hit;
    const cover = layer.matches(POPUP)
      ? layer
      : (this.dom.descendants(layer).find((each) => each.matches(POPUP) && isRendered(each)) ?? layer);
    const id = cover.id ? ` (#${CSS.escape(cover.id)})` : '';
    return new Refusal('COVERED', `${label} is covered by ${this.finder.label(cover)}${id}.`, 'Dismiss that first.');
  }

  #scrollClear(surface: Element, isClear: () => boolean): boolean {
    const moved = imageOf(surface) ?? boxed(surface);
    const middle = (): Point => middleOf(boxesOf(surface)[0] ?? moved.getBoundingClientRect());
    return scrollClear(this.dom, moved, middle, isClear);
  }

  /** The element and what is drawn in its place, where each can be seen. */
  #surfacesOf(element: Element): Element[] {
    const labels = new Names(this.dom).labelsOf(element).filter(isRendered);
    const wrapper = isToggle(element) && labels.length ? undefined : wrapperOf(this.dom, element);
    return [...[element, sheetOf(element) ?? wrapper ?? []].flat().filter(isRendered), ...labels];
  }

  #belongs(hit: Element, surface: Element, element: Element, purpose: AimRequest['purpose']): boolean {
    const isOther = (inner: Element): boolean => inner !== element && this.#takesOwnClicks(inner);
    const parts = partsUpTo(this.dom, hit, surface);
    // A click on a card or label should not land on a button or link inside it.
    if (parts) return purpose !== 'click' || !parts.some(isOther);
    const lineage = this.dom.lineage(hit);
    const control = surface.parentElement?.closest('button, a[href], [role=button]');
    if (control && lineage.includes(control)) return true;
    // Styled fields and toggles lie under their own placeholder or drawing, inside a wrapper hardly larger.
    if (!element.matches('input, textarea, select') || lineage.slice(0, 3).some(isOther)) return false;
    const wrapper = this.dom
      .lineage(element)
      .slice(1, 4)
      .find((outer) => lineage.includes(outer));
    if (!wrapper || wrapper === document.body || purpose === 'click') return false;
    return wrapper.getBoundingClientRect().height <= element.getBoundingClientRect().height * 2 + 16;
  }

  #takesOwnClicks(element: Element): boolean {
    return isControl(element) || this.finder.isListedAsClickable(element);
  }

  #receiverAt(point: Point, element: Element, surfaces: Element[], isDirect: boolean): Element {
    const hit = hitAt(this.dom, point);
    if (!hit) return element;
    const parts = partsUpTo(this.dom, hit, element);
    if (!isDirect) {
      const around = this.dom
        .lineage(hit)
        .filter((each) => !surfaces.some((surface) => this.dom.contains(each, surface)));
      const part = around.find((each) => this.#takesOwnClicks(each));
      // A tab that its own link fills is still that tab.
      const isSame = part && parts && isControl(element) && part.textContent.trim() === element.textContent.trim();
      if (part) return isSame ? element : part;
    }
    // A container is named by its first words, which need not be those under the pointer.
    const isOtherWords =
      parts?.length && ownWordsOf(hit).length && !hit.contains(this.finder.captionOf(element) ?? hit);
    return isOtherWords ? hit : element;
  }

  async #isStill(element: Element): Promise<boolean> {
    const lineage = this.dom.lineage(element);
    const place = (): string => JSON.stringify(element.getBoundingClientRect());
    const isEndless = (animation: Animation): boolean => animation.effect?.getComputedTiming().endTime === Infinity;
    // What pulses or floats for ever never gets stiller; the guard checks the press itself.
    if (lineage.some((each) => each.getAnimations().some(isEndless))) return true;
    await nextFrame();
    const before = place();
    // A tab behind others draws only now and then, and nothing moves between its frames.
    const drawn = await nextFrame(SLOW_FRAME_MS);
    return before === place() && (drawn || !lineage.some((each) => each.getAnimations().length));
  }
}

/** The first pieces of text that are the element's own, and no inner control's. */
function ownWordsOf(element: Element): Text[] {
  const words: Text[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_ALL, (node) =>
    node instanceof Element && isControl(node) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT,
  );
  for (let node = walker.nextNode(); node && words.length < WORDS_TRIED; node = walker.nextNode()) {
    if (node instanceof Text && node.data.trim()) words.push(node);
  }
  return words;
}

/** An element with `display: contents` cannot be scrolled to. */
function boxed(element: Element): Element {
  if (element.getClientRects().length) return element;
  return [...element.children].find(isRendered) ?? element.parentElement ?? element;
}

function isWhollyInViewport({ left, top, right, bottom }: DOMRect): boolean {
  return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
}
