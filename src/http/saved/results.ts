/** Scenario runs and suite reports. */
import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { durationText } from '../../protocol/report.js';
import type { StepResult } from '../../protocol/scenario-result.js';
import { scenarioView, suiteReport } from '../../testing/suite/html.js';
import type { SuiteResult } from '../../testing/suite/run.js';
import { tally } from '../../testing/suite/wording.js';
import { counted, type Reader, readAs, Version } from './reader.js';
import { headOf, timeInJson, timeInName } from './times.js';

const text = z.string().optional();
const value = z.union([z.string(), z.number()]).optional();
const Request = z.object({ method: z.string(), url: z.string(), status: z.number().optional(), failure: text });

const Steps = z.array(
  z.object({
    stepIndex: z.int(),
    stepName: z.string(),
    action: z.string(),
    status: z.enum(['pass', 'fail', 'skip']),
    duration: z.number(),
    screenshotPath: text,
    error: text,
    expected: value,
    actual: value,
    diffPath: text,
    consoleErrors: z.array(z.string()).optional(),
    failedRequests: z.array(Request).optional(),
  }),
);

const Run = z.object({
  version: Version,
  scenarioName: z.string(),
  status: z.enum(['pass', 'fail']),
  duration: z.number(),
  steps: Steps,
});

const ended = { status: z.enum(['pass', 'fail', 'error']), duration: z.number() };
const Suite = z.object({
  version: Version,
  ...ended,
  startedAt: z.string(),
  passed: z.int(),
  failed: z.int(),
  errors: z.int(),
  scenarios: z.array(z.object({ file: z.string(), name: z.string(), ...ended, error: text, steps: Steps })),
});

const readSuite = async (path: string): Promise<SuiteResult> => (await readAs(Suite, 'a report', path)) as SuiteResult;

export const runs: Reader = {
  folder: 'scenarios',
  names: /^[^.]/,
  inside: 'result.json',
  // In a folder that was renamed, the paths of the screenshots may still hold the first name.
  timeOf: async (path) =>
    timeInName(basename(dirname(path))) ?? timeInName(/"screenshotPath":.*/.exec(await headOf(path))?.[0] ?? ''),
  async summarize(path) {
    const { scenarioName, status, duration, steps } = await readAs(Run, 'a run', path);
    const failed = steps.find((step) => step.status === 'fail');
    const outcome = failed
      ? `Failed at step ${failed.stepIndex + 1}, ${failed.stepName}`
      : counted(steps.length, 'step');
    return { title: scenarioName, status, detail: `${outcome} · ${durationText(duration)}` };
  },
  async read(path, scope) {
    const { scenarioName, status, duration, steps } = await readAs(Run, 'a run', path);
    const outcome = { name: scenarioName, file: path, status, duration, steps: steps as StepResult[] };
    return { kind: 'runs', scenario: await scenarioView(outcome, scope) };
  },
};

export const reports: Reader = {
  folder: 'reports',
  names: /^report\.json$/,
  timeOf: async (path) => timeInJson(await headOf(path), 'startedAt'),
  async summarize(path) {
    const result = await readSuite(path);
    const detail = `${counted(result.scenarios.length, 'scenario')} · ${durationText(result.duration)}`;
    return { title: tally(result), status: result.status === 'pass' ? 'pass' : 'fail', detail };
  },
  read: async (path, scope) => ({ kind: 'reports', report: await suiteReport(await readSuite(path), scope) }),
};
