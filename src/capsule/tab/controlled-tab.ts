/** A tab, with its popups, whose time, randomness and sockets are held. A capture and a replay move it by the same calls. */

import { within } from '../../async/waiting.js';
import { CdpError, type CdpSession, ignoreGone } from '../../browser/cdp.js';
import type { Frame } from '../../browser/frames.js';
import { loadPageScript } from '../../browser/page-scripts.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { TabCall } from '../../browser/tab-call.js';
import { hasCode, TabwrightError } from '../../errors.js';
import {
  CLOCKWORK_BINDING,
  CLOCKWORK_KEY,
  type Clockwork,
  type ClockworkStart,
  type Notice,
  type SocketEvent,
} from '../../protocol/capsule/clockwork.js';
import { PendingRequests } from './pending-requests.js';

const QUIET_MS = 15_000;
const ANSWER_MS = 30_000;
/** How long a window may take to open or to close, and then to show its page. */
const WINDOW_MS = 2000;
const WINDOW_PAGE_MS = 10_000;
const CLOCKWORK = `globalThis[Symbol.for(${JSON.stringify(CLOCKWORK_KEY)})]`;

interface Process {
  scripts: { clockwork?: Promise<{ identifier: string }>; start?: Promise<{ identifier: string }> };
  stops: (() => void)[];
}

/** A frame's place: its index among its parent's frames, for each level below the main frame. */
export function pathOf(tab: Tab, frame: Frame): number[] {
  if (!frame.parent) return [];
  const siblings = tab.frames.all().filter(({ parent }) => parent === frame.parent);
  return [...pathOf(tab, frame.parent), siblings.indexOf(frame)];
}

export class ControlledTab {
  readonly requests = new PendingRequests();
  readonly turn: TabCall;
  onNotice: ((notice: Notice, frame: Frame) => void) | undefined;
  onPopup: ((popup: Tab) => void) | undefined;
  readonly #start: ClockworkStart;
  readonly #firstDocument: number;
  readonly #source = loadPageScript('clockwork');
  readonly #processes = new Map<CdpSession, Process>();
  /** The page's own world in each frame. */
  readonly #worlds = new Map<string, { cdp: CdpSession; id: number; uniqueId: string }>();
  /** Work in Node that the page is waiting for, however long it takes. */
  readonly #awaited = new Set<Promise<unknown>>();
  /** The tab's own, then its popups' in the order of opening. Closed ones keep their place. */
  readonly #turns: TabCall[];
  #followsPopups = false;
  #windowsAsked = 0;
  #documentsMade = 0;

  constructor(
    readonly session: Session,
    readonly tab: Tab,
    start: Omit<ClockworkStart, 'visit'>,
  ) {
    this.#start = { ...start, visit: 0 };
    this.#firstDocument = tab.document;
    this.turn = new TabCall(session, tab, session.closed);
    this.#turns = [this.turn];
  }

  /** The tab and those of its popups that are open. */
  get tabs(): Tab[] {
    return this.#turns.map(({ tab }) => tab).filter((tab) => tab === this.tab || tab.state === 'open');
  }

  /** The tab in which a dialog is open. */
  get dialog(): Tab | undefined {
    return this.tabs.find(({ dialog }) => dialog);
  }

  /** 0 for the tab, a popup's number, or -1 for any other. */
  placeOf(tab: Tab | undefined): number {
    return this.#turns.findIndex((turn) => turn.tab === tab);
  }

  /** Undefined if that popup is not open. */
  turnAt(place = 0): TabCall | undefined {
    const turn = this.#turns[place];
    return turn && this.tabs.includes(turn.tab) ? turn : undefined;
  }

