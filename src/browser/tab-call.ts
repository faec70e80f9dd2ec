import { setMaxListeners } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import { pause, within } from '../async/waiting.js';
import { TabwrightError } from '../errors.js';
import type { Checked, Locator, Reading } from '../protocol/locator.js';
import { AGENT_GLOBAL, AGENT_WORLD, type PageAnswer, type PageApi, type PageCall } from '../protocol/page.js';
import { quote } from '../protocol/text.js';
import type { PersonApi } from '../protocol/viewer.js';
import { CdpError, type CdpSession, type Commands, ignoreGone } from './cdp.js';
import { type ActionClock, REAL_TIME } from './clock-driver.js';
import { describeException } from './console.js';
import type { Frame } from './frames.js';
import type { Session } from './session.js';
import type { Tab } from './tab.js';

type Answer<Method extends keyof PageApi> = Awaited<ReturnType<PageApi[Method]>>;

/** The document that a call was sent to was replaced before it answered. */
export class DocumentGone extends TabwrightError {
  constructor() {
    super('STALE_REF', 'The page changed during the call, so what it aimed at is stale.', 'Take a new snapshot.');
  }
}

/** A navigation that was asked for but has not started by then was cancelled, or is no navigation (`mailto:`). */
const START_PATIENCE_MS = 500;
const WORLD_PATIENCE_MS = 100;

/**
 * One call's use of a tab. Nothing sent through it can hang or outlive the call: every wait ends when the call is
 * aborted, the tab dies or a dialog opens, and nothing more is sent after that.
 */
export class TabCall {
  readonly startedAt = performance.now();
  /** When the call's time is up, on the clock of `startedAt`. */
  endsAt = Infinity;
  readonly seq: number;
  readonly openings: number;
  /** Whether input has gone to the page, after which a failure leaves the outcome uncertain. */
  acted = false;
  /** The label of the first element that the call found to act on. */
  target: string | undefined;
  /** Durable forms of the selectors used, while the session is being recorded. */
  readonly locators = new Map<string, Locator>();
  /** What the page took each selector for that it was asked about. */
  readonly readings = new Map<string, Reading>();
  /** The document of the element that was located last. */
  located: { frame: Frame; world: Frame['world'] } | undefined;
  /** What the call checks of the elements that it finds. */
  checks: Checked | undefined;

  constructor(
    readonly session: Session,
    readonly tab: Tab,
    readonly signal: AbortSignal,
    readonly clock: ActionClock = REAL_TIME,
  ) {
    // Each frame that is being asked listens.
    setMaxListeners(0, signal);
    this.seq = session.journal.seq;
    this.openings = tab.openings;
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...params: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    return this.sendTo(this.tab.cdp, method, ...params);
  }

  async sendTo<Method extends keyof Commands>(
    cdp: CdpSession,
    method: Method,
    ...params: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    this.#throwIfObstructed();
    this.acted ||= method.startsWith('Input.');
    return this.guard(cdp.send(method, ...params));
  }

