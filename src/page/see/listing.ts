/** What a view would show, as data rather than lines. */
import type { Listed, Listing, ListRequest } from '../../protocol/page.js';
import { outOfFrame } from '../aim/frame-points.js';
import type { Dom } from '../dom.js';
import type { Item, Line } from './item.js';
import { Records } from './refs/records.js';
import { isControl } from './roles.js';
import type { Snapshotter } from './snapshotter.js';

function typeOf({ element, role }: Item): string {
  if (element instanceof HTMLInputElement) return element.type;
  if (element instanceof HTMLSelectElement) return 'select';
  return role === 'textbox' ? 'textarea' : role;
}

function controlOf(item: Item, ref: number): Listed {
  const { element, name, value, states } = item;
  const { x, y, width, height } = element.getBoundingClientRect();
  const rect = { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
  const control = { ref, tag: element.localName, type: typeOf(item), rect, value, states: states.trim() || undefined };
  return { text: name || value, control, label: { role: item.role, name } };
}

/** A sentence or a row already holds the words of the links in it. */
function wordsOf({ item, parent }: Line): string {
  const words = [item.name, item.value].filter(Boolean).join(' ');
  return item.usable && parent && `${parent.item.name} ${parent.item.value}`.includes(words) ? '' : words;
}

export function list(dom: Dom, sight: Snapshotter, { kind, limit, textLimit = 0 }: ListRequest): Listing {
  const { lines, next } = sight.look({ budget: Infinity, extent: 'full' });
  const records = new Records(dom);
  const listing: Listing = { entries: [], partial: next !== undefined, suspects: sight.suspects.length };
  let extraTexts = 0;
  for (const line of lines) {
    if (listing.entries.length - extraTexts >= limit) return { ...listing, partial: true };
    const { item } = line;
    const id = item.role === 'iframe' && dom.frameIds.get(item.element);
    const text = !id && (kind === 'text' || extraTexts < textLimit) && wordsOf(line);
    if (text) listing.entries.push({ text });
    if (text && kind === 'controls') extraTexts++;
    if (id) listing.entries.push({ text: '', frame: { id, origin: outOfFrame(item.element, { x: 0, y: 0 }) } });
    else if (kind === 'controls' && isControl(item))
      listing.entries.push(controlOf(item, sight.refs.issue(item, records.of(item.element, item.role)).id));
  }
  return listing;
}
