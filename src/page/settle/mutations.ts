import { shorten, tidy } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import { Painted } from '../see/paint/painted.js';
import { delay, nextFrame } from './waits.js';

const LIVE = '[role=alert], [role=status], [aria-live], output';
const TOUCHED_KEPT = 30;
const NOTICES_KEPT = 10;
/** Text outside a live region counts as a notice if it stayed long enough to be read. */
const READABLE_MS = 400;
const FADE_MS = 500;
const IDLE_STOP_MS = 60_000;

interface Notice {
  element: Element;
  text: string;
  shownAt: number;
  goneAt?: number;
  /** Those of its words that could be seen, unless it went before that was asked. */
  painted?: string;
}

/** Watches the DOM while an action runs, for what a look at the end would miss. */
export class Mutations {
  count = 0;
  /** Set from when a dialog or `details` closes until its events have come, with the next frame. */
  toggle: Promise<void> | undefined;
  readonly #observer = new MutationObserver((records) => this.#note(records));
  readonly #touched = new Set<Element>();
  #notices: Notice[] = [];
  #startedAt = 0;

  constructor(private readonly dom: Dom) {}

  start(): void {
    this.#touched.clear();
    this.#notices = [];
    this.#startedAt = performance.now();
    const attributeFilter = ['open', 'hidden', 'class', 'style', 'disabled'];
    for (const root of this.dom.roots()) {
      this.#observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
      root.addEventListener('invalid', this.#noteRefusal, true);
    }
  }

  readonly #noteRefusal = ({ target }: Event): void => {
    if (target) this.dom.refused.add(target);
  };

  #noteToggle(): void {
    const toggle = nextFrame().then(() => {
      if (this.toggle === toggle) this.toggle = undefined;
    });
    this.toggle = toggle;
  }

  touched(): Element[] {
    return [...this.#touched].filter((element) => element.checkVisibility({ opacityProperty: true }));
  }

  /** @param wasThere says which notices did not come, but only went */
  cameAndWent(wasThere: (element: Element, text: string) => boolean): string[] {
    const gone = this.#notices.filter(
      (notice) =>
        notice.painted !== '' &&
        !isShown(notice) &&
        !wasThere(notice.element, notice.text) &&
        (notice.element.closest(LIVE) || (notice.goneAt ?? performance.now()) - notice.shownAt >= READABLE_MS),
    );
    return [...new Set(gone.map(({ text, painted }) => shorten(painted ?? text, 160)))].slice(-3);
  }

  #note(records: MutationRecord[]): void {
    this.count += records.length;
    if (performance.now() - this.#startedAt > IDLE_STOP_MS) return this.#observer.disconnect();
    for (const notice of this.#notices) if (!notice.goneAt && !isShown(notice)) notice.goneAt = performance.now();
    const changed = new Set<Element>();
    for (const { type, target, addedNodes, attributeName } of records.slice(0, 200)) {
      if (attributeName === 'open' && !(target as Element).hasAttribute('open')) this.#noteToggle();
      const isStyling = attributeName === 'class' || attributeName === 'style';
      if (isStyling && !(target as Element).matches(LIVE)) continue;
      for (const node of type === 'childList' ? addedNodes : [target]) {
        const element = node instanceof Element ? node : node.parentElement;
        if (element && changed.size < TOUCHED_KEPT) changed.add(element);
      }
    }
    for (const element of changed) {
      if (this.#touched.size < TOUCHED_KEPT) this.#touched.add(element);
      if (changed.size <= 5 && this.#notices.length < NOTICES_KEPT) this.#notice(element);
    }
  }

  #notice(element: Element): void {
    if (!(element instanceof HTMLElement) || element.childElementCount > 5 || element.isContentEditable) return;
    if (element.textContent.length > 300 || !element.checkVisibility({ visibilityProperty: true })) return;
    const text = tidy(element.innerText);
    if (!text) return;
    const notice = { element, text, shownAt: performance.now() };
    this.#notices.push(notice);
    void this.#readPainted(notice);
  }

  /** A toast fades or slides in, so its first frames may show nothing of it. */
  async #readPainted(notice: Notice): Promise<void> {
    await delay(FADE_MS / 10);
    while (!notice.goneAt && this.#notices.includes(notice) && isShown(notice)) {
      notice.painted = new Painted(this.dom).textIn(notice.element);
      if (notice.painted || performance.now() - notice.shownAt > FADE_MS) return;
      await delay(FADE_MS / 10);
    }
  }
}

function isShown({ element, text }: Notice): boolean {
  return (
    element.checkVisibility({ visibilityProperty: true }) && tidy((element as HTMLElement).innerText).includes(text)
  );
}
