/** Tells the effects of an action that the lines of a view do not show. */
import type { Point } from '../../protocol/page.js';
import type { PageReceipt } from '../../protocol/receipts.js';
import { TRACKER_EVENTS } from '../../protocol/tracker.js';
import { type Dom, isEditor } from '../dom.js';
import type { Values } from '../see/fields/values.js';
import type { Item } from '../see/item.js';
import type { Difference } from '../see/snapshot-baseline.js';
import { mayBeAction } from '../settle/ask.js';
import { Canvases } from './canvases.js';
import { ChangeLog } from './change-log.js';
import { hasArea, isRedrawn } from './redraws.js';
import { Restyles } from './restyles.js';
import { Scrolls } from './scrolls.js';
import { SelectionLog } from './selection.js';
import { Subjects } from './subjects.js';

const BOXES_KEPT = 150;
const RULES_KEPT = 50;
const OF_EACH_KIND = 10;
const SHEETS = 'style, link[rel~=stylesheet]';
const SOURCES = ['src', 'srcset', 'poster'];

export class Receipts {
  readonly log: ChangeLog;
  readonly scrolls: Scrolls;
  readonly canvases: Canvases;
  readonly #selection: SelectionLog;
  readonly #restyles: Restyles;
  /** Where things were as the action began. */
  #boxes = new Map<Element, DOMRect>();
  readonly #animations = new Set<Animation>();
  /** Fields whose value the browser refused during the action. */
  readonly refused = new Set<Element>();
  /** Fields and media that changed, which the DOM does not show. */
  readonly #stirred = new Set<Element>();
  /** The selectors of the rules that scripts changed, and the sheets that each root had adopted before. */
  readonly #rules = new Set<string>();
  #adopted = new Map<DocumentOrShadowRoot, CSSStyleSheet[]>();

