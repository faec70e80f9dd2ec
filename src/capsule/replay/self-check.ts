/** A capture's own test: one replay, offline. */
import { messageOf } from '../../errors.js';
import type { CapsuleArchive } from '../file/format.js';
import { ReplayBrowser, type ReplayBrowserOptions, type ReplayHost } from './replay-browser.js';
import { runReplay } from './run-replay.js';
import { verdictLines, verdictOf } from './verdict.js';

export interface SelfCheck {
  status: 'stable' | 'unstable' | 'unchecked';
  lines: string[];
}

export function unchecked(reason: string): SelfCheck {
  return { status: 'unchecked', lines: [`Not checked by a replay: ${reason}`] };
}

export async function checkCapture(
  host: ReplayHost,
  archive: CapsuleArchive,
  options: Omit<ReplayBrowserOptions, 'live'>,
): Promise<SelfCheck> {
  try {
    const run = await ReplayBrowser.use(host, { ...options, live: [] }, (browser) => runReplay(browser, archive));
    const verdict = verdictOf('', run);
    if (verdict.success) return { status: 'stable', lines: ['Checked: it replays offline, to the pixel.'] };
    const isOnlyPixels = verdict.divergences.every(({ type }) => type === 'screenshot_mismatch');
    const lines = [
      `UNSTABLE: ${verdict.failedStepCount} of ${verdict.totalSteps} steps differed in a replay, so it cannot serve as a test.`,
      ...verdictLines(verdict, archive, false).slice(1),
      ...(isOnlyPixels ? ['Mask what moves there, and capture again.'] : []),
    ];
    return { status: 'unstable', lines };
  } catch (error) {
    if (options.signal.aborted) throw error;
    return unchecked(messageOf(error));
  }
}
