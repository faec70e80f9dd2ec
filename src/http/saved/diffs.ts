import { readFile } from 'node:fs/promises';
import { PNG } from 'pngjs';
import { hasCode, messageOf, TabwrightError } from '../../errors.js';
import type { SavedSummary } from '../../protocol/saved.js';
import { quote } from '../../protocol/text.js';
import { comparisonOf } from '../../testing/suite/html.js';
import { findBaseline, saveBaseline } from '../../testing/visual/baselines.js';
import { ComparisonFacts, comparisonFiles, DIFF_FILE } from '../../testing/visual/comparisons.js';
import { isSameArea, type Sidecar } from '../../testing/visual/sidecar.js';
import type { FileScope } from './file-scope.js';
import { type Reader, readAs } from './reader.js';

interface Replacement {
  png: Buffer;
  sidecar: Sidecar;
  isBaseline: boolean;
}

async function factsOf(path: string, scope: FileScope): Promise<ComparisonFacts | undefined> {
  const { facts } = comparisonFiles(path);
  return (await scope.allows(facts)) ? readAs(ComparisonFacts, 'a comparison', facts) : undefined;
}

async function summarize(path: string, scope: FileScope): Promise<SavedSummary> {
  const facts = await factsOf(path, scope);
  if (!facts) return { title: comparisonFiles(path).stem, detail: 'No figures were kept' };
  const detail = `${facts.percent.toFixed(2)}% of pixels differ${facts.resized ? ' · the size changed' : ''}`;
  return { title: facts.name, status: facts.match ? 'pass' : 'fail', detail };
}

function refuse(reason: string): never {
  throw new TabwrightError('BAD_INPUT', reason, 'Save a new one with visual_baseline.');
}

/** The baseline that a comparison's picture would make, with the options of the present one. */
async function replacementOf(path: string, scope: FileScope): Promise<Replacement> {
  const { dataDir, stem, current } = comparisonFiles(path);
  const facts = await factsOf(path, scope);
  const found = await findBaseline(dataDir, facts?.name ?? stem);
  if (!found || !(await scope.allows(found.path))) refuse('The baseline is gone.');
  if (!(await scope.allows(current))) refuse('The picture that was compared with the baseline is gone.');
  const { path: _, png: baseline, ...stored } = found;
  const { capture, maskBoxes } = facts ?? stored;
  if (!isSameArea(capture, stored.capture))
    refuse('This picture shows another part of the page than the baseline does.');
  const extra = capture.masks?.find((mask) => !stored.capture.masks?.includes(mask));
  if (extra) refuse(`This picture is painted over at ${quote(extra)}, which the baseline does not mask.`);
  const png = await readFile(current);
  // The masks are painted into the picture, so their places go with it.
  return { png, sidecar: { ...stored, maskBoxes }, isBaseline: png.equals(baseline) };
}

export async function acceptDiff(path: string, scope: FileScope): Promise<void> {
  const { png, sidecar } = await replacementOf(path, scope);
  try {
    PNG.sync.read(png);
  } catch (error) {
    refuse(`The picture is damaged, so the baseline stays: ${messageOf(error)}.`);
  }
  await saveBaseline(comparisonFiles(path).dataDir, png, sidecar);
}

export const diffs: Reader = {
  folder: 'diffs',
  names: DIFF_FILE,
  summarize,
  async read(path, scope) {
    const images = await comparisonOf(path, scope);
    if (!images) throw new TabwrightError('BAD_INPUT', `${path} is empty, or too large to show.`);
    const shown = { kind: 'diffs' as const, ...(await summarize(path, scope)), images };
    try {
      return { ...shown, isBaseline: (await replacementOf(path, scope)).isBaseline };
    } catch (error) {
      if (!hasCode(error, 'BAD_INPUT', 'NOT_FOUND')) throw error;
      return { ...shown, isBaseline: false, obstacle: error.message };
    }
  },
};
