import * as z from 'zod';
import { type Census, type Growth, takeHeap } from '../../browser/extras/heap.js';
import type { Tab } from '../../browser/tab.js';
import { quote } from '../../protocol/text.js';
import { defineAction, NOT_REPLAYED } from '../action.js';
import { refuseInPersonsBrowser } from '../conditions/own-browser.js';

const lastCounts = (): WeakMap<Tab, Census & { document: number }> => new WeakMap();

function size(bytes: number): string {
  return Math.abs(bytes) < 1e6 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function lineFor({ name, count, bytes, heldBy }: Growth): string {
  return `- ${quote(name)} +${count}, ${size(bytes)}${heldBy ? `, held by ${quote(heldBy)}` : ''}`;
}

export const heap = defineAction({
  name: 'browser_heap',
  description: 'Count live objects. Called again, names what grew.',
  manual: { about: 'Each call compares with the one before on the same page, after collecting garbage.' },
  input: z.strictObject({}),
  effect: 'read',
  ...NOT_REPLAYED,
  async run(context): Promise<{ bytes: number; change?: number; grown?: Growth[] }> {
    refuseInPersonsBrowser(context.session, 'read the heap');
    const turn = await context.turn();
    const { tab } = turn;
    const counts = context.session.state(lastCounts);
    const before = counts.get(tab);
    const taken = await takeHeap(turn);
    const now = taken.census();
    counts.set(tab, { ...now, document: tab.document });
    if (before?.document !== tab.document) return { bytes: now.bytes };
    return { bytes: now.bytes, change: now.bytes - before.bytes, grown: taken.growth(before, now) };
  },
  render({ bytes, change = 0, grown }) {
    if (!grown) return `Heap: ${size(bytes)}. This is the first count on this page: act, then call again.`;
    const total = `Heap: ${size(bytes)}, ${change < 0 ? '' : '+'}${size(change)} since the last call`;
    return [total, grown.length ? 'Grew most:' : 'No class has more objects.', ...grown.map(lineFor)].join('\n');
  },
});
