/** Gives a heading, a list item, a region or a group its own line, if that line would say anything. */
import { tidy } from '../../protocol/text.js';
import { isNamedChosen } from './controls/highlight.js';
import { currentState, entryStates, looksDisabled } from './controls/states.js';
import { isDrawn } from './fields/stand-ins.js';
import { hasUsable, type Item } from './item.js';
import type { Names } from './names.js';
import type { Look } from './paint/look.js';
import { CLUSTERS, GROUPS, headingLevel, ITEMS, REGIONS } from './roles.js';
import { controlsIn, folded, speaksForItself } from './shapes.js';

/** Puts a list item's number on its first line. */
export function addMarker(first: Item, marker: string): void {
  if (first.role === 'text') first.value = `${marker} ${first.value}`;
  else first.states += ` [number=${marker.replace(/\.$|[[\]]/g, '')}]`;
}

function asHeading(self: Item, items: Item[]): Item {
  const name = tidy(items.map((item) => (item.role === 'text' ? item.value : item.name)).join(' '));
  return { ...self, name, states: ` [level=${headingLevel(self.element)}]`, children: controlsIn(items) };
}

/** @param isVeiled whether all that it holds is hidden */
export function contained(self: Item, look: Look, inside: Item[], names: Names, isVeiled: boolean): Item[] {
  const { element, role } = self;
  if (role === 'heading' && inside.length) return [asHeading(self, inside)];
  const items = folded(self, look, inside);
  const [first] = items;
  const isStep = role === 'listitem' && first?.role === 'text' && isNamedChosen(element);
  const current = (look.isShared ? '' : currentState(element)) || (isStep ? ' [highlighted]' : '');
  if (first && !first.states.includes(current)) first.states += current;

  const isRegion = REGIONS.has(role) && first !== undefined;
  const mayBeNamed = REGIONS.has(role) || GROUPS.has(role) || ITEMS.has(role);
  self.name = mayBeNamed && (first || isDrawn(element)) ? names.given(element) : '';
  if (self.name && (first ? role === 'generic' && speaksForItself(items) : isVeiled || element.ariaHidden === 'true'))
    return items;
  if (role === 'generic' && items.length === 1 && first?.role === 'text' && first.value === self.name) return items;
  if (self.name && role === 'generic' && !current)
    self.states = looksDisabled(element) ? ' [disabled]' : isNamedChosen(element) ? ' [highlighted]' : '';
  // Only some rows of such a grid exist at a time.
  const rows = first && role.endsWith('grid') ? Number(element.getAttribute('aria-rowcount')) : 0;
  if (rows > inside.length) self.states = ` [rowcount=${rows}]`;
  if (first && /^(listbox|radiogroup|tree)$/.test(role)) self.states += entryStates(element);
  if (!isRegion && !self.name && !self.states) return items;
  self.usable = self.name !== '' && role !== 'navigation' && !(CLUSTERS.has(role) && hasUsable(items));
  if (items.length === 1 && first?.role === 'text' && (!first.usable || role === 'menu')) {
    const value = first.value === self.name && !first.children.length ? '' : first.value;
    // Words with a tooltip, such as a date, are only there to be read.
    const usable = first.usable || (self.usable && !(role === 'generic' && look.display.startsWith('inline')));
    return [{ ...self, usable, states: self.states + first.states, value, children: first.children }];
  }
  return [{ ...self, children: items }];
}
