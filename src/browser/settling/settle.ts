/** Waits out what an action caused, across documents and frames, and reports what changed. */
import { hasCode } from '../../errors.js';
import type { Landing, Settled, View } from '../../protocol/page.js';
import type { Receipt } from '../../protocol/receipts.js';
import type { SettleRequest } from '../../protocol/settle.js';
import { VIEW_BUDGET } from '../../protocol/text.js';
import type { Write } from '../../protocol/tracker.js';
import type { Frame } from '../frames.js';
import type { OpenRequest } from '../network/network.js';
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
} from '../reading/snapshots.js';
import type { Tab } from '../tab.js';
import { DocumentGone, type TabCall } from '../tab-call.js';
import { takeSent, untrackedRequests } from './caused-requests.js';
import { type LoadState, reach } from './load-state.js';
import { awaitOpenings } from './openings.js';

export interface Outcome extends Omit<Joined, 'receipts'> {
  receipts: Receipt[];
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
  /** Wait for this state of the page's load, and for nothing else. */
  until?: LoadState | undefined;
  /** Called with the main frame's result once nothing is pending. If it throws, the changes stay untold, for a later reply. */
  check?(settled: Settled): Promise<void> | undefined;
  /** Hears where a guarded press landed in each frame. It may throw to end the wait. */
  onLanding?(frame: Frame, landing: Landing): void;
}

export const SETTLE_CAP_MS = 2500;
const START_UP_CAP_MS = 15_000;
/** What a call keeps of its own time for the view. */
const REPORT_MS = 1000;
/** A view of so few lines may be only what an app shows while it loads. */
const PLACEHOLDER_LINES = 5;
const MAX_DOCUMENTS = 10;
const MAX_ROUNDS = 200;
/** A frame from another site that hangs must not hold up every key. */
const ARM_PATIENCE_MS = 300;

/**
 * Marks the start of an action in each frame on show. Later commands queue behind it, but input overtakes it in a busy
 * page, so await it before sending any.
 */
