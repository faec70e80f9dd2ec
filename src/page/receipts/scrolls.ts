import type { Point } from '../../protocol/page.js';
import { TRACKER_EVENTS } from '../../protocol/tracker.js';
import type { Dom } from '../dom.js';
import { mayBeAction } from '../settle/ask.js';
import { nextFrame } from '../settle/waits.js';

const PANES_KEPT = 100;
/** A smooth scroll makes its first move only after a few frames. */
const STILL_FRAMES = 4;

/** Knows which panes an action scrolled, and how far. */
export class Scrolls {
  readonly #offsets = new WeakMap<Element, Point>();
  /** Where each pane that may have scrolled was as the action began. */
  readonly #before = new Map<Element, Point>();
  /** Panes that the page scrolls by itself. */
  #excused = new WeakSet<Element>();
  /** What scripts of the action asked to scroll, or to scroll to. */
  readonly #asked = new Set<Element>();
  #isSmooth = false;
  #moves = 0;

  constructor(private readonly dom: Dom) {
    addEventListener('scroll', this.#noteMove, true);
    performance.addEventListener(TRACKER_EVENTS.scrolled, (event) => {
      const { relatedTarget, detail } = event as FocusEvent;
      if (relatedTarget instanceof Element) this.#noteRequest(relatedTarget, detail === 1);
    });
  }

  arm(): void {
    // The events of these scrolls may be yet to come, and are none of the new action's doing.
    this.#panes().forEach(this.#noteOffset);
    this.#before.clear();
    this.#asked.clear();
    this.#excused = new WeakSet();
    this.#isSmooth = false;
    for (const root of this.dom.roots().slice(1)) root.addEventListener('scroll', this.#noteMove, true);
  }

  /** Waits for a smooth scroll that the action started. Resolves to whether there was one. */
  async finish(left: () => number): Promise<boolean> {
    const isSmooth = this.#isSmooth || this.#panes().some((pane) => getComputedStyle(pane).scrollBehavior === 'smooth');
    if (!isSmooth) return false;
    for (let still = 0; still < STILL_FRAMES && left() > 0; ) {
      const moves = this.#moves;
      await nextFrame();
      still = moves === this.#moves ? still + 1 : 0;
    }
    this.#panes().forEach(this.#noteOffset);
    this.#asked.clear();
    this.#isSmooth = false;
    return true;
  }

  /** Each pane that the action scrolled, with how far its content moved. */
  moved(): [Element, Point][] {
    this.#panes().forEach(this.#noteOffset);
    return [...this.#before]
      .filter(([pane]) => pane.isConnected && !this.#excused.has(pane))
      .map(([pane, { x, y }]): [Element, Point] => [
        pane,
        { x: Math.round(x - pane.scrollLeft), y: Math.round(y - pane.scrollTop) },
      ])
      .filter(([, { x, y }]) => x || y);
  }

  #panes(): Element[] {
    return [...new Set([...this.#asked].flatMap((element) => this.dom.lineage(element)))];
  }

  #noteRequest(element: Element, isSmooth: boolean): void {
    if (!mayBeAction()) {
      for (const each of this.dom.lineage(element)) this.#excused.add(each);
    } else if (this.#asked.size < PANES_KEPT) {
      this.#asked.add(element);
      this.#isSmooth ||= isSmooth;
    }
  }

  readonly #noteMove = ({ target }: Event): void => {
    const pane = target instanceof Element ? target : document.scrollingElement;
    if (!pane) return;
    if (!this.#excused.has(pane)) this.#moves++;
    this.#noteOffset(pane);
  };

  readonly #noteOffset = (pane: Element): void => {
    if (!this.#before.has(pane) && this.#before.size < PANES_KEPT)
      this.#before.set(pane, this.#offsets.get(pane) ?? { x: 0, y: 0 });
    this.#offsets.set(pane, { x: pane.scrollLeft, y: pane.scrollTop });
  };
}
