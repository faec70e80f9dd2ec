/** Tells what the library's caller does to the page, in the engine's actions. */
import type { Protocol } from 'devtools-protocol';
import { type CdpSession, ignoreGone } from '../../browser/cdp.js';
import { loadPageScript } from '../../browser/page-scripts.js';
import {
  RECORDER_BINDING,
  RECORDER_WORLD,
  type RecordedInput,
  type RecorderMessage,
} from '../../protocol/capsule/input-recorder.js';
import type { ActEntry } from '../file/format.js';

export type CallerAct = Omit<RecordedInput, 'action'> & { action: ActEntry['action']; at?: number | undefined };

/** Stands for the address of a move through history, which a page asks for without naming one. */
const TRAVERSAL = 'traversal';

export class CallerWatcher {
  /** May return what takes the act back. */
  onAct: ((act: CallerAct) => (() => void) | undefined) | undefined;
  onUnsupported: ((what: string) => void) | undefined;
  readonly #scripts = { recorder: loadPageScript('input-recorder'), bridge: loadPageScript('input-recorder-bridge') };
  /** Where the last input was given. A document knows only its own. */
  #lastWorld: string | undefined;
  #history: Protocol.Page.GetNavigationHistoryResponse | undefined;
  /** Where the page itself has asked to go. */
  #asked: string | undefined;
  /** The navigation under way, if it was put down to the caller. */
  #going: { to: string; retract: (() => void) | undefined } | undefined;

  /** Make it before the tab, so that its scripts reach a new frame before the tab lets that run. */
  constructor(cdp: CdpSession, mainFrameId: string) {
    this.#watchInput(cdp);
    const arrive = (frameId: string): void => {
      if (frameId !== mainFrameId) return;
      this.#going = undefined;
      cdp.send('Page.getNavigationHistory').then((history) => {
        this.#history = history;
      }, ignoreGone);
    };
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === mainFrameId) this.#asked = undefined;
      arrive(frame.id);
    });
    cdp.on('Page.navigatedWithinDocument', ({ frameId }) => arrive(frameId));
    cdp.on('Page.frameStoppedLoading', ({ frameId }) => arrive(frameId));
    cdp.on('Page.frameRequestedNavigation', ({ frameId, url, disposition }) => {
      if (frameId === mainFrameId && disposition === 'currentTab') this.#pageAsked(url);
    });
    cdp.on('Page.frameStartedNavigating', (event) => event.frameId === mainFrameId && this.#started(event));
  }

  #watchInput(cdp: CdpSession): void {
    const { recorder, bridge } = this.#scripts;
    cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      if (targetInfo.type === 'iframe') this.#watchInput(cdp.child(sessionId));
    });
    cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
      if (name === RECORDER_BINDING) this.#hear(JSON.parse(payload), `${cdp.id} ${executionContextId}`);
    });
    Promise.all([
      cdp.send('Runtime.addBinding', { name: RECORDER_BINDING, executionContextName: RECORDER_WORLD }),
      cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: recorder, worldName: RECORDER_WORLD }),
      cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: bridge }),
    ]).catch(ignoreGone);
  }

  #hear(message: RecorderMessage, world: string): void {
    if (message.kind === 'input') {
      this.onAct?.({ ...message, replaces: message.replaces === true && world === this.#lastWorld });
      this.#lastWorld = world;
    }
    if (message.kind === 'traversal') this.#pageAsked(TRAVERSAL);
    if (message.kind === 'unsupported') this.onUnsupported?.(message.what);
  }

  /** The page's request and the browser's start come from two processes, in either order. */
  #pageAsked(to: string): void {
    if (this.#going?.to === to) this.#going.retract?.();
    else this.#asked = to;
    this.#going = undefined;
  }

  #started({ url, navigationType }: Protocol.Page.FrameStartedNavigatingEvent): void {
    const isTraversal = /^(history|restore)/.test(navigationType);
    const isReload = navigationType.startsWith('reload');
    const to = isTraversal ? TRAVERSAL : url;
    // `history.go(0)` reloads.
    const isPages = this.#asked === to || (isReload && this.#asked === TRAVERSAL);
    this.#asked = undefined;
    if (isPages) return;
    const { entries = [], currentIndex = 0 } = this.#history ?? {};
    const direction = entries[currentIndex - 1]?.url === url ? 'back' : 'forward';
    const act: CallerAct = isTraversal
      ? { action: `browser_go_${direction}`, input: {} }
      : isReload
        ? { action: 'browser_reload', input: {} }
        : { action: 'browser_navigate', input: { url } };
    this.#lastWorld = undefined;
    this.#going = { to, retract: this.onAct?.(act) };
  }
}
