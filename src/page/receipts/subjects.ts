import type { Named } from '../../protocol/receipts.js';
import { tidy } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import { type Item, labelOf } from '../see/item.js';
import type { Telling } from '../see/snapshot-baseline.js';

const NAME_CHARS = 60;
const CHANGED_SEARCHED = 200;

/** Names the elements that an action touched by the lines of the view, and knows which the reply covers already. */
export class Subjects {
  readonly #lines = new Map<Element, Telling>();
  /** The elements of changed lines, and all around them. */
  readonly #around = new Set<Element>();
  /** Those of changed lines that have no lines under them. */
  readonly #whole = new Set<Element>();

  /** @param told an element whose change the reply gives in another way */
  constructor(
    private readonly dom: Dom,
    lines: Telling[],
    changed: Item[],
    told: Element | undefined,
  ) {
    for (const line of lines) if (!this.#lines.has(line.item.element)) this.#lines.set(line.item.element, line);
    for (const { element, children } of changed.slice(0, CHANGED_SEARCHED)) this.#cover(element, !children.length);
    if (told) this.#cover(told, true);
  }

  isCovered(element: Element): boolean {
    return this.#around.has(element) || this.dom.lineage(element).some((each) => this.#whole.has(each));
  }

  /** A piece of a control, such as its icon, goes by the control's name. */
  nameOf(element: Element): Named {
    if (element === document.documentElement || element === document.body) return { element: 'the page' };
    const control = this.dom
      .lineage(element)
      .map((each) => this.#lines.get(each))
      .find((line) => line?.ref !== undefined && (line.item.element === element || !line.item.children.length));
    if (control) {
      const { role, name, value } = control.item;
      return { element: labelOf({ role, name: name || value }, NAME_CHARS), ref: `e${control.ref}` };
    }
    const role =
      element.id && /^[\w-]{1,30}$/.test(element.id) ? `${element.localName}#${element.id}` : element.localName;
    return { element: labelOf({ role, name: this.#firstWordsIn(element) }, NAME_CHARS) };
  }

  /** Only what the view shows, so that no hidden text gets out this way. */
  #firstWordsIn(element: Element): string {
    for (const [each, { item }] of this.#lines)
      if (element.contains(each) && item.name + item.value) return tidy(item.name || item.value);
    return '';
  }

  #cover(element: Element, isWhole: boolean): void {
    if (isWhole && element !== document.body) this.#whole.add(element);
    if (!this.#around.has(element)) for (const each of this.dom.lineage(element)) this.#around.add(each);
  }
}
