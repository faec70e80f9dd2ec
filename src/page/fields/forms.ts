/** Works out what kind each field of a form is, and reviews the form once it is filled. */
import { type FieldPlan, type FieldRequest, type FormReview, NO_WORDS, YES_WORDS } from '../../protocol/fields.js';
import { quote, tidy } from '../../protocol/text.js';
import { takesText } from '../aim/fields.js';
import type { Finder } from '../aim/finder.js';
import { checkedStateOf } from '../aim/toggles.js';
import { type Dom, isTextControl, isToggle } from '../dom.js';
import { Refusal } from '../refusal.js';
import { isDrawn } from '../see/fields/stand-ins.js';
import type { Values } from '../see/fields/values.js';
import { Names } from '../see/names.js';
import { roleOf } from '../see/roles.js';
import { captionedBy, OPENER, openerOf, textsOf } from './dropdowns.js';
import { byLabel } from './options.js';

const TOGGLE_ROLES = '[role=checkbox], [role=switch], [role=radio]';
const INVALID_SHOWN = 10;

export function isFormField(element: Element): boolean {
  return takesText(element) || element.matches(`input, select, ${TOGGLE_ROLES}, ${OPENER}`);
}

/** Whether a number was clamped or rounded, and not just written another way, as 1234 is as "1.234". */
function isOtherNumber(typed: string, now: string): boolean {
  const numberIn = (text: string): number => Number(text.replace(/,(?=\d{3}\b)/g, ''));
  const digitsOf = (text: string): string => text.replace(/[^\d-]/g, '');
  if (![typed, now].every((text) => /^-?[\d,.]+$/.test(text) && Number.isFinite(numberIn(text)))) return false;
  return numberIn(typed) !== numberIn(now) && digitsOf(typed) !== digitsOf(now);
}

interface Filled {
  selector: string;
  state: string;
}

export class FormFill {
  readonly #filled = new Map<Element, Filled>();
  #planned: { selector: string; fields: Element[] } | undefined;

  constructor(
    private readonly dom: Dom,
    private readonly finder: Finder,
    private readonly values: Values,
    private readonly refOf: (element: Element) => string,
  ) {}

  /** @param fieldBehind the field that a label or a wrapper stands for */
  plan(request: FieldRequest, fieldBehind: (element: Element) => Element): FieldPlan {
    const { selector } = request;
    const matches = this.finder.all(selector);
    const isOneGroup = (each: Element): boolean =>
      this.#isToggle(each) && each.getAttribute('name') === matches[0]?.getAttribute('name');
    const isNamedGroup = matches.length > 1 && matches.every(isOneGroup) && this.#sharesName(matches);
    if (isNamedGroup) return this.#group(request, matches);

    const found = this.finder.one(request, isFormField);
    const element = found.closest('label')?.control ?? found;
    if (checkedStateOf(this.dom, element) !== undefined) return this.#toggle(request, element);
    const field = fieldBehind(element);
    const opener = openerOf(this.dom, field);
    const holder =
      element.localName === 'legend' ? (element.parentElement ?? element) : (captionedBy(element) ?? element);
    const toggles = opener || isFormField(field) ? [] : this.#togglesIn(holder);
    if (toggles.length) return this.#group(request, toggles);

    this.#planned = { selector, fields: [opener ?? field] };
    if (field.matches('input[type=file]')) return { kind: 'file' };
    if (field instanceof HTMLSelectElement || request.isList) return { kind: 'select' };
    if (!opener) return { kind: 'text' };
    const isEditable =
      takesText(opener) && !opener.hasAttribute('readonly') && opener.getAttribute('inputmode') !== 'none';
    const holdsField = field !== opener && takesText(field) && !field.hasAttribute('readonly') && isDrawn(field);
    return { kind: isEditable || holdsField ? 'suggest' : 'select' };
  }

