import { tidy } from '../../../protocol/text.js';
import { type Dom, isToggle } from '../../dom.js';
import { isDrawn, labelsField, wrapperOf } from '../fields/stand-ins.js';
import { optionsOf, type Values } from '../fields/values.js';
import { type Item, newItem } from '../item.js';
import { fieldStates, hintFor, type Names } from '../names.js';
import { isShut } from '../paint/clip.js';
import type { Look } from '../paint/look.js';
import type { Painted } from '../paint/painted.js';
import { CONTROLS, DRAWINGS, FIELDS, GROUPS, REGIONS, roleOf } from '../roles.js';
import type { Scope } from '../scope.js';
import { asClickable, asListener, controlsIn, STRUCK, struck } from '../shapes.js';
import type { Flow } from '../text/flow.js';
import { SCRIPT_END } from '../text/scripts.js';
import type { TokenBudget } from '../token-budget.js';
import { captionOf } from './captions.js';
import { areasOf, asDrawing } from './drawings.js';
import { statesOf } from './states.js';
import type { Sign } from './usable-signs.js';

/** Makes one walk's lines for controls, their labels and pictures. */
export class ControlLines {
  /** The unseen field that each wrapper passed so far is drawn for. */
  readonly wrapped = new Map<Element, Element>();

  /** @param inside walks an element's content */
  constructor(
    private readonly dom: Dom,
    private readonly values: Values,
    private readonly names: Names,
    private readonly painted: Painted,
    private readonly spending: TokenBudget,
    private readonly inside: (self: Item, look: Look, scope: Scope) => Item[],
  ) {}

  control(self: Item, look: Look, scope: Scope, flow: Flow): void {
    const { element, role } = self;
    if (element.localName === 'input' && (look.rect.width <= 1 || look.isTransparent)) this.noteUnseen(element);
    const isFlat = look.rect.width === 0 || look.rect.height === 0 || (look.clips && isShut(look.rect));
    if (!look.isVisible && !look.generates && this.dom.holdsOnlyText(element)) return;
    if ((!look.isVisible || isFlat) && !this.painted.shows(element)) return;
    // A toggle with a label is listed where the label is, because either may be the one that is drawn.
    if (isToggle(element) && this.names.labelsOf(element).some(isDrawn)) return;
    const isUnread =
      role === 'link' && !element.firstElementChild && element.firstChild && !this.painted.hasInk(element, look);
    // A link with a box and words of no size is drawn as a picture.
    if (isUnread && look.style.fontSize !== '0px' && !look.generates) return;
    if (!look.generates) this.names.bare.add(element);
    const isSelect = element instanceof HTMLSelectElement;
    if (!isSelect && element.firstElementChild && !(element as HTMLElement).isContentEditable)
      self.children = controlsIn(this.inside(self, look, { ...scope, claimed: true, named: true }));
    this.describe(self);
    if (look.isStruck) self.states += STRUCK;
    if (isSelect) self.states += ` [options=${optionsOf(element)}]`;
    self.value ||= captionOf(self, this.names, this.painted);
    if (role === 'link' && /^(inline|contents)$/.test(look.display)) {
      const isPlain = !look.generates && this.dom.holdsOnlyText(element);
      const words = isPlain ? element.textContent : self.name;
      flow.addLink(self, flow.hasWords && look.script ? look.script + words + SCRIPT_END : words);
    } else flow.add([self]);
  }

  describe(item: Item): Item {
    item.name = this.names.of(item.element, item.role);
    item.states =
      statesOf(item.element, this.dom.refused.has(item.element)) +
      (item.name || !CONTROLS.has(item.role) ? '' : hintFor(item.element));
    item.value = this.values.shown(item.element);
    if (FIELDS.has(item.role)) {
      item.writing = this.values.written(item.element);
      item.states += fieldStates(item);
    }
    if (this.names.starred.has(item.element) && !item.states.includes('[required]')) item.states += ' [required]';
    item.usable = true;
    this.spending.add(item);
    return item;
  }

  label(self: Item, control: HTMLElement, look: Look, scope: Scope, flow: Flow): void {
    const standsIn = isToggle(control) || (control.matches('[type=file]') && !isDrawn(control));
    if (standsIn && isDrawn(self.element) && this.names.labelsOf(control).find(isDrawn) === self.element) {
      const item = this.describe({ ...self, node: control, element: control, role: roleOf(control) });
      const isStruck = [self.element, ...self.element.children].some(
        (each) => this.painted.clips.of(each).look.isStruck,
      );
      flow.add(isStruck ? struck([item]) : [item]);
    }
    const named = ((standsIn || isDrawn(control)) && this.isNameOf(self.element, control)) || labelsField(self.element);
    const items = this.inside(self, look, { ...scope, claimed: true, named });
    flow.add(standsIn ? items.filter((item) => item.element !== control) : items);
  }

  drawing(self: Item, look: Look, scope: Scope): Item[] {
    const { element, role } = self;
    // The role alone makes no picture of the words that an element holds.
    const holdsWords = !/^(img|iframe|frame|object|embed|canvas|video|audio|progress|meter)$/.test(element.localName);
    const drawn = holdsWords ? this.inside(self, look, scope) : [];
    if (!look.isVisible || !isDrawn(element)) return drawn;
    this.describe(self).usable = /^(iframe|canvas|video|audio)$/.test(role);
    for (const area of areasOf(element)) drawn.push(this.describe(newItem(area, area, 'link', self.top)));
    return asDrawing(self, look.rect, drawn, scope.named);
  }

  used(self: Item, { rect, style }: Look, sign: Sign, items: Item[]): Item[] {
    const { element } = self;
    const [only] = items;
    if (only?.node === element && items.length === 1) return [{ ...only, usable: true }];
    self.name ||= this.names.given(element) || (items.length ? '' : this.names.ofPicture(element, style));
    if (sign === 'look' || element.ariaSort?.endsWith('ending')) return asClickable(self, items);
    const isBackdrop = !only && !self.name && rect.width >= innerWidth * 0.95 && rect.height >= innerHeight * 0.95;
    return isBackdrop || labelsField(element) ? controlsIn(items) : asListener(self, items);
  }

  noteUnseen(field: Element | null): void {
    const wrapper = field && wrapperOf(this.dom, field);
    if (wrapper) this.wrapped.set(wrapper, field);
  }

  /** Lists a field in place of the wrapper that is drawn for it. The wrapper's words are its value, or a toggle's name. */
  standIn(self: Item, field: Element, items: Item[]): Item[] {
    const isDrawing = ({ role, children }: Item): boolean => ['text', 'clickable'].includes(role) && !children.length;
    const others = items.filter((item) => !isDrawing(item) && item.element !== field);
    if (isToggle(field) && this.names.labelsOf(field).some(isDrawn))
      return items.filter((item) => item.name || item.value);
    const words = tidy(
      items
        .filter(isDrawing)
        .map(({ name, value }) => name || value)
        .join(' '),
    );
    const item = this.describe({ ...self, node: field, element: field, role: roleOf(field) });
    item.value ||= words;
    return [item, ...others];
  }

  /** Whether a label's or a caption's words are told as the name of its field or group. */
  isNameOf(label: Element, named: Element | null): boolean {
    const role = named && roleOf(named);
    if (!named || !role || !(CONTROLS.has(role) || GROUPS.has(role) || DRAWINGS.has(role) || REGIONS.has(role)))
      return false;
    const name = this.names.given(named);
    return name ? name.includes(this.names.content(label)) : label.localName === 'label';
  }
}
