import type { Protocol } from 'devtools-protocol';
import { SerialQueue } from '../../async/queue.js';
import type { CdpMessage } from '../../protocol/relay.js';
import type { Attachment } from '../debugger/attachment.js';
import { BRIEFLY_MS, type TabGuards } from '../guard/tab-guards.js';
import { Refusal } from '../refusal.js';
import { type Bar, type Rules, siteAt } from '../rules.js';
import { type CommandScope, isAllowedAnywhere, narrowCommand, type Params } from './command-filter.js';
import { narrowEvent, scrub } from './event-filter.js';
import { cannotMask, HiddenFrames } from './hidden-frames.js';
import { type Standing, standingOf } from './standing.js';
import { Worlds } from './worlds.js';

export interface TunnelHost {
  rules: Rules;
  scripts: CommandScope['scripts'];
  attachment: Attachment;
  guards: TabGuards;
  isRemote(): boolean;
  send(message: CdpMessage): void;
  /** One of the tab's pages that is open to the agent has started a download. */
  onDownload(url: string, name: string): void;
}

interface Session {
  worlds: Worlds;
  /** For an out-of-process frame: itself, or the outermost such frame around it. */
  outerFrameId?: string | undefined;
}

const RESPONSES_KEPT = 500;
/** For a document whose process has just answered a command. */
const PATIENTLY_MS = 30_000;
const PICTURES = /^Page\.(captureScreenshot|printToPDF)$/;
/** The answers to these are held until the page has been searched for password and card fields. */
const READS = /^Runtime\.(evaluate|callFunctionOn)$|^Network\.get/;

/**
 * Carries CDP between a relay and one tab. Each message, either way, waits for a fresh look at where the tab's frames
 * are, asked of the browser rather than worked out from events that the relay could switch off. Order is kept, except
 * that a script or its answer may wait for a search of the page's fields.
 */
export class Tunnel {
  readonly sessionId = crypto.randomUUID();
  /** The tab's own, and those of its out-of-process frames and workers. */
  readonly #sessions = new Map<string, Session>();
  readonly #responses = new Map<unknown, string>();
  readonly #looks = new SerialQueue();
  #next: Promise<Standing> | undefined;
  #wasBarred = false;

  constructor(
    readonly tabId: number,
    targetId: string,
    url: string,
    private readonly host: TunnelHost,
  ) {
    this.#sessions.set(this.sessionId, { worlds: new Worlds(targetId, url) });
  }

  carries(sessionId: string): boolean {
    return this.#sessions.has(sessionId);
  }

