/** Replays a capsule to a step in a new tab of an agent's session, and leaves that tab to the agent. */

import { abortable } from '../../async/waiting.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import type { CapsuleArchive, Divergence } from '../file/format.js';
import { checkNoneRunning } from '../tab/prepare-tab.js';
import { FrontEnd, parseOrigin } from './new-build/front-end.js';
import { Replay } from './replay.js';
import { onceEach } from './verdict.js';

export interface OpenOptions {
  /** An index or a label. The last step by default. */
  step?: number | string | undefined;
  against?: string | undefined;
}

export interface Opened {
  tabId: string;
  step: number;
  label: string | undefined;
  totalSteps: number;
  divergences: Divergence[];
}

/** The tab of the capsule that a session has open. It holds the session's request gate until it closes. */
export function openedCapsule(): { tab?: Tab | undefined; closed?: Promise<void> } {
  return {};
}

function indexOf({ manifest: { steps } }: CapsuleArchive, step: OpenOptions['step'] = steps.length - 1): number {
  const found = steps.find(({ label }) => label === step) ?? steps.find(({ index }) => String(index) === String(step));
  if (found) return found.index;
  const listed = steps.slice(0, 30).map(({ index, label }) => (label ? `${index} ${quote(label, 40)}` : index));
  throw new TabwrightError(
    'NOT_FOUND',
    `The capsule has no step ${quote(String(step))}.`,
    `Its steps: ${listed.join(', ')}.`,
  );
}

export async function openAtStep(
  session: Session,
  archive: CapsuleArchive,
  options: OpenOptions,
  signal: AbortSignal,
): Promise<Opened> {
  const index = indexOf(archive, options.step);
  const origin = options.against === undefined ? undefined : parseOrigin(options.against);
  const frontEnd = origin === undefined ? undefined : new FrontEnd(archive, origin, session.policy);
  checkNoneRunning(session);
  const state = session.state(openedCapsule);
  if (state.tab) await session.closeTab(state.tab);
  await state.closed;

  const tab = await session.openSeparateTab();
  const { emulation } = session;
  try {
    // The agent is here to look, and may have other fonts than the capture.
    const replay = await Replay.start(session, archive, { frontEnd, compareScreenshots: false, isGuest: true });
    state.tab = tab;
    state.closed = new Promise<void>((resolve) => tab.cdp.onClose(resolve)).then(async () => {
      state.tab = undefined;
      // The session may be closing too, and then there is nothing to restore.
      await replay.finish().catch(() => undefined);
    });
    while (replay.steps.length <= index && !frontEnd?.fault) await abortable(replay.step(), signal);
    if (frontEnd?.fault) throw frontEnd.fault;
    await replay.runFreely();
    const { steps } = archive.manifest;
    const divergences = onceEach(replay.steps.flatMap((step) => step.divergences));
    return {
      tabId: (session.active ?? tab).id,
      step: index,
      label: steps[index]?.label,
      totalSteps: steps.length,
      divergences,
    };
  } catch (error) {
    await session.closeTab(tab);
    await state.closed;
    throw error;
  } finally {
    session.emulation = emulation;
  }
}
