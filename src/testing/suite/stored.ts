/** The shapes of a run's `result.json` and a suite's `report.json`. */
import * as z from 'zod';
import type { StepResult } from '../../protocol/saved-work/scenario-result.js';

export const Version = z.literal(1, 'it was written by another version of Tabwright');
const text = z.string().optional();
const texts = z.array(z.string()).optional();
const value = z.union([z.string(), z.number()]).optional();
const Requests = z
  .array(z.looseObject({ method: z.string(), url: z.string(), status: z.number().optional(), failure: text }))
  .optional();

const Steps = z.array(
  z.object({
    stepIndex: z.int(),
    stepName: z.string(),
    action: z.string(),
    status: z.enum(['pass', 'fail', 'skip']),
    duration: z.number(),
    screenshotPath: text,
    notes: texts,
    error: text,
    code: text,
    expected: value,
    actual: value,
    diffPath: text,
    url: text,
    consoleErrors: texts,
    failedRequests: Requests,
    requests: Requests,
    blockedRequests: texts,
  }),
) as z.ZodType<StepResult[]>;

export const StoredRun = z.object({
  // Glance writes none.
  version: Version.optional(),
  scenarioName: z.string(),
  status: z.enum(['pass', 'fail']),
  duration: z.number(),
  steps: Steps,
});

/** `error` is a scenario that could not run, which says nothing of the app. */
const ended = { status: z.enum(['pass', 'fail', 'error']), duration: z.number() };

/** One run of a scenario. `unique` is what `{{unique}}` stood for. */
const Attempt = z.object({ ...ended, error: text, unique: text, steps: Steps });
export type Attempt = z.output<typeof Attempt>;

/** What came of running a failed scenario once more, to capture it. */
const FailureCapsule = z.discriminatedUnion('run', [
  // `same` is the same error at the same step. `failure` is that run's first.
  z.object({
    run: z.enum(['same', 'different']),
    path: z.string(),
    failure: z.string(),
    warnings: z.array(z.string()),
  }),
  z.object({ run: z.literal('passed') }),
  z.object({ run: z.literal('error'), error: z.string() }),
]);
export type FailureCapsule = z.output<typeof FailureCapsule>;

/** A scenario's last attempt, and those before it. `flaky` passed on a retry. */
const Outcome = z.object({
  file: z.string(),
  name: z.string(),
  ...Attempt.shape,
  status: z.enum([...ended.status.options, 'flaky']),
  earlierAttempts: z.array(Attempt).optional(),
  capsule: FailureCapsule.optional(),
});
export type Outcome = z.output<typeof Outcome>;

export const StoredSuite = z.object({
  version: Version,
  ...ended,
  startedAt: z.string(),
  passed: z.int(),
  failed: z.int(),
  errors: z.int(),
  flaky: z.int().default(0),
  scenarios: z.array(Outcome),
});
export type SuiteResult = z.output<typeof StoredSuite>;
