/** One pass over the flat tree that turns what a person can perceive into items. */
import { shorten, tidy } from '../../protocol/text.js';
import { type Dom, type Pseudo, PseudoText, shadowsDom } from '../dom.js';
import { addMarker, contained } from './containers.js';
import { ControlLines } from './controls/control-lines.js';
import { drawnInCell } from './controls/drawings.js';
import { currentState, rowStates } from './controls/states.js';
import { signOfUse } from './controls/usable-signs.js';
import { DrawnEditors } from './fields/drawn-editors.js';
import { isValueCarrier, labelsField } from './fields/stand-ins.js';
import type { Values } from './fields/values.js';
import { type Item, newItem } from './item.js';
import { Names } from './names.js';
import { type Clip, isOutside, isShut, NOWHERE, overlaps } from './paint/clip.js';
import { isFolded } from './paint/clips.js';
import type { Look } from './paint/look.js';
import { reordered } from './paint/order.js';
import { Painted } from './paint/painted.js';
import { StyleCache } from './paint/style-cache.js';
import { isUnrevealed, MOST_UNREVEALED, UNREVEALED } from './paint/unrevealed.js';
import { CELLS, CONTROLS, DRAWINGS, roleOf } from './roles.js';
import { outermostScope, type Scope } from './scope.js';
import { controlsIn, isDigitOfNumber, phraseOf, rowText, STRUCK, struck } from './shapes.js';
import { CONTINUED, Columns, groupsCells, withoutDividers } from './text/columns.js';
import { Flow } from './text/flow.js';
import { mathText } from './text/math.js';
import { SCRIPT_END } from './text/scripts.js';
import { type Allowance, TokenBudget } from './token-budget.js';

export interface WalkLimits extends Allowance {
  /** Skip all that comes before this node. */
  from?: Node | undefined;
  /** The row whose cells each get a ref. */
  opened?: Element | undefined;
}

const SKIPPED = new Set(['head', 'script', 'style', 'noscript', 'template', 'defs', 'datalist']);
/** These clip their content, but the walk never goes into it. */
const CLOSED = new Set(['input', 'img']);
/** Beyond the 512 levels that the parser builds, and half of what the call stack holds. */
const DEPTH_AT_ONCE = 520;
const [ELEMENT_NODE, TEXT_NODE] = [1, 3];

function itemFor(element: Element, role: string, { rect }: Look, { floating }: Scope): Item {
  return newItem(element, element, role, floating ? -Infinity : rect.top);
}

function isOut(rect: DOMRect, clip: Clip): boolean {
  return isShut(rect) ? clip === NOWHERE || (rect.height > 0 && isOutside(rect, clip)) : !overlaps(rect, clip);
}

/** Tells the flow if the line breaks in a piece of text are drawn. */
function asDrawn(text: string, look: Look, flow: Flow): string {
  if (!flow.keepsLines && text.includes('\n') && look.keepsLines) flow.keepsLines = true;
  return text;
}

export class Walk {
  readonly names: Names;
  /** Childless or custom elements, which may be drawn by a closed shadow root. */
  readonly suspects: Element[] = [];
  /** Where the walk stopped, if it ran out of budget. */
  stoppedAt: Node | undefined;
  readonly #looks: StyleCache;
  readonly #controls: ControlLines;
  readonly #painted: Painted;
  readonly #columns = new Columns();
  readonly #spending: TokenBudget;
  readonly #editors: DrawnEditors;
  readonly #deeper: (() => void)[] = [];
  #depth = 0;
  #unrevealed = 0;
  #seeking: Set<Node> | undefined;
  /** Set on passing hidden controls, which hovering the words beside them may reveal. */
  #concealed = false;

  constructor(
    private readonly dom: Dom,
    values: Values,
    private readonly limits: WalkLimits,
  ) {
    this.names = new Names(dom);
    this.#painted = new Painted(dom);
    this.#spending = new TokenBudget(limits);
    this.#editors = new DrawnEditors(dom);
    this.#looks = new StyleCache(dom);
    this.#controls = new ControlLines(dom, values, this.names, this.#painted, this.#spending, this.#inside.bind(this));
    if (limits.from) this.#seeking = new Set([limits.from, ...dom.lineage(limits.from)]);
  }

