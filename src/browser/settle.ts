/** Waits out what an action caused, across documents and frames, and reports what changed. */
import { hasCode } from '../errors.js';
import type { Landing, Settled } from '../protocol/page.js';
import { VIEW_BUDGET } from '../protocol/text.js';
import type { Frame } from './frames.js';
import type { OpenRequest } from './network.js';
import {
  frameChanges,
  fromChild,
  type Joined,
  join,
  linkFrames,
  markTold,
  openClosedRoots,
  ownBudget,
  viewFrame,
} from './see.js';
import { DocumentGone, type Turn } from './turn.js';

export interface Outcome extends Joined {
  /** `document` for a new page, whose view `lines` then holds; `url` for a new address in the same one. */
  moved?: 'document' | 'url';
  url: string;
  title: string;
  status?: number;
  pending: string[];
}

export interface SettleOptions {
  /** Wait for a drawn frame first. */
  frame?: boolean;
  /** Have the main frame tell `check` what its field took. */
  readBack?: boolean;
  /** Give the view even if the document is the same. */
  view?: 'default' | 'viewport' | undefined;
  /** Runs once all is quiet, on the main frame's word. If it throws, the changes stay untold, for a later reply. */
  check?(settled: Settled): Promise<void> | undefined;
  /** Hears where a guarded press landed in each frame. It may throw to end the wait. */
  onLanding?(frame: Frame, landing: Landing): void;
}

export const SETTLE_CAP_MS = 2500;
const OPENING_MS = 500;
const MAX_DOCUMENTS = 10;
/** The tracker cannot see a page load code; without a tracker, it sees no request at all. */
const LOADS = ['script', 'stylesheet'];
/** A frame from another site that hangs must not hold up every key. */
const ARM_PATIENCE_MS = 300;
const REQUESTS = [...LOADS, 'fetch', 'xhr'];

/**
 * Marks the start of an action in each frame on show. Later commands queue behind it, but input overtakes it in a busy
 * page, so await it before sending any.
 */
export function arm(turn: Turn, except: Frame[] = []): Promise<unknown> {
  const frames = turn.tab.frames
    .all()
    .filter((frame) => (!frame.parent || frame.shown) && frame.world && !except.includes(frame));
  const calls = frames.map((frame) => {
    const call = turn.call(frame, 'arm');
    return frame.parent ? fromChild(call, ARM_PATIENCE_MS) : call;
  });
  // Whatever makes this fail makes the action's own next command fail too.
  return Promise.allSettled(calls);
}

/** An action that opens a dialog or closes its tab has done its work, although there is no page left to read. */
export function isInterruption(error: unknown): boolean {
  return hasCode(error, 'DIALOG_OPEN', 'NO_TAB');
}

export function unseen({ tab }: Turn): Outcome {
  return {
    lines: [],
    above: false,
    goneRefs: [],
    goneText: 0,
    cameAndWent: [],
    pending: [],
    url: tab.url,
    title: tab.title,
  };
}

export async function settle(turn: Turn, options: SettleOptions = {}): Promise<Outcome> {
  try {
    return await turn.pace.lapse(() => settleTab(turn, options));
  } catch (error) {
    if (isInterruption(error)) return unseen(turn);
    throw error;
  }
}

