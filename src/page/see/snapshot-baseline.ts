import type { Changes } from '../../protocol/page.js';
import { type Dom, isEditor, isRendered } from '../dom.js';
import { costOf, type Item, type Line } from './item.js';
import { Records } from './refs/records.js';
import { type Sighting, type Snapshotter, withinBudget } from './snapshotter.js';
import { changedPart } from './text/excerpts.js';
import { isFold } from './text/landmarks.js';
import { LINE_CHARS } from './token-budget.js';

export interface Telling {
  item: Item;
  words: string;
  ref: number | undefined;
}

/** How the page differs from what the agent has been told. */
export interface Difference {
  view: Omit<Changes, 'cameAndWent' | 'receipts' | 'caused'>;
  /** Every line of the page's view now. */
  lines: Telling[];
  /** The lines that are new, changed, out of their order or gone. */
  changed: Item[];
  /** When the agent was last told. */
  toldAt: number;
}

const WATCHED_LINES = 600;

/** Remembers what the agent has been told about this document, so that a reply can hold only what is new. */
export class SnapshotBaseline {
  readonly #words = new WeakMap<Node, string>();
  /** The lines of the last view, whose going is reported. */
  #watched: Telling[] = [];
  /** A view may be taken again within a turn, so only the last one counts, once the turn is over. */
  #commit: (() => void) | undefined;
  #turn = 0;
  #toldAt = 0;

  constructor(
    private readonly dom: Dom,
    private readonly sight: Snapshotter,
  ) {}

  startTurn(turn: number): void {
    if (turn === this.#turn) return;
    this.#turn = turn;
    this.#commit?.();
    this.#commit = undefined;
  }

  /** Notes the lines of a view that is being returned. */
  stage(lines: Line[], gone: Telling[] = []): void {
    const tellings = this.#tell(lines.slice(0, WATCHED_LINES));
    const at = performance.now();
    this.#commit = () => {
      this.#toldAt = at;
      for (const { item } of gone) this.#words.delete(item.node);
      this.#keep(tellings);
    };
  }

  /** Takes lines as known without showing them: what our own scrolling brings into view is not a change. */
  assume(lines: Line[]): void {
    this.#keep(this.#tell(lines));
  }

  /** The browser shows its message at each attempt to send a form, so it is news each time. */
  retellRefusals(fields: Set<Element>): void {
    for (const field of fields) if (this.#words.get(field)?.includes(' [invalid=')) this.#words.delete(field);
  }

  /** The elements of the last view's lines. */
  elements(): Element[] {
    return this.#watched.map(({ item }) => item.element);
  }

  /** Whether the last view had these words in this element. */
  showed(element: Element, text: string): boolean {
    return this.#watched.some(({ item }) => item.value === text && item.element.contains(element));
  }

  /**
   * @param touched elements whose content changed during the action, which may lie outside the view
   * @param told a field whose new value the reply's first line gives
   */
  changes(budget: number, touched: Element[], told?: Element): Difference {
    const look = this.sight.look({ budget, extent: 'default' });
    const nodes = new Set(look.lines.map(({ item }) => item.node));
    const isCut = look.above || look.isFolded || look.next !== undefined;
    const elsewhere = [...new Set((isCut ? touched : []).flatMap((element) => this.#wholeOf(element)))]
      .flatMap((element) => this.sight.linesOf(element, 100))
      .filter(({ item }) => !nodes.has(item.node) && nodes.add(item.node));
    const all = [...look.lines, ...elsewhere];
    const tellings = this.#tell(all);
    const field = told && (tellings.find(({ item }) => item.node === told) ?? this.#tell(this.sight.linesOf(told))[0]);
    if (field && this.#words.get(told)?.startsWith(field.words.split('\n')[0] ?? ''))
      this.#words.set(told, field.words);
    const fresh = new Set<Line>(this.#reordered(look.lines));
    const altered = [...fresh].map(({ item }) => item);
    all.forEach((line, index) => {
      if (isFold(line)) {
        if (fresh.has(all[index - 1] as Line)) fresh.add(line);
        return;
      }
      const isNew = this.#words.get(line.item.node) !== tellings[index]?.words;
      if (!isNew && line.item.role !== 'iframe') return;
      if (isNew) altered.push(line.item);
      if (line.parent && ['row', 'text'].includes(line.parent.item.role)) fresh.add(line.parent);
      fresh.add(line);
      const { writing, node } = line.item;
      const before = writing && this.#words.get(node);
      if (before) writing.excerpt = changedPart(writing, before.slice(before.indexOf('\n') + 1));
    });
    const changed = all.filter((line) => fresh.has(line));
    const kept = withinBudget(changed, budget, (item) => costOf(item, LINE_CHARS), false);
    const shown: Sighting = {
      lines: kept.lines,
      above: false,
      next: kept.cut ?? (changed.length > 40 ? look.next : undefined),
    };
    const view = this.sight.show(shown);

    const now = new Map(tellings.filter((telling) => !isFold(telling)).map((telling) => [telling.item.node, telling]));
    const gone = this.#watched.filter(({ item, ref }) => {
      const current = now.get(item.node);
      if (current) return ref !== undefined && current.item.usable && current.ref !== ref;
      return !isCut || !item.node.isConnected || !isRendered(item.element);
    });
    const printed = new Set(kept.lines);
    this.stage(
      all.filter((line) => printed.has(line) || !fresh.has(line)),
      gone,
    );
    const isText = ({ item }: { item: Item }): boolean => !item.usable && item.name + item.value !== '';
    const goneText = gone.filter(isText).length - changed.filter(isText).length;
    return {
      view: { ...view, goneRefs: gone.flatMap(({ ref }) => ref ?? []), goneText: Math.max(0, goneText) },
      lines: tellings,
      changed: [...altered, ...gone.map(({ item }) => item)],
      toldAt: this.#toldAt,
    };
  }

  /** A piece of an editor means nothing apart from it, nor does a piece of decoration. */
  #wholeOf(element: Element): Element[] {
    return element.closest('[aria-hidden=true]') ? [] : [this.dom.lineage(element).find(isEditor) ?? element];
  }

  /** The stretch of lines whose order is no longer the one that the agent saw. */
  #reordered(lines: Line[]): Line[] {
    const places = new Map(this.#watched.map(({ item }, place) => [item.node, place]));
    const known = lines.filter(({ item }) => places.has(item.node));
    const before = [...known].sort((a, b) => (places.get(a.item.node) ?? 0) - (places.get(b.item.node) ?? 0));
    const isMoved = (line: Line, index: number): boolean => line !== before[index];
    return known.slice(Math.max(0, known.findIndex(isMoved)), known.findLastIndex(isMoved) + 1);
  }

  #keep(tellings: Telling[]): void {
    this.#watched = tellings.filter((telling) => !isFold(telling));
    for (const { item, words } of this.#watched) this.#words.set(item.node, words);
  }

  #tell(lines: Line[]): Telling[] {
    const records = new Records(this.dom);
    return lines.map(({ item }) => {
      const record = item.usable ? records.ofItem(item) : '';
      const ref = item.usable ? this.sight.refs.current(item, record)?.id : undefined;
      return {
        item,
        ref,
        words: `${item.role} ${item.name} ${record} ${item.states}\n${item.writing?.text ?? item.value}`,
      };
    });
  }
}