  run(root: Element): Item[] {
    const flow = this.#flow(root, 0);
    const start = this.#editors.sheetFor(root) ?? root;
    this.#visit(start, outermostScope(this.#painted.clips.of(start).own), flow);
    for (const walkOn of this.#deeper) walkOn();
    return flow.end();
  }

  #flow(block: Element, top: number): Flow {
    return new Flow(block, top, this.#spending.add);
  }

  #visit(element: Element, outer: Scope, flow: Flow, parent?: Look): void {
    const tag = element.localName;
    if (SKIPPED.has(tag) || this.#editors.parts.has(element)) return;
    if (tag === 'br') return flow.addSpace(flow.keepsLines || parent?.keepsLines ? '\n' : ' ');
    const look = this.#looks.of(element, tag, this.limits.budget === Infinity ? parent : undefined, outer.clip);
    const isWording = look.isWording && !signOfUse(this.dom, element, look, outer);
    if (isWording) this.#wording(element, look, outer, flow);
    else this.#enter(element, tag, look, outer, flow);
  }

  /** The scope inside an element, or undefined if none of it can be seen. */
  #scopeIn(element: Element, look: Look, outer: Scope, flow: Flow): Scope | undefined {
    const { rect } = look;
    if (look.isShared) return outer;
    if (look.isTransparent && element.matches('input[role=combobox]')) this.#controls.noteUnseen(element);
    if (
      look.display === 'none' ||
      (look.isTransparent && (!element.matches('input, select') || isValueCarrier(element)))
    ) {
      this.#passHidden(element, look);
      // Nothing around the top layer fades it.
      const holdsPopup =
        look.isTransparent && this.dom.descendants(element).some((each) => each.matches('dialog, [popover]'));
      if (!holdsPopup && !isUnrevealed(element, look)) return undefined;
    }
    const clipsContent = look.clips && !CLOSED.has(element.localName);
    const isPlaced = look.isOutOfFlow || clipsContent || look.hasEffect || look.isTransparent || outer.clip === NOWHERE;
    const place = isPlaced ? this.#painted.clips.of(element, look) : undefined;
    const own = place?.own ?? outer.clip;
    const isRoot = element === document.documentElement || element === document.body;
    if (!isRoot && !outer.isWhole && this.limits.band?.excludes(element, look, own)) return undefined;
    if (isUnrevealed(element, look) && overlaps(rect, outer.clip) && !this.#painted.shows(element)) {
      this.#noteUnrevealed(itemFor(element, 'section', look, outer), flow);
      return undefined;
    }
    // What overflows a box or is positioned out of it may show although the box does not.
    if (isOut(rect, own) && !this.#painted.shows(element)) return undefined;
    const floating = outer.floating || (look.position === 'fixed' && rect.height < innerHeight);
    return place ? { ...outer, clip: place.inner, floating } : outer;
  }

  #passHidden(element: Element, look: Look): void {
    if (look.display !== 'none') this.#controls.noteUnseen(element.querySelector('input[role=combobox]'));
    this.#concealed ||=
      look.style.position === 'absolute' ||
      element.matches('a, button') ||
      element.querySelector('a, button, [role]') !== null;
  }

  #noteUnrevealed(section: Item, flow: Flow): void {
    const isKnown = flow.items.at(-1)?.states === UNREVEALED && !flow.hasWords;
    if (!isKnown && this.#unrevealed++ < MOST_UNREVEALED) flow.add([{ ...section, states: UNREVEALED, usable: true }]);
  }

  #enter(element: Element, tag: string, look: Look, outer: Scope, flow: Flow): void {
    const { display, rect } = look;
    let scope = this.#scopeIn(element, look, outer, flow);
    if (!scope) return;
    this.#painted.clips.passed.set(element, look);