async function settleTab(turn: Turn, options: SettleOptions): Promise<Outcome> {
  const { tab } = turn;
  const { main } = tab.frames;
  const capMs = turn.pace.patience(SETTLE_CAP_MS);
  let [deadline, document, documents] = [performance.now() + capMs, tab.document, 0];
  let frame = options.frame && capMs > 0;
  let [wentNowhere, askedToSave] = [false, false];
  const left = (): number => Math.max(0, deadline - performance.now());
  const loading = (types: string[]): OpenRequest[] =>
    [...tab.network.open.values()].filter(
      (each) =>
        each.startedAt >= turn.startedAt &&
        (types.includes(each.resourceType) || turn.session.policy.refusal(each.url)),
    );

  for (let round = 0; ; round++) {
    const wasNavigating = main.navigation !== undefined;
    await turn.arrived(main);
    wentNowhere ||= wasNavigating && document === tab.document && tab.url === tab.told.url;
    if (document !== tab.document)
      [deadline, document, documents] = [performance.now() + capMs, tab.document, documents + 1];
    const isNew = document !== tab.told.document;
    const show = isNew ? 'default' : (options.view ?? 'changes');
    try {
      await linkFrames(turn);
      const inner = await settleChildren(turn, left, frame, options);
      const request = { capMs: Math.max(left(), 1), frame, isDrawn: tab.isDrawn, readBack: options.readBack };
      const [settled, view] = await turn.call(main, 'settleAndShow', request, show, ownBudget(turn, main, VIEW_BUDGET));
      frame = false;
      options.onLanding?.(main, settled.landing);
      askedToSave ||= [settled, ...inner].some(({ download }) => download);
      if ((main.navigation || document !== tab.document) && documents < MAX_DOCUMENTS) continue;
      const awaited = loading(settled.tracked ? LOADS : REQUESTS);
      if (left() > 0) {
        const isOver = (): boolean =>
          !loading(REQUESTS).some((each) => awaited.includes(each)) || main.navigation !== undefined;
        if (awaited.length && (await turn.until(isOver, left()))) continue;
        // A page and its frames talk by messages, so each may have started work in the other.
        if ((await linkFrames(turn)) || (inner.length && round === 0)) continue;
        if (show !== 'changes' && view.suspects && round < 5 && (await openClosedRoots(turn, main))) continue;
      }
      const joined = await join(turn, view, VIEW_BUDGET, show === 'changes' ? show : 'view', (child, budget) =>
        show === 'changes' ? frameChanges(turn, child, budget) : viewFrame(turn, child, { budget, extent: show }),
      );
      await options.check?.(settled);
      const isSure = (): boolean => askedToSave || (!main.navigation && tab.network.unshownAt > turn.startedAt);
      // The browser may tell of the end of a navigation before it tells of the response.
      if (wentNowhere && !isSure()) await awaitOpenings(turn, 'maybe', left);
      const isUnannounced = await awaitOpenings(turn, isSure() ? 'sure' : 'no', left);
      const pending = [settled, ...inner].flatMap((each) => each.pending);
      pending.push(...loading(settled.tracked ? LOADS : REQUESTS).map(({ method, url }) => `${method} ${url}`));
      if (turn.session.downloading || isUnannounced) pending.push('a download');
      const moved = isNew ? 'document' : tab.url !== tab.told.url ? 'url' : undefined;
      markTold(turn);
      const status = isNew && tab.url.startsWith('http') ? tab.network.documentStatus : undefined;
      return { ...joined, moved, status, pending: [...new Set(pending)], url: tab.url, title: tab.title };
    } catch (error) {
      if (!(error instanceof DocumentGone) || documents > MAX_DOCUMENTS || round > 50) throw error;
    }
  }
}

async function settleChildren(
  turn: Turn,
  left: () => number,
  frame: boolean | undefined,
  options: SettleOptions,
): Promise<Settled[]> {
  const children = turn.tab.frames.all().filter(({ parent }) => parent);
  const results = await Promise.all(
    children.map(async (child) => {
      await turn.arrived(child, left());
      if (child.navigation) return [];
      const request = { capMs: Math.max(left(), 1), frame, isDrawn: turn.tab.isDrawn };
      const settled = await fromChild(turn.call(child, 'settle', request), left() + 100);
      if (settled) options.onLanding?.(child, settled.landing);
      return settled ?? [];
    }),
  );
  return results.flat();
}

/**
 * A popup or a download is announced by the browser a little after the page asks for it. Resolves to whether a download
 * has yet to start.
 */
async function awaitOpenings(turn: Turn, download: 'sure' | 'maybe' | 'no', left: () => number): Promise<boolean> {
  const { session, tab } = turn;
  const popups = (): string[] =>
    session.journal.since(turn.seq, 'tab').flatMap((each) => (each.change === 'popup' && each.tab) || []);
  const isAnnounced = (): boolean =>
    tab.popupWithheldAt > turn.startedAt ||
    session.downloading > 0 ||
    popups().length > 0 ||
    session.journal.since(turn.seq, 'download', 'blocked').length > 0;
  // A person's browser announces its popups late, and its downloads never.
  const isDue = tab.target.borrowed ? download === 'no' : download === 'sure';
  if (download !== 'no' || tab.openings > turn.openings)
    await turn.until(isAnnounced, Math.max(isDue ? left() : 0, OPENING_MS));
  const blank = (): boolean => session.tabs.some((each) => popups().includes(each.id) && each.url === 'about:blank');
  await turn.until(() => !blank() || session.journal.since(turn.seq, 'blocked').length > 0, OPENING_MS);
  await turn.until(() => session.downloading === 0, left());
  return isDue && download === 'sure' && !isAnnounced();
}
