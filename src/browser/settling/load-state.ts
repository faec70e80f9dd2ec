/** The moments of a page's load that a caller can ask for by name, in place of settling. */
import { CdpError } from '../cdp.js';
import type { TabCall } from '../tab-call.js';
import { poll } from '../waiting.js';

export const LOAD_STATES = ['domcontentloaded', 'load', 'networkidle2', 'networkidle0'] as const;
export type LoadState = (typeof LOAD_STATES)[number];

const IDLE_MS = 500;
const LOADED = `document.readyState === 'complete'`;
const PARSED = `${LOADED} || performance.getEntriesByType('navigation')[0]?.domContentLoadedEventEnd > 0`;

/** Waits until the call's own time is up. */
export async function reach(turn: TabCall, state: LoadState): Promise<void> {
  const { frames, network } = turn.tab;
  const holds = async (): Promise<boolean> => {
    await turn.arrived(frames.main);
    try {
      const { result } = await turn.send('Runtime.evaluate', { expression: state === 'load' ? LOADED : PARSED });
      return result.value === true;
    } catch (error) {
      // The page moved on while it was being asked, so the next document is asked instead.
      if (error instanceof CdpError) return false;
      throw error;
    }
  };
  await poll(holds, Boolean, Number.POSITIVE_INFINITY, turn.signal);
  if (state === 'load' || state === 'domcontentloaded') return;
  const isBusy = (): boolean => network.open.size > (state === 'networkidle2' ? 2 : 0);
  do await turn.until(() => !isBusy());
  while (await turn.until(isBusy, IDLE_MS));
}
