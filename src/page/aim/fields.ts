/** Prepares fields for input, and reads back what they took. */
import type { Field, Place, Typed } from '../../protocol/page.js';
import { quote } from '../../protocol/text.js';
import { type Dom, isEditor, isTextControl } from '../dom.js';
import { captionedBy } from '../fields/dropdowns.js';
import { Echo } from '../fields/echo.js';
import { announce } from '../fields/options.js';
import { Refusal } from '../refusal.js';
import { drawnEditorOf, fieldDrawnBy, isTerminal } from '../see/fields/drawn-editors.js';
import { isValueCarrier } from '../see/fields/stand-ins.js';
import type { Values } from '../see/fields/values.js';
import { aroundCaret } from '../see/text/excerpts.js';

const PICKERS = new Map(
  Object.entries({
    date: 'YYYY-MM-DD',
    time: 'HH:MM',
    'datetime-local': 'YYYY-MM-DDTHH:MM',
    month: 'YYYY-MM',
    week: 'YYYY-Www',
    color: '#rrggbb',
    range: 'a number on its scale',
  }),
);
const EXCERPT_CHARS = 120;
const BEFORE_CHARS = 10_000;
const KEY_HANDLERS = '[onkeydown], [onkeypress], [onkeyup], [onbeforeinput], [oninput]';
const NOT_TYPED =
  'input:is([type=hidden], [type=checkbox], [type=radio], [type=file], [type=button], [type=submit], [type=reset])';

export function takesText(element: Element): boolean {
  return (isTextControl(element) && !element.matches(NOT_TYPED)) || isEditor(element);
}

const NO_FIELD: Field = {
  entry: 'none',
  multiline: false,
  editor: false,
  secret: false,
  empty: true,
  narrow: false,
  needsPress: false,
};

/** For a field that does not take text as an ordinary one does. */
function ownEntry(field: Element): 'picker' | 'terminal' | 'drawn' | undefined {
  if (field instanceof HTMLInputElement) return PICKERS.has(field.type) ? 'picker' : undefined;
  if (isTerminal(field)) return 'terminal';
  return drawnEditorOf(field) && 'drawn';
}

/** The kind of field, as an exported test needs to know it. */
export function inputTypeOf(element: Element): string | undefined {
  if (element instanceof HTMLInputElement || element instanceof HTMLSelectElement) return element.type;
  return ownEntry(element) ?? (element instanceof HTMLTextAreaElement ? element.type : undefined);
}

export class Fields {
  /** What each field held after its last input, in the order that they first received any. */
  readonly #received = new Map<Element, string>();
  readonly #echo = new Echo();
  #watching = false;
  #place: Place = 'all';
  #textBefore = '';
  #before = '';
  #corner = '';

  constructor(
    private readonly dom: Dom,
    private readonly values: Values,
  ) {
    const note = (): void => {
      const field = this.#watching && this.dom.focused();
      if (field) this.#received.set(field, this.values.raw(field));
    };
    addEventListener('input', note, true);
    // Key-driven fields write their own value and move the focus, with no input event.
    addEventListener('focusout', ({ target }) => this.#watching && this.#left(target), true);
  }

  /** The field that a label, a wrapper or a line of an editor stands for. */
  behind(element: Element, purpose: 'type' | 'select'): Element {
    const fits = purpose === 'type' ? takesText : (each: Element) => each instanceof HTMLSelectElement;
    if (fits(element)) return element;
    const control = element.closest('select') ?? controlLabelledBy(element) ?? this.dom.lineage(element).find(isEditor);
    if (control && fits(control)) return control;
    const hidden = purpose === 'type' && fieldDrawnBy(this.dom, element);
    if (hidden) return hidden;
    const captioned = element.nextElementSibling;
    if (
      captioned &&
      fits(captioned) &&
      !isValueCarrier(captioned) &&
      !element.querySelector('input, textarea, select') &&
      !element.matches('input, button, select, a')
    )
      return captioned;
    const holder = captionedBy(element) ?? element;
    const inner = [holder, ...this.dom.descendants(holder)].filter((each) => fits(each) && !isValueCarrier(each));
    return inner.length === 1 && inner[0] ? inner[0] : element;
  }

  focus(element: Element, label: string, place: Place, hearsKeysOn: (targets: EventTarget[]) => boolean): Field {
    const isSecret = this.values.isSecret(element);
    const isCustom = element.matches('[role=textbox], [role=searchbox], [role=spinbutton]');
    if (!takesText(element) && !isCustom) return { ...NO_FIELD, secret: isSecret };
    const hadFocus = this.dom.focused() === element;
    const focused = this.#takeFocus(element, label);
    const drawn = drawnEditorOf(element);
    if (place !== 'caret' && !drawn) selectContent(element);
    if (place === 'end' && !drawn) getSelection()?.modify('move', 'forward', 'documentboundary');
    this.#place = place;
    this.#textBefore = isSecret ? '' : this.values.raw(element);
    this.#before = this.#stateOf(element);
    this.#corner = cornerOf(element);
    this.#received.clear();
    this.#watching = true;
    const path = this.dom.lineage(focused);
    const roots = new Set(path.map((each) => Node.prototype.getRootNode.call(each)));
    const isHeard =
      !isTextControl(element) ||
      hearsKeysOn([window, ...roots, ...path]) ||
      path.some((each) => each.matches(KEY_HANDLERS));
    if (isHeard) this.#echo.watch(element.getRootNode());
    return {
      entry: ownEntry(element) ?? (isHeard ? 'keys' : 'text'),
      // In one part of a date, the keys that select all would select the other parts too.
      multiline: !element.matches('input, [role=spinbutton]'),
      editor: isEditor(element) || drawn !== undefined,
      secret: this.values.isSecret(element),
      empty: !drawn && !this.values.raw(element).replace(/\n$/, ''),
      narrow: element.getAttribute('maxlength') === '1' || (!drawn && element.getBoundingClientRect().width < 64),
      // A press would move the caret, and must not land on a button that floats over the text.
      needsPress: drawn !== undefined && !hadFocus && place !== 'caret' && !showsButton(drawn.sheet),
    };
  }

  /** Returns the element that has the focus then, which may lie inside the field. */
  #takeFocus(field: Element, label: string): Element {
    (field as HTMLElement).focus({ preventScroll: true });
    if (field.hasAttribute('readonly')) throw new Refusal('NOT_INTERACTABLE', `${label} is read-only.`);
    if (field.matches(':disabled'))
      throw new Refusal('NOT_INTERACTABLE', `${label} was disabled as it took the focus.`, 'Take a snapshot.');
    const focused = this.dom.focused();
    if (focused && (this.dom.contains(field, focused) || takesText(focused))) return focused;
    throw new Refusal('NOT_INTERACTABLE', `${label} does not take the focus.`, 'Click it first.');
  }

