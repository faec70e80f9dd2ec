/** Finds the parts of a dropdown that a page draws itself: by their roles, or else by what appears when it opens. */
import type { DrawnDropdown, DrawnOption, DropdownState, Shown } from '../../protocol/fields.js';
import { tidy } from '../../protocol/text.js';
import { type Dom, isDisabled } from '../dom.js';
import { isDrawn, wrapperOf } from '../see/fields/stand-ins.js';
import { Names } from '../see/names.js';
import { byLabel } from './options.js';

export const OPENER =
  '[role=combobox], [role=listbox], [aria-haspopup]:not([aria-haspopup=false], [aria-haspopup=dialog])';
const OPTION = '[role=option], [role^=menuitem], [role=treeitem]';
const FIELD = 'input:not([type=hidden], [aria-hidden=true]), select:not([aria-hidden=true]), textarea, [role=combobox]';
const CHECKED = '[aria-checked=true], .checked, label:has(input:checked)';
const WIDGET_DEPTH = 3;
const LEAST_WIDTH = 12;
const LEAST_ROW_HEIGHT = 12;

function isShown(element: Element): boolean {
  return element.checkVisibility({ opacityProperty: true }) && isDrawn(element);
}

function ownText(element: Element): string {
  return tidy([...element.childNodes].map((node) => (node instanceof Text ? node.data : '')).join(''));
}

/** The dropdown that is drawn right beside or around a hidden `<select>`. */
function standInFor(select: Element): Element | undefined {
  if (isDrawn(select) && select.ariaHidden !== 'true') return undefined;
  const beside = [select.nextElementSibling, select.previousElementSibling].flatMap((each) =>
    each ? [each, ...each.querySelectorAll(OPENER)] : [],
  );
  const inParent = select.parentElement?.querySelectorAll(':scope > input[role=combobox]') ?? [];
  return [select.parentElement ?? [], ...beside, ...inParent]
    .flat()
    .find((each) => each.matches(OPENER) && isDrawn(each));
}

/** The hidden `<select>` that a dropdown is drawn for. */
export function selectBehind(dom: Dom, opener: Element): HTMLSelectElement | undefined {
  const beside = dom
    .lineage(opener)
    .slice(0, WIDGET_DEPTH + 1)
    .map((each) => each.previousElementSibling);
  return beside.filter((each) => each instanceof HTMLSelectElement).find((select) => standInFor(select) === opener);
}

/** A label that is tied to no field, and holds none, names the group that it is `for`, or else what follows it. */
export function captionedBy(element: Element): Element | undefined {
  const label = element.closest('label');
  if (!label || label.control || label.querySelector(`${OPENER}, [contenteditable]`)) return undefined;
  const root = label.getRootNode() as Document | ShadowRoot;
  return root.getElementById(label.htmlFor) ?? label.nextElementSibling ?? undefined;
}

/** The element with a dropdown's role that a label, a wrapper, a part or a hidden `<select>` stands for. */
export function openerOf(dom: Dom, given: Element): Element | undefined {
  const element = given.closest('label')?.control ?? captionedBy(given) ?? given;
  if (element instanceof HTMLSelectElement) return standInFor(element);
  if (element.matches(OPENER)) return element;
  const inner = dom.descendants(element).filter((each) => each.matches(OPENER) && each.checkVisibility());
  const comboboxes = inner.filter((each) => each.role === 'combobox');
  const candidates = comboboxes.length ? comboboxes : inner;
  if (candidates.length) return candidates.length === 1 ? candidates[0] : undefined;
  const around = dom.lineage(element).slice(1, WIDGET_DEPTH + 1);
  // A placeholder or a value may lie beside the unseen field that it is drawn for.
  const unseen = around.flatMap((each) => [...each.querySelectorAll('input[role=combobox]')]);
  return around.find((each) => each.matches(OPENER)) ?? unseen.find((each) => wrapperOf(dom, each)?.contains(element));
}

/** The pieces of text that a closed dropdown shows. Those of a text field lie in the box around it. */
export function textsOf(dom: Dom, opener: Element, isOption = (_: Element) => false): string[] {
  let widget = opener;
  const around = opener instanceof HTMLInputElement ? dom.lineage(opener).slice(1, WIDGET_DEPTH + 1) : [];
  for (const outer of around) {
    const hasOthers = [...outer.querySelectorAll(`${FIELD}, label`)].some((each) => each !== opener && isShown(each));
    if (hasOthers || outer.matches('body, form')) break;
    widget = outer;
  }
  const isListed = (part: Element): boolean =>
    dom
      .lineage(part)
      .some((each) => each.matches(`${OPTION}, [aria-live=polite], [aria-live=assertive]`) || isOption(each));
  const parts = [widget, ...dom.descendants(widget)].filter((part) => isShown(part) && !isListed(part));
  return parts.map((part) => (part instanceof HTMLInputElement ? tidy(part.value) : ownText(part))).filter(Boolean);
}

