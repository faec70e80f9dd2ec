/** Counts a tab's live objects by class, and finds what holds the new ones. */
import { TabwrightError } from '../../errors.js';
import { shorten } from '../../protocol/text.js';
import type { TabCall } from '../tab-call.js';

interface Snapshot {
  snapshot: { meta: { node_fields: string[]; node_types: [string[]]; edge_fields: string[]; edge_types: [string[]] } };
  nodes: number[];
  edges: number[];
  strings: string[];
}

export interface Census {
  /** Ids grow, so any object with a higher one was made later. */
  lastId: number;
  bytes: number;
  classes: Map<string, { count: number; bytes: number }>;
}

export interface Growth {
  name: string;
  count: number;
  bytes: number;
  /** The properties that lead to one of the new objects. */
  heldBy: string;
}

const MAX_CHARACTERS = 300_000_000;
const NAMED = 8;
const PATH_STEPS = 4;
/** The kinds of node that a page's own code makes and can let go of. */
const KINDS = new Map([
  ['closure', '(function)'],
  ['string', '(string)'],
  ['concatenated string', '(string)'],
  ['regexp', 'RegExp'],
]);
const DETACHED = 2;

/** V8's snapshot is two flat lists of numbers. A node here is its offset in the first. */
export class Heap {
  readonly #fields: Record<string, number>;
  readonly #width: number;

  constructor(private readonly data: Snapshot) {
    const names = data.snapshot.meta.node_fields;
    this.#fields = Object.fromEntries(names.map((name, index) => [name, index]));
    this.#width = names.length;
  }

  census(): Census {
    const census: Census = { lastId: 0, bytes: 0, classes: new Map() };
    for (const node of this.#nodes()) {
      const bytes = this.#field(node, 'self_size');
      const id = this.#field(node, 'id');
      census.bytes += bytes;
      census.lastId = Math.max(census.lastId, id);
      const name = this.#classOf(node);
      if (!name) continue;
      const { count = 0, bytes: before = 0 } = census.classes.get(name) ?? {};
      census.classes.set(name, { count: count + 1, bytes: before + bytes });
    }
    return census;
  }

  growth(before: Census, now: Census): Growth[] {
    const grown = [...now.classes].map(([name, { count, bytes }]) => {
      const earlier = before.classes.get(name) ?? { count: 0, bytes: 0 };
      return { name, count: count - earlier.count, bytes: bytes - earlier.bytes };
    });
    const most = grown.filter(({ count }) => count > 0).sort((a, b) => b.bytes - a.bytes);
    const holders = this.#holders();
    const made = new Map(most.slice(0, NAMED).map(({ name }): [string, number[]] => [name, []]));
    for (const node of this.#nodes())
      if (this.#field(node, 'id') > before.lastId) made.get(this.#classOf(node) ?? '')?.push(node);
    return most.slice(0, NAMED).map((each) => {
      const nodes = made.get(each.name) ?? [];
      return { ...each, heldBy: this.#pathTo(nodes[nodes.length >> 1] ?? 0, holders) };
    });
  }

  *#nodes(): Iterable<number> {
    for (let node = 0; node < this.data.nodes.length; node += this.#width) yield node;
  }

  #field(node: number, name: string): number {
    return this.data.nodes[node + (this.#fields[name] ?? Number.NaN)] ?? 0;
  }

  #classOf(node: number): string | undefined {
    const kind = this.data.snapshot.meta.node_types[0][this.#field(node, 'type')] ?? '';
    if (kind !== 'object' && kind !== 'native') return KINDS.get(kind);
    const name = this.data.strings[this.#field(node, 'name')] ?? '';
    if (name === 'system / JSArrayBufferData') return '(binary data)';
    if (/^system |::|^Internal/.test(name)) return undefined;
    // An element's name holds its attributes.
    const plain = shorten(name.replace(/^(<[\w-]+) .*/s, '$1>'), 60);
    return this.#field(node, 'detachedness') === DETACHED ? `Detached ${plain}` : plain;
  }

  /** For each node, the one before it on a shortest way from the root, and the edge between them. */
  #holders(): { from: Int32Array; by: Int32Array } {
    const { edges, nodes, snapshot } = this.data;
    const count = nodes.length / this.#width;
    const step = snapshot.meta.edge_fields.length;
    const weak = snapshot.meta.edge_types[0].indexOf('weak');
    const starts = [0];
    for (const node of this.#nodes()) starts.push((starts.at(-1) ?? 0) + this.#field(node, 'edge_count') * step);
    const from = new Int32Array(count).fill(-1);
    const by = new Int32Array(count);
    const queue = [0];
    for (const index of queue) {
      for (let edge = starts[index] ?? 0; edge < (starts[index + 1] ?? 0); edge += step) {
        const next = (edges[edge + 2] ?? 0) / this.#width;
        if (edges[edge] === weak || next === 0 || from[next] !== -1) continue;
        from[next] = index;
        by[next] = edge;
        queue.push(next);
      }
    }
    return { from, by };
  }

  #pathTo(node: number, { from, by }: { from: Int32Array; by: Int32Array }): string {
    const { edges, strings, snapshot } = this.data;
    const steps: string[] = [];
    for (let index = node / this.#width; index > 0; index = from[index] ?? 0) {
      const edge = by[index] ?? 0;
      const kind = snapshot.meta.edge_types[0][edges[edge] ?? 0];
      const name = strings[edges[edge + 1] ?? 0] ?? '';
      if (kind === 'property' || kind === 'context') steps.unshift(shorten(name, 40));
    }
    return steps.slice(-PATH_STEPS).join('.');
  }
}

/** Garbage is collected first. The snapshot holds the page's strings, so it is never saved. */
export async function takeHeap(turn: TabCall): Promise<Heap> {
  let text = '';
  const stop = turn.tab.cdp.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => {
    if (text.length <= MAX_CHARACTERS) text += chunk;
  });
  await turn.send('HeapProfiler.takeHeapSnapshot', {}).finally(stop);
  if (text.length > MAX_CHARACTERS)
    throw new TabwrightError('LIMIT', `A heap snapshot has ${MAX_CHARACTERS / 1e6} MB at most.`);
  return new Heap(JSON.parse(text));
}
