import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { hasCode, TabwrightError } from '../../errors.js';
import type { SavedSummary, Standing } from '../../protocol/saved-work/saved.js';
import { quote } from '../../protocol/text.js';
import { comparisonOf } from '../../testing/suite/html.js';
import { type Baseline, findBaseline, saveBaseline, unlessDamaged } from '../../testing/visual/baselines.js';
import { ComparisonFacts, comparisonFiles, DIFF_FILE } from '../../testing/visual/comparisons.js';
import { isWholePicture } from '../../testing/visual/picture-check.js';
import { isSameArea, type Sidecar } from '../../testing/visual/sidecar.js';
import type { FileScope } from './file-scope.js';
import { type Reader, readAs } from './reader.js';
import { timeInName } from './times.js';

/** A comparison beside the baseline as it is now. What is gone or damaged is undefined. */
interface Examined {
  facts: ComparisonFacts | undefined;
  baseline: Baseline | undefined;
  expected: Buffer | undefined;
  actual: Buffer | undefined;
  isBaseline: boolean;
  standing: Standing | undefined;
}

async function factsOf(path: string, scope: FileScope): Promise<ComparisonFacts | undefined> {
  const { facts } = comparisonFiles(path);
  return (await scope.allows(facts)) ? readAs(ComparisonFacts, 'a comparison', facts) : undefined;
}

function refuse(reason: string): never {
  throw new TabwrightError('BAD_INPUT', reason, 'Compare again, or save a new one with visual_baseline.');
}

async function pictureAt(path: string, scope: FileScope): Promise<Buffer | undefined> {
  if (!(await scope.allows(path))) return undefined;
  const png = await readFile(path);
  if (isWholePicture(png)) return png;
  scope.damagedFiles.add(path);
  return undefined;
}

async function examine(path: string, scope: FileScope): Promise<Examined> {
  const files = comparisonFiles(path);
  const facts = await factsOf(path, scope);
  await pictureAt(path, scope);
  const expected = await pictureAt(files.expected, scope);
  const actual = await pictureAt(files.current, scope);
  const found = await findBaseline(files.dataDir, facts?.name ?? files.stem).catch(unlessDamaged);
  const baseline = found && (await scope.allows(found.path)) ? found : undefined;
  const isBaseline = Boolean(baseline && actual?.equals(baseline.png));
  const isOpen = baseline && expected ? expected.equals(baseline.png) : isBaseline && facts?.match;
  const standing = isOpen ? 'open' : isBaseline ? 'accepted' : 'outdated';
  // A damaged picture equals nothing, which would make any comparison look outdated.
  return { facts, baseline, expected, actual, isBaseline, standing: scope.damagedFiles.size ? undefined : standing };
}

function summaryOf(path: string, { facts, standing }: Examined): SavedSummary {
  if (!facts) return { title: comparisonFiles(path).stem, detail: 'No figures were kept', standing };
  const detail = `${facts.percent.toFixed(2)}% of pixels differ${facts.resized ? ' · the size changed' : ''}`;
  return { title: facts.name, status: facts.match ? 'pass' : 'fail', detail, standing };
}

/** The baseline that a comparison's picture would make, with the options of the present one. */
function replacementOf(examined: Examined, scope: FileScope): { png: Buffer; sidecar: Sidecar } {
  const { facts, baseline, expected, actual, standing } = examined;
  const [damaged] = scope.damagedFiles;
  if (damaged) refuse(`The picture is damaged, so the baseline stays: ${damaged}.`);
  if (!baseline) refuse('The baseline is gone, or cannot be read.');
  if (!actual) refuse('The picture that was compared with the baseline is gone.');
  if (standing === 'outdated' && !expected)
    refuse('The baseline that it was compared with was not kept, so accepting might undo a later change.');
  if (standing === 'outdated') refuse('The baseline has changed since, and accepting would undo that.');
  const { path: _, png: __, ...stored } = baseline;
  const { capture, maskBoxes } = facts ?? stored;
  if (!isSameArea(capture, stored.capture))
    refuse('This picture shows another part of the page than the baseline does.');
  const extra = capture.masks?.find((mask) => !stored.capture.masks?.includes(mask));
  if (extra) refuse(`This picture is painted over at ${quote(extra)}, which the baseline does not mask.`);
  // The masks are painted into the picture, so their places go with it.
  return { png: actual, sidecar: { ...stored, maskBoxes } };
}

export async function acceptDiff(path: string, scope: FileScope): Promise<void> {
  const { png, sidecar } = replacementOf(await examine(path, scope), scope);
  await saveBaseline(comparisonFiles(path).dataDir, png, sidecar);
}

export const diffs: Reader = {
  folder: 'diffs',
  names: DIFF_FILE,
  timeOf: async (path) => timeInName(basename(path)),
  async summarize(path, scope) {
    const summary = summaryOf(path, await examine(path, scope));
    const damaged = [...scope.damagedFiles].map((file) => basename(file)).join(', ');
    return damaged ? { ...summary, status: 'damaged', detail: `Cut short or corrupt: ${damaged}` } : summary;
  },
  async read(path, scope) {
    const examined = await examine(path, scope);
    const images = (await comparisonOf(path, scope)) ?? {};
    const shown = { kind: 'diffs' as const, ...summaryOf(path, examined), images, isBaseline: examined.isBaseline };
    try {
      replacementOf(examined, scope);
      return shown;
    } catch (error) {
      if (!hasCode(error, 'BAD_INPUT')) throw error;
      return { ...shown, obstacle: error.message };
    }
  },
};
