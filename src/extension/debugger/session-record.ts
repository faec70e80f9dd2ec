import type { Protocol } from 'devtools-protocol';
import type { Params } from '../tunnel/command-filter.js';

export type Event = [method: string, params: Params];

const SET_UP =
  /\.enable$|^Emulation\.|^Network\.emulate|\.(setInterceptFileChooserDialog|setInterceptDrags|setAutoAttach|addScriptToEvaluateOnNewDocument|startScreencast)$/;

/** What one CDP session has been set up with and has announced, so that a new one can take its place unnoticed. */
export class SessionRecord {
  /** The last command of each kind that lasts as long as a session. */
  readonly setUp = new Map<string, [method: string, params: Params]>();
  readonly #frames = new Map<string, Protocol.Page.Frame>();
  readonly #contexts = new Map<string, Protocol.Runtime.ExecutionContextDescription>();
  /** The contexts that the new session has yet to announce. */
  #unconfirmed = new Set<string>();
  readonly #navigating = new Set<string>();
  #hasDialog = false;
  #lastLoggedAt = 0;
  /** `Runtime.enable` sends the whole console again. */
  #replayedUpTo = 0;

  /** Whether a context is an isolated world, where the page cannot see what we keep. */
  isIsolated(uniqueId: unknown): boolean {
    return this.#contexts.get(String(uniqueId))?.auxData?.isDefault === false;
  }

  noteResult(method: string, result: unknown): void {
    if (method !== 'Page.getFrameTree') return;
    for (const frame of framesOf((result as Protocol.Page.GetFrameTreeResponse).frameTree))
      this.#frames.set(frame.id, frame);
  }

  noteSetUp(method: string, params: Params): void {
    if (SET_UP.test(method)) this.setUp.set(`${method} ${params.worldName}`, [method, params]);
  }

  /** Returns whether the event is news, rather than a new session's repeat of an old one. */
  noteEvent(method: string, params: Params): boolean {
    const frameId = String(params.frameId);
    switch (method) {
      case 'Runtime.executionContextCreated': {
        const context = params.context as Protocol.Runtime.ExecutionContextDescription;
        this.#contexts.set(context.uniqueId, context);
        return !this.#unconfirmed.delete(context.uniqueId);
      }
      case 'Runtime.executionContextDestroyed':
        this.#contexts.delete(String(params.executionContextUniqueId));
        break;
      case 'Runtime.executionContextsCleared':
        this.#contexts.clear();
        this.#unconfirmed.clear();
        break;
      case 'Runtime.consoleAPICalled':
      case 'Runtime.exceptionThrown':
        this.#lastLoggedAt = Math.max(this.#lastLoggedAt, Number(params.timestamp));
        return Number(params.timestamp) > this.#replayedUpTo;
      case 'Page.frameNavigated': {
        const frame = params.frame as Protocol.Page.Frame;
        this.#frames.set(frame.id, frame);
        this.#navigating.delete(frame.id);
        break;
      }
      case 'Page.navigatedWithinDocument': {
        const frame = this.#frames.get(frameId);
        if (frame) this.#frames.set(frameId, { ...frame, url: String(params.url), urlFragment: '' });
        this.#navigating.delete(frameId);
        break;
      }
      case 'Page.frameAttached':
        if (!this.#frames.has(frameId)) this.#frames.set(frameId, { id: frameId } as Protocol.Page.Frame);
        break;
      case 'Page.frameDetached':
        this.#frames.delete(frameId);
        break;
      case 'Page.frameStartedNavigating':
        this.#navigating.add(frameId);
        break;
      case 'Page.frameStoppedLoading':
        this.#navigating.delete(frameId);
        break;
      case 'Page.javascriptDialogOpening':
      case 'Page.javascriptDialogClosed':
        this.#hasDialog = method === 'Page.javascriptDialogOpening';
    }
    return true;
  }

  /** Call before a new session is set up. */
  expectRepeats(): void {
    this.#unconfirmed = new Set(this.#contexts.keys());
    this.#replayedUpTo = this.#lastLoggedAt;
  }

  /** The events that lead from the frames as last announced to this tree. */
  missedBefore(tree: Protocol.Page.FrameTree): Event[] {
    const now = framesOf(tree);
    const gone = [...this.#frames.keys()].filter((id) => !now.some((frame) => frame.id === id));
    const events = gone.map((frameId): Event => ['Page.frameDetached', { frameId, reason: 'remove' }]);
    // A page with a dialog open would not have given its tree.
    if (this.#hasDialog) events.push(['Page.javascriptDialogClosed', { result: false, userInput: '' }]);
    for (const frame of now) {
      const known = this.#frames.get(frame.id);
      const url = addressOf(frame);
      if (known?.loaderId !== frame.loaderId) events.push(['Page.frameNavigated', { frame, type: 'Navigation' }]);
      else if (addressOf(known) !== url) events.push(['Page.navigatedWithinDocument', { frameId: frame.id, url }]);
      else if (this.#navigating.has(frame.id)) events.push(['Page.frameStoppedLoading', { frameId: frame.id }]);
    }
    return events;
  }

  /** Call once the new session is set up: the ends of the contexts that it did not announce. */
  missedContextEnds(): Event[] {
    const ended = [...this.#unconfirmed];
    this.#unconfirmed.clear();
    return ended.map((executionContextUniqueId) => ['Runtime.executionContextDestroyed', { executionContextUniqueId }]);
  }
}

function addressOf({ url, urlFragment = '' }: Protocol.Page.Frame): string {
  return url + urlFragment;
}

function framesOf({ frame, childFrames = [] }: Protocol.Page.FrameTree): Protocol.Page.Frame[] {
  return [frame, ...childFrames.flatMap(framesOf)];
}
