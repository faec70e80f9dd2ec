import type { Landmark, View, ViewRequest } from '../../protocol/page.js';
import { FULL_VIEW_CHARS, tidy } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import { Refusal } from '../refusal.js';
import { Band } from './band.js';
import { isLargeCanvas } from './controls/drawings.js';
import { Values } from './fields/values.js';
import { costOf, flatten, fullSize, type Item, type Line, print } from './item.js';
import { Overlays } from './paint/overlays.js';
import { UNREVEALED } from './paint/unrevealed.js';
import { Records } from './refs/records.js';
import { Refs } from './refs/refs.js';
import { isControl } from './roles.js';
import { itemOfLandmark, landmarkRuns, withShortLandmarks } from './text/landmarks.js';
import { LINE_CHARS } from './token-budget.js';
import { Walk, type WalkLimits } from './walk.js';

/** The lines that a walk found and that fit, and where to go on from. */
export interface Sighting {
  lines: Line[];
  above: boolean;
  next: Node | undefined;
  /** Whether lines of a long landmark were left out. */
  isFolded?: boolean;
}

const CURSORS_KEPT = 50;
const SUSPECTS_AT_ONCE = 40;
const PASSED_CHECKED = 30;

/** Makes views: walks, keeps to the budget, and prints lines with their refs. */
export class Snapshotter {
  readonly refs = new Refs();
  readonly values: Values;
  suspects: Element[] = [];
  readonly #checked = new WeakSet<Element>();
  readonly #cursors = new Map<string, WeakRef<Node>>();

  readonly #overlays: Overlays;

  constructor(private readonly dom: Dom) {
    this.#overlays = new Overlays(dom);
    this.values = new Values(dom);
  }

  /** Everything visible in an element. */
  linesOf(root: Element, budget = Infinity): Line[] {
    return flatten(new Walk(this.dom, this.values, { budget }).run(root));
  }

