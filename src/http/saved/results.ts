/** Scenario runs and suite reports. */
import { basename, dirname } from 'node:path';
import { durationText } from '../../protocol/saved-work/report.js';
import { counted } from '../../protocol/text.js';
import { scenarioView, suiteReport } from '../../testing/suite/html.js';
import type { SuiteResult } from '../../testing/suite/stored.js';
import { StoredRun, StoredSuite } from '../../testing/suite/stored.js';
import { tally } from '../../testing/suite/wording.js';
import { type Reader, readAs } from './reader.js';
import { headOf, timeInJson, timeInName } from './times.js';

const readSuite = (path: string): Promise<SuiteResult> => readAs(StoredSuite, 'a report', path);

export const runs: Reader = {
  folder: 'scenarios',
  names: /^[^.]/,
  inside: 'result.json',
  // In a folder that was renamed, the paths of the screenshots may still hold the first name.
  timeOf: async (path) =>
    timeInName(basename(dirname(path))) ?? timeInName(/"screenshotPath":.*/.exec(await headOf(path))?.[0] ?? ''),
  async summarize(path) {
    const { scenarioName, status, duration, steps } = await readAs(StoredRun, 'a run', path);
    const failed = steps.find((step) => step.status === 'fail');
    const outcome = failed
      ? `Failed at step ${failed.stepIndex + 1}, ${failed.stepName}`
      : counted(steps.length, 'step');
    return { title: scenarioName, status, detail: `${outcome} · ${durationText(duration)}` };
  },
  async read(path, scope) {
    const { scenarioName, status, duration, steps } = await readAs(StoredRun, 'a run', path);
    const outcome = { name: scenarioName, file: path, status, duration, steps };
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
