/** Guesses whether using a control commits to something. It prevents accidents; a page can defeat it. */
import type { Dom } from '../dom.js';
import { Names } from '../see/names.js';
import { CONTROLS, roleOf } from '../see/roles.js';

const COMMITTING =
  /\b(submit|send|publish|confirm|pay|buy|purchase|check ?out|(place|complete)( \w+)? order|order now|transfer|delete|remove|erase|destroy)\b|提交|支付|付款|购买|下单|删除|发布|发送/i;
const LONGEST_CAPTION = 80;

export function soundsCommitting(name: string): boolean {
  return COMMITTING.test(name.slice(0, LONGEST_CAPTION));
}

function submits(element: Element): boolean {
  const isButton = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  return isButton && element.form !== null && ['submit', 'image'].includes(element.type);
}

export function isConsequential(dom: Dom, element: Element, by: 'click' | 'enter'): boolean {
  if (element.matches('body, html')) return false;
  if (by === 'enter' && element instanceof HTMLInputElement && element.form) return true;
  const near = element.closest('label')?.control ?? element;
  const control = dom.lineage(near).find((each) => CONTROLS.has(roleOf(each))) ?? near;
  if (submits(control)) return true;
  // A click on a wrapper lands on whatever is in its middle.
  if (!CONTROLS.has(roleOf(control)) && [...control.querySelectorAll('button, input')].some(submits)) return true;
  const role = roleOf(control);
  if (/^(textbox|searchbox|combobox|checkbox|radio)$/.test(role)) return false;
  const name = new Names(dom).of(control, role) || control.textContent.trim();
  return soundsCommitting(name);
}
