/** Replays one variant, and keeps what the judges need. */
import type { CapsuleArchive, Observed } from '../capsule/file/format.js';
import { FrontEnd } from '../capsule/replay/front-end.js';
import { Replay } from '../capsule/replay/replay.js';
import type { ReplayBrowser } from '../capsule/replay/replay-browser.js';
import type { ReplayRun } from '../capsule/replay/run-replay.js';
import { TabwrightError } from '../errors.js';
import { shorten } from '../protocol/text.js';

export interface VariantRun extends Pick<ReplayRun, 'steps' | 'trace' | 'environment'> {
  variant: CapsuleArchive;
  /** The first line of each uncaught error. */
  thrown: string[];
  /** Why an action could not be done. */
  obstacle: string | undefined;
}

export interface Subject {
  browser: ReplayBrowser;
  archive: CapsuleArchive;
  /** The origin of a new build. */
  against: string | undefined;
}

export function runVariant({ browser, archive, against }: Subject, variant: CapsuleArchive): Promise<VariantRun> {
  return browser.inSession(async (session) => {
    const frontEnd = against === undefined ? undefined : new FrontEnd(archive, against, session.policy);
    const replay = await Replay.start(session, variant, { frontEnd, isAltered: true, compareScreenshots: false });
    const thrown: string[] = [];
    const stopListening = session.journal.subscribe((entry) => {
      if (entry.kind === 'exception') thrown.push(shorten(entry.message.split('\n')[0] ?? '', 200));
    });
    while (!frontEnd?.fault && replay.steps.length < replay.totalSteps) await replay.step();
    // Finishing aborts the open requests, and what the page throws then is not its fault.
    stopListening();
    const { divergences } = await replay.finish();
    if (frontEnd?.fault) throw frontEnd.fault;
    const lost = divergences.find(({ type }) => type === 'cdp_session_lost');
    if (lost) throw new TabwrightError('CRASHED', lost.details ?? 'The tab was lost.');
    const obstacle = divergences.find(({ type }) => type === 'action_failed')?.details;
    const { steps, trace, environment } = replay;
    return { variant, steps, trace, environment, thrown, obstacle };
  });
}

/** The page at the step with this label. */
export function pageAt({ variant, steps }: VariantRun, label: string): Observed {
  const step = steps[variant.manifest.steps.findIndex((each) => each.label === label)];
  if (!step) throw new TabwrightError('INTERNAL', `The replay has no step "${label}".`);
  return step.actual;
}
