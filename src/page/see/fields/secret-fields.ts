/** Which fields hold passwords, card numbers and one-time codes. */

import { isCardNumber, isOrdinary, wordsOf } from '../../../policy/credentials.js';
import type { Dom } from '../../dom.js';
import { Names } from '../names.js';

const DECLARED = `input:is([type=password], [autocomplete$=password], [autocomplete$=cc-number], [autocomplete$=cc-csc],
  [autocomplete$=one-time-code])`;
const TEXT_TYPES = new Set(['text', 'tel', 'number']);
const SECRET_NAME =
  /^((new|current|old|confirm|user|your) )?(pass(word|wd|code|phrase)|pin)$|\b(card ?(number|num|no)|cc ?num(ber)?|cv[cv]2?|t?otp|(verification|security|authentication|authenticator|one time|2fa|mfa|sms|digit) (pass)?code|one time password)\b/;
const MOST_BOXES = 8;
const WRAPPERS = 3;
const REMEMBERED = 20;

/** The row of one-character boxes that a code is spread over, or else the field alone. */
export function boxesOf(input: HTMLInputElement): HTMLInputElement[] {
  let wrapper = input.maxLength === 1 ? input.parentElement : null;
  for (let depth = 0; wrapper && depth < WRAPPERS; depth++) {
    const boxes = wrapper.querySelectorAll<HTMLInputElement>('input[maxlength="1"]');
    if (boxes.length > 1) return boxes.length > MOST_BOXES ? [input] : [...boxes];
    wrapper = wrapper.parentElement;
  }
  return [input];
}

/** A field once seen as a password stays one, whatever "show password" does to it. */
export class SecretFields {
  readonly #fields = new WeakSet<Element>();
  /** Node masks what it has entered. */
  readonly #entered = new WeakSet<Element>();
  /** Passwords that the page or the browser filled in. They never leave the document, so they are masked here. */
  readonly #prefilled = new Set<string>();
  /** Its index of labels holds only until the page next runs. */
  #names: Names | undefined;

  constructor(private readonly dom: Dom) {}

  has(element: Element): boolean {
    if (this.#fields.has(element) || this.#isMarked(element)) {
      this.#fields.add(element);
      this.#remember(element);
      return true;
    }
    return element instanceof HTMLInputElement && (this.#prefilled.has(element.value) || isCardNumber(element.value));
  }

  /** Call before each input, which may be a press on "show password". */
  noteAll(): void {
    for (const field of document.querySelectorAll('input[type=password]')) this.has(field);
  }

  noteEntry(element: Element): void {
    this.#entered.add(element);
  }

  /** Masks the prefilled passwords in all text of a value. */
  hide<Value>(value: Value): Value {
    if (!this.#prefilled.size) return value;
    const mask = (text: string): string =>
      [...this.#prefilled].reduce((masked, password) => masked.replaceAll(password, '••••'), text);
    return JSON.parse(JSON.stringify(value), (_, each) => (typeof each === 'string' ? mask(each) : each));
  }

  #isMarked(element: Element): boolean {
    if (element.matches(DECLARED)) return true;
    if (!['none', ''].includes(getComputedStyle(element).getPropertyValue('-webkit-text-security'))) return true;
    if (!(element instanceof HTMLInputElement) || !TEXT_TYPES.has(element.type)) return false;
    return boxesOf(element).some((box) => box.matches(DECLARED) || this.#isNamed(box));
  }

  #isNamed(input: HTMLInputElement): boolean {
    if (!this.#names) {
      this.#names = new Names(this.dom);
      queueMicrotask(() => {
        this.#names = undefined;
      });
    }
    const labels = [...this.#names.labelsOf(input), ...(input.ariaLabelledByElements ?? [])];
    const names = [
      input.name,
      input.id,
      input.ariaLabel ?? '',
      input.placeholder,
      ...labels.map((each) => each.textContent),
    ];
    return names.some((name) => SECRET_NAME.test(wordsOf(name)));
  }

  #remember(element: Element): void {
    if (!(element instanceof HTMLInputElement) || element.type !== 'password' || this.#entered.has(element)) return;
    const { value } = element;
    if (isOrdinary(value) || this.#prefilled.has(value) || this.#prefilled.size >= REMEMBERED) return;
    // What the page showed beside the field is no secret.
    if (!document.body?.innerText.includes(value)) this.#prefilled.add(value);
  }
}
