/** What an HTML report draws. Every image is a `data:` URL, so that the page stands alone. */

export type Verdict = 'pass' | 'fail' | 'skip';

export interface ComparedImages {
  expected?: string | undefined;
  actual?: string | undefined;
  diff?: string | undefined;
}

/** One way in which a replayed step differs. */
export interface FindingView {
  kind: string;
  details: string;
  expected?: string | undefined;
  actual?: string | undefined;
}

export interface StepView {
  name: string;
  action: string;
  status: Verdict;
  durationMs?: number | undefined;
  /** What the action was given. */
  input?: string | undefined;
  findings?: FindingView[] | undefined;
  error?: string | undefined;
  expected?: string | undefined;
  actual?: string | undefined;
  screenshot?: string | undefined;
  comparison?: ComparedImages | undefined;
  consoleErrors?: string[] | undefined;
  failedRequests?: string[] | undefined;
  requests?: string[] | undefined;
  blockedRequests?: string[] | undefined;
  /** Where the tab was when the step failed. */
  url?: string | undefined;
  notes?: string[] | undefined;
}

export interface ScenarioView {
  name: string;
  file: string;
  status: Verdict | 'flaky';
  durationMs: number;
  /** Why the scenario could not run to its end. */
  error?: string | undefined;
  steps: StepView[];
  /** Of its retries and its capsule. */
  notes?: string[] | undefined;
  earlierAttempts?: Pick<ScenarioView, 'error' | 'steps'>[] | undefined;
  /** The number of the first step, if not 1. */
  firstStep?: number | undefined;
}

export interface SuiteReport {
  kind: 'suite';
  title: string;
  startedAt: string;
  durationMs: number;
  scenarios: ScenarioView[];
}

export interface CapsuleReport {
  kind: 'capsule';
  title: string;
  capturedAt: string;
  browserBuild: string;
  requests: number;
  /** Undefined for a capsule that has not been replayed. */
  replayMs?: number | undefined;
  warnings: string[];
  /** Counted from 0. */
  steps: StepView[];
}

export type ReportData = SuiteReport | CapsuleReport;

export const REPORT_DATA_ID = 'report-data';

export function durationText(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
