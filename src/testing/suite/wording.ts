import type { RequestFacts } from '../../protocol/journal.js';
import type { StepResult } from '../../protocol/saved-work/scenario-result.js';
import type { Attempt, FailureCapsule, Outcome, SuiteResult } from './stored.js';

export function requestLine({ method, url, status, failure }: RequestFacts): string {
  return `${method} ${url} ${failure ?? status ?? 'still open'}`;
}

export function tally({ passed, failed, errors, flaky }: SuiteResult): string {
  return [`${passed} passed`, `${failed} failed`, flaky && `${flaky} flaky`, errors && `${errors} could not run`]
    .filter(Boolean)
    .join(', ');
}

export const stepLine = (step: StepResult, text = step.error): string =>
  `Step ${step.stepIndex + 1}, ${step.stepName}: ${text}`;

function stepFailure(step: StepResult): string[] {
  const labelled = (label: string, ...values: (string | undefined)[]): string[] =>
    values.flatMap((value) => (value === undefined ? [] : `  ${label}: ${value}`));
  const failed = (step.failedRequests ?? []).map(requestLine);
  const others = (step.requests ?? []).map(requestLine).filter((line) => !failed.includes(line));
  return [
    stepLine(step),
    ...labelled('Expected', JSON.stringify(step.expected)),
    ...labelled('Actual', JSON.stringify(step.actual)),
    ...labelled('Page', step.url),
    ...labelled('Console', ...(step.consoleErrors ?? [])),
    ...labelled('Blocked request', ...(step.blockedRequests ?? [])),
    ...labelled('Failed request', ...failed),
    ...labelled('Request', ...others),
    ...labelled('Screenshot', step.screenshotPath),
    ...labelled('Diff', step.diffPath),
  ];
}

/** Why an attempt did not pass; no lines if it did. */
export function failureLines({ error, steps }: Pick<Attempt, 'error' | 'steps'>): string[] {
  const parts = error ? [error] : steps.filter(({ status }) => status === 'fail').flatMap(stepFailure);
  return parts.flatMap((part) => part.split(/\r?\n/));
}

export function noteLines({ steps }: Outcome): string[] {
  return steps.flatMap((step) => (step.notes ?? []).map((note) => stepLine(step, note)));
}

export function attemptsLine({ status, earlierAttempts = [] }: Outcome): string[] {
  if (!earlierAttempts.length) return [];
  const count = earlierAttempts.length + 1;
  return [status === 'flaky' ? `It passed only on attempt ${count}.` : `It passed in none of ${count} attempts.`];
}

export function capsuleLines(capsule: FailureCapsule | undefined): string[] {
  if (!capsule) return [];
  if (capsule.run === 'passed') return ['No capsule: the run that was captured passed, so the failure comes and goes.'];
  if (capsule.run === 'error') return [`No capsule: ${capsule.error}`];
  return [
    capsule.run === 'same'
      ? 'The run that was captured failed the same way.'
      : `The run that was captured failed in another way. ${capsule.failure}`,
    ...capsule.warnings.map((warning) => `Warning: ${warning}`),
    `Capsule: ${capsule.path}`,
  ];
}
