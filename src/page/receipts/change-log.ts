/** Sorts the DOM's changes into those that an action caused and those that the page makes by itself. */
import type { Dom } from '../dom.js';
import { askOrigin } from '../settle/ask.js';

export interface ContentChange {
  added: Set<Node>;
  removed: Set<Node>;
  /** The earlier words of each text node that was edited. */
  texts: Map<Node, string | null>;
  /** In how many tasks it changed, and when it last did. */
  count: number;
  at: number;
}

const RECORDS_AT_ONCE = 300;
const ELEMENTS_KEPT = 200;
const IDLE_STOP_MS = 60_000;
/** A little more than the tick of a clock. */
const RESTLESS_MS = 1200;
const FLOWING_MS = 300;
/** How far above a changed node the element of its line may be. */
const LINE_DEPTH = 4;

export class ChangeLog {
  /** For each element that the action changed, the attributes' earlier values. */
  readonly attributes = new Map<Element, Map<string, string | null>>();
  readonly contents = new Map<Element, ContentChange>();
  readonly #observer = new MutationObserver((records) => this.#note(records));
  /** How often each element has changed outside any action, and when it last did. */
  readonly #habits = new WeakMap<Element, { count: number; at: number }>();
  /** When the page by itself last added, removed or edited a node, or something inside it. */
  readonly #ownChanges = new WeakMap<Node, number>();
  readonly #ownChangesInside = new WeakMap<Node, number>();
  #armedAt: number | undefined;
  #watchedAt = 0;

  constructor(private readonly dom: Dom) {}

  watch(): void {
    this.#watchedAt = performance.now();
    const options = { subtree: true, childList: true, characterDataOldValue: true, attributeOldValue: true };
    for (const root of this.dom.roots()) this.#observer.observe(root, options);
  }

  arm(): void {
    this.rest();
    this.#note(this.#observer.takeRecords());
    this.attributes.clear();
    this.contents.clear();
    this.watch();
    this.resume();
  }

  resume(): void {
    this.#armedAt ??= performance.now();
  }

  rest(): void {
    this.#armedAt = undefined;
  }

  get hasCaused(): boolean {
    return this.attributes.size + this.contents.size > 0;
  }

  /** Whether the action's work has changed one element's content again and again, until just now. */
  get isFlowing(): boolean {
    const since = performance.now() - FLOWING_MS;
    return [...this.contents.values()].some(({ count, at }) => count >= 3 && at > since);
  }

  /** Whether the page by itself has changed a line since a time, and the action touched nothing in or around it. */
  changedByItself(node: Node, element: Element, since: number): boolean {
    const isOwn =
      (this.#ownChangesInside.get(element) ?? 0) > since ||
      [node, ...this.dom.lineage(node)].some((each) => (this.#ownChanges.get(each) ?? 0) > since);
    if (!isOwn) return false;
    const around = this.dom.lineage(element);
    const touches = (each: Element): boolean => around.includes(each) || element.contains(each);
    // A child that is added to the body, such as an empty portal, is beside the line and no part of it.
    const changesLine = ([holder, { added }]: [Element, ContentChange]): boolean =>
      element.contains(holder) || around.some((each) => added.has(each));
    return ![...this.attributes.keys()].some(touches) && ![...this.contents].some(changesLine);
  }

  #note(records: MutationRecord[]): void {
    const at = performance.now();
    if (at - this.#watchedAt > IDLE_STOP_MS) this.#observer.disconnect();
    if (!records.length) return;
    const origin = this.#armedAt === undefined ? 'background' : askOrigin();
    for (const record of records.slice(0, RECORDS_AT_ONCE)) {
      const subject = record.target instanceof Element ? record.target : this.dom.parentOf(record.target);
      const element = record.target instanceof ShadowRoot ? record.target.host : subject;
      if (!element) continue;
      const isDoubtful = origin === 'unknown' || origin === 'render-loop';
      if (origin === 'action' || (isDoubtful && !this.#isRestless(element) && altersAnything(record)))
        this.#noteCaused(record, element, at);
      else this.#noteOwn(record, element, at);
    }
  }

  #isRestless(element: Element): boolean {
    const habit = this.#habits.get(element);
    return habit !== undefined && habit.count >= 2 && habit.at > (this.#armedAt ?? 0) - RESTLESS_MS;
  }

  #noteOwn(record: MutationRecord, element: Element, at: number): void {
    const habit = this.#habits.get(element);
    if (habit?.at !== at && altersAnything(record)) this.#habits.set(element, { count: (habit?.count ?? 0) + 1, at });
    const nodes = record.type === 'childList' ? [...record.addedNodes, ...record.removedNodes] : [record.target];
    for (const node of nodes) this.#ownChanges.set(node, at);
    if (record.type === 'attributes') return;
    let holder: Element | null = element;
    for (let depth = 0; holder && depth < LINE_DEPTH; depth++, holder = holder.parentElement)
      this.#ownChangesInside.set(holder, at);
  }

  #noteCaused(record: MutationRecord, element: Element, at: number): void {
    if (record.attributeName) {
      const before = this.attributes.get(element) ?? new Map<string, string | null>();
      if (!before.has(record.attributeName)) before.set(record.attributeName, record.oldValue);
      if (this.attributes.size < ELEMENTS_KEPT) this.attributes.set(element, before);
      return;
    }
    const change = this.contents.get(element) ?? {
      added: new Set(),
      removed: new Set(),
      texts: new Map(),
      count: 0,
      at: 0,
    };
    if (change.at !== at) change.count++;
    change.at = at;
    if (record.type === 'characterData' && !change.texts.has(record.target))
      change.texts.set(record.target, record.oldValue);
    for (const node of record.removedNodes) if (!change.added.delete(node)) change.removed.add(node);
    for (const node of record.addedNodes) change.added.add(node);
    if (this.contents.size < ELEMENTS_KEPT) this.contents.set(element, change);
  }
}

/** A page that draws its whole state in each frame writes the same things over and over. */
function altersAnything({ type, target, attributeName, oldValue, addedNodes, removedNodes }: MutationRecord): boolean {
  if (attributeName) return (target as Element).getAttribute(attributeName) !== oldValue;
  if (type === 'characterData') return target.nodeValue !== oldValue;
  if (addedNodes.length !== removedNodes.length) return true;
  return [...addedNodes].some((node, index) => !node.isEqualNode(removedNodes[index] ?? null));
}