  guard<Value>(work: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        const obstacle = this.#obstacle();
        if (!obstacle) return;
        stop();
        reject(obstacle);
      };
      const unwatch = this.session.changes.watch(check);
      const stop = (): void => {
        unwatch();
        this.signal.removeEventListener('abort', check);
      };
      this.signal.addEventListener('abort', check);
      work.then(resolve, (error) => reject(this.#obstacle() ?? error)).finally(stop);
      check();
    });
  }

  /** Waits for a state of the session's tabs, and says whether it came in time. */
  async until(holds: () => boolean, ms?: number): Promise<boolean> {
    if (holds()) return true;
    const isOver = (): boolean => {
      this.#throwIfObstructed();
      return holds();
    };
    return this.session.changes.until(isOver, ms, this.signal);
  }

  /** Waits until a frame is not between documents. */
  async arrived(frame: Frame, ms?: number): Promise<void> {
    if (!(await this.until(() => frame.navigation !== 'requested', START_PATIENCE_MS))) frame.navigation = undefined;
    await this.until(() => !frame.navigation || !this.tab.frames.get(frame.id), ms);
  }

  /** Calls the agent inside a frame's document. */
  async call<Method extends keyof PageApi>(
    frame: Frame,
    method: Method,
    ...args: Parameters<PageApi[Method]>
  ): Promise<Answer<Method>> {
    if (!frame.world) await this.#install(frame);
    this.acted ||= method === 'scroll';
    const { session, tab } = this;
    const request: PageCall = { method, args, nextRef: session.nextRef, turn: tab.told.views };
    const result = await this.#run(frame, `(request) => ${AGENT_GLOBAL}.call(request)`, [{ value: request }], true);
    const answer = result.value as PageAnswer;
    frame.noteRefs(request.nextRef, answer.nextRef);
    session.nextRef = Math.max(session.nextRef, answer.nextRef);
    if (!frame.parent) tab.title = answer.title;
    for (const prompt of answer.prompts) session.journal.add({ kind: 'prompt', ...prompt, tab: tab.id });
    if ('value' in answer || !('refusal' in answer)) return (answer as { value?: unknown }).value as Answer<Method>;
    throw new TabwrightError(answer.refusal.code, answer.refusal.reason, answer.refusal.hint);
  }

  /** Like `call`, for a method that gives out no ref and changes nothing that the agent is told. */
  async peek<Method extends 'refBoxes' | 'boxesThrough' | 'password' | 'refuseKeys' | 'dropdown' | keyof PersonApi>(
    frame: Frame,
    method: Method,
    ...args: Parameters<PageApi[Method]>
  ): Promise<Answer<Method>> {
    const source = `(request) => ${AGENT_GLOBAL}.invoke(request)`;
    return (await this.#run(frame, source, [{ value: { method, args } }], true)).value;
  }

  /** Like `call`, for a method that returns elements. The handle lasts as long as the document. */
  async handle(frame: Frame, method: 'target' | 'fileInput' | 'takeSuspects'): Promise<string | undefined> {
    const source = `(request) => ${AGENT_GLOBAL}.invoke(request)`;
    return (await this.#run(frame, source, [{ value: { method, args: [] } }], false)).objectId;
  }

  /** Hands the agent a node that only the browser can name. */
  async adopt(
    frame: Frame,
    method: 'adoptFrame' | 'adoptRoot',
    backendNodeId: number,
    frameId?: string,
  ): Promise<void> {
    if (!frame.world) await this.#install(frame);
    const { object } = await this.sendTo(frame.cdp, 'DOM.resolveNode', {
      backendNodeId,
      executionContextId: frame.world?.id,
    });
    const objectId = object.objectId ?? '';
    await this.#run(
      frame,
      `(node, id) => ${AGENT_GLOBAL}.dom.${method}(node, id)`,
      [{ objectId }, { value: frameId }],
      true,
    );
    frame.cdp.send('Runtime.releaseObject', { objectId }).catch(ignoreGone);
  }

  async #run(
    frame: Frame,
    source: string,
    args: Protocol.Runtime.CallArgument[],
    returnByValue: boolean,
    mayBeEmpty = true,
  ): Promise<Protocol.Runtime.RemoteObject> {
    const { id: contextId, uniqueId: uniqueContextId } = frame.world ?? {};
    if (!uniqueContextId) throw new DocumentGone();
    const { result, exceptionDetails } = await this.sendTo(frame.cdp, 'Runtime.callFunctionOn', {
      functionDeclaration: source,
      arguments: args,
      uniqueContextId,
      returnByValue,
      awaitPromise: true,
    }).catch((error) => {
      if (!(error instanceof CdpError)) throw error;
      if (frame.world?.uniqueId === uniqueContextId && /not found|Cannot find/.test(error.message))
        frame.world = undefined;
      throw new DocumentGone();
    });
    if (!exceptionDetails) return result;
    // A tab that navigated between two attachments has our world again, but nothing has run in it.
    if (mayBeEmpty && contextId && describeException(exceptionDetails).includes(`${AGENT_GLOBAL} is not defined`)) {
      await this.sendTo(frame.cdp, 'Runtime.evaluate', { expression: this.session.scripts.agent, contextId }).catch(
        (error) => Promise.reject(error instanceof CdpError ? new DocumentGone() : error),
      );
      return this.#run(frame, source, args, returnByValue, false);
    }
    throw new TabwrightError('INTERNAL', `The page could not be read: ${describeException(exceptionDetails)}`);
  }

  /** For a document that was there before we attached. */
  async #install(frame: Frame): Promise<void> {
    await this.guard(this.tab.ready);
    if (await this.until(() => frame.world !== undefined, frame.scripted ? WORLD_PATIENCE_MS : 0)) return;
    try {
      const world = await this.sendTo(frame.cdp, 'Page.createIsolatedWorld', {
        frameId: frame.id,
        worldName: AGENT_WORLD,
      });
      await this.sendTo(frame.cdp, 'Runtime.evaluate', {
        expression: this.session.scripts.agent,
        contextId: world.executionContextId,
      });
    } catch (error) {
      throw error instanceof CdpError ? new DocumentGone() : error;
    }
  }

  #throwIfObstructed(): void {
    const obstacle = this.#obstacle();
    if (obstacle) throw obstacle;
  }

  #obstacle(): unknown {
    const { state, dialog, cdp, id } = this.tab;
    if (this.signal.aborted) return this.signal.reason;
    if (cdp.withdrawal) return cdp.withdrawal;
    if (cdp.connection.root.closed) return cdp.connection.loss();
    if (state === 'crashed') return new TabwrightError('CRASHED', 'The tab crashed.', 'Navigate to start again.');
    if (state === 'closed')
      return new TabwrightError('NO_TAB', `The tab ${id} has closed.`, 'List the tabs, or navigate.');
    if (!dialog) return undefined;
    return new TabwrightError(
      'DIALOG_OPEN',
      `A dialog (${dialog.type}) is open: ${quote(dialog.message)}.`,
      'Answer it with browser_dialog, or close the tab.',
    );
  }
}

const PROBE_MS = 1000;
/** A timer that started an endless loop may start another. */
const RELAPSE_MS = 250;

/** Stops a load that never ends or a script that never returns. Resolves to whether the tab answers afterwards. */
export async function recoverHungTab(tab: Tab): Promise<boolean> {
  if (tab.state !== 'open' || tab.dialog) return tab.state === 'open';
  const { cdp } = tab;
  const answers = async (): Promise<boolean> =>
    Boolean(
      await within(
        PROBE_MS,
        cdp.send('Runtime.getIsolateId').catch(() => true),
      ),
    );
  if (tab.frames.main.navigation) await within(PROBE_MS, cdp.send('Page.stopLoading').catch(ignoreGone));
  if (!(await answers())) {
    tab.stalledIn = tab.document;
    cdp.send('Runtime.terminateExecution').catch(ignoreGone);
  }
  if (tab.stalledIn !== tab.document) return true;
  await pause(RELAPSE_MS);
  return answers();
}
