import { FILE_PICKER_EVENTS } from '../../protocol/fields.js';
import { TRACKER_EVENTS } from '../../protocol/tracker.js';
import { type PersonApi, type PersonNews, PICKER_TYPES } from '../../protocol/viewer.js';
import type { Dom } from '../dom.js';
import { announce } from '../fields/options.js';

/** Notices what the browser would do outside the page for a person at a viewer: its pickers, and its clipboard. */
export class PersonAgent implements PersonApi {
  #listening: AbortController | undefined;
  #untold: Pick<PersonNews, 'copied' | 'filePicker'> = {};
  #field: HTMLInputElement | undefined;

  constructor(
    private readonly dom: Dom,
    private readonly fileInput: () => Element,
  ) {}

  personNews(): PersonNews {
    this.#listening ??= this.#listen();
    const untold = this.#untold;
    this.#untold = {};
    // A script may open the picker of a field that is hidden and has no focus.
    const open = this.dom.roots().flatMap((root) => [...root.querySelectorAll(':is(input:open)')]);
    const field = open.find((each) => each instanceof HTMLInputElement);
    const type = PICKER_TYPES.find((each) => each === field?.type);
    if (!field || !type) return untold;
    this.#field = field;
    const { value, min, max, step } = field;
    const takesKeys = type !== 'color' && field === this.dom.focused();
    return { ...untold, picker: { kind: 'field', type, value, min, max, step, takesKeys } };
  }

  focusFirstPart(): void {
    const quiet = new AbortController();
    const hide = (event: Event): void => event.stopImmediatePropagation();
    // To the page, the field keeps the focus throughout.
    for (const type of ['blur', 'focusout', 'focus', 'focusin'])
      addEventListener(type, hide, { capture: true, signal: quiet.signal });
    this.#field?.blur();
    this.#field?.focus({ preventScroll: true });
    quiet.abort();
  }

  setPicked(value: string): void {
    const field = this.#field;
    if (!field || field.value === value) return;
    field.value = value;
    announce(field);
  }

  cancelFileInput(): void {
    this.fileInput().dispatchEvent(new Event('cancel', { bubbles: true }));
  }

  cancelFilePicker(): void {
    performance.dispatchEvent(new DragEvent(FILE_PICKER_EVENTS.answered));
  }

  personLeft(): void {
    this.#listening?.abort();
    this.#listening = undefined;
    this.#field = undefined;
    this.#untold = {};
  }

  #listen(): AbortController {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    // As in any browser, a page may write to the clipboard only in answer to the person's input.
    const noteCopied = (text: string): void => {
      if (text && navigator.userActivation.isActive) this.#untold.copied = text;
    };
    // The page's own listeners run later, and what they put in its place comes from the tracker.
    for (const type of ['copy', 'cut']) addEventListener(type, () => noteCopied(String(getSelection() ?? '')), options);
    const onWrite = (event: Event): void => noteCopied(String((event as CustomEvent).detail));
    performance.addEventListener(TRACKER_EVENTS.copied, onWrite, options);
    const onFilePicker = (event: Event): void => {
      event.preventDefault();
      this.#untold.filePicker = { multiple: (event as CustomEvent).detail === true };
    };
    performance.addEventListener(FILE_PICKER_EVENTS.opened, onFilePicker, options);
    return listening;
  }
}
