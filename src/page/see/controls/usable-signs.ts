import type { Dom } from '../../dom.js';
import type { Look } from '../paint/look.js';
import { roleOf } from '../roles.js';
import type { Scope } from '../scope.js';
import { isPart } from './parts.js';

const HANDLERS =
  '[onclick],[ondblclick],[onmousedown],[onmouseover],[onmouseenter],[oncontextmenu],[ondrop],[aria-sort],[tabindex="0"]:not(pre, main, [role])';
const GRABBY = new Set(['pointer', 'grab', 'move']);

/** Why an element with no role is taken to be usable: it looks so, or the page listens on it. */
export type Sign = 'look' | 'listener';

export function signOfUse(dom: Dom, element: Element, look: Look, { row, claimed, named }: Scope): Sign | undefined {
  let sign: Sign | undefined;
  const isMarked = !look.isShared && element.hasAttributes();
  if (claimed) {
    sign = !named && isPart(dom, element) ? 'look' : undefined;
  } else if (GRABBY.has(look.cursor) || (isMarked && element.getAttribute('draggable') === 'true')) {
    // The items of a list inherit its cursor, and each is a choice of its own.
    const isChoices = /^[uo]l$/.test(element.localName) && element.childElementCount > 1 && look.cursor === 'pointer';
    sign = isChoices ? undefined : 'look';
  } else if (dom.listening.has(element) || (isMarked && element.matches(HANDLERS))) {
    // A data grid listens on each row and each cell. The row's ref then stands for its cells, except for headers.
    const isFolded = element.parentElement === row && roleOf(element).endsWith('cell');
    sign = isFolded ? undefined : 'listener';
  }
  return sign && look.isVisible && look.rect.width > 0 && look.rect.height > 0 ? sign : undefined;
}