  async command(sessionId: string, method: string, given: Params): Promise<unknown> {
    const { rules, scripts, attachment } = this.host;
    const isFree = isAllowedAnywhere(method);
    let before = await this.#standing();
    // The field may have gone since it was seen. A script must not run where one has come.
    if (!isFree && (before.bar?.byField || (method === 'Runtime.evaluate' && !given.contextId && !before.bar)))
      before = await this.#searchFields(before, before.site, BRIEFLY_MS);
    if (before.bar && !isFree) throw this.#refuse(before.bar);
    const responseUrl = (id: unknown): string | undefined => {
      const url = this.#responses.get(id);
      return before.hidden.has(siteAt(url ?? '') ?? '') ? undefined : url;
    };
    const scope = { rules, scripts, url: before.url, remote: this.host.isRemote(), responseUrl };
    const narrowed = narrowCommand(method, given, scope);
    const worlds = this.#sessions.get(sessionId)?.worlds;
    const pinned = narrowed && worlds?.pin(method, narrowed);
    if (!pinned || !worlds) return {};
    const isTop = sessionId === this.sessionId;
    const send = (): Promise<unknown> => attachment.send(isTop ? undefined : sessionId, method, pinned.params);
    if (isFree) return scrub(await send().finally(() => this.#standing()), rules);

    const site = siteAt(pinned.origin) ?? siteAt(worlds.url) ?? before.site;
    const check = ({ bar, hidden }: Standing): void => {
      if (bar) throw this.#refuse(bar);
      const inner = hidden.get(site) ?? rules.barOf(pinned.origin);
      if (inner)
        throw isTop && pinned.frameId === worlds.topFrameId
          ? this.#refuse(inner)
          : this.#hide(sessionId, pinned.frameId, inner);
    };
    if (before.hidden.get(site)?.byField) before = await this.#searchFields(before, site, BRIEFLY_MS);
    check(before);
    if (method.startsWith('Input.')) return this.#input(before, method, pinned.params, send);
    const [outcome] = await Promise.allSettled([PICTURES.test(method) ? this.#picture(before, send) : send()]);
    const after = await this.#standing();
    const isRead = outcome.status === 'fulfilled' && READS.test(method) && !after.bar;
    check(isRead ? await this.#searchFields(after, site, PATIENTLY_MS) : after);
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  async event(sessionId: string = this.sessionId, method: string, params: Params): Promise<void> {
    const { rules } = this.host;
    const session = this.#sessions.get(sessionId);
    const worlds = session?.worlds;
    worlds?.note(method, params);
    this.#follow(session, method, params);
    // An event may come from the page that the tab has only just left or reached, so both looks must be clear.
    const wasBarred = this.#wasBarred || !worlds || rules.barOf(worlds.origin) !== undefined;
    const { bar, hidden } = await this.#standing();
    const frameUrl = session?.outerFrameId ? session.worlds.url : '';
    const isBarred =
      wasBarred || bar !== undefined || hidden.has(siteAt(frameUrl) ?? '') || rules.barOf(frameUrl) !== undefined;
    if (method === 'Page.downloadWillBegin' && !isBarred)
      this.host.onDownload(String(params.url), String(params.suggestedFilename));
    const narrowed = narrowEvent(method, params, isBarred, rules);
    if (narrowed) this.host.send({ sessionId, method, params: narrowed });
  }

  /** The person needs their password manager on a page that is closed to the agent. */
  #refuse(bar: Bar): Refusal {
    this.host.attachment.giveFramesBack();
    return this.host.rules.refuse(bar);
  }

  /** A hidden frame fails like one that has gone, which leaves the page around it open. */
  #hide(sessionId: string, frameId: string, { why }: Bar): Error {
    this.host.send({ sessionId, method: 'Tabwright.frameHidden', params: { frameId, why } });
    return new Error('The frame is hidden.');
  }

  async #input(standing: Standing, method: string, params: Params, send: () => Promise<unknown>): Promise<unknown> {
    if (standing.hidden.size && (await this.#hiddenFrames([...standing.hidden.keys()]).wouldGet(method, params))) {
      const reason = 'sensitive_page: the input would go to a hidden frame from another site, and was not sent.';
      throw new Refusal('SENSITIVE_PAGE', reason, 'Ask the person to do this step.');
    }
    return send().finally(() => this.#standing());
  }

  async #picture(before: Standing, send: () => Promise<unknown>): Promise<unknown> {
    const standing = await this.#searchFields(before, undefined, PATIENTLY_MS);
    if (standing.bar) throw this.#refuse(standing.bar);
    // A frame that has never answered may show anything.
    const unknown = standing.documents.filter(({ id }) => this.host.guards.showsField(id) === undefined);
    const sites = [...standing.hidden.keys(), ...unknown.map(({ site }) => site)].filter(
      (site) => site !== standing.site,
    );
    const picture = await this.#hiddenFrames(sites).masked(send);
    const after = await this.#searchFields(await this.#standing(), undefined, PATIENTLY_MS);
    for (const [site, { why }] of after.hidden)
      if (why === 'sensitive' && !(sites.includes(site) && this.#frameIdsOf([site]).length)) throw cannotMask();
    return picture;
  }

  #hiddenFrames(sites: string[]): HiddenFrames {
    return new HiddenFrames(this.host.attachment, this.#frameIdsOf(sites));
  }

  #frameIdsOf(sites: string[]): string[] {
    const isListed = ({ worlds }: Session): boolean =>
      sites.includes(siteAt(worlds.url) ?? siteAt(worlds.origin) ?? '');
    return [...new Set([...this.#sessions.values()].filter(isListed).flatMap((each) => each.outerFrameId ?? []))];
  }

  /** Searches the documents of one site, or of all. Only those that cannot be hung are given more than a moment. */
  async #searchFields(standing: Standing, site: string | undefined, ms: number): Promise<Standing> {
    const documents = standing.documents.filter((each) => site === undefined || each.site === site);
    await Promise.all(
      documents.map(({ id, isTop }) => {
        const isLive = isTop || documents.length === 1;
        return this.host.guards.lookForFields(id, isLive ? ms : BRIEFLY_MS);
      }),
    );
    return this.#standing();
  }

  #follow(parent: Session | undefined, method: string, params: unknown): void {
    if (method === 'Target.attachedToTarget') {
      const { sessionId, targetInfo } = params as Protocol.Target.AttachedToTargetEvent;
      const { targetId, url, type } = targetInfo;
      const outerFrameId = parent?.outerFrameId ?? (type === 'iframe' ? targetId : undefined);
      this.#sessions.set(sessionId, { worlds: new Worlds(targetId, url), outerFrameId });
    } else if (method === 'Target.detachedFromTarget') {
      this.#sessions.delete((params as Protocol.Target.DetachedFromTargetEvent).sessionId);
    } else if (method === 'Network.responseReceived') {
      const { requestId, response } = params as Protocol.Network.ResponseReceivedEvent;
      this.#responses.set(requestId, response.url);
      if (this.#responses.size > RESPONSES_KEPT) this.#responses.delete(this.#responses.keys().next().value);
    }
  }

  /** A look that starts after this call. Messages that arrive together share one. */
  #standing(): Promise<Standing> {
    this.#next ??= this.#looks.run(async () => {
      this.#next = undefined;
      const standing = await standingOf(this.tabId, this.host.rules, this.host.guards);
      this.#wasBarred = standing.bar !== undefined;
      return standing;
    });
    return this.#next;
  }
}
