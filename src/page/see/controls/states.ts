/** What a line says in brackets of a control: ` [checked] [disabled]`, each with its leading space. */
import { shorten, tidy } from '../../../protocol/text.js';
import { isDisabled, isToggle } from '../../dom.js';
import { isHighlighted } from './highlight.js';

const FLAGS = ['checked', 'selected', 'pressed', 'expanded'];
const TYPES_WORTH_NAMING = new Set(['date', 'time', 'datetime-local', 'month', 'week', 'color', 'file']);
const SUGGESTIONS_SHOWN = 12;

const flag = (name: string, isOn: unknown): string => (isOn ? ` [${name}]` : '');

/** Any value but these two turns on `aria-current` and `aria-invalid`. */
const isSet = (value: string | null): boolean => Boolean(value) && value !== 'false';

export function currentState(element: Element): string {
  return flag('current', isSet(element.getAttribute('aria-current')));
}

/** For what is off with no attribute to say so. Its class names that, and its style agrees. */
export function looksDisabled(element: Element): boolean {
  if (!/(^|[\s_-])(?<!no[nt][_-])disabled($|\s)/.test(element.getAttribute('class') ?? '')) return false;
  const { cursor, pointerEvents } = getComputedStyle(element);
  return cursor === 'not-allowed' || pointerEvents === 'none';
}

function ariaStates(element: Element): string {
  let states = '';
  for (const state of FLAGS) {
    const value = element.getAttribute(`aria-${state}`)?.toLowerCase();
    // A switch that cancels its clicks keeps its state in the attribute alone.
    if (state === 'checked' && isToggle(element) && (element.checked || element.indeterminate)) continue;
    if (value === 'true') states += ` [${state}]`;
    else if (value === 'mixed') states += ` [${state}=mixed]`;
    // That a combobox can open goes without saying.
    else if (value === 'false' && state === 'expanded' && element.role !== 'combobox') states += ' [expanded=false]';
  }
  const sort = element.getAttribute('aria-sort');
  return states + currentState(element) + flag(`sort=${sort}`, sort?.endsWith('ending'));
}

export function rowStates(row: Element): string {
  if (!row.hasAttributes()) return '';
  const isMarked = !row.hasAttribute('aria-selected') && isHighlighted(row);
  return ariaStates(row) || flag('highlighted', isMarked);
}

function invalidState(element: Element, wasRefused: boolean): string {
  const { validationMessage = '', validity } = element as Partial<HTMLInputElement>;
  if (validationMessage && element.matches(wasRefused ? ':user-invalid, :focus:invalid' : ':user-invalid'))
    return ` [invalid=${JSON.stringify(validationMessage.replace(/[[\]\s]+/g, ' ').slice(0, 120))}]`;
  const holdsBadValue = validationMessage && !validity?.valueMissing;
  return flag('invalid', holdsBadValue || isSet(element.getAttribute('aria-invalid')));
}

/** The states that a list or a group of fields shares with a single field. */
export function entryStates(element: Element, wasRefused = false): string {
  const { multiple, required } = element as Partial<HTMLInputElement>;
  return (
    flag('multiple', multiple === true || element.ariaMultiSelectable === 'true') +
    flag('required', required === true || element.ariaRequired === 'true') +
    invalidState(element, wasRefused)
  );
}

/** What a `datalist` offers for the text so far, as the browser would list it. */
function suggestions({ list, value }: HTMLInputElement): string {
  const texts = [...(list?.options ?? [])]
    .filter((option) => !option.disabled && option.value)
    .map((option) =>
      option.label && option.label !== option.value ? `${option.value} (${option.label})` : option.value,
    );
  const fitting = texts.filter((text) => text.toLowerCase().includes(value.toLowerCase()));
  const offered = fitting.length ? fitting : texts;
  const shown = offered.slice(0, SUGGESTIONS_SHOWN).map((text) => shorten(tidy(text).replace(/[[\]|]/g, ' '), 60));
  if (offered.length > shown.length) shown.push(`… ${offered.length - shown.length} more`);
  return flag(`suggestions=${shown.join('|')}`, shown.length);
}

function nativeStates(element: Element): string {
  if (isToggle(element)) return element.indeterminate ? ' [checked=mixed]' : flag('checked', element.checked);
  if (element instanceof HTMLInputElement)
    return flag(`type=${element.type}`, TYPES_WORTH_NAMING.has(element.type)) + suggestions(element);
  if (element instanceof HTMLMediaElement) return element.paused ? ' [paused]' : ' [playing]';
  if (element.localName !== 'summary' || element.hasAttribute('aria-expanded')) return '';
  return element.parentElement?.hasAttribute('open') ? ' [expanded]' : ' [expanded=false]';
}

/** @param wasRefused whether it has failed validation. With the focus, it then shows the browser's message. */
export function statesOf(element: Element, wasRefused = false): string {
  const attributes = element.getAttributeNames();
  const hasAria = attributes.some((name) => name.startsWith('aria-'));
  const isField = /^(input|select|textarea)$/.test(element.localName);
  const isOff = isDisabled(element);
  const told = nativeStates(element) + (hasAria ? ariaStates(element) : '');
  const mayBeChosen =
    !told && !isField && !isOff && !(hasAria && element.matches('[aria-selected], [aria-checked], [aria-pressed]'));
  return (
    told +
    flag('highlighted', mayBeChosen && isHighlighted(element)) +
    (hasAria || isField ? entryStates(element, wasRefused) : '') +
    flag('readonly', attributes.includes('readonly') || (hasAria && element.ariaReadOnly === 'true')) +
    flag('disabled', isOff)
  );
}
