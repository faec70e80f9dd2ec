/** One pass over the flat tree that turns what a person can perceive into items. */
import { tidy } from '../../protocol/text.js';
import { type Dom, isToggle, PseudoText, shadowsDom } from '../dom.js';
import { DrawnEditors } from './drawn-editors.js';
import { Flow } from './flow.js';
import { runsOn } from './generated.js';
import { type Item, newItem } from './item.js';
import { type Look, Looks } from './looks.js';
import { fieldStates, hintFor, Names } from './names.js';
import { CELLS, CONTROLS, FIELDS, GROUPS, headingLevel, ITEMS, REGIONS, roleOf, statesOf } from './roles.js';
import { outermostScope, type Scope, scopeWithin } from './scope.js';
import { asClickable, asListener, controlsIn, folded, rowText, speaksForItself } from './shapes.js';
import { type Sign, signOfUse } from './signs.js';
import { type Allowance, Spending } from './spending.js';
import { isDrawn, isValueCarrier, labelsField, wrapperOf } from './stand-ins.js';
import { optionsOf, type Values } from './values.js';
import { isOutside, isShut, NOWHERE, pageClip } from './visibility.js';

export interface WalkLimits extends Allowance {
  /** Skip all that comes before this node. */
  from?: Node | undefined;
  /** The row whose cells each get a ref. */
  opened?: Element | undefined;
}

const SKIPPED = new Set(['head', 'script', 'style', 'noscript', 'template', 'defs', 'datalist']);
/** Beyond the 512 levels that the parser builds, and half of what the call stack holds. */
const DEPTH_AT_ONCE = 520;
const [ELEMENT_NODE, TEXT_NODE] = [1, 3];

function itemFor(element: Element, role: string, { rect }: Look, { floating }: Scope): Item {
  return newItem(element, element, role, floating ? -Infinity : rect.top);
}

export class Walk {
  readonly names: Names;
  /** Childless or custom elements, which may be drawn by a closed shadow root. */
  readonly suspects: Element[] = [];
  /** Where the walk stopped, if it ran out of budget. */
  stoppedAt: Node | undefined;
  readonly #looks = new Looks();
  readonly #spending: Spending;
  readonly #editors: DrawnEditors;
  readonly #deeper: (() => void)[] = [];
  #depth = 0;
  #seeking: Set<Node> | undefined;
  /** Set on passing hidden controls, which hovering the words beside them may reveal. */
  #concealed = false;
  /** The unseen field that each wrapper passed so far is drawn for. */
  readonly #wrapped = new Map<Element, Element>();

  constructor(
    private readonly dom: Dom,
    private readonly values: Values,
    private readonly limits: WalkLimits,
  ) {
    this.names = new Names(dom);
    this.#spending = new Spending(limits);
    this.#editors = new DrawnEditors(dom);
    if (limits.from) this.#seeking = new Set([limits.from, ...dom.lineage(limits.from)]);
  }

