import type { CdpMessage, RelayFrame, TabHandedOver } from '../protocol/relay.js';
import type { ActivityLog } from './activity.js';
import type { AgentTabs } from './agent-tabs.js';
import { detachDebugger } from './debugger/attach.js';
import { Attachment } from './debugger/attachment.js';
import type { Downloads } from './downloads.js';
import { TabGuards } from './guard/tab-guards.js';
import { HelpWindows } from './help-windows.js';
import { Refusal } from './refusal.js';
import type { Rules } from './rules.js';
import type { Settings } from './settings.js';
import type { Spaces } from './spaces/index.js';
import type { CommandScope, Params } from './tunnel/command-filter.js';
import { type Standing, standingOf } from './tunnel/standing.js';
import { Tunnel } from './tunnel/tunnel.js';

export interface ChannelParts {
  settings: Settings;
  rules: Rules;
  tabs: AgentTabs;
  activity: ActivityLog;
  spaces: Spaces;
  downloads: Downloads;
  scripts: CommandScope['scripts'];
  send(frame: RelayFrame): void;
}

interface Hold {
  channel: string;
  guards: TabGuards;
  attachment: Attachment;
  /** Unset while the debugger is attaching. */
  tunnel?: Tunnel;
}

const MAX_TABS = 100;
/** Chrome draws a tab behind others once a second, unless it is being captured. These frames go nowhere. */
const KEEP_DRAWING = { format: 'jpeg', quality: 1, maxWidth: 16, maxHeight: 16, everyNthFrame: 1_000_000 };

/** Serves the relay's channels, and owns which of them holds the debugger on which tab. */
export class Channels {
  readonly #holds = new Map<number, Hold>();
  /** The channels that take shared tabs, the one last heard from last. */
  readonly #adopters = new Set<string>();
  readonly #help = new HelpWindows();
  #detaching: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: ChannelParts) {}

  holderOf(tabId: number): string | undefined {
    return this.#holds.get(tabId)?.channel;
  }