  setValue(input: HTMLInputElement, value: string): void {
    const before = input.value;
    input.value = value.trim();
    const same =
      input.type === 'range'
        ? Number(input.value) === Number(value)
        : input.value === value.trim().toLowerCase() || input.value === value.trim();
    if (!same) {
      input.value = before;
      throw new Refusal(
        'VALUE_REJECTED',
        `The field does not accept ${quote(value)}.`,
        `Give ${PICKERS.get(input.type)}.`,
      );
    }
    announce(input);
  }

  /** Hands an editor the text as a paste, with no use of the real clipboard. Says whether the editor took it. */
  paste(field: Element, text: string): boolean {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
    return !field.dispatchEvent(event);
  }

  typed(field: Element): Typed {
    this.#watching = false;
    const focused = this.dom.focused();
    const element = focused && this.#replaces(focused, field) ? focused : field;
    if (focused && focused !== element && takesText(focused)) this.#received.set(focused, this.values.raw(focused));
    const received = [...this.#received.values()].join('');
    const spread = element === field && this.#received.size > 1;
    const writing = this.values.written(element);
    const value = element.checkVisibility() ? this.values.raw(element) : undefined;
    const echo = this.#echo.take();
    return {
      value,
      received,
      spread,
      secret: this.values.isSecret(element),
      before: this.#textBefore.slice(0, BEFORE_CHARS),
      echo: value === '' ? echo : '',
      unreadable: drawnEditorOf(element)?.lines.querySelector('canvas') != null,
      unchanged: this.#stateOf(element) === this.#before,
      excerpt: writing && aroundCaret(writing, EXCERPT_CHARS),
      partial: writing?.isPartial ?? false,
    };
  }

  /** Some pages draw a field anew as it is typed in. An empty one in its place is rather the next step of a form. */
  #replaces(focused: Element, field: Element): boolean {
    if (field.isConnected || !takesText(focused) || !this.values.raw(focused)) return false;
    const isNamesake = ['id', 'name'].every((key) => focused.getAttribute(key) === field.getAttribute(key));
    return isNamesake && cornerOf(focused) === this.#corner;
  }

  /** Typing over a selection or a closing bracket may move the caret and nothing else. */
  #stateOf(field: Element): string {
    const text = this.values.raw(field);
    if (this.#place !== 'caret') return text;
    if (drawnEditorOf(field)) return `${cornerOf(field)} ${text}`;
    if (isTextControl(field)) return `${field.selectionStart} ${field.selectionEnd} ${text}`;
    const writing = this.values.written(field);
    return `${writing?.caret} ${writing?.selected} ${text}`;
  }

  #left(target: EventTarget | null): void {
    if (target instanceof Element && takesText(target)) this.#received.set(target, this.values.raw(target));
  }
}

/** Where a hidden form has the same ids as the one on show, the browser ties a label to the first of the two. */
function controlLabelledBy(element: Element): Element | undefined {
  const label = element.closest('label');
  const control = label?.control ?? undefined;
  if (!label?.htmlFor || !control || control.checkVisibility() || !label.checkVisibility()) return control;
  const namesakes = (label.getRootNode() as Document | ShadowRoot).querySelectorAll(`#${CSS.escape(label.htmlFor)}`);
  const shown = [...namesakes].filter((each) => each.checkVisibility());
  return shown.length === 1 ? shown[0] : control;
}

function showsButton(sheet: Element): boolean {
  const shown = { opacityProperty: true, visibilityProperty: true };
  return [...sheet.querySelectorAll('a, button, [role=button]')].some((each) => each.checkVisibility(shown));
}

function cornerOf(field: Element): string {
  const { left, top } = field.getBoundingClientRect();
  return [left + scrollX, top + scrollY].map(Math.round).join();
}

function selectContent(field: Element): void {
  if (isTextControl(field)) field.select();
  else getSelection()?.selectAllChildren(field);
}
