/** The shapes of a run's `result.json` and a suite's `report.json`, for reading them back. */
import * as z from 'zod';

const Version = z.literal(1, 'it was written by another version of Tabwright');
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
);

export const StoredRun = z.object({
  // Glance writes none.
  version: Version.optional(),
  scenarioName: z.string(),
  status: z.enum(['pass', 'fail']),
  duration: z.number(),
  steps: Steps,
});

const ended = { status: z.enum(['pass', 'fail', 'error']), duration: z.number() };
const Attempt = z.object({ ...ended, error: text, unique: text, steps: Steps });
const Capsule = z.discriminatedUnion('run', [
  z.object({
    run: z.enum(['same', 'different']),
    path: z.string(),
    failure: z.string(),
    warnings: z.array(z.string()),
  }),
  z.object({ run: z.literal('passed') }),
  z.object({ run: z.literal('error'), error: z.string() }),
]);
const Outcome = z.object({
  file: z.string(),
  name: z.string(),
  ...Attempt.shape,
  status: z.enum([...ended.status.options, 'flaky']),
  earlierAttempts: z.array(Attempt).optional(),
  capsule: Capsule.optional(),
});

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
