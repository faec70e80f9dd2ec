import type { Protocol } from 'devtools-protocol';
import { within } from '../../async/waiting.js';
import type { TabGuards } from '../guard/tab-guards.js';
import type { Params } from '../tunnel/command-filter.js';
import { attachDebugger, detachDebugger, explained, ForeignFrame, isForeignFrameError } from './attach.js';
import { afterDetach, runningOnce } from './cut-short.js';
import { SessionRecord } from './session-record.js';

export interface AttachmentHost {
  /** The tab's own session has no id. */
  onEvent(sessionId: string | undefined, method: string, params: Params): void;
  /** The tab cannot be attached to again. */
  onLost(why: Error): void;
}

/** A session as its users know it. */
interface Session {
  id: string | undefined;
  /** Chrome's id for it, which changes with each attachment. */
  currentId: string | undefined;
  isAttached: boolean;
  target?: Protocol.Target.TargetInfo;
  parent?: Session;
  record: SessionRecord;
}

/** For this long after a command, the agent counts as at work in the tab. */
const AT_WORK_MS = 1000;
/** The page reports an input event a little after the command that made it has been answered. */
const INPUT_ECHO_MS = 300;
const POLL_MS = 250;
/** A frame from another site can hang by itself. */
const FRAME_PATIENCE_MS = 2000;
const MAX_SENDS = 8;
const CUT_SHORT = /Detached while handling/;

function isInterruption(error: unknown): boolean {
  const { message } = error as Error;
  return CUT_SHORT.test(message) || /Debugger is not attached/.test(message) || isForeignFrameError(error);
}

/**
 * The debugger's hold on one tab. Chrome ends it whenever another extension adds a frame. This attaches again, sets the
 * new sessions up as the old ones were, and announces what changed meanwhile, so that ids, refs and calls carry on.
 * The other extension's frames are parked only when the agent needs the tab, and return when the person uses it.
 */