  noteFilled(): void {
    if (!this.#planned) return;
    const { selector, fields } = this.#planned;
    // A later choice in the same group rightly undoes an earlier one.
    for (const radio of fields.flatMap((field) => this.#radiosWith(field))) this.#filled.delete(radio);
    for (const field of fields) this.#filled.set(field, { selector, state: this.#stateOf(field) });
  }

  review(): FormReview {
    const fields = [...this.#filled.keys()].filter((field) => field.isConnected);
    const losses = fields.flatMap((field) => this.#undone(field) ?? []);
    const undone = [...new Map(losses.map((loss) => [loss.selector, loss])).values()];
    const forms = new Set(fields.map((field) => this.dom.lineage(field).find((each) => each.matches('form')) ?? field));
    const all = [...forms].flatMap((form) => [form, ...this.dom.descendants(form)]);
    const invalid = [...new Set(all.flatMap((field) => this.#fault(field) ?? []))];
    this.#filled.clear();
    const more = invalid.length - INVALID_SHOWN;
    return { undone, invalid: more > 0 ? [...invalid.slice(0, INVALID_SHOWN), `and ${more} more`] : invalid };
  }

  #undone(field: Element): FormReview['undone'][number] | undefined {
    const { selector = '', state = '' } = this.#filled.get(field) ?? {};
    const now = this.#stateOf(field);
    // Text that the page has only put in its own format is still there.
    const isTyped = takesText(field) && !field.matches(OPENER);
    const keepsText = (now !== '' || state === '') && !isOtherNumber(state, now);
    // While a dropdown has the focus, it may show a choice twice: in its text field and beside it.
    if (isTyped ? keepsText : state.split(', ').every((text) => now.includes(text))) return undefined;
    return { selector, reason: `${this.finder.label(field)} was filled, but then became ${quote(now)}.` };
  }

  #stateOf(field: Element): string {
    const checked = checkedStateOf(this.dom, field);
    if (checked !== undefined) return checked ? 'on' : 'off';
    return field.matches(OPENER) ? textsOf(this.dom, field).join(', ') : this.values.shown(field);
  }

  #fault(field: Element): string | undefined {
    const isNative = (isTextControl(field) || field instanceof HTMLSelectElement) && field.willValidate;
    const native = isNative ? field.validationMessage : '';
    if (!native && field.ariaInvalid !== 'true') return undefined;
    if (field.ariaHidden === 'true' || !field.checkVisibility()) return undefined;
    const told = field.ariaErrorMessageElements ?? field.ariaDescribedByElements ?? [];
    const message = native || tidy(told.map((each) => (each.checkVisibility() ? each.textContent : '')).join(' '));
    const [first = field] = this.#radiosWith(field);
    return `${this.finder.label(first)} [ref=${this.refOf(first)}]${message && `: ${quote(message)}`}`;
  }

  #isToggle(element: Element): boolean {
    return isToggle(element) || element.matches(TOGGLE_ROLES);
  }

  #sharesName(toggles: Element[]): boolean {
    return toggles.every((each) => each.hasAttribute('name') || roleOf(each) === 'radio');
  }

  #togglesIn(holder: Element): Element[] {
    const toggles = this.dom.descendants(holder).filter((each) => this.#isToggle(each) && each.ariaHidden !== 'true');
    return toggles.filter((each) => !each.parentElement?.closest(TOGGLE_ROLES));
  }

  #radiosWith(radio: Element): Element[] {
    if (roleOf(radio) !== 'radio') return [];
    const group = this.dom.lineage(radio).find((each) => each.role === 'radiogroup');
    if (!isToggle(radio) || !radio.name) return group ? this.#togglesIn(group) : [radio];
    const all = (radio.getRootNode() as Document).querySelectorAll<HTMLInputElement>('input[type=radio]');
    return [...all].filter(({ name, form }) => name === radio.name && form === radio.form);
  }

  #nameOf(toggle: Element): string {
    return new Names(this.dom).of(toggle, roleOf(toggle));
  }

  #named(toggles: Element[], wanted: string): Element | undefined {
    const labelled = byLabel(toggles, wanted, (each) => [this.#nameOf(each)]);
    return labelled ?? toggles.find((each) => each.getAttribute('value') === wanted);
  }

  #toggle(request: FieldRequest, toggle: Element): FieldPlan {
    const word = request.values[0]?.trim() ?? '';
    const radios = this.#radiosWith(toggle);
    const named = this.#named(radios.length ? radios : [toggle], word);
    if (request.isList || (named && named !== toggle && !YES_WORDS.test(word)))
      return this.#group(request, radios.length ? radios : [toggle]);
    const isRadio = radios.length > 0;
    const isNo = NO_WORDS.test(word) && !(isRadio && (named === toggle || word === ''));
    if (!isNo && !YES_WORDS.test(word) && !named && !(isRadio && word === '')) {
      const reason = `${quote(word)} does not say whether to check ${this.finder.label(toggle)}.`;
      throw new Refusal('BAD_INPUT', reason, 'Give "true" or "false".');
    }
    this.#planned = { selector: request.selector, fields: [toggle] };
    return { kind: 'check', toggles: [{ ref: undefined, checked: !isNo }] };
  }

  /** One value checks its toggle. A list is the whole choice, and unchecks the rest. */
  #group({ selector, values, isList }: FieldRequest, toggles: Element[]): FieldPlan {
    const chosen = values.map((value) => {
      const toggle = this.#named(toggles, value);
      if (toggle) return toggle;
      const names = toggles.slice(0, 40).map((each) => this.#nameOf(each) || each.getAttribute('value'));
      throw new Refusal('BAD_INPUT', `There is no option ${quote(value)}.`, `The options are: ${names.join('|')}`);
    });
    if (chosen.filter((each) => roleOf(each) === 'radio').length > 1)
      throw new Refusal('BAD_INPUT', 'Radio buttons take one value.');
    const isCleared = (each: Element): boolean =>
      isList && roleOf(each) !== 'radio' && checkedStateOf(this.dom, each) !== false;
    const fields = toggles.filter((each) => chosen.includes(each) || isCleared(each));
    this.#planned = { selector, fields };
    return {
      kind: 'check',
      toggles: fields.map((each) => ({ ref: this.refOf(each), checked: chosen.includes(each) })),
    };
  }
}
