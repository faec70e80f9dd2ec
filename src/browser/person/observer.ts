/** Reads a session for someone who watches it: beside the agent's calls, and without a trace in them. */

import { within } from '../../async/waiting.js';
import { TabwrightError } from '../../errors.js';
import type { Dropdown, RefBox } from '../../protocol/viewer.js';
import type { TabSummary } from '../../protocol/viewer-shapes.js';
import { CdpError, ignoreGone } from '../cdp.js';
import type { Frame } from '../frames.js';
import { capture } from '../reading/screenshot.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';
import { TabCall } from '../tab-call.js';

const LOOK_MS = 2000;
const TITLE_MS = 250;

export function shownTab(session: Session): Tab | undefined {
  return session.active ?? session.tabs.at(-1);
}

/** Gives undefined if the page is busy, between documents, behind a dialog or gone. The next look tries again. */
export function observe<Value>(
  session: Session,
  tab: Tab,
  read: (turn: TabCall) => Promise<Value>,
): Promise<Value | undefined> {
  return within(LOOK_MS, read(new TabCall(session, tab, session.closed)).catch(unanswered));
}

export function unanswered(error: unknown): undefined {
  if (error instanceof TabwrightError || error instanceof CdpError) return undefined;
  throw error;
}

/** At full size, since a scaled picture resizes the page for a moment, under the agent's pointer. */
export function stillOf(turn: TabCall): Promise<Buffer> {
  return capture(turn, { area: 'viewport', format: 'jpeg', quality: 40 });
}

export function tabSummaries(session: Session): Promise<TabSummary[]> {
  const summarise = async (tab: Tab): Promise<TabSummary> => {
    // The browser answers this itself, so it follows a person's browsing and a busy page does not hold it up.
    const history = await within(TITLE_MS, tab.cdp.send('Page.getNavigationHistory').catch(ignoreGone));
    const title = history?.entries[history.currentIndex]?.title ?? tab.title;
    const { entries = [], currentIndex = 0 } = history ?? {};
    // Every tab starts on a blank page, which nobody asked for.
    const canGoBack = currentIndex > (entries[0]?.url === 'about:blank' ? 1 : 0);
    const moves = { canGoBack, canGoForward: currentIndex < entries.length - 1 };
    return { id: tab.id, ...session.redactor.data({ url: tab.url, title }), active: tab === session.active, ...moves };
  };
  return Promise.all(session.tabs.map(summarise));
}

/** The refs that the agent has been given, where they are in the viewport now. */
export async function refBoxes(session: Session): Promise<RefBox[]> {
  const tab = shownTab(session);
  if (!tab) return [];
  const frames = tab.frames.all().filter(({ refRanges }) => refRanges.length > 0);
  const found = await Promise.all(frames.map((frame) => observe(session, tab, (turn) => boxesIn(turn, frame))));
  return found.flatMap((boxes) => boxes ?? []).map((box) => ({ ...box, label: session.redactor.text(box.label) }));
}

export async function openDropdown(session: Session): Promise<Dropdown | undefined> {
  const tab = shownTab(session);
  if (!tab) return undefined;
  const reads = tab.frames.all().map((frame) => observe(session, tab, (turn) => turn.peek(frame, 'dropdown')));
  return (await Promise.all(reads)).find(Boolean);
}

async function boxesIn(turn: TabCall, frame: Frame): Promise<RefBox[]> {
  let boxes = await turn.peek(frame, 'refBoxes');
  for (let child = frame; child.parent; child = child.parent)
    boxes = await turn.peek(child.parent, 'boxesThrough', child.id, boxes);
  return boxes;
}
