/** Replays on the caller's page: all at once, or step by step while the caller acts. */
import * as z from 'zod';
import type { Session } from '../../browser/session.js';
import { TabwrightError } from '../../errors.js';
import type { CapsuleArchive } from '../file/format.js';
import { validateCapsule } from '../file/validate.js';
import { Replay } from '../replay/replay.js';
import { MAX_ORIGINS } from '../state/storage.js';
import { drawsOtherwise } from '../tab/environment.js';
import { borrow, type Loan, parseOptions, stepOptions } from './borrow.js';
import { CallerSync } from './caller-sync.js';
import type { CapsulePage, ReplayOptions, ReplayResult, ReplaySession } from './types.js';

const Options = z.object({
  ...stepOptions,
  unmatchedRequestPolicy: z.enum(['block', 'continue']).optional(),
  compareScreenshots: z.boolean().optional(),
});

export async function replay(
  page: CapsulePage,
  archive: CapsuleArchive,
  options: ReplayOptions = {},
): Promise<ReplayResult> {
  const { run, giveBack } = await begin(page, archive, options);
  return runToEnd(page, run).finally(giveBack);
}

async function runToEnd(page: CapsulePage, run: Replay): Promise<ReplayResult> {
  // Playwright dismisses a dialog that nobody listens for, and here the log answers it.
  const leaveOpen = (): void => undefined;
  page.on('dialog', leaveOpen);
  try {
    while (run.steps.length < run.totalSteps) await run.step();
    return await run.finish();
  } finally {
    page.off('dialog', leaveOpen);
  }
}

/** Lists each origin that the capsule visits in its starting state, so that a second replay finds nothing of the first. */
function withStorageCleared(archive: CapsuleArchive): CapsuleArchive {
  const { initialState, networkTranscript } = archive.manifest;
  const pages = networkTranscript.entries.filter(
    ({ resourceType, url }) => resourceType === 'Document' && url.startsWith('http'),
  );
  const origins = new Set(pages.map(({ url }) => new URL(url).origin));
  for (const { origin } of initialState.localStorage) origins.delete(origin);
  const localStorage = [...initialState.localStorage, ...[...origins].map((origin) => ({ origin, entries: [] }))];
  return {
    ...archive,
    manifest: {
      ...archive.manifest,
      initialState: { ...initialState, localStorage: localStorage.slice(0, MAX_ORIGINS) },
    },
  };
}

export async function startReplay(
  page: CapsulePage,
  archive: CapsuleArchive,
  options: ReplayOptions = {},
): Promise<ReplaySession> {
  const sync = new CallerSync();
  const { run, caller, giveBack } = await begin(page, archive, options, sync);
  caller.onAct = (act) => sync.hear(act);
  // The caller gets the page as it was when they next acted in the capture.
  const runOn = (): Promise<void> => sync.untilCallersTurn(() => run.reach());
  await runOn();
  return {
    get stepCount() {
      return run.steps.length;
    },
    totalSteps: run.totalSteps,
    async step() {
      sync.endTurn();
      const { index, matched, divergences, liveObservables, expectedObservables } = await run.step();
      await runOn();
      return { index, matched, divergences, liveObservables, expectedObservables };
    },
    finish: () =>
      run.finish().finally(() => {
        sync.endTurn();
        return giveBack();
      }),
  };
}

async function begin(
  page: CapsulePage,
  archive: CapsuleArchive,
  options: ReplayOptions,
  sync?: CallerSync,
): Promise<Loan<Replay>> {
  const parsed = parseOptions(Options, options);
  const [fault] = validateCapsule(archive).errors;
  if (fault) throw new TabwrightError('BAD_INPUT', `The capsule is not valid: ${fault.path}: ${fault.message}`);
  const start = async (session: Session): Promise<Replay> => {
    const own = { ...parsed, onOutside: sync?.onOutside, leavesDialogs: sync !== undefined };
    const first = await Replay.start(session, archive, own);
    const { environment, screenshotMasks } = archive.manifest;
    const hasOtherMasks = String(parsed.screenshotMasks ?? screenshotMasks) !== String(screenshotMasks);
    if (parsed.compareScreenshots === false || !(hasOtherMasks || drawsOtherwise(environment, first.environment)))
      return first;
    await first.finish();
    const clean = withStorageCleared(archive);
    const offline = await Replay.start(session, clean, { ...parsed, unmatchedRequestPolicy: 'block' });
    await runToEnd(page, offline);
    return Replay.start(session, clean, { ...own, pictures: offline.steps.map(({ actual }) => actual.screenshot) });
  };
  return borrow(page, start, () => restoreViewport(page));
}

/** Chromium drops Playwright's viewport along with the capsule's, and Playwright sends only a size that has changed. */
async function restoreViewport(page: CapsulePage): Promise<void> {
  const size = page.viewportSize();
  if (!size) return;
  try {
    await page.setViewportSize({ ...size, width: size.width + 1 });
    await page.setViewportSize(size);
  } catch {
    // The page has closed or crashed, which the replay's result tells.
  }
}
