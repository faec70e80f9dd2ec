/** What an HTML report draws. Every image is a `data:` URL, so that the page stands alone. */
import * as z from 'zod';

const text = z.string().optional();
export const image = z.string().startsWith('data:image/');
const verdict = z.enum(['pass', 'fail', 'skip']);
export const Images = z.object({ expected: image.optional(), actual: image.optional(), diff: image.optional() });

export const Step = z.object({
  name: z.string(),
  action: z.string(),
  status: verdict,
  durationMs: z.number().optional(),
  /** What the action was given. */
  input: text,
  /** The ways in which a replayed step differs. */
  findings: z.array(z.object({ kind: z.string(), details: z.string(), expected: text, actual: text })).optional(),
  error: text,
  expected: text,
  actual: text,
  screenshot: image.optional(),
  comparison: Images.optional(),
  consoleErrors: z.array(z.string()).optional(),
  failedRequests: z.array(z.string()).optional(),
  requests: z.array(z.string()).optional(),
  blockedRequests: z.array(z.string()).optional(),
  /** Where the tab was when the step failed. */
  url: text,
  notes: z.array(z.string()).optional(),
});

export const CapsuleView = z.object({
  kind: z.literal('capsule'),
  title: z.string(),
  capturedAt: z.string(),
  browserBuild: z.string(),
  requests: z.int(),
  /** Undefined for a capsule that has not been replayed. */
  replayMs: z.number().optional(),
  warnings: z.array(z.string()),
  /** Counted from 0. */
  steps: z.array(Step),
});

export const Scenario = z.object({
  name: z.string(),
  file: z.string(),
  status: z.enum([...verdict.options, 'flaky']),
  durationMs: z.number(),
  /** Why the scenario could not run to its end. */
  error: text,
  steps: z.array(Step),
  /** The number of the first step, if not 1. */
  firstStep: z.int().optional(),
  /** Of its retries and its capsule. */
  notes: z.array(z.string()).optional(),
  earlierAttempts: z.array(z.object({ error: text, steps: z.array(Step) })).optional(),
});

export const Suite = z.object({
  kind: z.literal('suite'),
  title: z.string(),
  startedAt: z.string(),
  durationMs: z.number(),
  scenarios: z.array(Scenario),
});
