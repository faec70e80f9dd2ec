/** Replays one variant, and keeps what the judges need. */
import { abortable } from '../async/waiting.js';
import type { CapsuleArchive, Observed } from '../capsule/file/format.js';
import { FrontEnd } from '../capsule/replay/new-build/front-end.js';
import { Replay } from '../capsule/replay/replay.js';
import type { ReplayBrowser } from '../capsule/replay/replay-browser.js';
import type { ReplayRun } from '../capsule/replay/run-replay.js';
import type { Played } from '../capsule/replay/traffic-player.js';
import { TabwrightError } from '../errors.js';
import { shorten } from '../protocol/text.js';
import type { FlowRequest } from './flow.js';
import { senderOf } from './sender.js';
import { LOOKS } from './variants.js';

export interface VariantRun extends Pick<ReplayRun, 'steps' | 'trace' | 'environment'> {
  variant: CapsuleArchive;
  /** The first line of each uncaught error. */
  thrown: string[];
  /** Why an action could not be done. */
  obstacle: string | undefined;
  /** The place in the code that sent `options.traced`. */
  source?: string | undefined;
}

export interface Subject {
  browser: ReplayBrowser;
  archive: CapsuleArchive;
  /** The origin of a new build. */
  against: string | undefined;
}

export interface RunOptions {
  /** Ends the run at the first step after which this holds. */
  until?(run: VariantRun): boolean;
  signal?: AbortSignal;
  hasPictures?: boolean;
  traced?: FlowRequest;
}

const PICTURED = new Set<string | undefined>([LOOKS.waiting, LOOKS.answered, LOOKS.settled]);

export function runVariant(subject: Subject, variant: CapsuleArchive, options: RunOptions): Promise<VariantRun> {
  const { browser, archive, against } = subject;
  const { until, signal, hasPictures = false, traced } = options;
  signal?.throwIfAborted();
  return browser.inSession(async (session) => {
    const frontEnd = against === undefined ? undefined : new FrontEnd(archive, against, session.policy);
    const replay = await Replay.start(session, variant, {
      frontEnd,
      isAltered: true,
      compareScreenshots: false,
      takesPicture: (step) => hasPictures && PICTURED.has(variant.manifest.steps[step]?.label),
    });
    const { steps, trace, environment } = replay;
    const run: VariantRun = { variant, steps, trace, environment, thrown: [], obstacle: undefined };
    const stopListening = session.journal.subscribe((entry) => {
      if (entry.kind === 'exception') run.thrown.push(shorten(entry.message.split('\n')[0] ?? '', 200));
    });
    do {
      const { divergences } = await abortable(replay.step(), signal ?? session.closed);
      if (frontEnd?.fault) throw frontEnd.fault;
      const lost = divergences.find(({ type }) => type === 'cdp_session_lost');
      if (lost) throw new TabwrightError('CRASHED', lost.details ?? 'The tab was lost.');
      run.obstacle = divergences.find(({ type }) => type === 'action_failed')?.details;
    } while (steps.length < replay.totalSteps && !run.obstacle && !until?.(run));
    // Finishing aborts the open requests, and what the page throws then is not its fault.
    stopListening();
    const played = traced && playedOf(run, traced);
    run.source = played && (await senderOf(played, { session, archive, frontEnd }));
    await replay.finish();
    return run;
  });
}

export function playedOf({ trace }: VariantRun, { exchange }: FlowRequest): Played | undefined {
  return trace.played.find((each) => each.exchange?.index === exchange.index && each.answer?.from === 'capsule');
}

/** The page at the step with this label, if the run has one and came that far. */
export function lookAt({ variant, steps }: VariantRun, label: string): Observed | undefined {
  return steps[variant.manifest.steps.findIndex((each) => each.label === label)]?.actual;
}

export function pageAt(run: VariantRun, label: string): Observed {
  const page = lookAt(run, label);
  if (!page) throw new TabwrightError('INTERNAL', `The replay has no step "${label}".`);
  return page;
}