/** One choice, from before the dropdown opens until it has been read back. */
export class DropdownChoice {
  readonly #shownBefore: Set<Element>;
  /** The value of each option seen so far, by its label. A long list draws only some at a time. */
  readonly #seen = new Map<string, string | null>();
  readonly #everOffered = new WeakSet<Element>();
  readonly #wasOpen: boolean;
  #hasRoles = false;

  constructor(
    private readonly dom: Dom,
    private readonly opener: Element,
    private readonly refOf: (element: Element) => string,
  ) {
    this.#shownBefore = new Set(dom.descendants(document).filter(isShown));
    const isListShown = this.#lists().some((list) => isShown(list) && list.matches('[role=listbox], [role=menu]'));
    this.#wasOpen = (opener.ariaExpanded ? opener.ariaExpanded === 'true' : isListShown) || this.#isAlwaysOpen();
  }

  describe(): DrawnDropdown {
    const isLarge = (each: Element): boolean => isShown(each) && each.getBoundingClientRect().width >= LEAST_WIDTH;
    const around = this.dom.lineage(this.opener).slice(0, WIDGET_DEPTH + 1);
    const surface = (!isDisabled(this.opener) && around.find(isLarge)) || this.opener;
    return { ref: this.refOf(surface), isInput: surface instanceof HTMLInputElement, isOpen: this.#wasOpen };
  }

  state(): DropdownState {
    const expanded = this.opener.ariaExpanded;
    const options = this.#options(false);
    const texts = this.#texts();
    const marked = options.filter((option) => this.#isChosen(option)).map((option) => this.#labelOf(option));
    return {
      isAlwaysOpen: this.#isAlwaysOpen(),
      isOpen: !this.#isAlwaysOpen() && (expanded ? expanded === 'true' : options.length > 0),
      takesEscape:
        this.opener.matches(OPENER) ||
        options.some((option) => this.#floats(option)) ||
        (options.length > 0 && !this.#isInDialog()),
      hasFocus: this.dom.focused() !== document.body,
      labels: [...this.#seen.keys()],
      chosen: [...new Set([...marked, ...texts.filter((text) => this.#seen.has(text))])],
      texts,
    };
  }

  find(label: string): DrawnOption | undefined {
    const options = this.#options().sort((a, b) => Number(isDisabled(a)) - Number(isDisabled(b)));
    // An option may have a description, a count or a picture beside its label.
    const partsOf = (option: Element): string[] =>
      [option, ...this.dom.descendants(option)].map(ownText).filter(Boolean);
    const option =
      byLabel(options, label, (each) => [this.#labelOf(each)]) ??
      byLabel(options, label, (each) => partsOf(each).slice(0, 1));
    if (!option) return undefined;
    option.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    const isChosen = this.#isChosen(option);
    return { ref: this.refOf(option), label: this.#labelOf(option), isChosen, isDisabled: isDisabled(option) };
  }

  labelOfValue(value: string): string | undefined {
    return [...this.#seen].find(([, each]) => each === value)?.[0];
  }

  selectFilter(): string | undefined {
    const field = this.dom.focused();
    if (!(field instanceof HTMLInputElement) || field.readOnly || field.inputMode === 'none') return undefined;
    const isOwn = this.dom.contains(this.opener, field) || !this.#shownBefore.has(field);
    if (!isOwn || !['text', 'search'].includes(field.type)) return undefined;
    field.select();
    return field.value;
  }

  scroll(to: 'start' | 'next'): boolean {
    const last = this.#options().at(-1);
    const scrolls = (each: Element): boolean => {
      const { overflowY } = getComputedStyle(each);
      // A list that draws its own scrollbar hides its overflow, and follows `scrollTop` all the same.
      const isOwnPane = overflowY === 'hidden' && each !== last && !this.dom.contains(each, this.opener);
      const beyond = each.scrollHeight - each.clientHeight;
      return isOwnPane ? beyond > LEAST_ROW_HEIGHT : beyond > 1 && /auto|scroll/.test(overflowY);
    };
    const pane = last && this.dom.lineage(last).find((each) => scrolls(each) && !each.matches('html, body'));
    if (!pane) return false;
    const before = pane.scrollTop;
    const step = Math.max(last.getBoundingClientRect().top - pane.getBoundingClientRect().top, pane.clientHeight / 2);
    pane.scrollTo({ top: to === 'start' ? 0 : before + step, behavior: 'instant' });
    return pane.scrollTop !== before;
  }

  shows(label: string): Shown {
    const texts = this.#texts();
    const others = texts.filter((text) => text !== label && this.#seen.has(text));
    const words = (text: string): string => ` ${tidy(text.toLowerCase().replace(/[,:;()]/g, ' '))} `;
    // It may add words of its own, or leave out the option's description.
    const isIt = (text: string): boolean => words(text).includes(words(label)) || words(label).startsWith(words(text));
    if (texts.some((text) => !others.includes(text) && isIt(text))) return 'chosen';
    return others.length ? 'other' : 'unknown';
  }

  #isAlwaysOpen(): boolean {
    const { opener } = this;
    return (
      opener.role === 'listbox' && this.dom.descendants(opener).some((each) => each.matches(OPTION) && isShown(each))
    );
  }

  #isInDialog(): boolean {
    const isDialog = (each: Element): boolean =>
      each.matches('dialog, [role$=dialog]') || getComputedStyle(each).position === 'fixed';
    return this.dom.lineage(this.opener).some(isDialog);
  }

  #floats(option: Element): boolean {
    const around = this.dom.lineage(option).filter((each) => !this.dom.contains(each, this.opener));
    return around.some((each) => /absolute|fixed/.test(getComputedStyle(each).position));
  }

  #texts(): string[] {
    return textsOf(this.dom, this.opener, (each) => this.#everOffered.has(each));
  }

  /** An option with no role is found by its words, and its state may be on an element around them. */
  #rowOf(option: Element): Element[] {
    const around = this.#hasRoles ? [] : this.dom.lineage(option).slice(1, WIDGET_DEPTH + 1);
    return [option, ...around.filter((each) => !this.dom.contains(each, this.opener))];
  }

  #labelOf(option: Element): string {
    const names = new Names(this.dom);
    return this.#hasRoles ? names.content(option) || names.given(option) : ownText(option);
  }

  /** Some lists say `aria-selected` of the option under the pointer, so it needs a second sign. */
  #isChosen(option: Element): boolean {
    if (option.matches(':has(input:checked)') || this.#rowOf(option).some((each) => each.matches(CHECKED))) return true;
    if (!this.#rowOf(option).some((each) => each.ariaSelected === 'true')) return false;
    const isMultiple = this.dom.lineage(option).some((each) => each.ariaMultiSelectable === 'true');
    const label = this.#labelOf(option);
    const isOnlyTyped = this.opener instanceof HTMLInputElement && this.opener.value === label;
    return isMultiple || this.#isAlwaysOpen() || (this.#texts().includes(label) && !isOnlyTyped);
  }

  #options(isSearch = true): Element[] {
    const shown = this.dom.descendants(document).filter(isShown);
    const withRoles = this.#withRoles(shown.filter((each) => each.matches(OPTION)));
    this.#hasRoles ||= withRoles.length > 0;
    const options = this.#hasRoles ? withRoles : this.#appeared(shown, isSearch);
    for (const option of options) {
      this.#everOffered.add(option);
      const holder = option.closest('[value], [data-value]');
      this.#seen.set(
        this.#labelOf(option),
        holder?.getAttribute('value') ?? holder?.getAttribute('data-value') ?? null,
      );
    }
    return options;
  }

  #lists(): Element[] {
    const { opener } = this;
    if (!opener.isConnected) return [];
    const root = opener.getRootNode() as Document | ShadowRoot;
    const ids = `${opener.getAttribute('aria-controls') ?? ''} ${opener.getAttribute('aria-owns') ?? ''}`.split(/\s+/);
    return ids.flatMap((id) => root.getElementById(id) ?? []).map((list) => this.#drawnList(list));
  }

  /** A list of no size is a copy for screen readers, and the one that is drawn lies beside it. */
  #drawnList(list: Element): Element {
    const popup = list.parentElement;
    const isCopy = list.checkVisibility() && !list.clientWidth && !list.clientHeight;
    return isCopy && popup && !this.dom.contains(popup, this.opener) ? popup : list;
  }

  #withRoles(options: Element[]): Element[] {
    const lists = this.#lists();
    const own = options.filter((option) => [this.opener, ...lists].some((list) => this.dom.contains(list, option)));
    if (own.length) return own;
    return options.filter((option) => !this.#shownBefore.has(option) || (this.#wasOpen && !lists.length));
  }

  /** After a choice, new text is its effect. So only a search for an option takes new text for options. */
  #appeared(shown: Element[], isSearch: boolean): Element[] {
    if (!isSearch) return shown.filter((each) => this.#everOffered.has(each));
    const lists = this.#lists();
    const worded = shown.filter((each) => ownText(each) !== '');
    const listed = worded.filter((each) => lists.some((list) => list.contains(each)));
    // An editor may lay its text out anew as it loses the focus.
    const isNew = (each: Element): boolean => !this.#shownBefore.has(each) && !(each as HTMLElement).isContentEditable;
    return listed.length ? listed : worded.filter(isNew);
  }
}
