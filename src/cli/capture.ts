import { join, resolve } from 'node:path';
import * as z from 'zod';
import { abortable } from '../async/waiting.js';
import type { Session } from '../browser/session.js';
import { browserbaseSource } from '../browser/sources/browserbase.js';
import { Capture } from '../capsule/capture/capture.js';
import { saveCapsule } from '../capsule/file/archive.js';
import type { CapsuleArchive } from '../capsule/file/format.js';
import { checkCapture, unchecked } from '../capsule/replay/self-check.js';
import { loadConfig, readVariables, whole } from '../config.js';
import { TabwrightError } from '../errors.js';
import { dataFolder } from '../files/data-directory.js';
import { datedStem } from '../files/names.js';
import { checkWritable } from '../files.js';
import type { ScenarioRun, StepResult } from '../protocol/saved-work/scenario-result.js';
import { printable } from '../protocol/text.js';
import { Runtime } from '../runtime.js';
import { stepHook } from '../testing/run-scenario.js';
import { MAX_STEPS } from '../testing/scenario.js';
import { planSuite, runInput } from '../testing/suite/plan.js';
import { interruptible } from './lifetime.js';
import { startCapture } from './test/start-capture.js';

export interface CaptureFlags {
  url?: string;
  steps?: string;
  scenario?: string;
  baseUrl?: string;
  output?: string;
  browserbase?: boolean;
}

type Recorder = (session: Session) => Promise<{ archive: CapsuleArchive; failures: string[] }>;

const Flags = z.object({
  '--steps': whole(1, MAX_STEPS).default(1),
  '--base-url': z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }).optional(),
});

async function takeStep(capture: Capture, label: string): Promise<void> {
  const { index } = await capture.step(label);
  console.log(printable(`Step ${index}: ${label}`));
}

function ofUrl(url: string, steps: number): Recorder {
  return async (session) => {
    const capture = await Capture.start(session, { url });
    while (capture.stepCount < steps) await takeStep(capture, `step-${capture.stepCount}`);
    return { archive: await capture.finish(), failures: [] };
  };
}

function failureText({ stepIndex, stepName, error, actual }: StepResult): string {
  const found = actual === undefined ? '' : ` (actual: ${JSON.stringify(actual)})`;
  return `The scenario failed at step ${stepIndex} (${stepName}): ${error}${found}`;
}

async function ofScenario(runtime: Runtime, file: string, baseUrl: string | undefined): Promise<Recorder> {
  const { actions } = runtime.runner;
  const [planned, ...others] = await planSuite([file], { config: runtime.config, baseUrl, actions });
  if (!planned || others.length)
    throw new TabwrightError('BAD_INPUT', `${file} holds several scenarios.`, 'A capsule is of one: name its file.');
  return async (session) => {
    const { capture, steps } = await startCapture(runtime, session, planned.scenario);
    session.state(stepHook).after = (stepName) => takeStep(capture, stepName);
    const run = (await runtime.run(session, 'test_scenario_run', { ...runInput(planned), steps })).data as ScenarioRun;
    const failures = run.steps.filter(({ status }) => status === 'fail').map(failureText);
    return { archive: await capture.finish(), failures };
  };
}

async function chooseRecorder(runtime: Runtime, { url, steps, scenario, baseUrl }: CaptureFlags): Promise<Recorder> {
  const flags = readVariables(Flags, { '--steps': steps, '--base-url': baseUrl });
  if (url && !scenario && !baseUrl) return ofUrl(runtime.policy.openable(url), flags['--steps']);
  if (scenario && !url && !steps) return ofScenario(runtime, scenario, flags['--base-url']);
  throw new TabwrightError('BAD_INPUT', 'Give either --url URL [--steps N] or --scenario FILE [--base-url URL].');
}

async function outputPath(given: string | undefined, dataDir: string): Promise<string> {
  const name = `${datedStem()}.capsule`;
  const writable = (path: string): Promise<string> => checkWritable(path).then(() => path);
  if (given !== undefined) return writable(resolve(given));
  // The working directory may be read-only.
  return writable(resolve('capsules', name)).catch(async () =>
    writable(join(await dataFolder(dataDir, 'capsules'), name)),
  );
}

export async function capture(flags: CaptureFlags): Promise<number> {
  const env = { ...process.env, BROWSER_RATE_LIMIT: process.env.BROWSER_RATE_LIMIT?.trim() || '0' };
  const source = flags.browserbase ? browserbaseSource(loadConfig(env, process.cwd()), env) : undefined;
  const runtime = new Runtime({ env, source });
  const record = await chooseRecorder(runtime, flags);
  const path = await outputPath(flags.output, runtime.config.dataDir);
  return interruptible('The capture', async (signal) => {
    const session = runtime.openSession();
    session.onProgress = console.error;
    try {
      const { archive, failures } = await abortable(record(session), signal);
      await saveCapsule(path, archive);
      const { steps, warnings, metrics } = archive.manifest;
      for (const warning of new Set([...warnings, ...steps.flatMap((step) => step.warnings)]))
        console.error(`Warning: ${printable(warning)}`);
      for (const failure of failures) console.error(printable(failure));
      await session.close();
      const check = flags.browserbase
        ? unchecked('the capture ran on another machine.')
        : await checkCapture(session, archive, { signal });
      (check.status === 'unstable' ? console.error : console.log)(check.lines.map(printable).join('\n'));
      console.log(`Saved ${path} (steps: ${steps.length}, requests: ${metrics.totalNetworkRequests})`);
      return failures.length || check.status === 'unstable' ? 1 : 0;
    } finally {
      await runtime.close();
    }
  });
}
