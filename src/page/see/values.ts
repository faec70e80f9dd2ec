import { shorten, tidy } from '../../protocol/text.js';
import { isEditor, isTextControl } from '../dom.js';
import { drawnEditorOf, drawnWriting } from './drawn-editors.js';
import { type Writing, writingIn } from './writing.js';

const NO_VALUE = new Set(['checkbox', 'radio', 'button', 'submit', 'reset', 'image']);
const OPTIONS_SHOWN = 12;

/** Reads what fields hold. A field once seen as a password stays one, whatever "show password" does to it. */
export class Values {
  readonly #passwords = new WeakSet<Element>();

  isSecret(element: Element): boolean {
    const secret =
      element.matches('input[type=password], input[autocomplete$=password]') ||
      !['none', ''].includes(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
    if (secret) this.#passwords.add(element);
    return this.#passwords.has(element);
  }

  raw(element: Element): string {
    const drawn = drawnEditorOf(element);
    if (drawn) return drawnWriting(element, drawn).text;
    if (isTextControl(element) || element instanceof HTMLSelectElement) return element.value;
    return element instanceof HTMLElement ? element.innerText : element.textContent;
  }

  written(element: Element): Writing | undefined {
    const writing = writingIn(element);
    return writing && !this.isSecret(element) ? writing : undefined;
  }

  shown(element: Element): string {
    if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
    if (element instanceof HTMLInputElement && element.files)
      return [...element.files].map(({ name }) => name).join(', ');
    if (element instanceof HTMLInputElement && NO_VALUE.has(element.type)) return '';
    if (isTextControl(element) || isEditor(element)) {
      const secret = this.isSecret(element);
      const value = this.raw(element);
      return secret && value ? '••••' : tidy(value);
    }
    if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
    return tidy(element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? '');
  }
}

export function optionsOf(select: HTMLSelectElement, limit = OPTIONS_SHOWN): string {
  const options = [...select.options].filter((option) => !option.hidden);
  const labels = options
    .slice(0, limit)
    .map(({ label, disabled }) => shorten(tidy(label).replace(/[[\]|]/g, ' '), 40) + (disabled ? ' (disabled)' : ''));
  return labels.join('|') + (options.length > limit ? `|… ${options.length - limit} more` : '');
}
