import type { PageReceipt } from '../../protocol/receipts.js';
import { shorten } from '../../protocol/text.js';
import { TRACKER_EVENTS } from '../../protocol/tracker.js';
import type { Dom } from '../dom.js';
import type { Values } from '../see/fields/values.js';
import { askOrigin } from '../settle/ask.js';

const COPIED_CHARS = 2000;
const SELECTED_CHARS = 500;

/** Knows what an action selected, and what it put on the clipboard. */
export class SelectionLog {
  #selected = '';
  #copied: string | undefined;

  constructor(
    private readonly dom: Dom,
    private readonly values: Values,
  ) {
    performance.addEventListener(TRACKER_EVENTS.copied, (event) => {
      if (askOrigin() !== 'background') this.#copied = String((event as CustomEvent).detail);
    });
  }

  arm(): void {
    this.#selected = this.#selection();
    this.#copied = undefined;
    for (const type of ['copy', 'cut']) addEventListener(type, this.#noteCopy, true);
  }

  get hasChanged(): boolean {
    return this.#copied !== undefined || this.#selection() !== this.#selected;
  }

  copied(): PageReceipt[] {
    if (this.#copied === undefined) return [];
    return [{ kind: 'copied', text: shorten(this.#withoutPasswords(this.#copied), COPIED_CHARS) }];
  }

  /** The text is empty if the action took a selection away. */
  selected(): (PageReceipt & { text: string }) | undefined {
    const text = this.#selection();
    return text === this.#selected ? undefined : { kind: 'selected', text: shorten(text, SELECTED_CHARS) };
  }

  /** The page's own listeners run later, and what they put in its place is heard of then. */
  readonly #noteCopy = (event: Event): void => {
    const text = this.#selection();
    if (!text) return;
    this.#copied = text;
    const retract = (): void => {
      if (event.defaultPrevented && this.#copied === text && !(event as ClipboardEvent).clipboardData?.types.length)
        this.#copied = undefined;
    };
    addEventListener(event.type, retract, { once: true });
  };

  #selection(): string {
    const selection = getSelection();
    if (selection?.type !== 'Range') return '';
    const focused = this.dom.focused();
    return focused && this.values.isSecret(focused) ? '' : selection.toString().trim();
  }

  #withoutPasswords(text: string): string {
    const fields = this.dom.roots().flatMap((root) => [...root.querySelectorAll('input')]);
    const passwords = fields.filter((field) => field.value.length > 3 && this.values.isSecret(field));
    return passwords.reduce((rest, { value }) => rest.replaceAll(value, '••••'), this.values.secrets.hide(text));
  }
}
