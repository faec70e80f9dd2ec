/** Shakes capsule files, and writes each finding's capsule and the report, for the command and the tool alike. */
import { availableParallelism } from 'node:os';
import { join, parse } from 'node:path';
import { parseOrigin } from '../capsule/replay/new-build/front-end.js';
import type { ReplayBrowser, ReplayHost } from '../capsule/replay/replay-browser.js';
import { withBrowserFor } from '../capsule/replay/replay-file.js';
import { hasCode, messageOf, TabwrightError } from '../errors.js';
import { dataFolder } from '../files/data-directory.js';
import { generatedStem } from '../files/names.js';
import { writeAtomically } from '../files.js';
import type { ScenarioView } from '../protocol/saved-work/report.js';
import { reportPage } from '../testing/report-page.js';
import { readAccepted } from './accepted.js';
import { type Plan, planFor, saveFindingCapsule } from './finding-capsule.js';
import { findingView } from './report.js';
import { headline, type ShakeFinding, type ShakeResult } from './result.js';
import { type Confirmed, Shaker } from './shaker.js';

export interface ShakeOptions {
  against?: string | undefined;
  /** For each capsule. */
  budgetSeconds?: number | undefined;
  workers?: number | undefined;
  signal: AbortSignal;
  onProgress?: ((line: string) => void) | undefined;
}

interface Output {
  folder: string;
  result: ShakeResult;
  views: ScenarioView[];
}

async function saveFinding(
  from: string,
  confirmed: Confirmed,
  plan: Plan,
  { folder, result }: Output,
): Promise<ShakeFinding> {
  const { kind, effect, trial, run } = confirmed;
  const number = result.findings.length + result.accepted.length + 1;
  const capsule = join(folder, `${number}-${kind}.capsule`);
  await saveFindingCapsule(capsule, confirmed, plan);
  const { name, action } = trial.request;
  return {
    kind,
    step: action.step,
    request: name,
    summary: `When ${trial.change}, ${effect}.`,
    source: run.source ?? null,
    capsule,
    from,
  };
}

async function shakeFile(browser: ReplayBrowser, from: string, options: ShakeOptions, output: Output): Promise<void> {
  const { budgetSeconds = 60, workers = Math.min(availableParallelism(), 8) } = options;
  const { result, views } = output;
  const plan = await planFor(from);
  const isAccepted = await readAccepted(from);
  const against = options.against === undefined ? undefined : parseOrigin(options.against);
  const budget = AbortSignal.timeout(budgetSeconds * 1000);
  const shaken = await new Shaker({ browser, archive: plan.archive, against }, plan.trials, budget).run(workers);
  const unproved = shaken.skipped.find(({ trial }) => trial === plan.found);
  if (unproved) throw new TabwrightError('BAD_INPUT', `The finding could not be tried again. ${unproved.reason}`);
  result.tried += shaken.tried;
  for (const { trial, reason } of shaken.skipped)
    result.skipped.push({ from, step: trial.request.action.step, change: trial.change, reason });
  for (const confirmed of shaken.confirmed) {
    const finding = await saveFinding(from, confirmed, plan, output);
    if (isAccepted(finding)) {
      result.accepted.push(finding);
      continue;
    }
    result.findings.push(finding);
    views.push(findingView(finding, confirmed));
  }
}

/** Of several files, one that cannot be shaken is listed in `errors`. */
export async function shakeFiles(host: ReplayHost, files: string[], options: ShakeOptions): Promise<ShakeResult> {
  const began = new Date();
  const stem = generatedStem(files.length === 1 ? `shake-${parse(files[0] ?? '').name}` : 'shake');
  const folder = join(await dataFolder(host.config.dataDir, 'reports'), stem);
  const result: ShakeResult = {
    findings: [],
    accepted: [],
    tried: 0,
    skipped: [],
    errors: [],
    durationMs: 0,
    report: null,
  };
  const views: ScenarioView[] = [];
  await withBrowserFor(host, { ...options, live: [] }, async (browser) => {
    for (const from of files)
      await shakeFile(browser, from, options, { folder, result, views }).catch((error) => {
        if (files.length === 1 || options.signal.aborted || hasCode(error, 'LAUNCH_FAILED')) throw error;
        result.errors.push({ from, message: messageOf(error) });
      });
  });
  result.durationMs = Date.now() - began.getTime();
  if (!views.length) return result;
  result.report = join(folder, 'findings.html');
  const { durationMs } = result;
  const page = await reportPage({
    kind: 'suite',
    title: headline(result),
    startedAt: began.toISOString(),
    durationMs,
    scenarios: views,
  });
  await writeAtomically(result.report, page);
  return result;
}
