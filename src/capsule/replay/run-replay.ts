/** Replays a whole capsule, and where the verdict needs it, the recorded code as well for comparison. */
import type { Verdict } from '../../actions/action.js';
import type { Session } from '../../browser/session.js';
import { TabwrightError } from '../../errors.js';
import { type StepCompared, withDivergences, withPicture } from '../compare/compare-step.js';
import type { CapsuleArchive, Divergence, Environment } from '../file/format.js';
import { drawsOtherwise } from '../tab/environment.js';
import type { LivePattern } from './live-patterns.js';
import { FrontEnd } from './new-build/front-end.js';
import { untestedParts } from './new-build/recorded-code.js';
import { newErrors, notePageError, type PageError } from './page-errors.js';
import { Replay } from './replay.js';
import type { ReplayBrowser } from './replay-browser.js';
import { assertAgain } from './scenario-failure.js';
import type { Played } from './traffic-player.js';

export interface ReplayRun {
  steps: StepCompared[];
  /** Whether code other than the recorded ran. */
  isNewBuild: boolean;
  pageErrors: PageError[];
  /** What a failed scenario's assertion found this time. */
  asserted: Verdict | undefined;
  warnings: string[];
  durationMs: number;
  /** What happened, for `acceptRun`. */
  trace: Replay['trace'];
  /** That of the browser that replayed. */
  environment: Environment;
}

const UNREACHABLE = /ERR_(CONNECTION_(REFUSED|TIMED_OUT)|NAME_NOT_RESOLVED|ADDRESS_UNREACHABLE|INTERNET_DISCONNECTED)/;

async function replayOn(
  session: Session,
  archive: CapsuleArchive,
  live: LivePattern[],
  against?: string,
): Promise<ReplayRun> {
  const startedAt = performance.now();
  const unused = new Set(live);
  const isLive = (url: string): boolean => live.some(({ matches }) => matches(url));
  let down: TabwrightError | undefined;
  session.journal.subscribe((entry) => {
    if (entry.kind !== 'response' || !UNREACHABLE.test(entry.failure ?? '') || !isLive(entry.url)) return;
    const reason = `The live server ${new URL(entry.url).origin} does not answer (${entry.failure}).`;
    down ??= new TabwrightError('BAD_INPUT', reason, 'Start the app there, or replay without the live pattern.');
  });

  const frontEnd = against === undefined ? undefined : new FrontEnd(archive, against, session.policy);
  const replay = await Replay.start(session, archive, { frontEnd, live });
  const pageErrors: PageError[] = [];
  session.journal.subscribe((entry) => {
    if (replay.steps.length < replay.totalSteps) notePageError(pageErrors, replay.steps.length, entry);
  });
  let asserted: Verdict | undefined;
  while (!down && !frontEnd?.fault && replay.steps.length < replay.totalSteps) {
    const { index } = await replay.step();
    asserted ??= await assertAgain(session, archive.manifest, index);
  }
  await replay.finish();
  const fault = down ?? frontEnd?.fault;
  if (fault) throw fault;

  const { trace } = replay;
  for (const pattern of live) if (trace.played.some(({ url }) => pattern.matches(url))) unused.delete(pattern);
  return {
    steps: replay.steps,
    isNewBuild: frontEnd !== undefined || live.length > 0,
    pageErrors,
    asserted,
    warnings: [
      ...[...unused].map(({ source }) => `The live pattern ${JSON.stringify(source)} matched no request.`),
      ...(frontEnd ? [...frontEnd.warnings, ...untestedParts(archive, frontEnd.recordedOrigin)] : []),
      ...archive.manifest.warnings.map((warning) => `At capture: ${warning}`),
    ],
    durationMs: Math.round(performance.now() - startedAt),
    trace,
    environment: replay.environment,
  };
}

export function replayOffline(browser: ReplayBrowser, archive: CapsuleArchive): Promise<ReplayRun> {
  return browser.inSession((session) => replayOn(session, archive, []));
}

/** A dev server that finds a new dependency drops the requests under way, and expects its page to load again. */
const wasRebuilding = ({ answer, sent }: Played): boolean =>
  answer?.from === 'build' && sent.resourceType === 'Script' && answer.response.status === 504;

const hasOtherPixels = ({ divergences }: StepCompared): boolean =>
  divergences.some(({ type }) => type === 'screenshot_mismatch');

/**
 * Pixels that differ may be this machine's doing, and an error may be one that the app always had. An offline replay
 * here shows both, so it is run only when there is something for it to explain.
 */
export async function runReplay(browser: ReplayBrowser, archive: CapsuleArchive, against?: string): Promise<ReplayRun> {
  const replay = (): Promise<ReplayRun> =>
    browser.inSession((session) => replayOn(session, archive, browser.options.live, against));
  const first = await replay();
  const run = first.trace.played.some(wasRebuilding) ? await replay() : first;
  const difference = drawsOtherwise(archive.manifest.environment, run.environment);
  // Older capsules do not say which fonts they had.
  const mayDrawOtherwise = difference !== undefined || (run.isNewBuild && !archive.manifest.environment.fonts);
  const needsPictures = mayDrawOtherwise && run.steps.some(hasOtherPixels);
  if (!needsPictures && !(run.isNewBuild && run.pageErrors.length)) return run;

  const baseline = await replayOffline(browser, archive);
  const errors = run.isNewBuild ? newErrors(run.pageErrors, baseline.pageErrors) : [];
  const steps: StepCompared[] = [];
  for (const step of run.steps) {
    const picture = baseline.steps[step.index]?.actual.screenshot;
    const judged = needsPictures && picture && hasOtherPixels(step) ? await withPicture(step, picture) : step;
    const thrown = errors
      .filter((error) => error.step === step.index)
      .map(
        ({ message }): Divergence => ({
          step: step.index,
          type: 'console_error',
          details: `Console error: ${message}`,
        }),
      );
    steps.push(withDivergences(judged, [...thrown, ...judged.divergences]));
  }
  const told =
    needsPictures && difference ? [`${difference} Pixels were compared with an offline replay on this machine.`] : [];
  return { ...run, steps, warnings: [...told, ...run.warnings], durationMs: run.durationMs + baseline.durationMs };
}
