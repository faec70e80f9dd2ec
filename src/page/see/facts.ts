/** Elements as data, with no password in it. */
import type { ElementFacts, Inspection, QueryRequest, QueryRow } from '../../protocol/page.js';
import { quote, tidy } from '../../protocol/text.js';
import { checkedStateOf } from '../aim/toggles.js';
import { type Dom, isDisabled, isRendered, isTextControl, isToggle } from '../dom.js';
import { drawnValueOf } from '../fields/drawn-value.js';
import { Refusal } from '../refusal.js';
import { STATES } from '../selectors/aria-roles.js';
import { looksDisabled } from './controls/states.js';
import { drawnEditorOf } from './fields/drawn-editors.js';
import { wrapperOf } from './fields/stand-ins.js';
import { isListBox, listBoxText, type Values } from './fields/values.js';
import { Painted } from './paint/painted.js';
import { composedText } from './text/composed-text.js';
import { shownText } from './text/shown-text.js';

const isField = (element: Element): element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement =>
  isTextControl(element) || element instanceof HTMLSelectElement;

/** A button's words and a field's label stand for the control, since a selector by text finds those. */
function controlOf(element: Element): Element {
  if (isField(element)) return element;
  const around = element.closest('button, a[href], [role=button], [role=link], [role=checkbox], [role=radio], label');
  return (around instanceof HTMLLabelElement ? around.control : around) ?? element;
}

function toggleOf(dom: Dom, element: Element): ElementFacts['toggle'] {
  const control = controlOf(element);
  const state =
    checkedStateOf(dom, element) ?? (control.hasAttribute('aria-checked') ? STATES.checked(control) : undefined);
  return typeof state === 'boolean' ? (state ? 'checked' : 'unchecked') : state;
}

/** Whether it is neither transparent nor clipped away. A field may be both, if its label or wrapper is drawn for it. */
function isPainted(dom: Dom, element: Element, painted = new Painted(dom)): boolean {
  if (!isRendered(element)) return false;
  if (painted.shows(element)) return true;
  const standIns = [wrapperOf(dom, element) ?? [], isToggle(element) ? [...(element.labels ?? [])] : []].flat();
  return standIns.some((each) => painted.shows(each));
}

export function inspection(dom: Dom, all: Element[], limit: number, values: Values): Inspection {
  const painted = new Painted(dom);
  return {
    count: all.length,
    visible: all.filter(isRendered).length,
    anyPainted: all.some((element) => isPainted(dom, element, painted)),
    elements: all.slice(0, limit).map((element) => factsOf(dom, element, values)),
  };
}

function textOf(dom: Dom, element: Element, values: Values): string {
  return isField(element) ? values.shown(element) : (composedText(dom, element) ?? values.raw(element));
}

function textOnShow(dom: Dom, element: Element, values: Values): string {
  if (drawnEditorOf(element)) return tidy(textOf(dom, element, values));
  if (!isField(element)) return shownText(dom, element);
  if (!isPainted(dom, element)) return '';
  return tidy(
    element.matches('input:is([type=button], [type=submit], [type=reset])') ? element.value : values.shown(element),
  );
}

function attributesOf(element: Element, values: Values): Record<string, string> {
  const attributes = Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value]));
  if (isField(element) && 'value' in attributes && values.isSecret(element)) attributes.value = '••••';
  return attributes;
}

function factsOf(dom: Dom, element: Element, values: Values): ElementFacts {
  const attributes = attributesOf(element, values);
  const control = controlOf(element);
  return {
    tagName: element.tagName,
    className: attributes.class ?? '',
    text: textOf(dom, element, values),
    shownText: textOnShow(dom, element, values),
    textContent: element.textContent.trim(),
    attributes,
    visible: isRendered(element),
    painted: isPainted(dom, element),
    enabled: !isDisabled(control) && !STATES.disabled(control),
    looksDisabled: looksDisabled(control),
    drawnValue: values.isSecret(control) ? undefined : drawnValueOf(dom, control)?.text,
    toggle: toggleOf(dom, element),
    ...(isField(control) && { value: control.value && values.isSecret(control) ? '••••' : control.value }),
    checked: isToggle(element) ? element.checked : element.ariaChecked === 'true',
    ...(element instanceof HTMLSelectElement && { optionValue: element.value }),
  };
}

/** Frameworks copy what is typed into the `value` attribute. */
function markupOf(element: Element, values: Values): string {
  const inputsIn = (root: Element): Element[] => [root, ...root.querySelectorAll('input')];
  // A document with no window loads no images and runs no custom element's code.
  const copy = document.implementation.createHTMLDocument().importNode(element, true);
  const copies = inputsIn(copy);
  for (const [index, input] of inputsIn(element).entries())
    if (input.hasAttribute('value') && values.isSecret(input)) copies[index]?.setAttribute('value', '••••');
  return copy.outerHTML;
}

export function queryRows(
  dom: Dom,
  found: Element[],
  { extract, limit, html, contains }: QueryRequest,
  values: Values,
): QueryRow[] {
  const lineOf = (element: Element): string =>
    isListBox(element) ? listBoxText(element) : tidy(textOf(dom, element, values));
  const contentOf = (element: Element): string => (html ? markupOf(element, values) : lineOf(element));
  const fieldOf = (row: Element, source: string): string | null => {
    const [, inner = '', attribute] = /^(.*?)(?:@([\w:-]+))?$/s.exec(source.trim()) ?? [];
    const element = inner === '' || inner === '.' ? row : within(row, inner);
    if (!element || !attribute) return element && contentOf(element);
    if (attribute === 'value' && isTextControl(element))
      return values.shown(element) || (attributesOf(element, values).value ?? '');
    return element.getAttribute(attribute);
  };
  return found
    .filter((element) => !contains || lineOf(element).includes(contains))
    .slice(0, limit)
    .map((row) =>
      extract
        ? Object.fromEntries(Object.entries(extract).map(([name, source]) => [name, fieldOf(row, source)]))
        : contentOf(row),
    );
}

function within(row: Element, selector: string): Element | null {
  try {
    return row.querySelector(selector);
  } catch {
    throw new Refusal('BAD_INPUT', `${quote(selector)} is not a valid selector.`);
  }
}
