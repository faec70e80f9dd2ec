import { isAppLink, type Prompt } from '../../protocol/prompts.js';
import { quote } from '../../protocol/text.js';
import { TRACKER_EVENTS } from '../../protocol/tracker.js';
import type { Dom } from '../dom.js';

const KEPT = 10;
const ABOUT_CHARS = 60;

/**
 * Notes the prompts that the page asks the browser for, and dismisses them before they open where nobody could answer.
 * Most take all the tab's input while they are up, and the protocol has no way to close one.
 */
export class Prompts {
  /** Set where no person sees the browser's window. */
  isUnattended = false;
  /** Set from an action's input until it has settled. */
  isActing = false;
  readonly #untold: Prompt[] = [];
  #picker: Element | undefined;

  constructor(private readonly dom: Dom) {
    performance.addEventListener(TRACKER_EVENTS.prompt, (event) => {
      if (this.isUnattended) event.preventDefault();
      else if (!this.isActing) return;
      const about = String((event as CustomEvent).detail).replace(/[^\w ]/g, '');
      this.#note({ about: about.slice(0, ABOUT_CHARS), state: this.isUnattended ? 'dismissed' : 'open' });
    });
    navigation.addEventListener('navigate', (event) => {
      const { url } = event.destination;
      if (!isAppLink(url) || !event.cancelable || !(this.isUnattended || this.isActing)) return;
      event.preventDefault();
      this.#note({ about: `open ${quote(url)} in an app`, state: 'dismissed' });
    });
  }

  /** Ends an action, and notes a field's picker that it has opened. */
  finishAction(): void {
    this.isActing = false;
    const focused = this.dom.focused();
    const isOpen =
      focused?.matches(':is(select:open, input:open)') && getComputedStyle(focused).appearance !== 'base-select';
    if (isOpen && focused !== this.#picker) {
      const about = focused instanceof HTMLInputElement ? `choose a ${focused.type}` : 'choose an option';
      this.#note({ about, state: 'picker' });
    }
    this.#picker = isOpen ? focused : undefined;
  }

  take(): Prompt[] {
    return this.#untold.splice(0);
  }

  #note(prompt: Prompt): void {
    if (this.#untold.length < KEPT) this.#untold.push(prompt);
  }
}
