import type { PageEvent } from '../protocol/journal.js';
import { AGENT_WORLD, MUTATION_BINDING } from '../protocol/page.js';
import { shorten } from '../protocol/text.js';
import { CdpError, type CdpSession, ignoreGone } from './cdp.js';
import { ConsoleLog } from './console.js';
import { type Emulation, emulate } from './emulation.js';
import { Frames } from './frames.js';
import { Network } from './network/network.js';
import { PostedPages } from './network/posted-pages.js';
import type { RequestGate } from './network/request-gate.js';
import type { PageScripts } from './page-scripts.js';
import type { TabTarget } from './source.js';

/** Sets up one of a tab's processes. A script that it adds runs ahead of the tracker. */
export type Instrument = (cdp: CdpSession) => Promise<unknown>;

export interface TabHost {
  scripts: PageScripts;
  gate: RequestGate;
  instrumentFor(tab: Tab): Instrument | undefined;
  emulationFor(target: TabTarget): Emulation;
  nextRequestId(): string;
  emit(event: PageEvent & { tab: string }): void;
  /** Something that a call may be waiting for has changed. */
  onChange(): void;
}

export interface Dialog {
  type: string;
  message: string;
  defaultPrompt: string;
}

const JOURNALED_URL_CHARS = 8000;

/** Keeps the state of one tab in step with the browser's events. Calls act on it through a `TabCall`. */
export class Tab {
  readonly cdp: CdpSession;
  readonly frames: Frames;
  readonly network: Network;
  readonly console: ConsoleLog;
  readonly posted: PostedPages;
  /** The tab's own session, and those of its out-of-process frames. */
  readonly processes = new Set<CdpSession>();
  /** Resolves once the tab is set up and running, or has crashed. */
  readonly ready: Promise<void>;
  state: 'open' | 'crashed' | 'closed' = 'open';
  title = '';
  dialog: Dialog | undefined;
  /** The address of the frame that opened the last dialog. */
  dialogUrl = '';
  chooser: { frameId: string; backendNodeId: number } | undefined;
  /** A server's request for a password, until the next document is asked for. */
  challenge: { origin: string; wasAnswered: boolean; isDocument: boolean } | undefined;
  /** Counts the tab's documents. */
  document = 0;
  /** The last document in which a script had to be stopped. */
  stalledIn: number | undefined;
  /** Counts what the page asked to open elsewhere: windows, tabs and downloads. */
  openings = 0;
  /** When the page last opened a popup that the extension keeps from the agent. */
  popupWithheldAt = 0;
  /** Where the agent last saw the tab, and how many views of it the agent has had. */
  readonly told = { document: -1, url: '', views: 0 };
  readonly #trackers = new WeakMap<CdpSession, { identifier: string }>();
  #instrument: Instrument | undefined;

