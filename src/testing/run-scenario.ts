import { join } from 'node:path';
import * as z from 'zod';
import { type ActionContext, defineAction, NOT_REPLAYED } from '../actions/action.js';
import { TabwrightError } from '../errors.js';
import { dataFolder } from '../files/data-directory.js';
import { uniqueId } from '../files/names.js';
import { writeAtomically } from '../files.js';
import type { ScenarioResult, ScenarioRun, StepResult } from '../protocol/saved-work/scenario-result.js';
import { estimateTokens, quote, shorten, tidy, VIEW_BUDGET } from '../protocol/text.js';
import { actualLine } from './assert.js';
import { pictureOf } from './page-faults.js';
import { asBaseline, runStep } from './run-step.js';
import { evidenceOf } from './runner/evidence.js';
import { stepTitle } from './runner/step-title.js';
import { withUniqueValue } from './runner/unique.js';
import { callOf, checkedSteps, MAX_STEPS, missingSecrets, SCENARIO_RUN, type Step, type StepCall } from './scenario.js';
import { lastInteraction, waitForNavigation } from './steps.js';
import { requestLine } from './suite/wording.js';

const CAUSES_TOLD = 3;

interface Progress {
  name: string;
  done: number;
  total: number;
  step: string;
}
const running = (): { now?: Progress | undefined } => ({});

/** `after` is awaited after each step that ran, passed or not. */
export const stepHook = (): { after?: (stepName: string) => Promise<void> } => ({});

interface Run {
  context: ActionContext;
  dir: string;
  calls: StepCall[];
  /** Where the journal stood when the run began, and before its latest input. */
  since: { run: number; input: number };
  /** The picture of the first failure. */
  evidence?: Buffer | undefined;
}

const slug = (name: string): string => name.replace(/[^\w-]/g, '-').slice(0, 80);

function plan(context: ActionContext, given: unknown[]): Step[] {
  const steps = checkedSteps(given, context.actions);
  const missing = missingSecrets({ steps }, context.session.config);
  if (!missing.length) return steps;
  throw new TabwrightError('MISSING_SECRET', `Not set: ${missing.join(', ')}.`, 'Set each where Tabwright starts.');
}

function takingFirstMatch(context: ActionContext): ActionContext {
  return { ...context, run: (action, input, options) => context.run(action, input, { firstMatch: true, ...options }) };
}

async function perform(run: Run, index: number, step: Step, call: StepCall): Promise<Partial<StepResult>> {
  const { context, dir, since } = run;
  const { session } = context;
  const save = async (label: string, png: Buffer | undefined): Promise<string | undefined> => {
    if (!png) return undefined;
    const path = join(dir, 'screenshots', `${index}-${slug(label)}.png`);
    await writeAtomically(path, png);
    return path;
  };
  const startedAt = performance.now();
  const before = session.journal.seq;
  const { failure, picture, notes } = await runStep(context, call, run.calls.slice(index + 1));
  const noted = notes.length ? { notes } : {};
  const duration = Math.round(performance.now() - startedAt);
  if (call.action === waitForNavigation) session.state(lastInteraction).seq = session.journal.seq;
  else if (call.action.effect === 'act') session.state(lastInteraction).seq = before;
  if (!failure) {
    if (call.action.effect === 'act') since.input = before;
    const screenshotPath = await save(String(step.screenshotName ?? 'screenshot'), picture);
    return { status: 'pass', duration, screenshotPath, ...noted };
  }
  const evidence = await pictureOf(context);
  run.evidence ??= evidence;
  return {
    status: 'fail',
    duration,
    ...noted,
    ...failure,
    screenshotPath: await save(`ERROR-${step.action}`, evidence),
    ...evidenceOf(session, since),
  };
}

function stepLines({ status, stepIndex, stepName, action, duration, error, actual, notes = [] }: StepResult): string[] {
  return [
    `[${status.toUpperCase()}] ${stepIndex + 1}. ${shorten(tidy(stepName), 120)} (${action}) - ${duration}ms`,
    ...(error ? `Error: ${shorten(error, 1200)}`.split('\n').map((line) => `  ${line}`) : []),
    ...(actual === undefined ? [] : [`  ${actualLine(actual)}`]),
    ...notes.map((note) => `  Note: ${note}`),
  ];
}

/** The steps' own replies, which told these, are not shown. */
function causeLines(failed: StepResult | undefined): string[] {
  const told = (label: string, lines: string[] = []): string[] =>
    lines.slice(-CAUSES_TOLD).map((line) => `${label}: ${line}`);
  return [
    ...told(
      'Console error',
      failed?.consoleErrors?.map((text) => quote(text)),
    ),
    ...told(
      'Failed request',
      failed?.failedRequests?.map((request) => shorten(requestLine(request), 200)),
    ),
    ...told(
      'Blocked request',
      failed?.blockedRequests?.map((line) => shorten(line, 600)),
    ),
  ];
}