  /** Makes a tab the one that actions apply to, and that is drawn. */
  async select(place = 0): Promise<TabCall | undefined> {
    const turn = this.turnAt(place);
    if (turn && this.#turns.length > 1) await this.session.select(turn.tab).catch(ignoreGone);
    return turn;
  }

  frame(frameId: string): Frame | undefined {
    return this.#frames().find(({ id }) => id === frameId);
  }

  /** Where a frame is, in the log's terms. */
  locate(frame: Frame): { tab: number | undefined; frame: number[] } {
    const { tab } = this.#turnOf(frame);
    return { tab: this.placeOf(tab) || undefined, frame: pathOf(tab, frame) };
  }

  /** The page's time, in epoch milliseconds. */
  get at(): number {
    return this.#start.at;
  }

  /** Whether a request from this process is another tab's, and so no part of the capsule. */
  isElsewhere(cdp: CdpSession): boolean {
    return this.session.tabs.some((tab) => this.placeOf(tab) < 0 && tab.processes.has(cdp));
  }

  /** Holds the clock until this has ended. How it ends is its owner's concern. */
  waitFor(work: Promise<unknown>): void {
    const ended: Promise<unknown> = Promise.allSettled([work]).then(() => this.#awaited.delete(ended));
    this.#awaited.add(ended);
  }

  async reseed(seed: number): Promise<void> {
    await Promise.all(this.#frames().map((frame) => this.#call(frame, 'reseed', seed)));
  }

  /** Holds each document that loads from now on. */
  async install({ popups }: { popups: boolean }): Promise<void> {
    this.#followsPopups = popups;
    if (popups) this.session.instrumentPopup = (tab) => this.#adopt(tab);
    await this.tab.instrument((cdp) => this.#setUp(this.tab, cdp));
  }

  /** Lets the clock run by itself from here, in later documents too. Sockets stay as they are. */
  async runFreely(): Promise<void> {
    this.#start.freeSince = Date.now();
    await Promise.all([...this.#processes.keys()].map((cdp) => this.#setStart(cdp)));
    await Promise.all(this.#frames().map((frame) => this.#call(frame, 'release', 'own')));
  }

  /** Leaves later documents alone. With `release`, the present ones get real time back. */
  async uninstall({ release }: { release: boolean }): Promise<void> {
    this.session.instrumentPopup = undefined;
    await Promise.all(this.tabs.map((tab) => tab.instrument(undefined)));
    this.onNotice = undefined;
    const undone = [...this.#processes].flatMap(([cdp, { scripts, stops }]) => {
      for (const stop of stops) stop();
      return [
        ...Object.values(scripts).map(async (added) =>
          cdp.send('Page.removeScriptToEvaluateOnNewDocument', await added),
        ),
        cdp.send('Runtime.removeBinding', { name: CLOCKWORK_BINDING }),
        ...setFreshBrowser(cdp, false),
      ];
    });
    const released = (release ? [...this.#worlds.values()] : []).map(({ cdp, uniqueId }) =>
      cdp.send('Runtime.evaluate', { expression: `${CLOCKWORK}?.release('real')`, uniqueContextId: uniqueId }),
    );
    // A tab that has gone needs nothing undone, and one behind a dialog does it later.
    await within(this.dialog ? 0 : 2000, Promise.allSettled([...undone, ...released]));
  }

  /** Moves the clock on, and says whether anything fell due. */
  async advance(at: number): Promise<boolean> {
    if (at <= this.at) return false;
    Object.assign(this.#start, { at, visit: this.tab.document - this.#firstDocument });
    const told = Promise.all([...this.#processes.keys()].map((cdp) => this.#setStart(cdp)));
    await within(ANSWER_MS, this.#unlessDialog(this.turn.guard(told)));
    const [frames, documentsMade] = [this.#frames(), this.#documentsMade];
    let ran = false;
    for (const frame of frames) {
      const ended = this.requests.ended;
      if (!(await this.#call(frame, 'advance', at)) && !this.dialog) continue;
      ran = true;
      // The frame itself is quiet by now, and the next one takes its messages before its timers.
      if (this.isLoading || documentsMade !== this.#documentsMade || ended !== this.requests.ended) await this.quiet();
    }
    if (ran && frames.length > 1) await this.quiet();
    return ran;
  }

  async deliver(place: ReturnType<ControlledTab['locate']>, socket: number, event: SocketEvent): Promise<void> {
    const tab = this.turnAt(place.tab)?.tab;
    const frame = tab?.frames.all().find((each) => String(pathOf(tab, each)) === String(place.frame));
    if (frame) await this.#call(frame, 'deliver', socket, event);
  }

  async callFrame<Method extends 'expectStream' | 'deliverChunk'>(
    frameId: string,
    method: Method,
    ...args: Parameters<Clockwork[Method]>
  ): Promise<void> {
    const frame = this.frame(frameId);
    if (frame) await this.#call(frame, method, ...args);
  }

  /** Whether something is loading that the clock must wait for. */
  get isLoading(): boolean {
    return (
      this.#awaited.size + this.requests.moving().length > 0 || this.#frames().some(({ navigation }) => navigation)
    );
  }

  /** Waits until nothing runs in any frame but for a timer or a parked request. A dialog ends the wait. */
  async quiet(draw = false): Promise<void> {
    let deadline = performance.now() + QUIET_MS;
    const left = (): number => deadline - performance.now();
    for (let drawing = draw; left() > 0 && !this.dialog; ) {
      if (this.#awaited.size) {
        await Promise.all(this.#awaited);
        deadline = performance.now() + QUIET_MS;
      }
      for (const frame of this.#frames()) await this.#unlessDialog(this.#turnOf(frame).arrived(frame, left()));
      const [documentsMade, ended] = [this.#documentsMade, this.requests.ended];
      const stirred = await Promise.all(this.#frames().map((frame) => this.#call(frame, 'quiet', drawing)));
      const moving = this.requests.moving();
      if (moving.length) await this.#unlessDialog(this.turn.guard(this.requests.arrival(moving)));
      // A script runs a little after its last byte. Nothing tells when, but it is before the next drawn frame.
      drawing = moving.some(({ type }) => type === 'Script' || type === 'Stylesheet');
      const haveTalked = stirred.length > 1 && stirred.includes(true);
      if (
        !moving.length &&
        !haveTalked &&
        documentsMade === this.#documentsMade &&
        ended === this.requests.ended &&
        !this.isLoading
      )
        return;
    }
  }

  #frames(): Frame[] {
    return this.tabs.flatMap((tab) => tab.frames.all());
  }

  #turnOf(frame: Frame): TabCall {
    return this.#turns.find(({ tab }) => tab.frames.get(frame.id)) ?? this.turn;
  }

  /** A dialog or a popup's closing ends a call, and is no fault. */
  #isInterruption(error: unknown): boolean {
    return hasCode(error, 'DIALOG_OPEN') || (hasCode(error, 'NO_TAB') && this.tab.state === 'open');
  }

  #unlessDialog<Value>(work: Promise<Value>): Promise<Value | undefined> {
    return work.catch((error) => (this.#isInterruption(error) ? undefined : ignoreGone(error)));
  }

  #adopt(popup: Tab): ((cdp: CdpSession) => Promise<unknown>) | undefined {
    const { openerId } = popup.target;
    if (openerId && !this.tabs.some(({ target }) => target.id === openerId)) return undefined;
    this.#turns.push(new TabCall(this.session, popup, this.session.closed));
    popup.cdp.onClose(() => this.requests.endAllOf(popup.id));
    this.onPopup?.(popup);
    return (cdp) => this.#setUp(popup, cdp);
  }

  /** The browser opens a window in its own time. */
  async #untilWindowShows(url: string): Promise<void> {
    const place = ++this.#windowsAsked;
    if (!(await this.turn.until(() => this.#turns.length > place, WINDOW_MS))) this.#windowsAsked--;
    const popup = this.#turns[place]?.tab;
    if (!popup) return;
    await this.turn.until(
      () => !url.startsWith('http') || popup.document > 0 || popup.state !== 'open',
      WINDOW_PAGE_MS,
    );
    await popup.ready;
  }

  #hear(notice: Notice, tab: Tab, frame: Frame): void {
    if (notice.kind === 'closing') this.waitFor(this.turn.until(() => tab.state !== 'open', WINDOW_MS));
    this.onNotice?.(notice, frame);
  }

  async #call<Method extends keyof Clockwork>(
    frame: Frame,
    method: Method,
    ...args: Parameters<Clockwork[Method]>
  ): Promise<unknown> {
    // A document is announced a little before its world, and one round trip brings the rest of the news.
    if (!this.#worlds.has(frame.id) && !frame.navigation)
      await within(
        ANSWER_MS,
        this.#unlessDialog(this.#turnOf(frame).sendTo(frame.cdp, 'Runtime.evaluate', { expression: '0' })),
      );
    const world = this.#worlds.get(frame.id);
    if (!world) return undefined;
    const sent = this.#turnOf(frame).sendTo(world.cdp, 'Runtime.callFunctionOn', {
      functionDeclaration: `(...args) => ${CLOCKWORK}?.${method}(...args)`,
      arguments: args.map((value) => ({ value })),
      uniqueContextId: world.uniqueId,
      awaitPromise: true,
      returnByValue: true,
    });
    // A document that is replaced meanwhile has done something.
    const answered = sent.then(
      ({ result }) => ({ value: result.value }),
      (error) => (error instanceof CdpError || this.#isInterruption(error) ? { value: true } : Promise.reject(error)),
    );
    const answer = await within(ANSWER_MS, answered);
    if (answer) return answer.value;
    throw new TabwrightError('TIMEOUT', `The page did not answer within ${ANSWER_MS} ms.`);
  }

  #setUp(tab: Tab, cdp: CdpSession): Promise<unknown> {
    const forget = (isGone: (world: { cdp: CdpSession; uniqueId: string }) => boolean): void => {
      for (const [frameId, world] of this.#worlds) if (isGone(world)) this.#worlds.delete(frameId);
    };
    const stops = [
      ...this.requests.watch(cdp, tab.id),
      cdp.on('Page.windowOpen', ({ url }) => this.#followsPopups && this.waitFor(this.#untilWindowShows(url))),
      cdp.on('Runtime.executionContextCreated', ({ context: { id, uniqueId, auxData } }) => {
        if (!auxData?.isDefault) return;
        this.#worlds.set(auxData.frameId, { cdp, id, uniqueId });
        this.#documentsMade++;
      }),
      cdp.on('Runtime.executionContextDestroyed', (gone) =>
        forget(({ uniqueId }) => uniqueId === gone.executionContextUniqueId),
      ),
      cdp.on('Runtime.executionContextsCleared', () => forget((world) => world.cdp === cdp)),
      cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
        const [frameId = ''] =
          [...this.#worlds].find(([, world]) => world.cdp === cdp && world.id === executionContextId) ?? [];
        const frame = tab.frames.get(frameId);
        if (name === CLOCKWORK_BINDING && frame) this.#hear(JSON.parse(payload), tab, frame);
      }),
    ];
    cdp.onClose(() => {
      this.#processes.delete(cdp);
      forget((world) => world.cdp === cdp);
    });
    const bound = cdp.send('Runtime.addBinding', { name: CLOCKWORK_BINDING });
    const clockwork = cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: this.#source });
    this.#processes.set(cdp, { scripts: { clockwork }, stops });
    return Promise.all([bound, clockwork, this.#setStart(cdp), ...setFreshBrowser(cdp, true)]);
  }

  /** A document needs the time before its first script, so the script that gives it is replaced whenever it moves. */
  async #setStart(cdp: CdpSession): Promise<void> {
    const { scripts = {} } = this.#processes.get(cdp) ?? {};
    const earlier = scripts.start;
    const source = `${CLOCKWORK}?.start(${JSON.stringify(this.#start)})`;
    scripts.start = cdp.send('Page.addScriptToEvaluateOnNewDocument', { source });
    const removed = earlier?.then((added) => cdp.send('Page.removeScriptToEvaluateOnNewDocument', added));
    await Promise.all([scripts.start, removed]).catch(ignoreGone);
  }
}

/** Every request must reach the gate, and pictures must not depend on the system's scroll bars. */
function setFreshBrowser(cdp: CdpSession, is: boolean): Promise<unknown>[] {
  return [
    cdp.send('Network.setCacheDisabled', { cacheDisabled: is }),
    cdp.send('Network.setBypassServiceWorker', { bypass: is }),
    cdp.send('Emulation.setScrollbarsHidden', { hidden: is }),
  ].map((sent) => sent.catch(ignoreGone));
}
