import { resolve } from 'node:path';
import { type Config, type Env, loadConfig } from '../config.js';
import { TabwrightError } from '../errors.js';
import { Policy } from '../policy/policy.js';
import type { Source } from './source.js';
import { launchedSource } from './sources/launch.js';
import { remoteSource } from './sources/remote.js';

export interface BrowserOptions {
  /** The settings, by their variable names. By default, the process's environment. */
  env?: Env | undefined;
  cwd?: string | undefined;
  /** Use the running browser at this CDP URL. */
  cdp?: string | undefined;
  /** Launch with this profile folder, to stay signed in. */
  profile?: string | undefined;
  /** Use this browser, whatever the other options say. */
  source?: Source | undefined;
}

/** The browsers that a runtime's sessions share, and the settings and policy that they start with. */
export class Browsers {
  readonly env: Env;
  readonly config: Config;
  readonly policy: Policy;
  /** Sessions with the same launch options share a browser. */
  readonly #launched = new Map<boolean, Source>();
  readonly #chosen: Source | undefined;

  constructor({ env = process.env, cwd = process.cwd(), cdp, profile, source }: BrowserOptions) {
    this.env = env;
    this.config = loadConfig(env, cwd);
    this.policy = new Policy(this.config);
    if (cdp && profile)
      throw new TabwrightError('BAD_CONFIG', '--cdp and --profile each choose the browser.', 'Give one of them.');
    const { headless } = this.config;
    if (cdp) this.#chosen = remoteSource(this.config, cdp, { env, cwd });
    if (profile)
      this.#chosen = launchedSource(this.config, this.policy, { headless, profileDir: resolve(cwd, profile) });
    if (source) this.#chosen = source;
  }

  source(headless = this.config.headless): Source {
    if (this.#chosen) return this.#chosen;
    const source = this.#launched.get(headless) ?? launchedSource(this.config, this.policy, { headless });
    this.#launched.set(headless, source);
    return source;
  }

  async close(): Promise<void> {
    await Promise.all([this.#chosen, ...this.#launched.values()].map((source) => source?.close()));
  }
}