  look({ budget, extent, find, cursor, controls }: ViewRequest, root?: Element): Sighting {
    const banded = extent !== 'full' && !find && !cursor && !root;
    const band = banded
      ? new Band(this.dom, this.#overlays, extent === 'viewport' ? innerHeight : Infinity)
      : undefined;
    const limits: WalkLimits = {
      band,
      budget: find || extent === 'full' ? Infinity : budget,
      // Some text is found and then left out, so the walk goes somewhat past what can be printed.
      chars: extent === 'full' && !find ? FULL_VIEW_CHARS * 1.25 : undefined,
      from: this.#at(cursor),
      opened: root,
    };
    const walk = new Walk(this.dom, this.values, limits);
    const top = root ?? document.documentElement;
    let lines = flatten(top ? walk.run(top) : []);
    this.suspects = walk.suspects.filter((each) => !this.#checked.has(each)).slice(0, SUSPECTS_AT_ONCE);
    if (find) lines = matching(lines, find);
    if (controls) lines = controlLines(lines);
    const size = extent === 'full' ? fullSize : (item: Item) => costOf(item, LINE_CHARS);
    let kept = withinBudget(lines, extent === 'full' ? FULL_VIEW_CHARS : budget, size, banded);
    const shorter = banded && kept.cut ? withShortLandmarks(lines) : lines;
    const isFolded = shorter.length < lines.length;
    if (isFolded) kept = withinBudget(shorter, budget, size, banded);
    const next = kept.cut ?? walk.stoppedAt ?? (this.#showsAny(band?.below) ? band?.below[0] : undefined);
    return { lines: kept.lines, above: this.#showsAny(band?.above), next, isFolded };
  }

  /** Spacers and hidden links are no reason to send an agent up or down the page. */
  #showsAny(passed: Element[] = []): boolean {
    return passed.length > PASSED_CHECKED || passed.some((element) => this.linesOf(element, 1).length > 0);
  }

  takeSuspects(): Element[] {
    for (const suspect of this.suspects) this.#checked.add(suspect);
    return this.suspects.splice(0);
  }

  /** Prints lines, each indented under those of its parents that are printed too. */
  show({ lines, above, next }: Sighting, chars = LINE_CHARS): View {
    const records = new Records(this.dom);
    const depths = new Map<Line, number>();
    const view: View = { lines: [], frames: [], above, suspects: this.suspects.length };
    for (const line of lines) {
      let { parent } = line;
      while (parent && !depths.has(parent)) parent = parent.parent;
      const depth = parent ? (depths.get(parent) ?? 0) + 1 : 0;
      depths.set(line, depth);
      const { item } = line;
      const ref = item.usable ? this.refs.issue(item, records.ofItem(item)).id : undefined;
      const frameId = item.role === 'iframe' && this.dom.frameIds.get(item.element);
      if (frameId) view.frames.push({ frameId, index: view.lines.length });
      view.lines.push(
        '  '.repeat(Math.min(depth, 12)) +
          print(item, ref, chars) +
          (chars === LINE_CHARS ? cutNote(item) + canvasNote(item) : ''),
      );
    }
    if (next) view.cursor = this.#mark(next);
    return view;
  }

  /** Where a view's landmarks are, each with the line that can stand for it. */
  landmarks({ lines }: Sighting): Landmark[] {
    const records = new Records(this.dom);
    return landmarkRuns(lines).map((run) => {
      const item = itemOfLandmark(run);
      return { from: run.from, to: run.to, line: print(item, this.refs.issue(item, records.ofItem(item)).id, 80) };
    });
  }

  /** Cursors take their numbers from the refs, which tells Node the frame that they belong to. */
  #mark(node: Node): string {
    const cursor = `c${this.refs.next++}`;
    this.#cursors.set(cursor, new WeakRef(node));
    for (const old of [...this.#cursors.keys()].slice(0, -CURSORS_KEPT)) this.#cursors.delete(old);
    return cursor;
  }

  #at(cursor: string | undefined): Node | undefined {
    if (!cursor || cursor === 'top') return undefined;
    const node = this.#cursors.get(cursor)?.deref();
    if (node?.isConnected) return node;
    throw new Refusal('STALE_REF', `The cursor ${JSON.stringify(cursor)} is stale or unknown.`, 'Take a new snapshot.');
  }
}

/** A cursor goes on after a long line, so the rest of it needs another way. */
function cutNote({ value, writing }: Item): string {
  return writing || value.length <= LINE_CHARS ? '' : ' (cut: browser_read has all of it)';
}

function canvasNote({ role, element, children }: Item): string {
  return role === 'canvas' && isLargeCanvas(element) && !children.length ? ' (drawn: only a screenshot shows it)' : '';
}

/** A row or dialog stays if controls are under it, since it is often all that tells them apart. */
function controlLines(lines: Line[]): Line[] {
  const kept = new Set<Line>();
  for (const line of lines) {
    if (!isControl(line.item) && line.item.role !== 'iframe') continue;
    kept.add(line);
    if (line.parent && /^(row|dialog|alertdialog)$/.test(line.parent.item.role)) kept.add(line.parent);
  }
  return lines.filter((line) => kept.has(line));
}

/** Lines that hold the words, each with the line above it and its own controls. Frames are searched apart. */
function matching(lines: Line[], words: string): Line[] {
  const wanted = tidy(words).toLowerCase();
  const [firstWord] = wanted.split(' ');
  // A role counts only whole, or "Lin" would find every link.
  const holds = ({ item: { role, name, value } }: Line): boolean =>
    tidy(`${role === firstWord ? role : ''} ${name} ${value}`)
      .toLowerCase()
      .includes(wanted);
  const kept = new Set<Line>();
  for (const line of lines) {
    const { item, parent } = line;
    const isMatch = holds(line);
    const mayHoldMore = item.role === 'iframe' || item.states === UNREVEALED;
    if (!isMatch && !mayHoldMore && !(parent && parent.item.children.length <= 12 && holds(parent))) continue;
    if (parent && isMatch) kept.add(parent);
    kept.add(line);
    item.usable ||= isMatch;
    const at = item.value.toLowerCase().indexOf(wanted);
    if (item.writing) item.writing.caret = Math.max(0, item.writing.text.toLowerCase().indexOf(wanted));
    if (at > LINE_CHARS - 200) item.value = `…${item.value.slice(at - 200)}`;
  }
  return lines.filter((line) => kept.has(line));
}

/** Keeps lines in order up to the budget. With `nearestFirst`, those further down the page go first. */
export function withinBudget(
  lines: Line[],
  budget: number,
  size: (item: Item) => number,
  nearestFirst: boolean,
): { lines: Line[]; cut: Node | undefined } {
  const fold = innerHeight;
  const rank = ({ item }: Line): number => (item.top === -Infinity ? -1 : item.top < fold ? 0 : item.top);
  const ranked = nearestFirst ? [...lines].sort((a, b) => rank(a) - rank(b)) : lines;
  let spent = 0;
  const count = ranked.findIndex(({ item }, index) => {
    spent += size(item);
    return spent > budget && index > 0;
  });
  if (count < 0) return { lines, cut: undefined };
  const kept = new Set(ranked.slice(0, count));
  const firstCut = lines.find((line) => !kept.has(line));
  // A row or sentence is printed whole or not at all, so the next page starts at its beginning.
  const parent = firstCut?.parent;
  const start = parent && parent !== lines[0] && ['row', 'text'].includes(parent.item.role) ? parent : firstCut;
  const isKept = (line: Line): boolean => kept.has(line) && line !== start && line.parent !== start;
  return { lines: lines.filter(isKept), cut: start?.item.node };
}