export function beginTracking(turn: TabCall, except: Frame[] = []): Promise<unknown> {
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

export function unseen({ tab }: TabCall): Outcome {
  return {
    lines: [],
    above: false,
    goneRefs: [],
    goneText: 0,
    cameAndWent: [],
    receipts: [],
    caused: false,
    pending: [],
    url: tab.url,
    title: tab.title,
  };
}

export async function settle(turn: TabCall, options: SettleOptions = {}): Promise<Outcome> {
  try {
    return await turn.clock.whileClockRuns(() => new TabSettler(turn, options).run());
  } catch (error) {
    if (isInterruption(error)) return { ...unseen(turn), receipts: takeSent(turn, []) };
    throw error;
  }
}

/** What one round of settling found. */
interface Round {
  show: 'default' | 'viewport' | 'changes';
  main: Settled;
  children: Settled[];
  view: View;
}

/** Settles a tab in rounds, until one ends with nothing new under way. */
class TabSettler {
  readonly #tab: Tab;
  readonly #capMs: number;
  #deadline = 0;
  #document: number;
  #documentAt = performance.now();
  #documents = 0;
  #rounds = 0;
  #needsFrame: boolean;
  /** Whether a navigation ended without a new document or address, as a download does. */
  #wentNowhere = false;
  #askedToSave = false;
  /** The trackers' words on writes. Those of a document that has gone since still hold. */
  readonly #writes: Write[] = [];

  constructor(
    private readonly turn: TabCall,
    private readonly options: SettleOptions,
  ) {
    this.#tab = turn.tab;
    this.#capMs = options.until ? 0 : turn.clock.waitBudget(SETTLE_CAP_MS);
    this.#deadline = performance.now() + this.#capMs;
    this.#document = turn.tab.document;
    this.#needsFrame = Boolean(options.frame) && this.#capMs > 0;
  }

  async run(): Promise<Outcome> {
    if (this.options.until) await reach(this.turn, this.options.until);
    for (; ; this.#rounds++) {
      await this.#followNavigation();
      try {
        const round = await this.#settleFrames();
        if (!(await this.#needsAnother(round))) return await this.#report(round);
      } catch (error) {
        if (!(error instanceof DocumentGone) || this.#documents > MAX_DOCUMENTS || this.#rounds > MAX_ROUNDS)
          throw error;
      }
    }
  }

  readonly #left = (): number => Math.max(0, this.#deadline - performance.now());

  get #isNew(): boolean {
    return this.#document !== this.#tab.told.document;
  }

  /** Each new document gets the whole cap. */
  async #followNavigation(): Promise<void> {
    const tab = this.#tab;
    const wasNavigating = tab.frames.main.navigation !== undefined;
    await this.turn.arrived(tab.frames.main);
    if (this.#document === tab.document) {
      this.#wentNowhere ||= wasNavigating && tab.url === tab.told.url;
      return;
    }
    this.#document = tab.document;
    this.#documents++;
    this.#documentAt = performance.now();
    this.#deadline = this.#documentAt + this.#capMs;
  }

  async #settleFrames(): Promise<Round> {
    const { turn, options } = this;
    const frame = this.#tab.frames.main;
    const show = this.#isNew ? 'default' : (options.view ?? 'changes');
    await linkFrames(turn);
    const children = await Promise.all(
      this.#tab.frames.all().flatMap((child) => (child.parent ? this.#settleChild(child) : [])),
    );
    const request = { ...this.#request(), readBack: options.readBack };
    const [main, view] = await turn.call(frame, 'settleAndShow', request, show, ownBudget(turn, frame, VIEW_BUDGET));
    this.#needsFrame = false;
    this.#noteSlow(frame, main);
    options.onLanding?.(frame, main.landing);
    const round: Round = { show, main, view, children: children.filter((each) => each !== undefined) };
    for (const { download, writes } of [main, ...round.children]) {
      this.#askedToSave ||= download;
      this.#writes.push(...writes);
    }
    return round;
  }

  async #settleChild(child: Frame): Promise<Settled | undefined> {
    await this.turn.arrived(child, this.#left());
    if (child.navigation) return undefined;
    const settled = await fromChild(this.turn.call(child, 'settle', this.#request()), this.#left() + 100);
    if (settled) this.#noteSlow(child, settled);
    if (settled) this.options.onLanding?.(child, settled.landing);
    return settled;
  }

  #noteSlow({ id: frameId }: Frame, { slow }: Settled): void {
    for (const run of slow) this.turn.session.journal.add({ kind: 'slow', ...run, frameId, tab: this.#tab.id });
  }

  #request(): SettleRequest {
    return { capMs: Math.max(this.#left(), 1), frame: this.#needsFrame, isDrawn: this.#tab.isDrawn };
  }

  async #needsAnother(round: Round): Promise<boolean> {
    const { main } = this.#tab.frames;
    if ((main.navigation || this.#document !== this.#tab.document) && this.#documents < MAX_DOCUMENTS) return true;
    const ranOut = this.#left() === 0;
    this.#extendForStartUp(round);
    if (this.#left() === 0) return false;
    if ((await this.#waitForRequests(round)) || (ranOut && this.#left() > 0)) return true;
    // A page and its frames talk by messages, so each may have started work in the other.
    if ((await linkFrames(this.turn)) || (round.children.length > 0 && this.#rounds === 0)) return true;
    const mayHideRoots = round.show !== 'changes' && round.view.suspects > 0 && this.#rounds < 5;
    return mayHideRoots && openClosedRoots(this.turn, main);
  }

  /**
   * The cap counts from the arrival of a page's code, or of any answer while it shows that it is loading. A page that
   * is still empty and busy gets longer.
   */
  #extendForStartUp(round: Round): void {
    if (!this.#isNew || this.#capMs === 0) return;
    const now = performance.now();
    const { scriptAt, lastEnded } = this.#tab.network;
    const lines = round.view.lines.length;
    // Many pages never stop loading scripts, so once one has drawn, only those that it started with count.
    const codeAt = lines <= PLACEHOLDER_LINES ? scriptAt : Math.min(scriptAt, now - round.main.startedMs);
    const isWaitingToDraw = lines === 0 && this.#pending(round).length > 0;
    const progressAt = round.main.isLoading ? lastEnded.at : codeAt;
    const wanted = (isWaitingToDraw ? now : progressAt) + this.#capMs;
    const latest = Math.min(this.#documentAt + START_UP_CAP_MS, this.turn.endsAt - REPORT_MS);
    this.#deadline = Math.max(this.#deadline, Math.min(wanted, latest));
  }

  /** Resolves to whether there were any, and they ended in time. */
  async #waitForRequests({ main }: Round): Promise<boolean> {
    const open = (): OpenRequest[] => untrackedRequests(this.turn, main.tracked);
    const awaited = new Set(open());
    if (!awaited.size) return false;
    const isOver = (): boolean =>
      this.#tab.frames.main.navigation !== undefined || !open().some((each) => awaited.has(each));
    // A new page that runs out of time here may yet be given more, which the next round decides.
    return (await this.turn.until(isOver, this.#left())) || this.#isNew;
  }

  #pending({ main, children }: Round): string[] {
    const { origin } = this.#tab.frames.main;
    const requests = untrackedRequests(this.turn, main.tracked).map(
      ({ method, url }) => `${method} ${url.startsWith(`${origin}/`) ? url.slice(origin.length) : url}`,
    );
    return [...new Set([...[main, ...children].flatMap(({ pending }) => pending), ...requests])];
  }

  async #report(round: Round): Promise<Outcome> {
    const { turn } = this;
    const tab = this.#tab;
    const { show } = round;
    const joined = await join(turn, round.view, VIEW_BUDGET, show === 'changes' ? show : 'view', (child, budget) =>
      show === 'changes' ? frameChanges(turn, child, budget) : viewFrame(turn, child, { budget, extent: show }),
    );
    await this.options.check?.(round.main);
    const isDownloading = await this.#waitForOpenings();
    const pending = [...this.#pending(round), ...(isDownloading ? ['a download'] : [])];
    const isNew = this.#isNew;
    const moved = isNew ? 'document' : tab.url !== tab.told.url ? 'url' : undefined;
    const status = isNew && tab.url.startsWith('http') ? tab.network.documentStatus : undefined;
    const receipts = [...takeSent(turn, this.#writes), ...joined.receipts];
    markTold(turn);
    return { ...joined, receipts, moved, status, pending, url: tab.url, title: tab.title };
  }

  /** Resolves to whether a download has yet to start or to end. */
  async #waitForOpenings(): Promise<boolean> {
    const { turn } = this;
    const { frames, network } = this.#tab;
    const isSure = (): boolean => this.#askedToSave || (!frames.main.navigation && network.unshownAt > turn.startedAt);
    // The browser may tell of the end of a navigation before it tells of the response.
    if (this.#wentNowhere && !isSure()) await awaitOpenings(turn, 'maybe', this.#left);
    const isUnannounced = await awaitOpenings(turn, isSure() ? 'sure' : 'no', this.#left);
    return isUnannounced || turn.session.downloading > 0;
  }
}
