/** A browser for replays alone, which knows no secret and reaches only the live servers. */
import { randomUUID } from 'node:crypto';
import { abortable } from '../../async/waiting.js';
import { Session } from '../../browser/session.js';
import type { Source } from '../../browser/source.js';
import { launchedSource } from '../../browser/sources/launch.js';
import type { Config } from '../../config.js';
import type { Policy } from '../../policy/policy.js';
import { environmentCache } from '../tab/environment.js';
import type { LivePattern } from './live-patterns.js';

export type ReplayHost = Pick<Session, 'config' | 'policy' | 'scripts'>;

export interface ReplayBrowserOptions {
  live: LivePattern[];
  signal: AbortSignal;
  onProgress?: Session['onProgress'];
}

export class ReplayBrowser {
  readonly #config: Config;
  readonly #policy: Policy;
  readonly #source: Source;
  readonly #environment = {};

  /** The browser starts with its first session, and ends with `work`. */
  static async use<Value>(
    host: ReplayHost,
    options: ReplayBrowserOptions,
    work: (browser: ReplayBrowser) => Promise<Value>,
  ): Promise<Value> {
    const browser = new ReplayBrowser(host, options);
    try {
      return await work(browser);
    } finally {
      await browser.#source.close();
    }
  }

  private constructor(
    readonly host: ReplayHost,
    readonly options: ReplayBrowserOptions,
  ) {
    this.#config = { ...host.config, secrets: new Map(), rateLimit: 0, screenshotOnAction: 'manual' };
    this.#policy = host.policy.withoutSecrets();
    const reachable = options.live.map(({ server }) => server);
    this.#source = launchedSource(this.#config, this.#policy, { headless: host.config.headless, reachable });
  }

  /** Each session has cookies and storage of its own. Several can run at once. */
  async inSession<Value>(work: (session: Session) => Promise<Value>): Promise<Value> {
    const { signal, onProgress } = this.options;
    signal.throwIfAborted();
    const { scripts } = this.host;
    const session = new Session({
      id: randomUUID(),
      config: this.#config,
      policy: this.#policy,
      source: this.#source,
      scripts,
    });
    session.onProgress = onProgress;
    session.state(environmentCache).shared = this.#environment;
    try {
      await abortable(session.connect(), signal);
      return await abortable(work(session), signal);
    } finally {
      await session.close();
    }
  }
}