  constructor(
    readonly id: string,
    readonly target: TabTarget,
    private readonly host: TabHost,
  ) {
    const { cdp } = target;
    this.cdp = cdp;
    this.frames = new Frames(target.id, cdp, () => host.onChange());
    this.network = new Network(target.id, this.#emit, host.nextRequestId);
    this.console = new ConsoleLog(this.#emit);
    this.posted = new PostedPages(cdp, target.id);
    this.#instrument = host.instrumentFor(this);
    // A renderer that is killed during the set-up answers none of it.
    const crashed = new Promise<void>((resolve) => cdp.on('Inspector.targetCrashed', () => resolve()));
    this.ready = Promise.race([this.#setUp(cdp), crashed]);
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      this.document++;
      this.title = '';
      this.chooser = undefined;
      if (this.state === 'crashed') this.state = 'open';
      this.network.keepOnly(frame.loaderId);
      this.#noteAddress(this.url);
    });
    cdp.on('Page.navigatedWithinDocument', ({ frameId, url }) => frameId === target.id && this.#noteAddress(url));
    cdp.on('Page.javascriptDialogOpening', ({ type, message, url, defaultPrompt = '' }) => {
      this.dialogUrl = url;
      this.dialog = { type, message: shorten(message, 1000), defaultPrompt };
      this.#emit({ kind: 'dialog', type, message: this.dialog.message });
    });
    cdp.on('Page.javascriptDialogClosed', ({ result }) => {
      if (this.dialog?.type === 'beforeunload' && !result) this.frames.main.navigation = undefined;
      this.dialog = undefined;
      host.onChange();
    });
    cdp.on('Tabwright.popupWithheld', () => {
      this.popupWithheldAt = performance.now();
      host.onChange();
    });
    cdp.on('Inspector.targetCrashed', () => this.#end('crashed'));
    cdp.onClose(() => this.#end('closed'));
  }

  /** Whether frames come on time. A person's tab may be behind others, where one is long in coming. */
  get isDrawn(): boolean {
    return !this.target.borrowed;
  }

  get url(): string {
    return this.frames.main.url || this.target.url || 'about:blank';
  }

  /** Resolves to false if another call answered it first, or its page has gone. */
  async answerDialog(accept: boolean, promptText?: string): Promise<boolean> {
    try {
      await this.cdp.send('Page.handleJavaScriptDialog', { accept, promptText });
      return true;
    } catch (error) {
      if (error instanceof CdpError && !this.cdp.closed) return false;
      throw error;
    }
  }

  async emulate(emulation: Emulation): Promise<void> {
    await Promise.all([...this.processes].map((cdp) => emulate(cdp, emulation, cdp === this.cdp)));
  }

  /** Mutations are too many to journal always, so pages report them only while `stop` has not aborted. */
  async watchMutations(hear: (detail: string) => void, stop: AbortSignal): Promise<void> {
    const { cdp } = this;
    const name = MUTATION_BINDING;
    const unlisten = cdp.on('Runtime.bindingCalled', (call) => call.name === name && hear(call.payload));
    stop.addEventListener('abort', () => {
      unlisten();
      cdp.send('Runtime.removeBinding', { name }).catch(ignoreGone);
    });
    await cdp.send('Runtime.addBinding', { name, executionContextName: AGENT_WORLD }).catch(ignoreGone);
  }

  /** Sets up each of the tab's processes, now and later. */
  async instrument(setUp: Instrument | undefined): Promise<void> {
    await this.ready;
    this.#instrument = setUp;
    if (setUp) await Promise.all([...this.processes].map((cdp) => this.#addTracker(cdp).catch(ignoreGone)));
  }

  async #addTracker(cdp: CdpSession): Promise<void> {
    const earlier = this.#trackers.get(cdp);
    const [, , added] = await Promise.all([
      earlier && cdp.send('Page.removeScriptToEvaluateOnNewDocument', earlier),
      this.#instrument?.(cdp),
      cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: this.host.scripts.tracker }),
    ]);
    this.#trackers.set(cdp, added);
  }

  readonly #emit = (event: PageEvent): void => {
    if (event.kind === 'challenge') this.challenge = { ...event, isDocument: Boolean(this.frames.main.navigation) };
    if (event.kind === 'request' && event.resourceType === 'document') this.challenge = undefined;
    this.host.emit({ ...event, tab: this.id });
  };

  #noteAddress(url: string): void {
    this.#emit({ kind: 'navigation', url: shorten(url, JOURNALED_URL_CHARS) });
  }

  #end(state: 'crashed' | 'closed'): void {
    this.state = state;
    this.dialog = undefined;
    this.#emit({ kind: 'tab', change: state });
  }

  /** A worker's requests pass its page's gate, so only its script and its console are left to follow. */
  #setUpWorker(cdp: CdpSession): void {
    this.network.watchScriptOf(cdp);
    this.console.watch(cdp);
    Promise.all([cdp.send('Runtime.enable'), cdp.send('Runtime.runIfWaitingForDebugger')]).catch(ignoreGone);
  }

  /** All commands go out at once: they run in order, and a paused popup answers none until it is resumed. */
  async #setUp(cdp: CdpSession): Promise<void> {
    const { scripts, gate } = this.host;
    const isTop = cdp === this.target.cdp;
    this.processes.add(cdp);
    cdp.onClose(() => this.processes.delete(cdp));
    this.frames.watch(cdp);
    this.network.watch(cdp);
    this.console.watch(cdp);
    cdp.on('Page.windowOpen', () => this.openings++);
    cdp.on('Page.frameRequestedNavigation', ({ disposition }) => disposition !== 'currentTab' && this.openings++);
    cdp.on('Page.fileChooserOpened', ({ backendNodeId, frameId }) => {
      if (backendNodeId) this.chooser = { frameId, backendNodeId };
      this.#emit({ kind: 'chooser' });
    });
    cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = cdp.child(sessionId);
      if (targetInfo.type === 'worker') return this.#setUpWorker(child);
      this.frames.adopt(targetInfo.targetId, child, targetInfo.parentFrameId);
      void this.#setUp(child);
    });
    const commands = [
      gate.guard(cdp, this.#emit, this.target.id),
      cdp.send('Page.enable'),
      cdp.send('Page.getFrameTree').then(({ frameTree }) => this.frames.addTree(frameTree, cdp)),
      cdp.send('Runtime.enable'),
      cdp.send('Network.enable', { maxPostDataSize: 0 }),
      cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: scripts.agent, worldName: AGENT_WORLD }),
      this.#addTracker(cdp),
      cdp.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
      cdp.send('Page.setInterceptFileChooserDialog', { enabled: !this.target.borrowed }),
      emulate(cdp, this.host.emulationFor(this.target), isTop),
      cdp.send('Target.setAutoAttach', {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
        filter: [{ type: 'iframe' }, { type: 'worker' }],
      }),
      cdp.send('Runtime.runIfWaitingForDebugger'),
    ];
    await Promise.all(commands).catch(ignoreGone);
  }
}
