/** Matches what a caller asked for to one of several options. A label that is shown outranks a hidden value. */
import { quote, tidy } from '../../protocol/text.js';
import { Refusal } from '../refusal.js';
import { optionsOf } from '../see/fields/values.js';

const NEAR_SHOWN = 5;

export function byLabel<Option>(
  options: Option[],
  wanted: string,
  labelsOf: (option: Option) => string[],
): Option | undefined {
  const words = tidy(wanted);
  const isSame = (label: string): boolean => tidy(label) === words;
  const isAlike = (label: string): boolean => tidy(label).toLowerCase() === words.toLowerCase();
  return (
    options.find((option) => labelsOf(option).some(isSame)) ?? options.find((option) => labelsOf(option).some(isAlike))
  );
}

/** The list of all options cuts long labels, perhaps before the words that were asked for. */
function choicesFor(select: HTMLSelectElement, wanted: string): string {
  const words = tidy(wanted).toLowerCase();
  const near = [...select.options].filter(({ label, hidden }) => !hidden && tidy(label).toLowerCase().includes(words));
  if (!near.length || near.length > NEAR_SHOWN) return `The options are: ${optionsOf(select, 40)}`;
  return `These hold those words: ${near.map(({ label }) => quote(tidy(label), 200)).join(', ')}`;
}

function optionIn(select: HTMLSelectElement, wanted: string): HTMLOptionElement {
  // A placeholder or a retired option may have the words of one that can be chosen.
  const options = [...select.options].sort((a, b) => Number(a.matches(':disabled')) - Number(b.matches(':disabled')));
  const option = byLabel(options, wanted, ({ label }) => [label]) ?? options.find(({ value }) => value === wanted);
  if (!option) throw new Refusal('NOT_FOUND', `There is no option ${quote(wanted)}. ${choicesFor(select, wanted)}`);
  if (option.matches(':disabled') && !option.selected)
    throw new Refusal('NOT_INTERACTABLE', `The option ${quote(option.label)} is disabled.`);
  return option;
}

/** Returns the labels of the options chosen. */
export function chooseIn(select: HTMLSelectElement, wanted: string[], isWhole: boolean): string[] {
  if (!select.multiple && wanted.length !== 1)
    throw new Refusal('BAD_INPUT', 'The dropdown takes exactly one option.', 'Give value.');
  const options = new Set(wanted.map((each) => optionIn(select, each)));
  select.focus({ preventScroll: true });
  if (isWhole && select.multiple) select.selectedIndex = -1;
  for (const option of options) option.selected = true;
  announce(select);
  return [...options].map(({ label }) => tidy(label));
}

export function announce(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}
