import { randomUUID } from 'node:crypto';
import type { Action, Reply, RunOptions } from './actions/action.js';
import { extraActions } from './actions/extras/index.js';
import { browserActions } from './actions/index.js';
import { Runner } from './actions/run.js';
import { within } from './async/waiting.js';
import { type BrowserOptions, Browsers } from './browser/browsers.js';
import { loadPageScripts, type PageScripts } from './browser/page-scripts.js';
import { Session } from './browser/session.js';
import type { Source } from './browser/source.js';
import { capsuleActions } from './capsule/actions.js';
import type { Config, Env } from './config.js';
import { Pruner } from './files/prune.js';
import type { Policy } from './policy/policy.js';
import { shakeAction } from './shake/action.js';
import { testingActions } from './testing/index.js';
import { stepActions } from './testing/steps.js';

export interface SessionOptions {
  id?: string | undefined;
  headless?: boolean | undefined;
  viewport?: Config['viewport'] | undefined;
  source?: Source | undefined;
  /** Navigations a minute, where BROWSER_RATE_LIMIT is not set; 0 is no limit. */
  rateLimit?: number | undefined;
}

export interface EngineOptions extends BrowserOptions {
  /** Made earlier, so that a browser could start while the engine loaded. They replace the options for a browser. */
  browsers?: Browsers;
  /** Whether `capsule_replay` may launch the browser that it needs. By default it may. */
  mayLaunch?: boolean | undefined;
}

const PROTECT_MS = 2000;
const SESSIONS_CLOSE_MS = 3000;

/** Wires the settings, the policy, the browsers and the actions together. */
export class Engine {
  readonly env: Env;
  readonly config: Config;
  readonly policy: Policy;
  readonly mayLaunch: boolean;
  /** The actions, by the names that `--tools` takes. */
  readonly toolSets: Record<string, Action[]> = {
    browser: browserActions,
    testing: testingActions,
    capsules: [...capsuleActions(this), shakeAction(this)],
    extras: extraActions,
  };
  readonly runner = new Runner([...Object.values(this.toolSets).flat(), ...stepActions]);
  /** Set by a face that can give a session a viewer. */
  viewerOf: ((engine: Engine, session: Session) => Session['viewer']) | undefined;
  /** Read with the first session, since the build lists the actions before it has written these. */
  #scripts: PageScripts | undefined;
  readonly #sessions = new Set<Session>();
  readonly #browsers: Browsers;
  readonly #pruner = new Pruner();

  constructor(options: EngineOptions = {}) {
    const { browsers = new Browsers(options), mayLaunch = true } = options;
    this.#browsers = browsers;
    this.mayLaunch = mayLaunch;
    this.env = browsers.env;
    this.config = browsers.config;
    this.policy = browsers.policy;
  }

  /** No browser starts until the session's first action. */
  openSession({ id = randomUUID(), headless, viewport, source, rateLimit }: SessionOptions = {}): Session {
    this.#scripts ??= loadPageScripts();
    const session = new Session({
      id,
      config: {
        ...this.config,
        viewport: viewport ?? this.config.viewport,
        rateLimit: this.config.rateLimit ?? rateLimit,
      },
      policy: this.policy,
      source: source ?? this.#browsers.source(headless),
      scripts: this.#scripts,
    });
    session.viewer = this.viewerOf?.(this, session);
    this.#sessions.add(session);
    session.closed.addEventListener('abort', () => this.#sessions.delete(session));
    return session;
  }

  run(session: Session, action: string, input?: unknown, options?: RunOptions): Promise<Reply> {
    this.#pruner.runIfDue(this.config.dataDir);
    return this.runner.run(session, action, input, options);
  }

  /** Keeps every tab away from a port of ours, including the tabs that are open already. */
  async protect(port: number): Promise<void> {
    this.policy.protect(port);
    await within(PROTECT_MS, Promise.all([...this.#sessions].map(({ gate }) => gate.interceptAll())));
  }

  async close(): Promise<void> {
    // A browser that has stopped answering must still be ended, or released.
    await within(SESSIONS_CLOSE_MS, Promise.all([...this.#sessions].map((session) => session.close())));
    await this.#browsers.close();
    await within(SESSIONS_CLOSE_MS, this.#pruner.finished());
  }
}
