import { setMaxListeners } from 'node:events';
import { SerialQueue } from '../async/queue.js';
import { abortable, ChangeNotifier } from '../async/waiting.js';
import type { Config } from '../config.js';
import { TabwrightError } from '../errors.js';
import type { Policy } from '../policy/policy.js';
import { RateLimit } from '../policy/rate-limit.js';
import { Redactor } from '../policy/redactor.js';
import type { PageEvent } from '../protocol/journal.js';
import { ignoreGone } from './cdp.js';
import type { ClockDriver } from './clock-driver.js';
import type { Emulation } from './emulation.js';
import { Journal } from './journal.js';
import { finishDownload } from './network/downloads.js';
import { RequestGate } from './network/request-gate.js';
import type { PageScripts } from './page-scripts.js';
import { ControlLock } from './person/control-lock.js';
import { dismissingPrompts } from './prompts.js';
import type { Context, ContextHost, OtherTab, Source, TabTarget } from './source.js';
import { type Instrument, Tab } from './tab.js';

export interface SessionParts {
  id: string;
  config: Config;
  policy: Policy;
  source: Source;
  scripts: PageScripts;
}

/** Where a person can watch a session and take it over. */
export interface SessionViewer {
  url?: string;
  /** Whether it has only just been started, so that nobody knows its address. */
  isNew?: boolean;
  /** Opens it in the person's own browser. Resolves to false if that is known to have failed. */
  open?(): Promise<boolean>;
}

/** Names a piece of state that a feature keeps for each session. */
export type Slot<State> = (session: Session) => State;

const MAX_WAITING_CALLS = 100;
const MAX_TABS = 50;

/** One agent's tabs, journal and refs. Its calls run in order. */
export class Session {
  readonly id: string;
  readonly config: Config;
  readonly policy: Policy;
  readonly scripts: PageScripts;
  readonly redactor: Redactor = new Redactor(() => `${this.config.dataDir}\n${this.journal.shownText()}`);
  readonly journal = new Journal(this.redactor);
  readonly control = new ControlLock((change) => {
    // A request of the person's that ends later would still be journaled, with its URL.
    if (change.holder === 'agent') for (const tab of this.tabs) tab.network.forget();
    this.journal.add({ kind: 'control', ...change });
    this.changes.notify();
  });
  readonly navigations: RateLimit;
  readonly gate: RequestGate;
  /** Oldest first. */
  readonly tabs: Tab[] = [];
  emulation: Emulation = {};
  nextRef = 1;
  /** The callers' own calls that are running or queued. */
  calls = 0;
  downloading = 0;
  tabsOpened = 0;
  /** How many recorders want a durable locator for each element that an action uses. */
  locating = 0;
  /** Set while a capture or a replay runs the page's clock. */
  clockDriver: ClockDriver | undefined;
  /** Gives what sets up a popup's processes before its page runs, while a capture or a replay follows popups. */
  instrumentPopup: ((popup: Tab) => Instrument | undefined) | undefined;
  onProgress: ((line: string) => void) | undefined;
  /** Finds or starts the session's viewer, if its face has one. */
  viewer: (() => Promise<SessionViewer>) | undefined;
  readonly source: Source;
  /** Announces that the state of a tab may have changed. */
  readonly changes = new ChangeNotifier();
  readonly #queue = new SerialQueue();
  readonly #closing = new AbortController();
  readonly #slots = new Map<Slot<unknown>, unknown>();
  /** The ids under which a person's tabs have been listed, by target. */
  readonly #listedIds = new Map<string, string>();
  /** For a popup: its opener, and that one's in turn. */
  readonly #openers = new WeakMap<Tab, Tab[]>();
  #context: Promise<Context> | undefined;
  #active: Tab | undefined;
  /** Whether a popup may have come in front of the active tab, which is then seldom drawn. */
  #isCovered = false;
  #lost = false;
  #requests = 0;

  constructor({ id, config, policy, source, scripts }: SessionParts) {
    this.id = id;
    this.config = config;
    this.policy = policy;
    this.scripts = scripts;
    this.source = source;
    setMaxListeners(0, this.closed);
    this.gate = new RequestGate(policy);
    this.navigations = new RateLimit(config.rateLimit ?? policy.rateLimit, 'navigations', 'BROWSER_RATE_LIMIT');
    for (const [name, { value }] of config.secrets) this.redactor.addStored(name, value);
  }

  /** Aborts when the session closes. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** The tab that was opened or chosen last, while it is open. */
  get active(): Tab | undefined {
    return this.#active;
  }

