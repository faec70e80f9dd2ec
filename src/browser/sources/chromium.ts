import { join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { type CdpConnection, type CdpSession, ignoreGone } from '../cdp.js';
import type { Context, ContextHost, Source } from '../source.js';

export interface Connected {
  connection: CdpConnection;
  /** Ends the browser if it is ours, else only lets go of it. */
  release(): Promise<void>;
}

export interface ChromiumOptions {
  /** Whether each session gets cookies and storage of its own, rather than the browser's profile. */
  isolated: boolean;
  borrowed: boolean;
  remote?: boolean;
  /** Without one, downloads are declined. It is read late, since an MCP client's roots may move it. */
  downloadDir: string | undefined;
  connect(onProgress: (line: string) => void): Promise<Connected>;
}

interface Share {
  host: ContextHost;
  browserContextId: string | undefined;
  /** The tabs that this share opened, and their popups. */
  tabs: Set<string>;
}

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
  readonly #downloads = new Map<string, (file: string | undefined) => void>();
  #attached: Promise<unknown> | undefined;
  /** In a shared profile, a new tab says nothing of who asked for it, so tabs are opened one at a time. */
  #opening: Share | undefined;
  #queue: Promise<unknown> = Promise.resolve();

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
    root.on('Browser.downloadProgress', ({ guid, state }) => {
      if (state === 'inProgress') return;
      const { downloadDir } = options;
      this.#downloads.get(guid)?.(state === 'completed' && downloadDir ? join(downloadDir, guid) : undefined);
      this.#downloads.delete(guid);
    });
    root.onClose(() => {
      for (const { host } of this.#shares) host.onLost();
    });
  }

  async open(host: ContextHost): Promise<Context> {
    const root = this.#root;
    const { isolated, downloadDir } = this.options;
    const own = isolated ? await root.send('Target.createBrowserContext', { disposeOnDetach: true }) : undefined;
    const share: Share = { host, browserContextId: own?.browserContextId, tabs: new Set() };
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
        behavior: downloadDir ? 'allowAndName' : 'deny',
        downloadPath: downloadDir,
        eventsEnabled: true,
      }),
    ]);
    return {
      openTab: () => this.#openTab(share),
      close: async () => {
        this.#shares.delete(share);
        const closing = own
          ? [root.send('Target.disposeBrowserContext', own)]
          : [...share.tabs].map((targetId) => root.send('Target.closeTarget', { targetId }));
        await Promise.all(closing.map((each) => each.catch(ignoreGone)));
      },
    };
  }

  #openTab(share: Share): Promise<string> {
    const opened = this.#queue.then(async () => {
      this.#opening = share;
      try {
        const { browserContextId } = share;
        return (await this.#root.send('Target.createTarget', { url: 'about:blank', browserContextId })).targetId;
      } finally {
        this.#opening = undefined;
      }
    });
    this.#queue = opened.catch(ignoreGone);
    return opened;
  }

  #route({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    const { targetId, openerId, browserContextId, type, url } = targetInfo;
    const root = this.#root;
    const cdp = root.child(sessionId);
    const shares = [...this.#shares];
    const asked = this.options.isolated
      ? shares.find((each) => each.browserContextId === browserContextId)
      : openerId
        ? shares.find((each) => each.tabs.has(openerId))
        : this.#opening;
    const share = asked ?? (this.options.isolated ? undefined : shares[0]);
    if (!share || !/^(https?:|about:|blob:|$)/.test(url)) {
      cdp.send('Runtime.runIfWaitingForDebugger').catch(ignoreGone);
      return void root.send('Target.detachFromTarget', { sessionId }).catch(ignoreGone);
    }
    if (type !== 'page') return share.host.onWorker(cdp, type);
    if (asked) share.tabs.add(targetId);
    cdp.onClose(() => share.tabs.delete(targetId));
    share.host.onTab({
      id: targetId,
      cdp,
      url,
      isPopup: openerId !== undefined || (asked !== undefined && asked !== this.#opening),
      borrowed: this.options.borrowed,
      isolated: this.options.isolated,
      activate: async () => void (await root.send('Target.activateTarget', { targetId })),
      close: async () => void (await root.send('Target.closeTarget', { targetId }).catch(ignoreGone)),
    });
  }
}
