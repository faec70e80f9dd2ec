import { SerialQueue } from '../async/queue.js';
import { siteOf } from '../policy/sensitive.js';
import type { AgentTabState, PopupMessage, PopupRequest, PopupState } from '../protocol/extension.js';
import { ActivityLog } from './activity.js';
import { AgentTabs } from './agent-tabs.js';
import { Channels } from './channels.js';
import { Downloads } from './downloads.js';
import { Link } from './link.js';
import { Popups } from './popups.js';
import { Rules } from './rules.js';
import { Settings } from './settings.js';
import { loadRecords } from './spaces/book.js';
import { createSpaces, type Spaces } from './spaces/index.js';
import type { SpaceRecord } from './spaces/space.js';
import type { CommandScope } from './tunnel/command-filter.js';

/** Wires the extension's parts together, and serves its popup. */
export class Worker {
  readonly channels: Channels;
  readonly popups: Popups;
  readonly downloads = new Downloads(() => this.settings.remote);
  readonly link: Link;
  readonly spaces: Spaces;
  readonly #rules: Rules;
  readonly #activity = new ActivityLog(() => this.changed());
  readonly #ports = new Set<chrome.runtime.Port>();
  readonly #showing = new SerialQueue();

  private constructor(
    readonly settings: Settings,
    private readonly tabs: AgentTabs,
    scripts: CommandScope['scripts'],
    records: SpaceRecord[],
  ) {
    const rules = new Rules(settings, () => this.changed());
    this.#rules = rules;
    this.spaces = createSpaces(records, {
      changed: () => this.changed(),
      takeBack: (tabId, why) => this.channels.holderOf(tabId) && this.channels.release(tabId, why),
      holderOf: (tabId) => this.channels.holderOf(tabId),
      release: (tabId) => this.channels.release(tabId),
      handOver: (channel, tabId) => this.channels.handOver(channel, tabId, false),
      unshare: (tabId) => this.forgetTab(tabId),
    });
    this.channels = new Channels({
      settings,
      rules,
      tabs,
      scripts,
      activity: this.#activity,
      spaces: this.spaces,
      downloads: this.downloads,
      send: (frame) => this.link.send(frame),
    });
    this.popups = new Popups(tabs, this.channels);
    this.link = new Link(settings, {
      onFrame: (frame) => {
        if (frame.type === 'cdp') void this.channels.receive(String(frame.channel), frame);
        else if (frame.type === 'end') this.#end(String(frame.channel));
      },
      onDrop: () => this.#end(),
      onChange: () => this.changed(),
    });
  }

  static async start(): Promise<Worker> {
    const read = async (name: string): Promise<string> =>
      (await fetch(chrome.runtime.getURL(`page/${name}.js`))).text();
    const [settings, tabs, agent, tracker, records] = await Promise.all([
      Settings.load(),
      AgentTabs.load(),
      read('agent'),
      read('tracker'),
      loadRecords(),
    ]);
    const worker = new Worker(settings, tabs, { agent, tracker }, records);
    // The debugger stays attached when Chrome ends a worker, and a tab cannot be attached to twice.
    for (const { attached, tabId } of await chrome.debugger.getTargets())
      if (attached && tabId !== undefined) worker.channels.release(tabId);
    worker.spaces.watch.disconnected();
    void worker.link.connect();
    return worker;
  }

  async stop(stopped: boolean): Promise<void> {
    const saved = this.settings.update({ stopped });
    if (stopped) for (const space of this.spaces.book.live) space.signal('control-unavailable');
    if (stopped) this.channels.end();
    // A new connection starts new sessions, which take the agent's tabs up again.
    else void this.link.connect();
    await saved;
    this.changed();
  }

  async forgetTab(tabId: number): Promise<void> {
    if (!this.tabs.openedBy(tabId)) return;
    this.channels.release(tabId);
    await this.tabs.set(tabId, undefined);
    this.changed();
  }

