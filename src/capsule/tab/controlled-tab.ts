/** One tab whose time, randomness and sockets are held. A capture and a replay move it by the same calls. */
import { CdpError, type CdpSession, ignoreGone } from '../../browser/cdp.js';
import type { Frame } from '../../browser/frames.js';
import { loadPageScript } from '../../browser/page-scripts.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { Turn } from '../../browser/turn.js';
import { within } from '../../browser/waiting.js';
import { hasCode, TabwrightError } from '../../errors.js';
import {
  CLOCKWORK_BINDING,
  CLOCKWORK_KEY,
  type Clockwork,
  type ClockworkStart,
  type Notice,
  type SocketEvent,
} from '../../protocol/clockwork.js';
import { PendingRequests } from './pending-requests.js';

const QUIET_MS = 15_000;
const ANSWER_MS = 30_000;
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
  readonly turn: Turn;
  onNotice: ((notice: Notice, frame: Frame) => void) | undefined;
  readonly #start: ClockworkStart;
  readonly #firstDocument: number;
  readonly #source = loadPageScript('clockwork');
  readonly #processes = new Map<CdpSession, Process>();
  /** The page's own world in each frame. */
  readonly #worlds = new Map<string, { cdp: CdpSession; id: number; uniqueId: string }>();
  /** Work in Node that the page is waiting for, however long it takes. */
  readonly #awaited = new Set<Promise<unknown>>();
  #documentsMade = 0;

  constructor(
    readonly session: Session,
    readonly tab: Tab,
    start: Omit<ClockworkStart, 'visit'>,
  ) {
    this.#start = { ...start, visit: 0 };
    this.#firstDocument = tab.document;
    this.turn = new Turn(session, tab, session.closed);
  }

  /** The page's time, in epoch milliseconds. */
  get at(): number {
    return this.#start.at;
  }

  /** Whether a request from this process is another tab's, and so no part of the capsule. */
  isElsewhere(cdp: CdpSession): boolean {
    return this.session.tabs.some((tab) => tab !== this.tab && tab.processes.has(cdp));
  }

  /** Holds the clock until this has ended. It must not reject. */
  waitFor(work: Promise<unknown>): void {
    this.#awaited.add(work);
    void work.then(() => this.#awaited.delete(work));
  }

  async reseed(seed: number): Promise<void> {
    await Promise.all(this.tab.frames.all().map((frame) => this.#call(frame, 'reseed', seed)));
  }

  /** Holds each document that loads from now on. */
  async install(): Promise<void> {
    await this.tab.instrument((cdp) => this.#setUp(cdp));
  }

  /** Leaves later documents alone. With `release`, the present ones get real time back. */
  async uninstall({ release }: { release: boolean }): Promise<void> {
    await this.tab.instrument(undefined);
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
      cdp.send('Runtime.evaluate', { expression: `${CLOCKWORK}?.release()`, uniqueContextId: uniqueId }),
    );
    // A tab that has gone needs nothing undone, and one behind a dialog does it later.
    await within(this.tab.dialog ? 0 : 2000, Promise.allSettled([...undone, ...released]));
  }

  /** Moves the clock on, and says whether anything fell due. */
  async advance(at: number): Promise<boolean> {
    if (at <= this.at) return false;
    Object.assign(this.#start, { at, visit: this.tab.document - this.#firstDocument });
    const told = Promise.all([...this.#processes.keys()].map((cdp) => this.#setStart(cdp)));
    await within(ANSWER_MS, this.#unlessDialog(this.turn.guard(told)));
    const [frames, documentsMade] = [this.tab.frames.all(), this.#documentsMade];
    let ran = false;
    for (const frame of frames) {
      const ended = this.requests.ended;
      if (!(await this.#call(frame, 'advance', at)) && !this.tab.dialog) continue;
      ran = true;
      // The frame itself is quiet by now, and the next one takes its messages before its timers.
      if (this.isLoading || documentsMade !== this.#documentsMade || ended !== this.requests.ended) await this.quiet();
    }
    if (ran && frames.length > 1) await this.quiet();
    return ran;
  }

  async deliver(path: number[], socket: number, event: SocketEvent): Promise<void> {
    const frame = this.tab.frames.all().find((each) => String(pathOf(this.tab, each)) === String(path));
    if (frame) await this.#call(frame, 'deliver', socket, event);
  }

  /** Whether something is loading that the clock must wait for. */
  get isLoading(): boolean {
    return (
      this.#awaited.size + this.requests.moving().length > 0 ||
      this.tab.frames.all().some(({ navigation }) => navigation)
    );
  }

  /** Waits until nothing runs in any frame but for a timer or a parked request. A dialog ends the wait. */
  async quiet(draw = false): Promise<void> {
    let deadline = performance.now() + QUIET_MS;
    const left = (): number => deadline - performance.now();
    for (let drawing = draw; left() > 0 && !this.tab.dialog; ) {
      if (this.#awaited.size) {
        await Promise.all(this.#awaited);
        deadline = performance.now() + QUIET_MS;
      }
      for (const frame of this.tab.frames.all()) await this.#unlessDialog(this.turn.arrived(frame, left()));
      const [documentsMade, ended] = [this.#documentsMade, this.requests.ended];
      const stirred = await Promise.all(this.tab.frames.all().map((frame) => this.#call(frame, 'quiet', drawing)));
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

  #unlessDialog<Value>(work: Promise<Value>): Promise<Value | undefined> {
    return work.catch((error) => (hasCode(error, 'DIALOG_OPEN') ? undefined : ignoreGone(error)));
  }

  async #call<Method extends keyof Clockwork>(
    frame: Frame,
    method: Method,
    ...args: Parameters<Clockwork[Method]>
  ): Promise<unknown> {
    // A document is announced a little before its world, and one round trip brings the rest of the news.
    if (!this.#worlds.has(frame.id) && !frame.navigation)
      await within(ANSWER_MS, this.#unlessDialog(this.turn.sendTo(frame.cdp, 'Runtime.evaluate', { expression: '0' })));
    const world = this.#worlds.get(frame.id);
    if (!world) return undefined;
    const sent = this.turn.sendTo(world.cdp, 'Runtime.callFunctionOn', {
      functionDeclaration: `(...args) => ${CLOCKWORK}?.${method}(...args)`,
      arguments: args.map((value) => ({ value })),
      uniqueContextId: world.uniqueId,
      awaitPromise: true,
      returnByValue: true,
    });
    // A document that is replaced meanwhile has done something.
    const answered = sent.then(
      ({ result }) => ({ value: result.value }),
      (error) => (error instanceof CdpError || hasCode(error, 'DIALOG_OPEN') ? { value: true } : Promise.reject(error)),
    );
    const answer = await within(ANSWER_MS, answered);
    if (answer) return answer.value;
    throw new TabwrightError('TIMEOUT', `The page did not answer within ${ANSWER_MS} ms.`);
  }

  #setUp(cdp: CdpSession): Promise<unknown> {
    const forget = (isGone: (world: { cdp: CdpSession; uniqueId: string }) => boolean): void => {
      for (const [frameId, world] of this.#worlds) if (isGone(world)) this.#worlds.delete(frameId);
    };
    const stops = [
      ...this.requests.watch(cdp),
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
        const frame = this.tab.frames.get(frameId);
        if (name === CLOCKWORK_BINDING && frame) this.onNotice?.(JSON.parse(payload), frame);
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
