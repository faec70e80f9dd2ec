import { type Dom, isToggle } from '../dom.js';
import { wrapperOf } from '../see/fields/stand-ins.js';

const TOGGLE_ROLES = '[role=checkbox], [role=switch], [role=radio]';
const OTHER_CONTROLS = 'a[href], button, input, select, textarea';

/** The toggle that a click on the element works: itself, its label's, or the hidden one that it is drawn for. */
function toggleBehind(dom: Dom, element: Element): Element | undefined {
  const owner = dom.lineage(element).find((each) => each.matches(`label, ${TOGGLE_ROLES}, ${OTHER_CONTROLS}`));
  const control = owner instanceof HTMLLabelElement ? owner.control : owner;
  if (control && (isToggle(control) || control.matches(TOGGLE_ROLES))) return control;
  const [inner, ...others] = dom.descendants(element).filter((each) => isToggle(each) || each.matches(TOGGLE_ROLES));
  if (!inner || others.length) return undefined;
  return dom.shadowOf(element)?.contains(inner) || wrapperOf(dom, inner) === element ? inner : undefined;
}

export function checkedStateOf(dom: Dom, element: Element): boolean | 'mixed' | undefined {
  const toggle = toggleBehind(dom, element);
  if (!toggle) return undefined;
  if (isToggle(toggle)) return toggle.indeterminate ? 'mixed' : toggle.checked;
  return toggle.ariaChecked === 'mixed' ? 'mixed' : toggle.ariaChecked === 'true';
}
