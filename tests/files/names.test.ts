import fc from 'fast-check';
import { expect, test } from 'vitest';
import { datedStem, fileStem, folded, generatedStem, isGenerated } from '../../src/files/names.js';

const AWKWARD = ['a', 'A', ' ', '_', '.', '/', '\\', 'é', 'e\u0301', 'ß', 'ss', '語', '\ud800', '\0', 'con', ':', '-'];
const names = fc.oneof(
  fc.string({ unit: fc.constantFrom(...AWKWARD), minLength: 1, maxLength: 4 }),
  fc.string({ unit: 'binary', minLength: 1, maxLength: 300, size: 'max' }),
);

test('different names get different files that any system can hold', () => {
  const given = fc.sample(names, { seed: 1, numRuns: 3000 });
  // A caller may also use another name's stem as a name.
  const all = [...new Set([...given, ...given.map(fileStem)])];
  const stems = all.map(fileStem);
  expect(new Set(stems.map(folded)).size).toBe(all.length);
  expect(stems.filter((stem) => /[\p{Cc}\p{Cs}<>:"/\\|?* ]|^[.-]|\.$|^con(\.|$)/iu.test(stem))).toEqual([]);
  expect(Math.max(...stems.map((stem) => Buffer.byteLength(stem)))).toBeLessThanOrEqual(120);
});

test('plain names are kept as they are', () => {
  for (const name of ['home', 'cart-2_wide', 'v1.2', datedStem()]) expect(fileStem(name)).toBe(name);
});

test("generated names differ within a millisecond, and a caller's never looks like one", () => {
  const stems = Array.from({ length: 500 }, () => generatedStem('screenshot'));
  expect(new Set(stems).size).toBe(500);
  expect(stems.map(fileStem).filter(isGenerated)).toEqual([]);
});