function render(run: ScenarioRun): string {
  const all = run.steps.flatMap(stepLines);
  const failures = run.steps.filter(({ status }) => status === 'fail').flatMap(stepLines);
  return [
    `Scenario: ${shorten(tidy(run.scenarioName), 200)}`,
    `Status: ${run.status.toUpperCase()}`,
    `Duration: ${run.duration}ms`,
    `Steps: ${run.passedSteps} passed, ${run.failedSteps} failed, ${run.skippedSteps} skipped / ${run.totalSteps} total`,
    `Saved: ${join(run.dir, 'result.json')}`,
    ...(estimateTokens(all.join('\n')) <= VIEW_BUDGET ? all : ['(Only failed steps are listed.)', ...failures]),
    ...causeLines(run.steps.findLast(({ status }) => status === 'fail')),
  ].join('\n');
}

export const scenarioRun = defineAction({
  name: SCENARIO_RUN,
  description:
    'Run steps {name,action,...fields}. action: a tool with its input, or navigate, click, type, select, press, assert, waitForText{expected}, waitForSelector, screenshot.',
  manual: {
    about: 'It sends progress notifications.',
    name: "The scenario's",
    baseUrl: 'Goes before each `url` that starts with `/`',
    steps: '[The steps](scenarios.md#scenarios)',
    updateBaselines: 'Visual steps save their baseline instead of comparing',
    setupSteps: 'How many of the first steps only prepare. Any failure among them ends the run',
    firstMatch: 'Take the first of several matches',
    description: 'Not used',
    tags: 'Not used',
  },
  input: z.strictObject({
    name: z.string().min(1),
    baseUrl: z.string().optional(),
    steps: z
      .array(z.looseObject({}).meta({ properties: { action: { type: 'string' } } }))
      .min(1)
      .max(MAX_STEPS),
    updateBaselines: z.boolean().optional().meta({ unlisted: true }),
    setupSteps: z.int().min(0).optional().meta({ unlisted: true }),
    firstMatch: z.boolean().optional().meta({ unlisted: true }),
    description: z.string().optional().meta({ unlisted: true }),
    tags: z.array(z.string()).optional().meta({ unlisted: true }),
  }),
  effect: 'act',
  verdict: { of: ({ status }) => ({ pass: status === 'pass' }) },
  selectors: [],
  replay: { as: 'steps' },
  timing: 'open',
  async run(
    context,
    { name, baseUrl, steps: given, updateBaselines, setupSteps = 0, firstMatch },
  ): Promise<ScenarioRun> {
    const { session } = context;
    const { redactor } = session;
    // Each step journals itself, and knows whether it holds a password.
    context.journalAs({ name, baseUrl, steps: given.length });
    const { steps, unique } = withUniqueValue(plan(context, given));
    const planned = steps.map((step) => ({ step, call: callOf(context.actions, step, baseUrl) }));
    const startedAt = performance.now();
    const dir = join(await dataFolder(session.config.dataDir, 'scenarios'), `${slug(name)}-${uniqueId()}`);
    const run: Run = {
      context: firstMatch ? takingFirstMatch(context) : context,
      dir,
      calls: planned.map(({ call }) => call),
      since: { run: session.journal.seq, input: session.journal.seq },
    };
    const state = session.state(running);
    const results: StepResult[] = [];
    let hasStopped = false;
    try {
      for (const [stepIndex, { step, call }] of planned.entries()) {
        const stepName = stepTitle(step, call);
        const skipped: StepResult = { stepIndex, stepName, action: step.action, status: 'skip', duration: 0 };
        if (hasStopped) {
          results.push(skipped);
          continue;
        }
        state.now = { name, done: stepIndex, total: steps.length, step: stepName };
        context.progress(redactor.stored(stepName), stepIndex, steps.length);
        const outcome = await perform(run, stepIndex, step, updateBaselines ? asBaseline(call) : call);
        results.push({ ...skipped, ...outcome });
        await session.state(stepHook).after?.(redactor.stored(stepName));
        // A check leaves the page as it was, so the later steps still mean something.
        hasStopped = outcome.status === 'fail' && (call.action.replay.as !== 'check' || stepIndex < setupSteps);
      }
    } finally {
      state.now = undefined;
    }
    const count = (wanted: StepResult['status']): number => results.filter(({ status }) => status === wanted).length;
    const result: ScenarioResult = {
      version: 1,
      scenarioName: redactor.stored(name),
      status: count('fail') ? 'fail' : 'pass',
      totalSteps: steps.length,
      passedSteps: count('pass'),
      failedSteps: count('fail'),
      skippedSteps: count('skip'),
      duration: Math.round(performance.now() - startedAt),
      unique,
      steps: redactor.stored(results),
    };
    await writeAtomically(join(dir, 'result.json'), `${JSON.stringify(result, null, 2)}\n`);
    const picture = context.isDataOnly ? undefined : (run.evidence ?? (await pictureOf(context)));
    if (picture) context.attach({ data: picture, mimeType: 'image/png' });
    return { ...result, dir };
  },
  render,
});

export const scenarioStatus = defineAction({
  name: 'test_scenario_status',
  description: 'Progress of the running scenario.',
  input: z.strictObject({}),
  effect: 'read',
  ...NOT_REPLAYED,
  immediate: true,
  quiet: true,
  run: async ({ session }) => ({ running: session.state(running).now }),
  render: ({ running: now }) =>
    now
      ? `Scenario: ${tidy(now.name)}\nProgress: ${now.done}/${now.total} steps\nCurrent step: ${tidy(now.step)}`
      : 'No scenario is running.',
});
