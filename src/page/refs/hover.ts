/** The pointer hovers before it presses, and a page may redraw what it is over. That makes it no other record. */
import type { Dom } from '../dom.js';
import { Records } from '../see/refs/records.js';
import { textsIn } from '../see/refs/refs.js';
import { CONTROLS, roleOf } from '../see/roles.js';

const TEXTS_WATCHED = 30;
/** These are their own record, whatever a preview beside them says. */
const CHOICES = /^(option|tab|treeitem|radio|menuitemradio|menuitemcheckbox)$/;

export interface HoverWatch {
  /** Whether the element's record still has all the words that it had. Hovering may have added some. */
  keepsRecord(): boolean;
  /** Whether `hit` is in an exact copy that has taken the element's place. */
  isInCopy(hit: Element | undefined): boolean;
}

export function watchHover(dom: Dom, element: Element): HoverWatch {
  const role = roleOf(element);
  const records = new Records(dom);
  const row = records.rowOf(element)?.row;
  const isOwnRecord = CHOICES.test(role) || !CONTROLS.has(role);
  const holder = row && !roleOf(row).endsWith('dialog') ? row : isOwnRecord ? element : undefined;
  const texts = holder ? [...textsIn(holder).take(TEXTS_WATCHED)] : [];
  const wording = (): string => JSON.stringify([element.getAttribute('href'), ...texts.map(({ data }) => data)]);
  const before = wording();
  const label = element.ariaLabel;
  const text = element.textContent;
  const record = records.of(element, role);
  const isCopy = (other: Element): boolean =>
    other.localName === element.localName &&
    other.textContent === text &&
    other.ariaLabel === label &&
    new Records(dom).of(other, role) === record;
  return {
    keepsRecord: () =>
      texts.length > 0 &&
      texts.every((each) => holder?.contains(each)) &&
      wording() === before &&
      (label === null || label === element.ariaLabel),
    isInCopy: (hit) => hit !== undefined && !element.isConnected && text.trim() !== '' && dom.lineage(hit).some(isCopy),
  };
}
