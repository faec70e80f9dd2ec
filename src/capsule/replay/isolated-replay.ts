/** Replays a whole capsule in a browser of its own, which knows no secret and reaches only the live servers. */
import { randomUUID } from 'node:crypto';
import { Session } from '../../browser/session.js';
import { launchedSource } from '../../browser/sources/launch.js';
import { abortable } from '../../browser/waiting.js';
import { TabwrightError } from '../../errors.js';
import type { StepCompared } from '../compare/compare-step.js';
import type { CapsuleArchive, Divergence } from '../file/format.js';
import type { LivePattern } from './live-patterns.js';
import { notePageError, type PageError } from './page-errors.js';
import { Replay } from './replay.js';

export interface ReplayRun {
  steps: StepCompared[];
  /** Another build of the browser may draw the same page otherwise. */
  pixelsBlock: boolean;
  pageErrors: PageError[];
  warnings: string[];
  durationMs: number;
}

interface IsolatedOptions {
  live: LivePattern[];
  signal: AbortSignal;
  onProgress?: Session['onProgress'];
}

const UNREACHABLE = /ERR_(CONNECTION_(REFUSED|TIMED_OUT)|NAME_NOT_RESOLVED|ADDRESS_UNREACHABLE|INTERNET_DISCONNECTED)/;

export function blocks({ pixelsBlock }: ReplayRun, { type }: Divergence): boolean {
  return pixelsBlock || type !== 'screenshot_mismatch';
}

export function hasFailed(run: ReplayRun, { divergences }: StepCompared): boolean {
  return divergences.some((each) => blocks(run, each));
}

async function replayOn(session: Session, archive: CapsuleArchive, live: LivePattern[]): Promise<ReplayRun> {
  const startedAt = performance.now();
  const unused = new Set(live);
  const isLive = (url: string): boolean => {
    const matching = live.filter(({ matches }) => matches(url));
    for (const pattern of matching) unused.delete(pattern);
    return matching.length > 0;
  };
  let down: TabwrightError | undefined;
  session.journal.subscribe((entry) => {
    if (entry.kind !== 'response' || !UNREACHABLE.test(entry.failure ?? '') || !isLive(entry.url)) return;
    const reason = `The live server ${new URL(entry.url).origin} does not answer (${entry.failure}).`;
    down ??= new TabwrightError('BAD_INPUT', reason, 'Start the app there, or replay without the live pattern.');
  });

  const replay = await Replay.start(session, archive, { compareScreenshots: true, ...(live.length > 0 && { isLive }) });
  const pageErrors: PageError[] = [];
  session.journal.subscribe((entry) => {
    if (replay.steps.length < replay.totalSteps) notePageError(pageErrors, replay.steps.length, entry);
  });
  while (!down && replay.steps.length < replay.totalSteps) await replay.step();
  await replay.finish();
  if (down) throw down;

  const { environment, warnings } = archive.manifest;
  const pixelsBlock = replay.browserBuild === environment.browserBuild;
  const builds = `The browser build differs: captured with ${environment.browserBuild}, replayed with ${replay.browserBuild}. Pixels do not block.`;
  return {
    steps: replay.steps,
    pixelsBlock,
    pageErrors,
    warnings: [
      ...(pixelsBlock ? [] : [builds]),
      ...[...unused].map(({ source }) => `The live pattern ${JSON.stringify(source)} matched no request.`),
      ...warnings.map((warning) => `At capture: ${warning}`),
    ],
    durationMs: Math.round(performance.now() - startedAt),
  };
}

export async function replayIsolated(
  host: Pick<Session, 'config' | 'policy' | 'scripts'>,
  archive: CapsuleArchive,
  { live, signal, onProgress }: IsolatedOptions,
): Promise<ReplayRun> {
  signal.throwIfAborted();
  const config = { ...host.config, secrets: new Map(), rateLimit: 0, screenshotOnAction: 'manual' as const };
  const policy = host.policy.withoutSecrets();
  const reachable = live.map(({ server }) => server);
  const source = launchedSource(config, policy, { headless: config.headless, reachable });
  const session = new Session({ id: randomUUID(), config, policy, source, scripts: host.scripts });
  session.onProgress = onProgress;
  try {
    await abortable(session.connect(), signal);
    return await abortable(replayOn(session, archive, live), signal);
  } finally {
    await session.close();
    await source.close();
  }
}
