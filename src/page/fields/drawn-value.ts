/** The value of a slider or a dropdown that a page draws itself, where no `value` holds it. */
import { tidy } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import { wrapperOf } from '../see/fields/stand-ins.js';
import { selectBehind, textsOf } from './dropdowns.js';

const NO_VALUE = 'button, [role=button], [class*=placeholder i]';

export interface DrawnValue {
  kind: 'aria-value' | 'dropdown';
  text: string;
}

export function drawnValueOf(dom: Dom, field: Element): DrawnValue | undefined {
  if (field.matches('select, textarea')) return undefined;
  const isInput = field instanceof HTMLInputElement;
  const said = isInput ? null : (field.ariaValueText ?? field.ariaValueNow);
  if (said !== null) return { kind: 'aria-value', text: tidy(said) };
  if (field.role !== 'combobox' || (isInput && field.value)) return undefined;
  const chosen = [...(selectBehind(dom, field)?.selectedOptions ?? [])].filter(({ value }) => value);
  if (chosen.length) return { kind: 'dropdown', text: chosen.map(({ label }) => tidy(label)).join(', ') };
  // A text field that only filters is emptied, and the choice is drawn in the box around it.
  const box = isInput ? (wrapperOf(dom, field) ?? field.parentElement?.closest('[role=combobox]')) : field;
  if (!box) return undefined;
  const texts = textsOf(dom, field, (part) => part !== box && box.contains(part) && part.matches(NO_VALUE));
  return isInput && !texts.length ? undefined : { kind: 'dropdown', text: texts.join(', ') };
}