  run(root: Element): Item[] {
    const whole = { top: -Infinity, bottom: Infinity, left: -Infinity, right: Infinity };
    const clip = root === document.documentElement ? pageClip() : whole;
    const flow = this.#flow(root, 0);
    this.#visit(this.#editors.sheetFor(root) ?? root, outermostScope(clip), flow);
    for (const walkOn of this.#deeper) walkOn();
    return flow.end();
  }

  #flow(block: Element, top: number): Flow {
    return new Flow(block, top, this.#spending.add);
  }

  #visit(element: Element, outer: Scope, flow: Flow, parent?: Look): void {
    const tag = element.localName;
    if (SKIPPED.has(tag) || this.#editors.parts.has(element)) return;
    if (tag === 'br') return flow.addSpace();
    const look = this.#looks.of(element, tag, this.limits.budget === Infinity ? parent : undefined, outer.clip);
    const isWording = look.isWording && (outer.claimed || !signOfUse(this.dom, element, look, outer));
    if (isWording) this.#wording(element, tag, look, outer, flow);
    else this.#enter(element, tag, look, outer, flow);
  }

  /** Goes on into an element if any of it can be seen. */
  #enter(element: Element, tag: string, look: Look, outer: Scope, flow: Flow): void {
    const { band } = this.limits;
    const { display, position, rect } = look;
    if (display === 'none' || (look.isTransparent && (!element.matches('input, select') || isValueCarrier(element)))) {
      if (display !== 'none') this.#noteUnseen(element.querySelector('input[role=combobox]'));
      this.#concealed ||=
        look.position === 'absolute' ||
        element.matches('a, button') ||
        element.querySelector('a, button, [role]') !== null;
      return;
    }

    const isRoot = tag === 'html' || tag === 'body';
    if (band && !isRoot && !outer.isWhole && band.excludes(element, rect)) {
      for (const float of band.floatsIn(element)) this.#visit(float, outer, flow);
      return;
    }
    let scope = outer;
    if (look.isAway) return;
    if (position !== 'static' || look.clips) {
      const inner = isRoot ? outer : scopeWithin(outer, look);
      if (!inner) return;
      scope = inner;
      if (isShut(scope.clip)) return this.#content(element, look, { ...scope, clip: NOWHERE, named: true }, flow);
    } else if (!look.isShared && rect.height > 0 && !isRoot && isOutside(rect, outer.clip)) return;

    if (tag === 'form' && shadowsDom(element)) return this.#content(element, look, scope, flow);
    const role = roleOf(element);
    const self = itemFor(element, role, look, scope);
    const hidden = this.#editors.fields.get(element);
    if (hidden) flow.add([this.#describe({ ...self, node: hidden, element: hidden, role: roleOf(hidden) })]);
    if (hidden) return this.#content(element, look, { ...scope, claimed: true }, flow);
    if (CONTROLS.has(role)) return this.#control(self, look, scope, flow);
    if (tag === 'label' && element instanceof HTMLLabelElement && element.control)
      return this.#label(self, element.control, look, scope, flow);
    if (tag === 'label' && labelsField(element)) return this.#content(element, look, { ...scope, named: true }, flow);
    if (!element.firstChild ? rect.height > 9 && rect.width > 19 && role === 'generic' : tag.includes('-')) {
      if (!this.dom.shadowOf(element)) this.suspects.push(element);
    }

    const sign = isRoot || scope.claimed ? undefined : signOfUse(this.dom, element, look, scope);
    const plain = role === 'generic' && !sign && !element.hasAttribute('aria-label');
    if (plain && (display === 'inline' || display === 'contents')) {
      look.isWording = look.isShared && !look.generates && !/^(label|form|body)$|-/.test(tag);
      return this.#wording(element, tag, look, scope, flow);
    }
    if (sign && role === 'row' && element !== this.limits.opened) scope = { ...scope, row: element };
    const items = this.#block(self, look, sign === 'look' ? { ...scope, claimed: true } : scope);
    const field = this.#wrapped.size ? this.#wrapped.get(element) : undefined;
    flow.add(field ? this.#standIn(self, field, items) : sign ? this.#used(self, look, sign, items) : items);
  }

  #wording(element: Element, tag: string, look: Look, scope: Scope, flow: Flow): void {
    const edge = tag === 's' || tag === 'del' ? '~~' : this.#looks.standsApart(element, look) ? ' ' : '';
    flow.addSpace(edge);
    if (scope.named && look.isWording && this.#looks.showsText(element, look)) this.names.wording.add(element);
    // In the middle of a line the text is enough, and fetching its nodes would cost more than all the rest.
    const isMidLine = look.isWording && look.inked === true && flow.hasWords && !scope.named;
    if (isMidLine && this.dom.holdsOnlyText(element)) flow.addSpace(element.textContent);
    else this.#content(element, look, scope, flow);
    flow.addSpace(edge);
  }

  #used(self: Item, { rect }: Look, sign: Sign, items: Item[]): Item[] {
    const { element, role } = self;
    const [only] = items;
    if (only?.node === element && items.length === 1) return [{ ...only, usable: true }];
    self.name ||= this.names.given(element) || (items.length ? '' : this.names.of(element, role));
    if (sign === 'look' || element.ariaSort?.endsWith('ending')) return asClickable(self, items);
    const isBackdrop = !only && !self.name && rect.width >= innerWidth * 0.95 && rect.height >= innerHeight * 0.95;
    return isBackdrop || labelsField(element) ? controlsIn(items) : asListener(self, items);
  }

  #noteUnseen(field: Element | null): void {
    const wrapper = field && wrapperOf(this.dom, field);
    if (wrapper) this.#wrapped.set(wrapper, field);
  }

  /** Lists a field in place of the wrapper that is drawn for it. The wrapper's words are its value, or a toggle's name. */
  #standIn(self: Item, field: Element, items: Item[]): Item[] {
    const isDrawing = ({ role, children }: Item): boolean => ['text', 'clickable'].includes(role) && !children.length;
    const others = items.filter((item) => !isDrawing(item));
    if (isToggle(field) && this.names.labelsOf(field).some(isDrawn))
      return items.filter((item) => item.name || item.value);
    const words = tidy(
      items
        .filter(isDrawing)
        .map(({ name, value }) => name || value)
        .join(' '),
    );
    const item = this.#describe({ ...self, node: field, element: field, role: roleOf(field) });
    item.value ||= words;
    return [item, ...others];
  }

