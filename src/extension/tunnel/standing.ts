/** Where a tab's frames are, and what that closes to the agent. */
import type { TabGuards } from '../guard/tab-guards.js';
import { type Bar, type Rules, siteAt } from '../rules.js';

export interface Standing {
  url: string;
  site: string;
  /** Why the whole tab is closed. */
  bar: Bar | undefined;
  /** Other sites whose frames are hidden. All of a site's frames go together, since one could script another. */
  hidden: Map<string, Bar>;
  documents: { id: string; site: string; isTop: boolean }[];
}

/** A sensitive frame of the page's own site bars the whole tab, since the page's scripts could reach into it. */
export async function standingOf(tabId: number, rules: Rules, guards?: TabGuards): Promise<Standing> {
  const frames = ((await chrome.webNavigation.getAllFrames({ tabId })) ?? []).filter(
    (frame) => frame.documentLifecycle === 'active',
  );
  const url = frames.find(({ frameType }) => frameType === 'outermost_frame')?.url ?? 'about:blank';
  const site = siteAt(url) ?? '';
  /** A blank or `srcdoc` frame belongs to the site around it. */
  const siteOfFrame = (frame: (typeof frames)[number] | undefined): string =>
    frame ? (siteAt(frame.url) ?? siteOfFrame(frames.find(({ frameId }) => frameId === frame.parentFrameId))) : site;
  const standing: Standing = { url, site, bar: undefined, hidden: new Map(), documents: [] };
  for (const frame of frames) {
    const isTop = frame.parentFrameId < 0;
    // Other extensions put frames of their own into pages; the debugger cannot reach those.
    if (!isTop && frame.url.startsWith('chrome')) continue;
    const own = siteOfFrame(frame);
    const sensitive =
      rules.sensitive(frame.url) ?? (guards?.showsField(frame.documentId) ? rules.byField(own) : undefined);
    standing.documents.push({ id: frame.documentId, site: own, isTop });
    if (own === site) standing.bar ??= sensitive;
    else if (!frame.errorOccurred) {
      const bar = sensitive ?? standing.hidden.get(own) ?? rules.ungranted(frame.url);
      if (bar) standing.hidden.set(own, bar);
    }
  }
  standing.bar ??= rules.ungranted(url);
  return standing;
}