export class Attachment {
  readonly #top: Session = { id: undefined, currentId: undefined, isAttached: true, record: new SessionRecord() };
  readonly #sessions = new Set([this.#top]);
  /** The extensions whose frames have been parked in this tab. */
  readonly #extensionIds = new Set<string>();
  #isClosed = false;
  #mayBeAttached = false;
  #recovery: Promise<void> | undefined;
  #restoring: Promise<unknown>[] = [];
  /** Counts the times that Chrome has detached. */
  #detaches = 0;
  readonly #commands = { running: 0, endedAt: 0 };
  readonly #inputs = { running: 0, endedAt: 0 };
  #poll: ReturnType<typeof setTimeout> | undefined;
  #unparking: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly tabId: number,
    private readonly guards: TabGuards,
    private readonly host: AttachmentHost,
  ) {
    guards.onInput = () => {
      if (!this.#inputs.running && Date.now() - this.#inputs.endedAt > INPUT_ECHO_MS) this.giveFramesBack();
    };
  }

  async open(): Promise<void> {
    await attachDebugger(this.tabId, () => this.guards.park());
    this.#mayBeAttached = true;
  }

  /** Ends all attempts to attach again. */
  stop(): void {
    this.#isClosed = true;
    clearTimeout(this.#poll);
    clearTimeout(this.#unparking);
  }

  async close(): Promise<void> {
    this.stop();
    // Left attached, the debugger would hold the person's requests and dialogs with nobody to answer.
    await detachDebugger(this.tabId, this.#mayBeAttached ? () => this.guards.park() : undefined);
    this.guards.close();
  }

  /** Puts back other extensions' frames, as soon as the agent pauses. */
  giveFramesBack(): void {
    clearTimeout(this.#unparking);
    if (this.#isAtWork) this.#unparking = setTimeout(() => this.giveFramesBack(), POLL_MS);
    else this.guards.unpark();
  }

  async send(sessionId: string | undefined, method: string, params: Params = {}): Promise<unknown> {
    const counters = method.startsWith('Input.') ? [this.#commands, this.#inputs] : [this.#commands];
    for (const counter of counters) counter.running++;
    try {
      return await this.#send(sessionId, method, params);
    } finally {
      for (const counter of counters) Object.assign(counter, { running: counter.running - 1, endedAt: Date.now() });
    }
  }

  event(currentId: string | undefined, method: string, params: Params): void {
    const session = this.#byCurrentId(currentId);
    if (!session) return;
    if (method === 'Target.attachedToTarget') this.#childAttached(session, params);
    else if (method === 'Target.detachedFromTarget') void this.#childDetached(String(params.sessionId));
    else this.#announce(session, method, params);
  }

  /** Chrome has detached, or is closing the tab. */
  detached(): void {
    this.#mayBeAttached = false;
    this.#interrupted();
  }

  #interrupted(): void {
    this.#detaches++;
    for (const session of this.#sessions) session.isAttached = false;
    this.#tryAgain();
  }

  get #isAtWork(): boolean {
    return this.#commands.running > 0 || Date.now() - this.#commands.endedAt < AT_WORK_MS;
  }

  async #send(sessionId: string | undefined, method: string, given: Params): Promise<unknown> {
    const session = [...this.#sessions].find(({ id }) => id === sessionId);
    if (!session) throw new Error('The frame has closed.');
    const isOurs = session.record.isIsolated(given.uniqueContextId);
    const params = isOurs && method === 'Runtime.callFunctionOn' ? runningOnce(given) : given;
    for (let sends = 0; sends < MAX_SENDS; sends++) {
      if (this.#recovery || !this.#top.isAttached) await this.#recovered();
      if (this.#isClosed || !this.#sessions.has(session)) throw new Error('The tab or frame has closed.');
      const detaches = this.#detaches;
      try {
        const result = await this.#command(session, method, params);
        session.record.noteSetUp(method, params);
        session.record.noteResult(method, result);
        return result;
      } catch (error) {
        const wasCutShort = CUT_SHORT.test((error as Error).message);
        if (!isInterruption(error)) throw explained(error as Error);
        // The error may come ahead of the event, and for a frame that is still arriving there may be no event.
        if (detaches === this.#detaches) this.#interrupted();
        const next = wasCutShort ? afterDetach(method, isOurs) : 'repeat';
        if (next === 'repeat') continue;
        await this.#recovered();
        if (next === 'done') return {};
        throw next;
      }
    }
    throw new ForeignFrame([]);
  }

  #command({ currentId }: Session, method: string, params: Params = {}): Promise<unknown> {
    return chrome.debugger.sendCommand({ tabId: this.tabId, sessionId: currentId }, method, params);
  }

  /** While the agent is idle, this only waits for the frame to go by itself. */
  #tryAgain(): void {
    clearTimeout(this.#poll);
    if (this.#isClosed || this.#top.isAttached) return;
    const later = (): void => {
      clearTimeout(this.#poll);
      this.#poll = setTimeout(() => this.#tryAgain(), POLL_MS);
    };
    this.#recover().then(later, later);
  }

  async #recovered(): Promise<void> {
    // An attempt that began while the agent was idle parked nothing, so its failure says nothing.
    await this.#recovery?.catch(() => undefined);
    for (let attempt = 0; attempt < MAX_SENDS && !this.#top.isAttached && !this.#isClosed; attempt++)
      await this.#recover();
  }

  #recover(): Promise<void> {
    this.#recovery ??= this.#reattach().finally(() => {
      this.#recovery = undefined;
    });
    return this.#recovery;
  }

  async #reattach(): Promise<void> {
    const { tabId } = this;
    let extensionIds: string[];
    try {
      extensionIds = await attachDebugger(tabId, this.#isAtWork ? () => this.guards.park() : undefined);
    } catch (error) {
      if (!(error instanceof ForeignFrame) && !this.#isClosed) this.host.onLost(error as Error);
      throw error;
    }
    this.#mayBeAttached = true;
    if (this.#isClosed) return detachDebugger(tabId);
    for (const id of extensionIds) this.#extensionIds.add(id);
    const detaches = this.#detaches;
    this.#top.isAttached = true;
    this.#restoring = [];
    const isRestored = await this.#restore(this.#top);
    // The list grows as frames within frames are announced.
    for (const restoring of this.#restoring) await restoring;
    if (!isRestored) this.#top.isAttached = false;
    if (!isRestored || detaches !== this.#detaches) return;
    for (const session of this.#sessions) if (!session.isAttached) this.#forget(session, true);
    this.host.onEvent(undefined, 'Tabwright.reattached', { extensionIds: [...this.#extensionIds] });
  }

  /** Resolves to whether the session lasted until it was set up. */
  async #restore(session: Session): Promise<boolean> {
    const { record } = session;
    record.expectRepeats();
    const readTree = async (): Promise<void> => {
      const { frameTree } = (await this.#command(session, 'Page.getFrameTree')) as Protocol.Page.GetFrameTreeResponse;
      for (const event of record.missedBefore(frameTree)) this.#announce(session, ...event);
    };
    const replay = (commands: [string, Params][]): Promise<unknown> =>
      Promise.all(commands.map((command) => this.#command(session, ...command)));
    const setUp = [...record.setUp.values()];
    const isEarly = ([method]: [string, Params]): boolean => /^(Page|Fetch|Network)\.enable$|^Emulation/.test(method);
    try {
      // A frame must be known before its contexts are announced.
      await Promise.all([replay(setUp.filter(isEarly)), session.target?.type !== 'worker' && readTree()]);
      await replay(setUp.filter((command) => !isEarly(command)));
    } catch {
      // Chrome has detached again, or the frame has gone.
      return false;
    }
    for (const event of record.missedContextEnds()) this.#announce(session, ...event);
    return true;
  }

  #childAttached(parent: Session, params: Params): void {
    const { sessionId, targetInfo: target } = params as unknown as Protocol.Target.AttachedToTargetEvent;
    const known = [...this.#sessions].find((each) => !each.isAttached && each.target?.targetId === target.targetId);
    if (known && this.#recovery) {
      Object.assign(known, { currentId: sessionId, isAttached: true });
      this.#restoring.push(within(FRAME_PATIENCE_MS, this.#restore(known)));
      return;
    }
    this.#forget(known);
    const record = new SessionRecord();
    this.#sessions.add({ id: sessionId, currentId: sessionId, isAttached: true, target, parent, record });
    this.host.onEvent(parent.id, 'Target.attachedToTarget', params);
  }

  /** As Chrome detaches from a tab it first ends its frames' sessions, so an end counts only if the tab still answers. */
  async #childDetached(currentId: string): Promise<void> {
    const session = this.#byCurrentId(currentId);
    if (!session?.isAttached) return;
    session.isAttached = false;
    const detaches = this.#detaches;
    const isCutOff = await this.#command(this.#top, 'Page.getNavigationHistory').then(() => false, isInterruption);
    if (detaches !== this.#detaches) return;
    if (isCutOff) this.#interrupted();
    else this.#forget(session);
  }

  #forget(session: Session | undefined, wentUnseen = false): void {
    if (!session?.parent || !this.#sessions.delete(session)) return;
    for (const child of this.#sessions) if (child.parent === session) this.#forget(child);
    const { id, parent, target } = session;
    this.host.onEvent(parent.id, 'Target.detachedFromTarget', { sessionId: id });
    if (wentUnseen && target?.type === 'iframe')
      this.#announce(parent, 'Page.frameDetached', { frameId: target.targetId, reason: 'remove' });
  }

  #announce(session: Session, method: string, params: Params): void {
    if (session.record.noteEvent(method, params)) this.host.onEvent(session.id, method, params);
  }

  #byCurrentId(currentId: string | undefined): Session | undefined {
    return [...this.#sessions].find((session) => session.currentId === currentId);
  }
}
