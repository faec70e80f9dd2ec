import { TabwrightError } from '../errors.js';

const MAX_DEPTH = 32;
const MAX_VALUES = 100_000;

/** JSON parses deeper than it can be copied or written out again, and a schema is slow over a great many values. */
export function checkExtent(given: unknown): void {
  let level = [given];
  for (let depth = 0, count = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) throw new TabwrightError('BAD_INPUT', `An input nests ${MAX_DEPTH} deep at most.`);
    level = level.flatMap((value) => {
      const inner = typeof value === 'object' && value !== null ? Object.values(value) : [];
      count += inner.length;
      if (count > MAX_VALUES) throw new TabwrightError('BAD_INPUT', `An input holds ${MAX_VALUES} values at most.`);
      return inner;
    });
  }
}
