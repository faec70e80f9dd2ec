import { shorten, tidy } from '../../../protocol/text.js';
import { type Dom, isEditor, isTextControl } from '../../dom.js';
import { drawnEditorOf, drawnWriting } from './drawn-editors.js';
import { type Writing, writingIn } from './editor-text.js';
import { boxesOf, SecretFields } from './secret-fields.js';

const NO_VALUE = new Set(['checkbox', 'radio', 'button', 'submit', 'reset', 'image']);
const OPTIONS_SHOWN = 12;

/** Reads what fields hold, and masks those that hold a secret. */
export class Values {
  readonly secrets: SecretFields;

  constructor(dom: Dom) {
    this.secrets = new SecretFields(dom);
  }

  isSecret(element: Element): boolean {
    return this.secrets.has(element);
  }

  /** The whole of the secret that a field holds, or holds one character of. */
  secretText(element: Element): string | undefined {
    if (!this.isSecret(element)) return undefined;
    const parts = element instanceof HTMLInputElement ? boxesOf(element) : [element];
    return parts.map((part) => this.raw(part)).join('');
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

export function isListBox(element: Element): element is HTMLSelectElement {
  return element instanceof HTMLSelectElement && (element.multiple || element.size > 1);
}

/** A list box shows all its options, and not only those that are its value. */
export function listBoxText({ options }: HTMLSelectElement): string {
  const shown = [...options].filter(({ hidden }) => !hidden);
  return shown.map(({ label, selected }) => tidy(label) + (selected ? ' (selected)' : '')).join(', ');
}
