import type { Finding } from '../../protocol/debug.js';

const ELEMENTS_NAMED = 3;

/** Nothing if there are no items. Only those that are named are given refs. */
export function findingOf<Item>(
  severity: Finding['severity'],
  problem: string,
  items: Item[],
  describe: (item: Item) => string,
): Finding[] {
  if (!items.length) return [];
  return [{ severity, problem, elements: items.slice(0, ELEMENTS_NAMED).map(describe), count: items.length }];
}
