import { readFile } from 'node:fs/promises';
import type { ComparedImages, ScenarioView, StepView, SuiteReport } from '../../protocol/saved-work/report.js';
import type { StepResult } from '../../protocol/saved-work/scenario-result.js';
import { reportPage } from '../report-page.js';
import { comparisonFiles } from '../visual/comparisons.js';
import { isWholePicture } from '../visual/picture-check.js';
import type { Outcome, SuiteResult } from './stored.js';
import { attemptsLine, capsuleLines, requestLine, tally } from './wording.js';

/** Where a report gets the pictures that a result names. */
export interface Pictures {
  /** Where the file is now. */
  find(path: string): string;
  /** A `data:` URL. */
  inline(path: string): Promise<string | undefined>;
}

/** Undefined for a picture that is gone or damaged. */
export async function inlined(path: string): Promise<string | undefined> {
  // An image that was removed since its step ran costs the report that picture, not its verdicts.
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes || !isWholePicture(bytes)) return undefined;
  return `data:image/${/\.jpe?g$/i.test(path) ? 'jpeg' : 'png'};base64,${bytes.toString('base64')}`;
}

export async function comparisonOf(diffPath: string, { inline }: Pictures): Promise<ComparedImages | undefined> {
  const files = comparisonFiles(diffPath);
  const images = {
    diff: await inline(diffPath),
    expected: await inline(files.expected),
    actual: await inline(files.current),
  };
  return Object.values(images).some(Boolean) ? images : undefined;
}

async function stepView(step: StepResult, pictures: Pictures): Promise<StepView> {
  const { diffPath, screenshotPath } = step;
  const comparison = diffPath ? await comparisonOf(pictures.find(diffPath), pictures) : undefined;
  const isPictured = screenshotPath && !comparison?.actual;
  return {
    name: step.stepName,
    action: step.action,
    status: step.status,
    durationMs: step.duration,
    error: step.error,
    expected: step.expected?.toString(),
    actual: step.actual?.toString(),
    screenshot: isPictured ? await pictures.inline(pictures.find(screenshotPath)) : undefined,
    comparison,
    notes: step.notes,
    url: step.url,
    consoleErrors: step.consoleErrors,
    failedRequests: step.failedRequests?.map(requestLine),
    requests: step.requests?.map(requestLine),
    blockedRequests: step.blockedRequests,
  };
}

async function stepViews(steps: StepResult[], pictures: Pictures): Promise<StepView[]> {
  const views: StepView[] = [];
  for (const step of steps) views.push(await stepView(step, pictures));
  return views;
}

export async function scenarioView(outcome: Outcome, pictures: Pictures): Promise<ScenarioView> {
  const { name, file, status, duration, error } = outcome;
  const steps = await stepViews(outcome.steps, pictures);
  const earlierAttempts: ScenarioView['earlierAttempts'] = [];
  for (const attempt of outcome.earlierAttempts ?? [])
    earlierAttempts.push({ error: attempt.error, steps: await stepViews(attempt.steps, pictures) });
  const notes = [...attemptsLine(outcome), ...capsuleLines(outcome.capsule)];
  const verdict = status === 'error' ? 'fail' : status;
  return { name, file, status: verdict, durationMs: duration, error, steps, notes, earlierAttempts };
}

export async function suiteReport(result: SuiteResult, pictures: Pictures): Promise<SuiteReport> {
  const scenarios: ScenarioView[] = [];
  for (const outcome of result.scenarios) scenarios.push(await scenarioView(outcome, pictures));
  return { kind: 'suite', title: tally(result), startedAt: result.startedAt, durationMs: result.duration, scenarios };
}

export async function htmlReport(result: SuiteResult): Promise<string> {
  return reportPage(await suiteReport(result, { find: (path) => path, inline: inlined }));
}
