/** What a scenario's run leaves in `result.json`. Paths are absolute, and durations in milliseconds. */
import type { ErrorCode } from '../error-codes.js';
import type { RequestFacts } from '../journal.js';

export interface StepResult {
  /** From 0. */
  stepIndex: number;
  /** Its `name`, or else what it does. */
  stepName: string;
  /** As the scenario wrote it. */
  action: string;
  status: 'pass' | 'fail' | 'skip';
  duration: number;
  screenshotPath?: string;
  /** What was passed over: a dialog that no step answers, or a field that the step does not use. */
  notes?: string[];
  /** This and the fields below are those of a failed step. */
  error?: string;
  /** Set if the step could not be done, rather than found the page to be wrong. */
  code?: ErrorCode;
  expected?: string | number;
  actual?: string | number;
  diffPath?: string;
  /** Where the tab was. */
  url?: string;
  /** The newest since the run began, as are the failed requests. */
  consoleErrors?: string[];
  failedRequests?: RequestFacts[];
  /** Pages and calls to the back end since the latest input began. One with no outcome was still open. */
  requests?: RequestFacts[];
  /** What the URL rules refused, and why. */
  blockedRequests?: string[];
}

export interface ScenarioResult {
  version: 1;
  scenarioName: string;
  status: 'pass' | 'fail';
  totalSteps: number;
  passedSteps: number;
  failedSteps: number;
  skippedSteps: number;
  duration: number;
  /** What `{{unique}}` stood for. */
  unique?: string | undefined;
  steps: StepResult[];
}

/** The data of `test_scenario_run`. */
export interface ScenarioRun extends ScenarioResult {
  /** The folder that holds `result.json` and the screenshots. */
  dir: string;
}