    if (tag === 'form' && shadowsDom(element)) return this.#content(element, look, scope, flow);
    if (tag === 'math') return flow.addText(element, ` ${mathText(element, this.#painted)} `);
    const isEmbedded = (tag === 'object' || tag === 'embed') && this.dom.frameIds.has(element);
    const role = isEmbedded ? 'iframe' : roleOf(element);
    const self = itemFor(element, role, look, scope);
    const hidden = this.#editors.fields.get(element);
    if (hidden) flow.add([this.#controls.describe({ ...self, node: hidden, element: hidden, role: roleOf(hidden) })]);
    if (hidden) return this.#content(element, look, { ...scope, claimed: true }, flow);
    if (CONTROLS.has(role)) return this.#controls.control(self, look, scope, flow);
    if (tag === 'label' && element instanceof HTMLLabelElement && element.control)
      return this.#controls.label(self, element.control, look, scope, flow);
    if (tag === 'label' && labelsField(element)) return this.#content(element, look, { ...scope, named: true }, flow);
    if (!element.firstChild ? rect.height > 9 && rect.width > 19 && role === 'generic' : tag.includes('-')) {
      if (!this.dom.shadowOf(element)) this.suspects.push(element);
    }

    const sign = tag === 'html' || tag === 'body' ? undefined : signOfUse(this.dom, element, look, scope);
    const plain = role === 'generic' && !sign && !element.hasAttribute('aria-label') && !currentState(element);
    if (plain && (display === 'inline' || display === 'contents' || display === 'ruby')) {
      look.isWording = look.isShared && !look.generates && !/^(label|form|body)$|-/.test(tag);
      return this.#wording(element, look, scope, flow);
    }
    if (sign && role === 'row' && element !== this.limits.opened) scope = { ...scope, row: element };
    const items = this.#block(self, look, sign === 'look' ? { ...scope, claimed: true } : scope);
    const field = this.#controls.wrapped.get(element);
    const phrase = plain && !field && /^(inline|ruby)/.test(display) && phraseOf(items);
    if (phrase) flow.addPhrase(phrase, isDigitOfNumber(element, look));
    else
      flow.add(
        field
          ? this.#controls.standIn(self, field, items)
          : sign
            ? this.#controls.used(self, look, sign, items)
            : items,
      );
  }

  #wording(element: Element, look: Look, scope: Scope, flow: Flow): void {
    const isApart = look.isSpaced && (element.previousSibling || element.nextSibling);
    const gap = isApart ? ' ' : look.isPadded ? SCRIPT_END : '';
    const strike = look.isStruck ? '~~' : '';
    const { script } = look;
    flow.addSpace(gap + script + strike);
    if (scope.named && look.isWording && !strike && this.#painted.hasInk(element, look))
      this.names.wording.add(element);
    // In the middle of a line the text is enough, and fetching its nodes would cost more than all the rest.
    const isMidLine = look.isWording && look.inked === true && flow.hasWords && !scope.named;
    if (isMidLine && this.dom.holdsOnlyText(element)) flow.addSpace(asDrawn(element.textContent, look, flow));
    else this.#content(element, look, scope, flow);
    flow.addSpace(strike + (script && SCRIPT_END) + gap);
  }

  #content(element: Element, look: Look, scope: Scope, flow: Flow): void {
    const tag = element.localName;
    if (tag === 'details' && isFolded(element)) {
      const summary = element.querySelector(':scope > summary');
      return void (summary && this.#visit(summary, scope, flow));
    }
    if (look.skipsContent) return;
    if (this.#depth === DEPTH_AT_ONCE && this.dom.childrenOf(element).length)
      return this.#putOff(element, look, scope, flow);

    this.#depth++;
    const children =
      reordered(this.dom, element, look) ?? this.limits.band?.childrenOf(element) ?? this.dom.childrenOf(element);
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
      else if (look.generates && child instanceof PseudoText) this.#generated(child, look, scope, flow);
      else if (nodeType === TEXT_NODE && !scope.named) {
        const { data } = child as Text;
        if (!/\S/.test(data)) flow.addSpace(look.keepsLines ? asDrawn(data, look, flow) : ' ');
        else flow.addText(child, asDrawn(this.#painted.words(child as Text, element, look, scope.clip), look, flow));
      }
    }
    this.#depth--;
  }

  #generated(node: PseudoText, look: Look, scope: Scope, flow: Flow): void {
    if (!scope.named) flow.addText(node, this.#painted.pseudoWords(node.host, node.pseudo, look, scope.clip));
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

  #block(self: Item, look: Look, scope: Scope): Item[] {
    const { element, role } = self;
    if (role === 'row') return this.#row(self, look, { ...scope, isWhole: look.rect.height < innerHeight });
    if (DRAWINGS.has(role)) return this.#controls.drawing(self, look, scope);
    const concealedBefore = this.#concealed;
    this.#concealed = false;
    const isCaption =
      /^(legend|caption)$/.test(element.localName) && this.#controls.isNameOf(element, element.parentElement);
    let items = this.#inside(self, look, isCaption ? { ...scope, named: true } : scope);
    if (items.length && look.isStruck) items = struck(items);
    const [first] = items;
    const marker = first && this.#painted.generated.counters.markerOf(element, look);
    if (marker && this.#painted.hasInk(element, look)) addMarker(first, marker);
    if (this.#concealed && first?.role === 'text' && items.length <= 3) first.usable = true;
    const isVeiled = this.#concealed && !first;
    this.#concealed = concealedBefore || isVeiled;
    return contained(self, look, items, this.names, isVeiled);
  }

  #row(self: Item, look: Look, scope: Scope): Item[] {
    const cells = new Map<Element, Item[]>();
    this.#concealed = false;
    const isWords = (child: Node): boolean => child instanceof Text && /\S/.test(child.data);
    if (!this.#seeking && [...this.dom.childrenOf(self.element)].some(isWords)) return this.#inside(self, look, scope);
    const before = this.#seeking ? [] : this.#generatedCell(self, '::before', look, scope);
    this.#collectCells(self, look, scope, cells);
    const after = this.#generatedCell(self, '::after', look, scope);
    const items = [...before, ...cells.values(), ...after].flat();
    if (!items.length || !look.isVisible) return items;
    const merged = this.#columns.of(self.element)?.map((slot) => {
      if (slot === 'continued') return CONTINUED;
      return slot.isFromAbove ? shorten(this.#painted.textIn(slot.cell), 60) : (cells.get(slot.cell) ?? []);
    });
    const value = rowText([...before, ...(merged ?? withoutDividers(cells)), ...after]);
    if (value === undefined) return items;
    const states = rowStates(self.element) + (look.isStruck ? STRUCK : '');
    const usable = this.#concealed;
    this.#concealed = false;
    const children = controlsIn(items);
    // A form that is laid out as a table has a row for each field, which says nothing.
    const isBare = !value && !states && !usable && scope.row !== self.element && children.length === 1;
    return isBare ? children : [{ ...self, states, value, usable, children }];
  }

  /** Text that a style sheet adds to a row is drawn as one more cell. */
  #generatedCell({ element, top }: Item, pseudo: Pseudo, look: Look, { clip }: Scope): Item[][] {
    const value = look.generates ? tidy(this.#painted.pseudoWords(element, pseudo, look, clip)) : '';
    return value ? [[{ ...newItem(element, element, 'text', top), value }]] : [];
  }

  #collectCells(self: Item, look: Look, scope: Scope, cells: Map<Element, Item[]>): void {
    for (const cell of reordered(this.dom, self.element, look) ?? this.dom.childrenOf(self.element)) {
      if (!(cell instanceof Element) || (this.#seeking && !this.#seeking.has(cell))) continue;
      if (cell === this.limits.from) this.#seeking = undefined;
      const flow = this.#flow(cell, self.top);
      if (groupsCells(cell)) {
        const groupLook = this.#looks.of(cell, cell.localName, undefined, scope.clip);
        const inner = this.#scopeIn(cell, groupLook, scope, flow);
        if (inner) this.#collectCells({ ...self, element: cell }, groupLook, inner, cells);
        continue;
      }
      this.#visit(cell, scope, flow, look);
      const found = flow.end();
      const icon = !found.length && cell.firstElementChild && drawnInCell(cell, this.#painted);
      if (icon) found.push({ ...newItem(cell, cell, 'text', self.top), value: icon });
      if (found.length || (CELLS.has(roleOf(cell)) && cell.checkVisibility())) cells.set(cell, found);
    }
  }
}
