import { inParallel } from '../../async/queue.js';
import { messageOf } from '../../errors.js';
import type { ScenarioRun } from '../../protocol/saved-work/scenario-result.js';
import type { PlannedScenario } from './plan.js';
import type { Attempt, Outcome, SuiteResult } from './stored.js';

interface SuiteOptions {
  workers: number;
  retries: number;
  signal: AbortSignal;
  run(planned: PlannedScenario): Promise<ScenarioRun>;
  onOutcome(outcome: Outcome): void;
}

export function suiteResult(scenarios: Outcome[], times: Pick<SuiteResult, 'startedAt' | 'duration'>): SuiteResult {
  const count = (status: Outcome['status']): number => scenarios.filter((each) => each.status === status).length;
  const counts = { passed: count('pass'), failed: count('fail'), errors: count('error'), flaky: count('flaky') };
  const status = counts.errors ? 'error' : counts.failed ? 'fail' : 'pass';
  return { version: 1, status, ...times, ...counts, scenarios };
}

async function outcomeOf(planned: PlannedScenario, { run, retries, signal }: SuiteOptions): Promise<Outcome> {
  let { name } = planned.scenario;
  const attempt = async (): Promise<Attempt> => {
    const began = Date.now();
    try {
      const { scenarioName, status, duration, unique, steps } = await run(planned);
      // This one has secrets taken out.
      name = scenarioName;
      return { status, duration, unique, steps };
    } catch (error) {
      return { status: 'error', duration: Date.now() - began, error: messageOf(error), steps: [] };
    }
  };
  const earlierAttempts: Attempt[] = [];
  let last = await attempt();
  while (last.status !== 'pass' && earlierAttempts.length < retries && !signal.aborted) {
    earlierAttempts.push(last);
    last = await attempt();
  }
  const outcome = { file: planned.file, name, ...last };
  if (!earlierAttempts.length) return outcome;
  return { ...outcome, status: last.status === 'pass' ? 'flaky' : last.status, earlierAttempts };
}

/** The outcomes keep the plan's order, whichever ends first. */
export async function runSuite(plan: PlannedScenario[], options: SuiteOptions): Promise<SuiteResult> {
  const began = new Date();
  const scenarios: Outcome[] = [];
  await inParallel(plan, options.workers, async (planned, index) => {
    const outcome = await outcomeOf(planned, options);
    options.signal.throwIfAborted();
    scenarios[index] = outcome;
    options.onOutcome(outcome);
  });
  return suiteResult(scenarios, { startedAt: began.toISOString(), duration: Date.now() - began.getTime() });
}
