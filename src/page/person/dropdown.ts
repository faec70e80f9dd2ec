import type { Dropdown } from '../../protocol/viewer.js';

const MAX_OPTIONS = 1000;
const MAX_LABEL = 200;

/** The arrow keys pass over the others. */
function isOffered(option: HTMLOptionElement): boolean {
  const isShown = (element: Element | null): boolean => !element || getComputedStyle(element).display !== 'none';
  return !option.matches(':disabled') && isShown(option) && isShown(option.closest('optgroup'));
}

export function openDropdown(focused: Element | null | undefined): Dropdown | undefined {
  if (!(focused instanceof HTMLSelectElement) || !focused.matches(':is(:open)')) return undefined;
  // A list that the page styles is drawn in the page.
  if (getComputedStyle(focused, '::picker(select)').appearance === 'base-select') return undefined;
  const offered = [...focused.options].filter(isOffered).slice(0, MAX_OPTIONS);
  const options = offered.map((option) => ({
    label: option.label.slice(0, MAX_LABEL),
    selected: option.selected,
    group: option.closest('optgroup')?.label.slice(0, MAX_LABEL),
  }));
  return { options };
}
