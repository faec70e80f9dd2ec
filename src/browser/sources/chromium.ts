import { join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { SerialQueue } from '../../async/queue.js';
import { type CdpConnection, type CdpSession, ignoreGone } from '../cdp.js';
import type { Context, ContextHost, OtherTab, SavedDownload, Source, TabTarget } from '../source.js';

export interface Connected {
  connection: CdpConnection;
  /** Ends the browser if it is ours, else only lets go of it. */
  release(): Promise<void>;
}

export interface ChromiumOptions {
  /** Whether each session gets cookies and storage of its own, rather than the browser's profile. */
  isolated: boolean;
  /** Someone else started it and may be using it. Their tabs are left alone until a session chooses one. */
  borrowed: boolean;
  remote?: boolean;
  /** Whether the paths that a borrowed browser names are this machine's. */
  sharesDisk?: boolean;
  /** Without one, downloads are declined. It is read late, since an MCP client's roots may move it. */
  downloadDir: string | undefined;
  connect(onProgress: (line: string) => void): Promise<Connected>;
}

interface Share {
  host: ContextHost;
  browserContextId: string | undefined;
  /** The tabs that this share opened, and their popups. */
  tabs: Set<string>;
  /** The person's tabs that this share chose, and their popups, each with its CDP session. They outlive the share. */
  chosen: Map<string, string | undefined>;
  /** When one of its pages last asked for a new tab. One that a Control-click opens names no opener. */
  askedForTabAt: number;
  /** Takes the tab that is being opened, in place of the host. */
  takeTab?: ((target: TabTarget) => void) | undefined;
}

const WEB_TARGET = /^(https?:|about:|blob:|$)/;
const NEW_TAB_MS = 1000;

/** A whole browser, reached over CDP. It connects on first use, and again after the browser is lost. */
export class ChromiumSource implements Source {
  #link: Promise<Link> | undefined;
  /** The clean-up after a lost browser. Ctrl+C ends the browser before `close` is called. */
  #released: Promise<void> | undefined;

  constructor(private readonly options: ChromiumOptions) {}

  get isRemote(): boolean {
    return this.options.remote ?? false;
  }

  start(onProgress: (line: string) => void): void {
    this.#link ??= this.#connect(onProgress);
    this.#link.catch(() => undefined);
  }

  async open(host: ContextHost): Promise<Context> {
    this.#link ??= this.#connect((line) => host.onProgress(line));
    return (await this.#link).open(host);
  }

  async close(): Promise<void> {
    const link = await this.#link?.catch(() => undefined);
    await link?.connected.release();
    await this.#released;
  }

  async #connect(onProgress: (line: string) => void): Promise<Link> {
    try {
      const connected = await this.options.connect(onProgress);
      connected.connection.root.onClose(() => {
        this.#link = undefined;
        this.#released = connected.release();
      });
      return new Link(connected, this.options);
    } catch (error) {
      this.#link = undefined;
      throw error;
    }
  }
}

/** Hands each of a browser's targets and downloads to the session that it belongs to. */
class Link {
  readonly #root: CdpSession;
  readonly #shares = new Set<Share>();
  readonly #downloads = new Map<string, (saved: SavedDownload | undefined) => void>();
  /** Whether downloads go where the browser's user has them go, rather than to `downloadDir`. */
  #keepsDownloads = false;
  #attached: Promise<unknown> | undefined;
  /** In a shared profile, a new tab says nothing of who asked for it, so tabs are opened one at a time. */
  #opening: { share: Share; created: Promise<string>; routes: Promise<void>[] } | undefined;
  readonly #queue = new SerialQueue();

  constructor(
    readonly connected: Connected,
    private readonly options: ChromiumOptions,
  ) {
    const root = connected.connection.root;
    this.#root = root;
    root.on('Target.attachedToTarget', (event) => this.#route(event));
    root.on('Browser.downloadWillBegin', ({ frameId, guid, suggestedFilename }) => {
      const [done] = [...this.#shares].flatMap(({ host }) => host.onDownload(frameId, suggestedFilename) ?? []);
      if (done) this.#downloads.set(guid, done);
    });
    root.on('Browser.downloadProgress', ({ guid, state, filePath }) => {
      if (state === 'inProgress') return;
      this.#downloads.get(guid)?.(state === 'completed' ? this.#saved(guid, filePath) : undefined);
      this.#downloads.delete(guid);
    });
    root.onClose(() => {
      for (const { host } of this.#shares) host.onLost();
    });
  }

  async open(host: ContextHost): Promise<Context> {
    const root = this.#root;
    const { isolated, borrowed, downloadDir } = this.options;
    // The headless shell has no user, and by itself declines every download.
    if (borrowed) this.#keepsDownloads = !(await root.send('Browser.getVersion')).product.startsWith('HeadlessChrome/');
    const own = isolated ? await root.send('Target.createBrowserContext', { disposeOnDetach: true }) : undefined;
    const share: Share = {
      host,
      browserContextId: own?.browserContextId,
      tabs: new Set(),
      chosen: new Map(),
      askedForTabAt: -Infinity,
    };
    this.#shares.add(share);
    const filter = ['page', 'service_worker', 'shared_worker'].map((type) => ({ type }));
    this.#attached ??= root.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter,
    });
    await Promise.all([
      this.#attached,
      root.send('Browser.setDownloadBehavior', {
        ...own,
        ...(this.#keepsDownloads
          ? { behavior: 'default' }
          : { behavior: downloadDir ? 'allowAndName' : 'deny', downloadPath: downloadDir }),
        eventsEnabled: true,
      }),
    ]);
    return {
      openTab: () => this.#openTab(share),
      openUnlistedTab: () => new Promise((resolve, reject) => this.#openTab(share, resolve).catch(reject)),
      ...(borrowed && { otherTabs: () => this.#otherTabs(share) }),
      close: async () => {
        this.#shares.delete(share);
        const closing = own
          ? [root.send('Target.disposeBrowserContext', own)]
          : [...share.tabs].map((targetId) => root.send('Target.closeTarget', { targetId }));
        const leaving = [...share.chosen.values()].map((sessionId) =>
          root.send('Target.detachFromTarget', { sessionId }),
        );
        await Promise.all([...closing, ...leaving].map((each) => each.catch(ignoreGone)));
      },
    };
  }

  #saved(guid: string, filePath: string | undefined): SavedDownload | undefined {
    const { downloadDir, sharesDisk } = this.options;
    if (this.#keepsDownloads) return sharesDisk && filePath ? { keep: 'copy', file: filePath } : { keep: 'leave' };
    return downloadDir ? { keep: 'rename', file: join(downloadDir, guid) } : undefined;
  }

  async #otherTabs(share: Share): Promise<OtherTab[]> {
    const { targetInfos } = await this.#root.send('Target.getTargets', {});
    const choose = async (targetId: string): Promise<void> => {
      share.chosen.set(targetId, undefined);
      // A tab that has closed is not handed over, which the session reports.
      await this.#root.send('Target.attachToTarget', { targetId, flatten: true }).catch(ignoreGone);
      if (!share.chosen.get(targetId)) share.chosen.delete(targetId);
    };
    return targetInfos
      .filter(({ type, subtype, url }) => type === 'page' && !subtype && WEB_TARGET.test(url))
      .filter(({ targetId }) => !this.#holderOf(targetId))
      .map(({ targetId, url, title }) => ({ id: targetId, url, title, choose: () => choose(targetId) }));
  }

  #holderOf(targetId: string): Share | undefined {
    return [...this.#shares].find(({ tabs, chosen }) => tabs.has(targetId) || chosen.has(targetId));
  }

  #openTab(share: Share, takeTab?: Share['takeTab']): Promise<string> {
    return this.#queue.run(async () => {
      const { browserContextId } = share;
      share.takeTab = takeTab;
      const created = this.#root
        .send('Target.createTarget', { url: 'about:blank', browserContextId, ...(takeTab && { background: true }) })
        .then(({ targetId }) => targetId);
      this.#opening = { share, created, routes: [] };
      try {
        const targetId = await created;
        await Promise.all(this.#opening.routes);
        return targetId;
      } finally {
        this.#opening = undefined;
        share.takeTab = undefined;
      }
    });
  }

  #route(event: Protocol.Target.AttachedToTargetEvent): void {
    const { targetId, openerId, type } = event.targetInfo;
    const opening = this.#opening;
    const mayBeOpening = opening && type === 'page' && !openerId && !this.#holderOf(targetId);
    if (!mayBeOpening || !this.options.borrowed) return this.#hand(event, opening?.share);
    // The person may open a tab at the same moment, so only the id tells.
    const routed = opening.created
      .catch(ignoreGone)
      .then((created) => this.#hand(event, created === targetId ? opening.share : undefined));
    opening.routes.push(routed);
  }

  /** The share that a target is of, if any. `opening` is the one that is waiting for a new tab. */
  #shareOf(target: Protocol.Target.TargetInfo, opening: Share | undefined): Share | undefined {
    const shares = [...this.#shares];
    if (this.options.isolated) return shares.find((each) => each.browserContextId === target.browserContextId);
    const { openerId, targetId } = target;
    const known = this.#holderOf(targetId);
    if (known) return known;
    if (!openerId) return opening ?? shares.find((each) => performance.now() - each.askedForTabAt < NEW_TAB_MS);
    const share = this.#holderOf(openerId);
    // What a person's tab opens between the agent's calls is the person's doing.
    return share?.tabs.has(openerId) || share?.host.isActing() ? share : undefined;
  }

  #hand({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent, opening: Share | undefined): void {
    const { targetId, openerId, type, url } = targetInfo;
    const { isolated, borrowed } = this.options;
    const root = this.#root;
    const cdp = root.child(sessionId);
    const asked = this.#shareOf(targetInfo, opening);
    const isLeftAlone = isolated || (borrowed && type === 'page');
    const share = asked ?? (isLeftAlone ? undefined : [...this.#shares][0]);
    if (!share || !WEB_TARGET.test(url)) {
      cdp.send('Runtime.runIfWaitingForDebugger').catch(ignoreGone);
      root.send('Target.detachFromTarget', { sessionId }).catch(ignoreGone);
      return;
    }
    if (type !== 'page') return share.host.onWorker(cdp, type);
    const isChosen = share.chosen.has(targetId);
    const isPersons = isChosen || share.chosen.has(openerId ?? '');
    if (isPersons) share.chosen.set(targetId, sessionId);
    else if (asked) share.tabs.add(targetId);
    cdp.onClose(() => {
      share.tabs.delete(targetId);
      share.chosen.delete(targetId);
    });
    cdp.on('Page.frameRequestedNavigation', ({ disposition }) => {
      if (/^new/.test(disposition) && share.host.isActing()) share.askedForTabAt = performance.now();
    });
    const target: TabTarget = {
      id: targetId,
      cdp,
      url,
      openerId,
      isPopup: !isChosen && (openerId !== undefined || (asked !== undefined && asked !== opening)),
      borrowed,
      isPersons,
      isolated,
      activate: async () => void (await root.send('Target.activateTarget', { targetId })),
      close: async () => void (await root.send('Target.closeTarget', { targetId }).catch(ignoreGone)),
    };
    if (share.takeTab && !target.isPopup && !isChosen) share.takeTab(target);
    else share.host.onTab(target);
  }
}
