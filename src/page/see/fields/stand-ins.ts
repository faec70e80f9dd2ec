/** Component libraries hide the real field and draw their own. These rules pair the two. */
import { type Dom, isToggle } from '../../dom.js';
import { FIELDS, roleOf } from '../roles.js';

const WRAPPER_DEPTH = 3;

export function isDrawn(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ visibilityProperty: true });
}

/** For a toggle or combobox that cannot be seen: the element close around it that takes its clicks. */
export function wrapperOf(dom: Dom, field: Element): Element | undefined {
  const isUnseen = isToggle(field)
    ? !isDrawn(field)
    : field.matches('input[role=combobox]') && !field.checkVisibility({ opacityProperty: true });
  if (!isUnseen || !field.checkVisibility({ visibilityProperty: true })) return undefined;
  const around = dom.lineage(field).slice(1, WRAPPER_DEPTH + 1);
  // A page that listens only at its root leaves no mark on the wrapper, which is then known by showing the value.
  const showsValue = (each: Element): boolean => !isToggle(field) && !isDrawn(field) && each.textContent.trim() !== '';
  const wrapper = around.find((each) => dom.listening.has(each)) ?? around.find(showsValue);
  const isOwn = wrapper && roleOf(wrapper) === 'generic' && wrapper.querySelectorAll('input').length === 1;
  return isOwn && wrapper.checkVisibility({ opacityProperty: true }) ? wrapper : undefined;
}

/** A transparent input that only carries a custom field's value into its form. */
export function isValueCarrier(element: Element): boolean {
  return element.matches('input[aria-hidden=true][tabindex="-1"]:not([type=file], [type=checkbox], [type=radio])');
}

/** Whether the element is a field's label by `aria-labelledby`. Its words are then that field's name. */
export function labelsField(element: Element): boolean {
  if (!element.id) return false;
  const root = element.getRootNode() as Document | ShadowRoot;
  return [...root.querySelectorAll(`[aria-labelledby~="${CSS.escape(element.id)}"]`)].some((field) => {
    const role = roleOf(field);
    const isField = role.endsWith('group')
      ? element.localName === 'label'
      : FIELDS.has(role) && !field.contains(element);
    return isField && !element.contains(field) && isDrawn(field);
  });
}