  serve(port: chrome.runtime.Port): void {
    this.#ports.add(port);
    port.onDisconnect.addListener(() => this.#ports.delete(port));
    this.changed();
  }

  async answer(port: chrome.runtime.Port, request: PopupRequest): Promise<void> {
    try {
      await this.#obey(request);
    } catch (error) {
      this.#post(port, { type: 'error', message: (error as Error).message });
    }
    this.changed();
  }

  changed(): void {
    const { stopped } = this.settings.values;
    const isAsking = this.#rules.asks.size > 0 || this.settings.offered.length > 0 || this.link.state === 'unpaired';
    void chrome.action.setBadgeText({ text: stopped ? 'off' : isAsking ? '?' : '' });
    if (!this.#ports.size) return;
    void this.#showing.run(async () => {
      const state = await this.#state();
      for (const port of this.#ports) this.#post(port, { type: 'state', state });
    });
  }

  #end(channel?: string): void {
    this.spaces.watch.disconnected(channel);
    this.channels.end(channel);
  }

  #post(port: chrome.runtime.Port, message: PopupMessage): void {
    if (this.#ports.has(port)) port.postMessage(message);
  }

  async #obey(request: PopupRequest): Promise<void> {
    switch (request.type) {
      case 'stop':
        return this.stop(request.stopped);
      case 'pair':
        await this.link.pairing.allow();
        return this.link.connect();
      case 'space':
      case 'space-notifications':
      case 'space-relink':
        return this.spaces.person.obey(request);
      case 'share':
        return request.shared ? this.#share(request.tabId) : this.forgetTab(request.tabId);
      case 'grant':
        return request.granted ? this.#grant(request.site) : this.settings.list('grants', request.site, false);
      case 'deny':
        this.#rules.asks.delete(request.site);
        return this.settings.list('denied', request.site, request.denied);
      case 'offer':
        if (request.granted) for (const site of this.settings.offered) this.#rules.asks.delete(site);
        return this.settings.answerOffer(request.granted);
      case 'unblock':
        return this.settings.list('unblocked', request.site, request.unblocked);
      case 'settings': {
        const relay = this.settings.relayUrl;
        await this.settings.setCloud(request.settings);
        if (relay !== this.settings.relayUrl) {
          // Tabs were given to one relay, like grants.
          this.#rules.asks.clear();
          for (const [tabId] of this.tabs.entries()) await this.forgetTab(tabId);
          for (const space of this.spaces.book.all) this.spaces.book.remove(space);
        }
        return this.link.connect();
      }
    }
  }

  async #grant(site: string): Promise<void> {
    this.#rules.asks.delete(site);
    await Promise.all([this.settings.list('denied', site, false), this.settings.list('grants', site, true)]);
  }

  /** Sharing a tab with a remote relay also grants its site. */
  async #share(tabId: number): Promise<void> {
    const url = URL.parse((await chrome.tabs.get(tabId)).url ?? '');
    if (!url || !/^https?:$/.test(url.protocol)) throw new Error('Only web pages can be shared.');
    if (this.spaces.book.byTab(tabId)) throw new Error('That tab belongs to a task space.');
    if (this.settings.remote) await this.#grant(siteOf(url));
    await this.tabs.set(tabId, this.tabs.openedBy(tabId) ?? 'user');
    await this.channels.offer(tabId);
  }

  async #state(): Promise<PopupState> {
    const { settings } = this;
    const open = await chrome.tabs.query({});
    const tabs = open.flatMap(({ id: tabId = -1, title = '', url = '' }) => {
      const openedBy = this.tabs.openedBy(tabId);
      if (!openedBy) return [];
      return this.channels.standingOf(tabId).then(({ bar, hidden }): AgentTabState => {
        const blockedSite = bar?.why === 'sensitive' ? bar.site : undefined;
        const hiddenSites = [...hidden.values()].flatMap(({ why, site }) => (why === 'sensitive' ? site : []));
        return { tabId, title, openedBy, blockedSite, hiddenSites, site: URL.parse(url)?.host ?? '' };
      });
    });
    const { stopped, grants, denied, unblocked } = settings.values;
    return {
      connection: this.link.state,
      relay: settings.relayUrl,
      remote: settings.remote,
      activity: this.#activity.entries,
      tabs: await Promise.all(tabs),
      asks: [...this.#rules.asks],
      settings: settings.cloud,
      stopped,
      offered: settings.offered,
      grants,
      denied,
      unblocked,
      spaces: this.spaces.book.all.map(({ status, record }) => ({ ...status, agent: record.agent })),
    };
  }
}
