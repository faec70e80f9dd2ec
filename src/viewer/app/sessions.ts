import { useState } from 'preact/hooks';
import type { SessionSummary, TabSummary } from '../../protocol/viewer-shapes.js';
import { explain, getJson } from './api.js';
import { useRepeat } from './repeat.js';

const POLL_MS = 700;
const ANSWER_MS = 4000;

interface Listing {
  /** As last heard. */
  sessions?: SessionSummary[];
  /** This server runs no actions. */
  viewerOnly?: boolean;
  /** Why the list may be out of date. */
  trouble?: string;
}

export function useSessions(): Listing & { refresh(): void } {
  const [listing, setListing] = useState<Listing>({});
  const [round, setRound] = useState(0);
  const poll = async (signal: AbortSignal): Promise<void> => {
    const late = AbortSignal.timeout(ANSWER_MS);
    try {
      setListing(await getJson<Listing>('/v1/sessions', AbortSignal.any([signal, late])));
    } catch (error) {
      const trouble = late.aborted ? 'The server is not answering.' : explain(error);
      if (!signal.aborted) setListing((last) => ({ ...last, trouble }));
    }
  };
  useRepeat(poll, POLL_MS, [round]);
  return { ...listing, refresh: () => setRound((count) => count + 1) };
}

export const currentTab = ({ tabs }: SessionSummary): TabSummary | undefined => tabs.find((tab) => tab.active);

export const tabName = (tab: TabSummary | undefined): string => (tab ? tab.title || tab.url : 'No page open');
