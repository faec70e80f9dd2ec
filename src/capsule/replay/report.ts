/** What a report draws of a capsule, alone or with its replay. */
import type { CapsuleReport, StepView } from '../../protocol/saved-work/report.js';
import { type StepCompared, storedStep } from '../compare/compare-step.js';
import { pictureDifference } from '../compare/picture-difference.js';
import type { CapsuleArchive } from '../file/format.js';
import { errorsLeadingTo, type PageError } from './page-errors.js';
import type { ReplayRun } from './run-replay.js';

/** Later steps mostly repeat the fault, and each comparison is three pictures. */
const MAX_COMPARISONS = 10;

const inlined = (png: Buffer): string | undefined =>
  png.length ? `data:image/png;base64,${png.toString('base64')}` : undefined;

/** A PNG for each of the first steps whose pixels differ, by the step's index. */
export function diffImages(steps: StepCompared[]): Map<number, Buffer> {
  const differing = steps.filter(({ divergences }) => divergences.some(({ type }) => type === 'screenshot_mismatch'));
  return new Map(
    differing.slice(0, MAX_COMPARISONS).flatMap(({ index, expected, actual }) => {
      const image = pictureDifference(expected.screenshot, actual.screenshot)?.image;
      return image ? [[index, image] as const] : [];
    }),
  );
}

function evidence(
  { divergences, notes, matched, expected, actual }: StepCompared,
  errors: PageError[],
  diff: Buffer | undefined,
): Partial<StepView> {
  const differences = divergences.map(({ type, details = '', expected: was, actual: is }) => ({
    kind: type,
    details,
    expected: was,
    actual: is,
  }));
  const causes = errors.map(({ step, message }) => ({ kind: 'page_error', details: `In step ${step}: ${message}` }));
  const noted = (matched ? notes : []).map(({ details = '', expected: was, actual: is }) => ({
    kind: 'note',
    details,
    expected: was,
    actual: is,
  }));
  const findings = [...causes, ...differences, ...noted];
  const image = diff && inlined(diff);
  if (!image) return { findings };
  return {
    findings,
    comparison: { diff: image, expected: inlined(expected.screenshot), actual: inlined(actual.screenshot) },
  };
}

export function capsuleReport(
  name: string,
  archive: CapsuleArchive,
  run?: ReplayRun,
  diffs = diffImages(run?.steps ?? []),
): CapsuleReport {
  const { manifest } = archive;
  const steps = manifest.steps.map(({ index, label, url }): StepView => {
    const step = { name: label ?? `Step ${index}`, action: url };
    if (!run) return { ...step, status: 'pass', screenshot: inlined(storedStep(archive, index).screenshot) };
    const compared = run.steps[index];
    if (!compared) return { ...step, status: 'skip' };
    const errors = !compared.matched && !run.isNewBuild ? errorsLeadingTo(run.pageErrors, index) : [];
    return {
      ...step,
      status: compared.matched ? 'pass' : 'fail',
      ...evidence(compared, errors, diffs.get(index)),
    };
  });
  const failed = steps.findIndex(({ status }) => status === 'fail');
  const outcome = failed < 0 ? 'matches' : `diverges at step ${failed}`;
  return {
    kind: 'capsule',
    title: run ? `${name} ${outcome}` : name,
    capturedAt: manifest.createdAt,
    browserBuild: manifest.environment.browserBuild,
    requests: manifest.networkTranscript.entries.length,
    replayMs: run?.durationMs,
    warnings: run?.warnings ?? manifest.warnings,
    steps,
  };
}