  #content(element: Element, look: Look, scope: Scope, flow: Flow): void {
    const tag = element.localName;
    if (tag === 'details' && !element.hasAttribute('open')) {
      const summary = element.querySelector(':scope > summary');
      return void (summary && this.#visit(summary, scope, flow));
    }
    if (look.skipsContent) return;
    if (this.#depth === DEPTH_AT_ONCE && this.dom.childrenOf(element).length)
      return this.#putOff(element, look, scope, flow);

    this.#depth++;
    const children = this.limits.band?.childrenOf(element) ?? this.dom.childrenOf(element);
    for (const child of look.generates ? this.dom.withPseudoTexts(element, children) : children) {
      if (this.#seeking) {
        if (!this.#seeking.has(child)) continue;
        if (child === this.limits.from) this.#seeking = undefined;
      }
      if (this.#spending.isOver && element !== document.body) {
        this.stoppedAt ??= child;
        break;
      }
      const { nodeType } = child;
      if (nodeType === ELEMENT_NODE) this.#visit(child as Element, scope, flow, tag === 'slot' ? undefined : look);
      else if (look.generates && child instanceof PseudoText) this.#generated(child, scope, flow);
      else if (nodeType === TEXT_NODE && !scope.named) {
        const { data } = child as Text;
        if (!/\S/.test(data)) flow.addSpace();
        else if (this.#looks.showsText(element, look, child as Text)) flow.addText(child, data);
      }
    }
    this.#depth--;
  }

  #generated(node: PseudoText, scope: Scope, flow: Flow): void {
    const generated = scope.named ? undefined : this.names.generated.of(node.host, node.pseudo);
    if (!generated || !this.#looks.showsGenerated(node.host, generated)) return;
    flow.addText(node, runsOn(generated.style) ? generated.text : ` ${generated.text} `);
  }

  /** Leaves a group in the content's place, and fills it once the stack has unwound. */
  #putOff(element: Element, look: Look, scope: Scope, flow: Flow): void {
    const group = itemFor(element, 'group', look, scope);
    const [spent, seeking] = [this.#spending.spent, this.#seeking];
    this.#seeking = undefined;
    flow.add([group]);
    this.#deeper.push(() => {
      [this.#spending.spent, this.#seeking] = [spent, seeking];
      for (const item of this.#inside(group, look, scope)) group.children.push(item);
    });
  }

  #inside(self: Item, look: Look, scope: Scope): Item[] {
    const flow = this.#flow(self.element, self.top);
    this.#content(self.element, look, scope, flow);
    return flow.end();
  }

  #control(self: Item, look: Look, scope: Scope, flow: Flow): void {
    const { element, role } = self;
    if (element.localName === 'input' && (look.rect.width <= 1 || look.isTransparent)) this.#noteUnseen(element);
    const isFlat = !element.firstElementChild && (look.rect.width === 0 || look.rect.height === 0);
    if (!look.isVisible || isFlat) return;
    // A toggle with a label is listed where the label is, because either may be the one that is drawn.
    if (isToggle(element) && this.names.labelsOf(element).some(isDrawn)) return;
    const isUnread =
      role === 'link' && !element.firstElementChild && element.firstChild && !this.#looks.showsText(element, look);
    // A link with a box and words of no size is drawn as a picture.
    if (isUnread && look.style.fontSize !== '0px') return;
    if (!look.generates) this.names.bare.add(element);
    const isSelect = element instanceof HTMLSelectElement;
    if (!isSelect && element.firstElementChild && !(element as HTMLElement).isContentEditable)
      self.children = controlsIn(this.#inside(self, look, { ...scope, claimed: true, named: true }));
    this.#describe(self);
    if (isSelect) self.states += ` [options=${optionsOf(element)}]`;
    if (!self.value && !element.matches('input, textarea, select') && element.matches('[aria-label], [role]')) {
      const words = self.children.length && FIELDS.has(role) ? '' : this.names.content(element);
      if (words.length > 1 && !self.name.toLowerCase().includes(words.toLowerCase())) self.value = words;
    }
    if (role === 'link' && look.display === 'inline') {
      flow.addLink(self, element.firstElementChild || look.generates ? self.name : element.textContent);
    } else flow.add([self]);
  }

  #describe(item: Item): Item {
    item.name = this.names.of(item.element, item.role);
    item.states =
      statesOf(item.element, this.dom.refused.has(item.element)) +
      (item.name || !CONTROLS.has(item.role) ? '' : hintFor(item.element));
    item.value = this.values.shown(item.element);
    if (FIELDS.has(item.role)) {
      item.writing = this.values.written(item.element);
      item.states += fieldStates(item);
    }
    item.usable = true;
    this.#spending.add(item);
    return item;
  }

  #label(self: Item, control: HTMLElement, look: Look, scope: Scope, flow: Flow): void {
    const standsIn = isToggle(control) || (control.matches('[type=file]') && !isDrawn(control));
    if (standsIn && isDrawn(self.element) && this.names.labelsOf(control).find(isDrawn) === self.element) {
      flow.add([this.#describe({ ...self, node: control, element: control, role: roleOf(control) })]);
    }
    const named = ((standsIn || isDrawn(control)) && !control.hasAttribute('aria-label')) || labelsField(self.element);
    const items = this.#inside(self, look, { ...scope, claimed: true, named });
    flow.add(standsIn ? items.filter((item) => item.element !== control) : items);
  }

  #block(self: Item, look: Look, scope: Scope): Item[] {
    const { element, role } = self;
    if (role === 'row') return this.#row(self, look, { ...scope, isWhole: look.rect.height < innerHeight });
    if (['iframe', 'img', 'canvas', 'progressbar', 'meter'].includes(role)) {
      if (!look.isVisible || !isDrawn(element)) return [];
      const drawn = element.localName === 'svg' ? this.#inside(self, look, scope) : [];
      this.#describe(self).usable = role === 'iframe' || role === 'canvas';
      return self.name || role !== 'img' ? [{ ...self, children: drawn }] : drawn;
    }
    const concealedBefore = this.#concealed;
    this.#concealed = false;
    const isCaption = element.localName === 'legend' || element.localName === 'caption';
    let items = this.#inside(self, look, isCaption ? { ...scope, named: true } : scope);
    const [first] = items;
    if (this.#concealed && first?.role === 'text' && items.length <= 3) first.usable = true;
    const isVeiled = this.#concealed && !first;
    this.#concealed = concealedBefore || isVeiled;

    if (role === 'heading' && first) {
      const name = items.map((item) => (item.role === 'text' ? item.value : item.name)).join(' ');
      return [{ ...self, name, states: ` [level=${headingLevel(element)}]`, children: controlsIn(items) }];
    }
    items = folded(self, look, items);
    const [only] = items;

    const isRegion = REGIONS.has(role) && first !== undefined;
    const mayBeNamed = REGIONS.has(role) || GROUPS.has(role) || ITEMS.has(role);
    self.name = mayBeNamed && (first || isDrawn(element)) ? this.names.given(element) : '';
    if (self.name && (first ? role === 'generic' && speaksForItself(items) : isVeiled || element.ariaHidden === 'true'))
      return items;
    // Only some rows of such a grid exist at a time.
    const rows = first && role.endsWith('grid') ? Number(element.getAttribute('aria-rowcount')) : 0;
    if (rows > items.length) self.states = ` [rowcount=${rows}]`;
    if (!isRegion && !self.name && !self.states) return items;
    self.usable = self.name !== '' && role !== 'navigation';
    if (items.length === 1 && only?.role === 'text' && !only.usable) {
      return [{ ...self, value: only.value, children: only.children }];
    }
    return [{ ...self, children: items }];
  }

  #row(self: Item, look: Look, scope: Scope): Item[] {
    const cells: Item[][] = [];
    const items: Item[] = [];
    this.#concealed = false;
    for (const cell of this.dom.childrenOf(self.element)) {
      if (!(cell instanceof Element) || (this.#seeking && !this.#seeking.has(cell))) continue;
      if (cell === this.limits.from) this.#seeking = undefined;
      const flow = this.#flow(cell, self.top);
      this.#visit(cell, scope, flow, look);
      const found = flow.end();
      if (found.length || CELLS.has(roleOf(cell))) cells.push(found);
      for (const item of found) items.push(item);
    }
    const value = rowText(cells);
    if (value === undefined || !items.length || !look.isVisible) return items;
    const states = self.element.ariaSelected === 'true' ? ' [selected]' : '';
    const usable = this.#concealed;
    this.#concealed = false;
    return [{ ...self, states, value, usable, children: controlsIn(items) }];
  }
}
