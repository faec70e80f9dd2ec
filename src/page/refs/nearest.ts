/** Finds what a selector that matched nothing may have meant. It asks only the refs, so that a retry costs no walk. */
import type { Ref, Refs } from '../see/refs/refs.js';

const LEAST_LIKENESS = 0.5;
const REFS_COMPARED = 1000;
const CHARS_COMPARED = 80;

function pairsIn(text: string): Set<string> {
  const letters = ` ${text
    .slice(0, CHARS_COMPARED)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;
  return new Set(Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2)));
}

/** The refs whose names are most like the selector's words, by the Dice coefficient of their pairs of letters. */
export function nearestRefs(refs: Refs, selector: string): Ref[] {
  const wanted = pairsIn(/["'](.+)["']/.exec(selector)?.[1] ?? selector.replace(/^\w+=/, ''));
  const named = [...refs.live().take(REFS_COMPARED)].filter(([, ref]) => ref.name);
  const scored = named.map(([, ref]) => {
    const pairs = pairsIn(ref.name);
    const shared = [...pairs].filter((pair) => wanted.has(pair)).length;
    return { ref, likeness: (2 * shared) / (pairs.size + wanted.size) };
  });
  return scored
    .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ ref }) => ref);
}
