/** A replay's outcome, as data and in words. */
import { durationText } from '../../protocol/saved-work/report.js';
import type { CapsuleArchive, Divergence } from '../file/format.js';
import { errorsLeadingTo, firstOfEachStep, type PageError } from './page-errors.js';
import type { ReplayRun } from './run-replay.js';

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
  /** What differs on a new build and fails nothing. */
  notes: Divergence[];
  /** Whether the capsule was rewritten. */
  accepted: boolean;
  pageErrors: PageError[];
  durationMs: number;
  warnings: string[];
  /** The HTML report's path. */
  report: string | null;
  /** The paths of the image diffs. */
  diffs: string[];
}

const MAX_TOLD_STEPS = 10;
const MAX_TOLD_NOTES = 3;

/** A difference that stays on the page is in every later step too. Its pixels then only show what has been told. */
export function onceEach(divergences: Divergence[]): Divergence[] {
  const told = new Set<string>();
  const repeating = new Set<number>();
  return divergences.filter(({ step, type, details, expected, actual }) => {
    const key = JSON.stringify([type, details, expected, actual]);
    const isNew = !told.has(key) && !(type === 'screenshot_mismatch' && repeating.has(step));
    if (!isNew && type === 'accessibility_mismatch') repeating.add(step);
    told.add(key);
    return isNew;
  });
}

export function verdictOf(capsule: string, run: ReplayRun): Verdict {
  const { steps, warnings, durationMs } = run;
  const divergences = steps.flatMap((step) => step.divergences);
  const failedStepCount = steps.filter(({ matched }) => !matched).length;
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
    firstBlockingDivergence: divergences[0] ?? null,
    divergences,
    notes: onceEach(steps.flatMap((step) => (step.matched ? step.notes : []))),
    accepted: false,
    pageErrors: firstOfEachStep(run.pageErrors),
    durationMs,
    warnings: [...warnings],
    report: null,
    diffs: [],
  };
}

function divergenceLines({ type, details = '', expected, actual }: Divergence, isNewBuild: boolean): string[] {
  const side = (label: string, text: string | undefined): string[] =>
    text === undefined
      ? []
      : (text || '(nothing)').split('\n').map((line, index) => `    ${(index ? '' : label).padEnd(10)}${line}`);
  const verb = { screenshot_mismatch: 'Redrawn: ', action_failed: 'Could not do: ' }[type as string] ?? '';
  return [`  ${isNewBuild ? verb : `${type}: `}${details}`, ...side('Expected:', expected), ...side('Actual:', actual)];
}

/** Offline, only the first step that failed is told, since the later ones follow from it. */
function differenceLines(verdict: Verdict, { manifest }: CapsuleArchive, isNewBuild: boolean): string[] {
  const news = onceEach(verdict.divergences);
  const told = [...new Set(news.map(({ step }) => step))].slice(0, isNewBuild ? MAX_TOLD_STEPS : 1);
  const lines = told.flatMap((index, place) => {
    const label = manifest.steps[index]?.label;
    return [
      `${place ? 'Step' : 'First divergence at step'} ${index}${label ? ` (${label})` : ''}:`,
      ...news.filter(({ step }) => step === index).flatMap((each) => divergenceLines(each, isNewBuild)),
    ];
  });
  const errors = isNewBuild ? [] : errorsLeadingTo(verdict.pageErrors, told[0] ?? -1);
  const later = new Set(verdict.divergences.map(({ step }) => step).filter((step) => !told.includes(step)));
  return [
    ...lines,
    ...errors.map(({ step, message }) => `Page error in step ${step}: ${message}`),
    ...(later.size ? [`Later steps that differ: ${[...later].join(', ')}`] : []),
  ];
}

export function verdictLines(verdict: Verdict, archive: CapsuleArchive, isNewBuild: boolean): string[] {
  const { success, accepted, successCount, totalSteps, durationMs, notes, report, diffs } = verdict;
  const word = accepted ? 'ACCEPTED' : success ? 'PASS' : 'FAIL';
  const untold = notes.length - MAX_TOLD_NOTES;
  return [
    `${word} ${successCount} of ${totalSteps} steps matched in ${durationText(durationMs)}`,
    ...differenceLines(verdict, archive, isNewBuild),
    ...notes.slice(0, MAX_TOLD_NOTES).map(({ step, details }) => `Note, step ${step}: ${details}`),
    ...(untold > 0 ? [`And ${untold} more notes`] : []),
    ...(accepted ? [`Rewrote ${verdict.capsule}`] : []),
    ...diffs.slice(0, 1).map((path) => `Diff: ${path}`),
    ...(report ? [`Report: ${report}`] : []),
  ];
}