  constructor(
    private readonly dom: Dom,
    values: Values,
  ) {
    this.log = new ChangeLog(dom);
    this.scrolls = new Scrolls(dom);
    this.canvases = new Canvases(dom);
    this.#selection = new SelectionLog(dom, values);
    this.#restyles = new Restyles(dom);
    performance.addEventListener(TRACKER_EVENTS.restyled, (event) => {
      if (this.#rules.size < RULES_KEPT && mayBeAction()) this.#rules.add(String((event as CustomEvent).detail));
    });
    performance.addEventListener(TRACKER_EVENTS.node, (event) => {
      const animation = (event as FocusEvent).relatedTarget;
      if (animation instanceof Animation && this.#animations.size < OF_EACH_KIND && mayBeAction())
        this.#animations.add(animation);
    });
  }

  /** @param elements those whose moves are worth measuring, the most likely first */
  arm(elements: Element[]): Promise<void> {
    this.log.arm();
    this.scrolls.arm();
    this.#selection.arm();
    this.#animations.clear();
    this.#stirred.clear();
    this.refused.clear();
    this.#rules.clear();
    this.#adopted = new Map(this.dom.roots().map((root) => [root, [...root.adoptedStyleSheets]]));
    this.#boxes = new Map(elements.slice(0, BOXES_KEPT).map((each) => [each, each.getBoundingClientRect()]));
    for (const type of ['input', 'change', 'invalid', 'beforetoggle', 'play', 'pause'])
      addEventListener(type, this.#noteEvent, true);
    return this.canvases.arm();
  }

  /** Whether anything is known to have come of the action. */
  get hasEffect(): boolean {
    return this.log.hasCaused || this.#stirred.size + this.canvases.drawn.size > 0 || this.#selection.hasChanged;
  }

  /** Whether the page by itself changed this line since the last view. */
  isOwnChange({ node, element }: Pick<Item, 'node' | 'element'>, since: number): boolean {
    // All of a frame's new document is news, however it was drawn.
    if (since === 0) return false;
    return !this.#stirred.size && this.log.changedByItself(node, element, since);
  }

  /**
   * Where the reply has changed lines, most else is their decoration, so only what happened to controls is added.
   * @param told a field whose new value the reply gives in its first line
   */
  take(
    { lines, changed, toldAt }: Difference,
    told: Element | undefined,
  ): { receipts: PageReceipt[]; caused: boolean } {
    const caused = changed.filter((item) => !this.isOwnChange(item, toldAt));
    const subjects = new Subjects(this.dom, lines, caused, told);
    const hasLines = caused.length > 0 || told !== undefined;
    const scrolled = this.scrolls.moved();
    const found = [
      ...this.#attributeReceipts(subjects, hasLines, scrolled.length > 0),
      ...this.#contentReceipts(subjects),
    ];
    // An editor's minimap only repeats its lines.
    const isNews = (canvas: Element): boolean => hasArea(canvas) && !(hasLines && canvas.closest('[aria-hidden=true]'));
    const receipts = [
      ...found.filter((receipt) => !hasLines || ('ref' in receipt && receipt.ref)),
      ...[...this.canvases.drawn].filter(isNews).map((canvas) => redrawn(subjects, canvas)),
      ...this.#selection.copied(),
    ];
    const selected = this.#selection.selected();
    const focused = this.dom.focused();
    // An editor's own line gives its selection.
    const isInLine = focused && (isEditor(focused) || focused.localName === 'textarea') && subjects.isCovered(focused);
    if (selected?.text && !isInLine && !told) receipts.push(selected);
    if (!hasLines) receipts.push(...scrolled.map(([pane, by]) => contentMoved(subjects, pane, by)));
    if (!hasLines && !receipts.length) receipts.push(...this.#lastResorts(subjects), ...(selected ? [selected] : []));
    return { receipts: limited(receipts), caused: caused.length > 0 };
  }

  readonly #noteEvent = (event: Event): void => {
    const [target] = event.composedPath();
    if (target instanceof Element && this.#stirred.size < OF_EACH_KIND) this.#stirred.add(target);
    if (target instanceof Element && event.type === 'invalid') this.refused.add(target);
  };

  #attributeReceipts(subjects: Subjects, hasLines: boolean, hasScrolled: boolean): PageReceipt[] {
    const receipts: PageReceipt[] = [];
    for (const [element, before] of this.log.attributes) {
      if (receipts.length > OF_EACH_KIND * 3) break;
      if (!element.isConnected || subjects.isCovered(element) || !this.#mayShow(element)) continue;
      const name = subjects.nameOf(element);
      if (hasLines && !name.ref) continue;
      if (SOURCES.some((key) => before.has(key) && before.get(key) !== element.getAttribute(key)) && hasArea(element))
        receipts.push({ kind: 'redrawn', ...name });
      const change = this.#restyles.describe(element, before);
      if (!change) continue;
      // New lines push others aside, which is no news.
      const by = hasScrolled || (hasLines && !before.has('style')) ? undefined : this.#moveOf(element);
      if (by) receipts.push({ kind: 'moved', ...name, ...by });
      // Beside new lines, an inline style is most often a library's own layout.
      const isNews = before.has('class') || !(by || (hasLines && before.has('style')));
      if (isNews) receipts.push({ kind: 'restyled', ...name, change });
    }
    return receipts;
  }

  #contentReceipts(subjects: Subjects): PageReceipt[] {
    return [...this.log.contents].flatMap(([element, change]): PageReceipt[] => {
      if (!element.isConnected || subjects.isCovered(element) || !this.#mayShow(element)) return [];
      const moves = [...change.added].flatMap((node): PageReceipt[] => {
        const by = node instanceof Element && this.#boxes.has(node) && this.#moveOf(node);
        return by ? [{ kind: 'moved', ...subjects.nameOf(node), ...by }] : [];
      });
      if (moves.length) return moves;
      const isShown = hasArea(element) || change.removed.size > 0 || element.childElementCount > 0;
      return isShown && element.checkVisibility() && isRedrawn(change) ? [redrawn(subjects, element)] : [];
    });
  }

  /** Effects that are too often mere decoration to be told beside others. */
  #lastResorts(subjects: Subjects): PageReceipt[] {
    const animated = [...this.#animations].flatMap((animation) => {
      const target = (animation.effect as KeyframeEffect | null)?.target;
      return target?.getAnimations().includes(animation) && this.#mayShow(target) ? target : [];
    });
    const stirred = [...this.#stirred].filter((element) => element.isConnected);
    const receipts: PageReceipt[] = [
      ...animated.map((each): PageReceipt => ({ kind: 'restyled', ...subjects.nameOf(each), change: '(animated)' })),
      // A control that is hidden may still steer the style of what follows it.
      ...stirred
        .filter((each) => !hasArea(each) || each.matches('video, audio, [popover]'))
        .map((each) => redrawn(subjects, each)),
    ];
    if (this.#haveSheetsChanged()) receipts.push({ kind: 'restyled', element: 'the page', change: '(style sheets)' });
    return receipts;
  }

  #haveSheetsChanged(): boolean {
    const isSheet = (node: Node): boolean => node instanceof Element && node.matches(SHEETS);
    const contents = [...this.log.contents];
    if ([...this.log.attributes.keys()].some(isSheet)) return true;
    const hasOtherSheets = ([{ adoptedStyleSheets: now }, before]: [DocumentOrShadowRoot, CSSStyleSheet[]]): boolean =>
      now.length !== before.length || before.some((sheet, index) => sheet !== now[index]);
    const isOld = (element: Element): boolean =>
      hasArea(element) && this.#mayShow(element) && !this.log.attributes.has(element);
    const selectors = [...this.#rules].filter((selector) => CSS.supports(`selector(:is(${selector || '!'}))`));
    if (selectors.some((selector) => this.dom.all(selector).slice(0, OF_EACH_KIND).some(isOld))) return true;
    // Libraries add rules for an element as they first draw it, and that element is judged by itself.
    if (
      contents.some(([element]) => !document.head?.contains(element) && element !== document.body && !isSheet(element))
    )
      return false;
    return (
      this.#rules.size > 0 ||
      [...this.#adopted].some(hasOtherSheets) ||
      contents.some(([element, { added, removed }]) => [element, ...added, ...removed].some(isSheet))
    );
  }

  /** An element that is not drawn now may just have been hidden, but not if all around it is hidden too. */
  #mayShow(element: Element): boolean {
    if (element.matches('head, head *, script, style, link')) return false;
    const lineage = this.dom.lineage(element);
    const isNew = lineage.some((each, index) => {
      const change = this.log.contents.get(lineage[index + 1] ?? each);
      return change?.added.has(each) && !change.removed.has(each);
    });
    const holder = lineage.slice(1).find((each) => getComputedStyle(each).display !== 'contents');
    return !isNew && (holder?.checkVisibility({ opacityProperty: true }) ?? true);
  }

  /** A track or a wrapper is measured by the first thing in it whose place is known. */
  #moveOf(element: Element): Point | undefined {
    const measured = this.#boxes.has(element)
      ? element
      : [...this.#boxes.keys()].find((each) => element.contains(each));
    const before = measured && this.#boxes.get(measured);
    if (!measured || !before) return undefined;
    const after = measured.getBoundingClientRect();
    const by = { x: Math.round(after.x - before.x), y: Math.round(after.y - before.y) };
    const isSameSize = Math.abs(after.width - before.width) < 1 && Math.abs(after.height - before.height) < 1;
    return isSameSize && (by.x || by.y) ? by : undefined;
  }
}

function redrawn(subjects: Subjects, element: Element): PageReceipt {
  return { kind: 'redrawn', ...subjects.nameOf(element) };
}

function contentMoved(subjects: Subjects, pane: Element, by: Point): PageReceipt {
  const { element, ref } = subjects.nameOf(pane);
  return { kind: 'moved', element: `the content of ${element}`, ref, ...by };
}

function limited(receipts: PageReceipt[]): PageReceipt[] {
  const distinct = new Map(receipts.map((receipt) => [JSON.stringify(receipt), receipt]));
  const byKind = Map.groupBy(distinct.values(), ({ kind }) => kind);
  return [...byKind.values()].flatMap((each) => each.slice(0, OF_EACH_KIND));
}
