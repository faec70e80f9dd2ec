/** A run's outcome, as data and in words. */
import { durationText } from '../../protocol/report.js';
import type { CapsuleArchive, Divergence } from '../file/format.js';
import { blocks, hasFailed, type ReplayRun } from './isolated-replay.js';
import { errorsLeadingTo, type PageError } from './page-errors.js';

export interface Verdict {
  capsule: string;
  success: boolean;
  steps: number;
  totalSteps: number;
  successCount: number;
  failedStepCount: number;
  successRate: number;
  replaySuccessRate: number;
  determinismViolationRate: number;
  /** The index of the first step that diverged. */
  timeToDivergence: number | null;
  firstDivergence: Divergence | null;
  firstBlockingDivergence: Divergence | null;
  divergences: Divergence[];
  pageErrors: PageError[];
  durationMs: number;
  warnings: string[];
  /** The HTML report's path. */
  report: string | null;
  /** The paths of the image diffs. */
  diffs: string[];
}

export function verdictOf(capsule: string, run: ReplayRun): Verdict {
  const { steps, warnings, durationMs } = run;
  const divergences = steps.flatMap((step) => step.divergences);
  const failedStepCount = steps.filter((step) => hasFailed(run, step)).length;
  const successCount = steps.length - failedStepCount;
  const rate = steps.length ? successCount / steps.length : 1;
  return {
    capsule,
    success: failedStepCount === 0,
    steps: steps.length,
    totalSteps: steps.length,
    successCount,
    failedStepCount,
    successRate: rate,
    replaySuccessRate: rate,
    determinismViolationRate: steps.length ? failedStepCount / steps.length : 0,
    timeToDivergence: divergences[0]?.step ?? null,
    firstDivergence: divergences[0] ?? null,
    firstBlockingDivergence: divergences.find((each) => blocks(run, each)) ?? null,
    divergences,
    pageErrors: run.pageErrors,
    durationMs,
    warnings: [...warnings],
    report: null,
    diffs: [],
  };
}

function divergenceLines({ type, details, expected, actual }: Divergence): string[] {
  const side = (label: string, text: string | undefined): string[] =>
    text === undefined
      ? []
      : (text || '(nothing)').split('\n').map((line, index) => `    ${(index ? '' : label).padEnd(10)}${line}`);
  return [`  ${type}: ${details ?? ''}`, ...side('Expected:', expected), ...side('Actual:', actual)];
}

/** Tells the first step that failed in full, since the later ones mostly follow from it. */
export function verdictLines(verdict: Verdict, { manifest }: CapsuleArchive): string[] {
  const { success, successCount, totalSteps, durationMs, divergences, report, diffs } = verdict;
  const lines = [
    `${success ? 'PASS' : 'FAIL'} ${successCount} of ${totalSteps} steps matched in ${durationText(durationMs)}`,
  ];
  const first = (verdict.firstBlockingDivergence ?? verdict.firstDivergence)?.step;
  if (first !== undefined) {
    const label = manifest.steps[first]?.label;
    const later = new Set(divergences.map(({ step }) => step).filter((step) => step > first));
    lines.push(
      `First divergence at step ${first}${label ? ` (${label})` : ''}${success ? ', which does not block' : ''}:`,
      ...divergences.filter(({ step }) => step === first).flatMap(divergenceLines),
      ...errorsLeadingTo(verdict.pageErrors, first).map(
        ({ step, message }) => `Page error in step ${step}: ${message}`,
      ),
      ...(later.size ? [`Later steps that differ: ${[...later].join(', ')}`] : []),
    );
  }
  return [...lines, ...diffs.slice(0, 1).map((path) => `Diff: ${path}`), ...(report ? [`Report: ${report}`] : [])];
}
