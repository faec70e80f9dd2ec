/** What the `capsules` tools do. A session has one capture at a time. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ActionContext } from '../actions/action.js';
import type { Session } from '../browser/session.js';
import { messageOf, TabwrightError } from '../errors.js';
import { dataFolder } from '../files/data-directory.js';
import { datedStem, fileName, notADevice } from '../files/names.js';
import { readableFile } from '../files/roots.js';
import { quote } from '../protocol/text.js';
import { Capture, type CaptureOptions, type StepTaken } from './capture/capture.js';
import { openCapsule, saveCapsule } from './file/archive.js';
import type { CapsuleArchive } from './file/format.js';
import { LOGGED_ACTIONS } from './file/format.js';
import { type Opened, type OpenOptions, openAtStep, openedCapsule } from './replay/open.js';
import { replayFile } from './replay/replay-file.js';
import { checkCapture, type SelfCheck, unchecked } from './replay/self-check.js';
import type { Verdict } from './replay/verdict.js';

interface Running {
  capture: Capture;
  /** Whether something has been done that no step shows yet. */
  isAhead: boolean;
  /** Kept until it is saved, so that a full disk loses nothing. */
  archive?: CapsuleArchive;
}

interface Named {
  name?: string | undefined;
  path?: string | undefined;
}

const EXTENSION = '.capsule';

function slot(session: Session): { running?: Running | undefined } {
  const state: ReturnType<typeof slot> = {};
  session.journal.subscribe((entry) => {
    if (state.running && entry.kind === 'action' && LOGGED_ACTIONS.has(entry.action)) state.running.isAhead = true;
  });
  // Its tab is closing too, so there is nothing to restore if this fails.
  session.closed.addEventListener('abort', () => void state.running?.capture.abort().catch(() => undefined));
  return state;
}

function runningIn(session: Session): Running {
  const { running } = session.state(slot);
  if (running) return running;
  throw new TabwrightError('BAD_INPUT', 'No capture is running.', 'Call capsule_start first.');
}

/** Version 0.1.0 stored capsules by this file name, which many names share. */
function sharedFileName(name: string): string {
  const last = basename(name, EXTENSION).split('\\').findLast(Boolean) ?? '';
  const plain = last.replace(/[^\p{L}\p{N}._-]/gu, '_').slice(-80);
  return notADevice(plain.replace(/^\.|\.$/g, '_')) + EXTENSION;
}

export async function startCapture(
  { session, signal, turn }: ActionContext,
  { masks, ...options }: Pick<CaptureOptions, 'url' | 'keepCredentials'> & { masks?: string[] | undefined },
): Promise<{ id: string; url: string }> {
  if (session.source.isPersonal) {
    const reason =
      "A capsule cannot be captured in the person's own Chrome: it takes over the tab's clock and network.";
    throw new TabwrightError('BLOCKED', reason, 'Start Tabwright without --extension; --profile keeps sign-ins.');
  }
  const state = session.state(slot);
  if (state.running)
    throw new TabwrightError('BAD_INPUT', 'A capture is already running.', 'Call capsule_finish first.');
  const opened = session.state(openedCapsule);
  if (opened.tab)
    throw new TabwrightError(
      'BAD_INPUT',
      `A capsule is open in tab ${opened.tab.id}.`,
      'End it with browser_close first.',
    );
  await opened.closed;
  // This starts the call's clock: the page that is open may never let go of the tab.
  if (session.active) await turn();
  const capture = await Capture.start(session, { ...options, screenshotMasks: masks }, signal);
  if (signal.aborted) await capture.abort();
  else state.running = { capture, isAhead: true };
  return { id: capture.id, url: session.active?.url ?? '' };
}

export async function takeStep(session: Session, label: string | undefined): Promise<StepTaken> {
  const running = runningIn(session);
  const taken = await running.capture.step(label);
  running.isAhead = false;
  return taken;
}

export async function finishCapture(
  { session, signal, progress }: ActionContext,
  mayLaunch: boolean,
  name = datedStem(),
): Promise<{ name: string; path: string; replaced: boolean; steps: number; warnings: string[]; check: SelfCheck }> {
  const running = runningIn(session);
  const { capture } = running;
  if (running.isAhead && !running.archive)
    await capture.step('finish').catch((error) => capture.warn(`The last step was not taken: ${messageOf(error)}`));
  running.archive ??= await capture.finish();
  const { steps, warnings } = running.archive.manifest;
  const path = join(await dataFolder(session.config.dataDir, 'capsules'), fileName(name, EXTENSION));
  const replaced = existsSync(path);
  if (steps.length) await saveCapsule(path, running.archive);
  session.state(slot).running = undefined;
  if (!steps.length) throw new TabwrightError('BAD_INPUT', `The capture has no step to save. ${warnings.join(' ')}`);
  const check = mayLaunch
    ? await checkCapture(session, running.archive, { signal, onProgress: progress })
    : unchecked('this server launches no browser without --allow-launch.');
  return { name, path, replaced, steps: steps.length, warnings, check };
}

/** A saved capsule's name or path, or any file within the roots. */
export async function findCapsule(session: Session, { name, path }: Named): Promise<string> {
  const given = name ?? path;
  if (!given || (name && path)) throw new TabwrightError('BAD_INPUT', 'Give either name or path.');
  const isName = basename(given) === given;
  const listed = isName ? [basename(given, EXTENSION) + EXTENSION, sharedFileName(given)] : [];
  const files = [fileName(given, EXTENSION), ...listed].map((file) => join(session.config.dataDir, 'capsules', file));
  const saved = files.find(existsSync);
  if (saved) return saved;
  if (!isName || given.includes('.')) return readableFile(given, session.config, ['capsules', 'downloads']);
  throw new TabwrightError(
    'NOT_FOUND',
    `There is no capsule ${quote(given)}.`,
    'Give a name from capsule_finish, or a path.',
  );
}

export async function replayCapsule(
  { session, signal, progress }: ActionContext,
  { live, against, ...named }: Named & { live: string[]; against?: string | undefined },
): Promise<Verdict & { summary: string[] }> {
  const file = await findCapsule(session, named);
  const { verdict, lines } = await replayFile(session, file, { live, against, signal, onProgress: progress });
  return { ...verdict, summary: lines };
}

export async function openInTab({ session, signal }: ActionContext, input: Named & OpenOptions): Promise<Opened> {
  return openAtStep(session, await openCapsule(await findCapsule(session, input)), input, signal);
}