  async receive(channel: string, message: CdpMessage): Promise<void> {
    const { id, sessionId, method = '' } = message;
    const params = (message.params ?? {}) as Params;
    const { settings, activity } = this.parts;
    if (this.#adopters.delete(channel)) this.#adopters.add(channel);
    try {
      if (settings.values.stopped) throw stopped();
      const result = await (sessionId
        ? this.#command(channel, sessionId, method, params)
        : this.#root(channel, method, params));
      if (settings.values.stopped) throw stopped();
      activity.note(message, result);
      this.#send(channel, { id, sessionId, result: result ?? {} });
    } catch (caught) {
      const error = settings.values.stopped ? stopped() : (caught as Error);
      if (error instanceof Refusal) activity.add(`Refused: ${error.message.replace('sensitive_page: ', '')}`, true);
      this.#send(channel, { id, sessionId, ...failure(error) });
    }
  }

  event(source: chrome.debugger.DebuggerSession, method: string, params: Params): void {
    this.#holds.get(source.tabId ?? -1)?.attachment.event(source.sessionId, method, params);
  }

  /** Chrome has detached the debugger unasked. */
  detached(tabId: number): void {
    this.#holds.get(tabId)?.attachment.detached();
  }

  standingOf(tabId: number): Promise<Standing> {
    return standingOf(tabId, this.parts.rules, this.#holds.get(tabId)?.guards);
  }

  /** Reports the download of this address, if one follows, as the tab's. Returns the function that withdraws that. */
  expectDownload(tabId: number, url: string, name: string): () => void {
    const hold = this.#holds.get(tabId);
    return this.parts.downloads.expect(url, name, (method, params) => {
      if (hold?.tunnel && this.#holds.get(tabId) === hold)
        this.#send(hold.channel, { sessionId: hold.tunnel.sessionId, method, params });
    });
  }

  /** Gives a tab that the person has just shared to the channel in use. */
  async offer(tabId: number): Promise<void> {
    const channel = [...this.#adopters].at(-1);
    if (channel && !this.parts.settings.values.stopped) await this.handOver(channel, tabId, false);
  }

  async handOver(channel: string, tabId: number, isPopup: boolean): Promise<string | undefined> {
    if (this.#holds.has(tabId)) return undefined;
    const { rules, scripts, settings, tabs } = this.parts;
    const guards = new TabGuards(tabId);
    const attachment = new Attachment(tabId, guards, {
      onEvent: (...event) => void hold.tunnel?.event(...event),
      onLost: (why) => this.#lose(tabId, why),
    });
    const hold: Hold = { channel, guards, attachment };
    this.#holds.set(tabId, hold);
    try {
      await this.#detaching;
      await attachment.open();
      // A frozen tab would never answer, and one that refuses only draws more slowly.
      attachment.send(undefined, 'Page.startScreencast', KEEP_DRAWING).catch(() => undefined);
      const target = (await chrome.debugger.getTargets()).find((each) => each.tabId === tabId);
      if (!target || this.#holds.get(tabId) !== hold) throw new Error('The tab has gone.');
      const send = (message: CdpMessage): void =>
        void (this.#holds.get(tabId) === hold && this.#send(channel, message));
      hold.tunnel = new Tunnel(tabId, target.id, target.url, {
        rules,
        scripts,
        attachment,
        guards,
        send,
        isRemote: () => settings.remote,
        onDownload: (url, name) => void this.expectDownload(tabId, url, name),
      });
      const params: TabHandedOver = {
        sessionId: hold.tunnel.sessionId,
        targetId: target.id,
        tabId,
        url: rules.shown(target.url),
        isPopup,
        isPersons: tabs.openedBy(tabId) === 'user',
      };
      send({ method: 'Tabwright.tabHandedOver', params });
      return target.id;
    } catch (error) {
      this.release(tabId);
      throw error;
    }
  }

  /** Spares the opener's agent the wait for a popup that it will not be handed. */
  withholdPopup(openerTabId: number): void {
    const hold = this.#holds.get(openerTabId);
    if (hold?.tunnel) this.#send(hold.channel, { sessionId: hold.tunnel.sessionId, method: 'Tabwright.popupWithheld' });
  }

  /** Takes a tab from its channel and leaves it open. */
  release(tabId: number, why?: Refusal): void {
    const hold = this.#holds.get(tabId);
    this.#holds.delete(tabId);
    const detached = hold ? hold.attachment.close() : detachDebugger(tabId);
    this.#detaching = Promise.all([this.#detaching, detached]).then(() => undefined);
    if (!hold?.tunnel) return;
    // Without the reason, a call under way would take the loss of its tab for its closing.
    const hint = 'What was under way may or may not have happened. Only they can resume.';
    const reason = this.parts.settings.values.stopped ? failure(stopped(hint)) : why && failure(why);
    const params = { sessionId: hold.tunnel.sessionId };
    this.#send(hold.channel, { method: 'Target.detachedFromTarget', params, ...reason });
  }

  /** Releases the tabs of one channel, or of all. */
  end(channel?: string): void {
    this.#help.close(channel);
    for (const [tabId, hold] of this.#holds) if (!channel || hold.channel === channel) this.release(tabId);
    if (channel) this.#adopters.delete(channel);
    else this.#adopters.clear();
  }

  #lose(tabId: number, why: Error): void {
    const isClosing = /No tab with/.test(why.message);
    const refusal =
      why instanceof Refusal
        ? why
        : new Refusal('NO_TAB', `Chrome detached the debugger from the tab: ${why.message}`, 'Open a new tab.');
    this.release(tabId, isClosing ? undefined : refusal);
    void this.parts.spaces.watch.debuggerLost(tabId);
  }

  async #openTab(channel: string): Promise<string | undefined> {
    const { tabs, spaces } = this.parts;
    const tabId = await tabs.open((id) => Boolean(spaces.book.byWindow(id)));
    try {
      return await this.handOver(channel, tabId, false);
    } catch (error) {
      // Each attempt on a managed Chrome would leave a blank tab. It may also have closed already.
      await chrome.tabs.remove(tabId).catch(() => undefined);
      throw error;
    }
  }

  #send(channel: string, message: CdpMessage): void {
    this.parts.send({ type: 'cdp', channel, ...message });
  }

  #command(channel: string, sessionId: string, method: string, params: Params): Promise<unknown> {
    const tunnel = this.#tunnelOf(channel, sessionId);
    const send = (): Promise<unknown> => tunnel.command(sessionId, method, params);
    return this.parts.spaces.watch.command(tunnel.tabId, method, params.type, send);
  }

  #tunnelOf(channel: string, sessionId: string): Tunnel {
    const hold = [...this.#holds.values()].find((each) => each.channel === channel && each.tunnel?.carries(sessionId));
    if (hold?.tunnel) return hold.tunnel;
    throw new Error('That is not a tab that the agent opened or the person shared.');
  }

  async #root(channel: string, method: string, params: Params): Promise<object> {
    const { tabs, spaces } = this.parts;
    const held = [...this.#holds].flatMap(([tabId, hold]) => (hold.channel === channel ? tabId : []));
    switch (method) {
      case 'Tabwright.adoptTabs':
        this.#adopters.add(channel);
        // A tab that cannot be attached to (closed, or on a browser page) must not keep back the others.
        for (const [tabId] of tabs.entries()) await this.handOver(channel, tabId, false).catch(() => undefined);
        return {};
      case 'Tabwright.openTab':
        if (tabs.entries().length >= MAX_TABS)
          throw new Refusal('LIMIT', `Agents may have ${MAX_TABS} tabs in a browser.`, 'Close some.');
        return { targetId: await this.#openTab(channel) };
      case 'Tabwright.closeTab': {
        const tabId = Number(params.tabId);
        if (!held.includes(tabId))
          throw new Refusal('BLOCKED', 'That is not a tab that the agent opened or the person shared.');
        // The person's own tab is given back, never closed.
        this.#holds.get(tabId)?.attachment.stop();
        if (tabs.openedBy(tabId) === 'agent')
          await chrome.debugger
            .sendCommand({ tabId }, 'Target.closeTarget', await targetOf(tabId))
            .catch(() => chrome.tabs.remove(tabId));
        await tabs.set(tabId, undefined);
        this.release(tabId);
        return {};
      }
      case 'Tabwright.showHelp':
        if (!held.includes(Number(params.tabId)))
          throw new Refusal('BLOCKED', 'That is not a tab that the agent opened or the person shared.');
        this.#holds.get(Number(params.tabId))?.attachment.giveFramesBack();
        await this.#help.show(channel, Number(params.tabId), String(params.message));
        return {};
      case 'Tabwright.hideHelp':
        this.#help.close(channel);
        return {};
      case 'Tabwright.spaces':
        return spaces.agent.serve(channel, params);
      case 'Tabwright.labelTabs':
        await tabs.group(held, String(params.label).slice(0, 60));
        return {};
      default:
        throw new Refusal('BLOCKED', `The extension does not allow the method ${method}.`);
    }
  }
}

/** Closing by the target skips a page's "leave this site?" prompt, on which `tabs.remove` would wait. */
async function targetOf(tabId: number): Promise<{ targetId: string | undefined }> {
  return { targetId: (await chrome.debugger.getTargets()).find((each) => each.tabId === tabId)?.id };
}

function failure(error: Error): CdpMessage {
  const refusal = error instanceof Refusal ? { code: error.code, hint: error.hint, reason: error.reason } : undefined;
  return { error: { message: error.message, refusal } };
}

function stopped(hint = 'Only they can resume.'): Refusal {
  return new Refusal('STOPPED', 'The person pressed Stop in the extension.', hint);
}
