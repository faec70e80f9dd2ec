import type { Finder } from '../aim/finder.js';
import type { Dom } from '../dom.js';
import { newItem } from '../see/item.js';
import { Names } from '../see/names.js';
import { Records } from '../see/refs/records.js';
import type { Refs } from '../see/refs/refs.js';
import { CONTROLS, roleOf } from '../see/roles.js';

/** A ref by which Node can act on an element. One that the agent already has is kept. */
export function refFor(dom: Dom, refs: Refs, finder: Finder, element: Element): string {
  for (const [each, { id }] of refs.live()) if (each === element && finder.all(`e${id}`).length) return `e${id}`;
  const role = roleOf(element);
  const item = newItem(element, element, CONTROLS.has(role) ? role : 'clickable', 0);
  item.name = new Names(dom).of(element, role);
  return `e${refs.issue(item, new Records(dom).ofItem(item)).id}`;
}