  state<State>(slot: Slot<State>): State {
    if (!this.#slots.has(slot)) this.#slots.set(slot, slot(this));
    return this.#slots.get(slot) as State;
  }

  /** Runs work after all that was queued before it. */
  enqueue<Value>(work: () => Promise<Value>, signal: AbortSignal): Promise<Value> {
    if (this.#queue.size > MAX_WAITING_CALLS) {
      throw new TabwrightError(
        'LIMIT',
        `A session queues ${MAX_WAITING_CALLS} calls at most.`,
        'Wait for their replies.',
      );
    }
    const result = this.#queue.run(() => {
      signal.throwIfAborted();
      return work();
    });
    return abortable(result, signal);
  }

  /** The tab that actions apply to. */
  async currentTab(): Promise<Tab> {
    if (this.#lost)
      throw new TabwrightError('CRASHED', 'The browser crashed or was closed.', 'Navigate to start again.');
    if (!this.#active) await this.connect();
    this.#active ??= this.tabs.at(-1);
    if (this.#active && this.#isCovered) await this.select(this.#active).catch(ignoreGone);
    if (this.#active) return this.#active;
    throw new TabwrightError('NO_TAB', 'No page is open.', 'Call browser_navigate first.');
  }

  connect(): Promise<Context> {
    this.closed.throwIfAborted();
    this.#context ??= this.source.open(this.#host()).catch((error) => {
      this.#context = undefined;
      throw error;
    });
    return this.#context;
  }

  async openTab(): Promise<Tab> {
    if (this.tabs.length >= MAX_TABS)
      throw new TabwrightError('LIMIT', `A session has ${MAX_TABS} tabs at most.`, 'Close one.');
    this.#lost = false;
    const targetId = await (await this.connect()).openTab();
    const tab = this.tabs.find(({ target }) => target.id === targetId);
    if (!tab) throw new TabwrightError('CRASHED', 'The new tab closed at once.', 'Try again.');
    this.#active = tab;
    this.changes.notify();
    await tab.ready;
    return tab;
  }

  /** A person's tabs that the agent has not chosen, by the ids that they will have. */
  async otherTabs(): Promise<Map<string, OtherTab>> {
    const others = (await (await this.connect()).otherTabs?.()) ?? [];
    for (const { id } of others) if (!this.#listedIds.has(id)) this.#listedIds.set(id, `t${++this.tabsOpened}`);
    return new Map(others.map((other) => [this.#listedIds.get(other.id) ?? '', other]));
  }

  /** Finds a tab by its id. Naming one of a person's tabs makes it the session's. */
  async tabById(id: string): Promise<Tab | undefined> {
    const own = (): Tab | undefined => this.tabs.find((tab) => tab.id === id);
    if (!own() && this.#listedIds.size) await (await this.otherTabs()).get(id)?.choose();
    return own();
  }

  /** Opens a tab whose cookies and storage are its own, and end with it. */
  async openSeparateTab(): Promise<Tab> {
    const refusal = new TabwrightError(
      'BLOCKED',
      "This browser's tabs share one profile.",
      'Start Tabwright without --profile, --cdp or --extension.',
    );
    if (this.source.isPersonal) throw refusal;
    this.#lost = false;
    await this.connect();
    // The session's first context hears of downloads and of the browser's loss for both.
    const context = await this.source.open({ ...this.#host(), onDownload: () => undefined, onLost: () => undefined });
    const targetId = await context.openTab();
    const tab = this.tabs.find(({ target }) => target.id === targetId);
    if (!tab?.target.isolated) {
      await context.close();
      throw refusal;
    }
    tab.cdp.onClose(() => void context.close().catch(ignoreGone));
    await tab.ready;
    await this.select(tab);
    return tab;
  }

  async select(tab: Tab): Promise<void> {
    this.#active = tab;
    this.#isCovered = false;
    this.changes.notify();
    await tab.target.activate();
  }

  async closeTab(tab: Tab): Promise<void> {
    await tab.target.close();
    tab.cdp.end();
  }

  /** Gives up the session's share of the browser. The next navigation takes a new one. */
  async release(): Promise<void> {
    const context = this.#context;
    this.#context = undefined;
    await context?.then(
      (opened) => opened.close(),
      () => undefined,
    );
    for (const tab of [...this.tabs]) tab.cdp.end();
  }

  async close(): Promise<void> {
    if (this.closed.aborted) return;
    this.#closing.abort(new TabwrightError('NO_SESSION', 'The session is closed.', 'Open a new one.'));
    await this.release();
    this.journal.add({ kind: 'session', change: 'closed' });
  }

  readonly #emit = (event: PageEvent & { tab?: string }): void => {
    if (event.kind === 'navigation') this.redactor.addAddress(event.url, 'page');
    // Any event with words or a URL in it may echo what a person types.
    if (this.control.isAgents || event.kind === 'tab') this.journal.add(event);
    if (event.kind === 'dialog') this.#showPerson(this.tabs.find(({ id }) => id === event.tab));
    this.changes.notify();
  };

  /** An agent is told of another tab and chooses for itself. For a person it comes to the front. */
  #showPerson(tab: Tab | undefined): void {
    if (tab && !this.control.isAgents) this.select(tab).catch(ignoreGone);
  }

  #leave(closed: Tab): void {
    const opener = this.#openers.get(closed)?.find((each) => this.tabs.includes(each));
    this.#active = opener ?? this.tabs.findLast((other) => other.told.views > 0);
    this.#showPerson(this.#active ?? this.tabs.at(-1));
  }

  #host(): ContextHost {
    return {
      onTab: (target) => this.#adopt(target),
      onWorker: (cdp, type) => {
        // A shared worker is announced before any tab has asked for its script.
        if (type === 'shared_worker') for (const tab of this.tabs) tab.network.watchScriptOf(cdp);
        Promise.all([this.gate.guard(cdp, this.#emit), cdp.send('Runtime.runIfWaitingForDebugger')]).catch(ignoreGone);
      },
      onDownload: (frameId, name) => {
        const tab = this.tabs.find((each) => each.frames.get(frameId));
        // Between the agent's calls, a download in a person's tab is the person's.
        if (!tab || (tab.target.isPersons && !this.calls)) return undefined;
        const startedAt = Date.now();
        this.downloading++;
        this.changes.notify();
        return async (saved) => {
          const event = await finishDownload(this.config.dataDir, { name, startedAt }, saved);
          this.downloading--;
          this.#emit(event);
        };
      },
      isActing: () => this.calls > 0,
      onLost: (loss) => {
        this.#context = undefined;
        this.#lost = !loss?.tabsSurvive;
        this.downloading = 0;
        if (this.#lost) this.journal.add({ kind: 'session', change: 'crashed' });
      },
      onProgress: (line) => this.onProgress?.(line),
    };
  }

  /** The extension attaches to a popup only once it has loaded, so that document did not pass the request gate. */
  #closeIfRefused(target: TabTarget, url: string): boolean {
    const reason = /^https?:/.test(url) && this.policy.refusal(url);
    if (!reason) return false;
    this.#emit({ kind: 'blocked', url, reason });
    target.close().catch(ignoreGone);
    target.cdp.end();
    return true;
  }

  #adopt(target: TabTarget): void {
    if (this.source.isPersonal && target.isPopup && this.#closeIfRefused(target, target.url)) return;
    const screen = { ...this.config.viewport, deviceScaleFactor: 1, mobile: false };
    const tab = new Tab(this.#listedIds.get(target.id) ?? `t${++this.tabsOpened}`, target, {
      scripts: this.config.headless && !target.borrowed ? dismissingPrompts(this.scripts) : this.scripts,
      gate: this.gate,
      instrumentFor: (opened) => (target.isPopup ? this.instrumentPopup?.(opened) : undefined),
      emulationFor: ({ borrowed }) => (borrowed ? this.emulation : { screen, ...this.emulation }),
      nextRequestId: () => `r${++this.#requests}`,
      emit: this.#emit,
      onChange: this.changes.notify,
    });
    const opener = target.isPopup && (this.tabs.find((each) => each.target.id === target.openerId) ?? this.#active);
    if (opener) this.#openers.set(tab, [opener, ...(this.#openers.get(opener) ?? [])].slice(0, MAX_TABS));
    this.tabs.push(tab);
    if (this.source.isPersonal) {
      const check = (): boolean => tab.state === 'open' && this.#closeIfRefused(target, tab.url);
      if (target.isPopup) void tab.ready.then(check);
      target.cdp.on('Page.frameNavigated', ({ frame }) => !frame.parentId && check());
      target.cdp.on('Tabwright.reattached', ({ extensionIds }) => {
        // The end of a request that began before is never announced.
        tab.network.open.clear();
        this.#emit({ kind: 'reattached', extensionIds, tab: tab.id } as PageEvent);
      });
    }
    this.#isCovered ||= target.isPopup && !target.borrowed;
    target.cdp.onClose(() => {
      this.tabs.splice(this.tabs.indexOf(tab), 1);
      if (this.#active === tab) this.#leave(tab);
      this.changes.notify();
    });
    this.#emit({ kind: 'tab', change: target.isPopup ? 'popup' : 'opened', tab: tab.id });
    if (target.isPopup) this.#showPerson(tab);
    if (target.isPopup && this.tabs.length > MAX_TABS) void target.close();
  }
}
