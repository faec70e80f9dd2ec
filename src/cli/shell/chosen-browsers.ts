import type { Source } from '../../browser/source.js';
import { extensionSource } from '../../browser/sources/extension.js';
import { launchedSource } from '../../browser/sources/launch.js';
import { remoteSource } from '../../browser/sources/remote.js';
import { LocalRelay } from '../../relay/local.js';
import type { Runtime } from '../../runtime.js';
import type { BrowserChoice } from './wire.js';

/** The browsers that `--extension`, `--cdp` and `--profile` name. Sessions that name the same one share it. */
export class ChosenBrowsers {
  readonly #sources = new Map<string, Source>();

  constructor(private readonly runtime: Runtime) {}

  source(choice: BrowserChoice): Source {
    const key = JSON.stringify(choice);
    const source = this.#sources.get(key) ?? this.#create(choice);
    this.#sources.set(key, source);
    return source;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sources.values()].map((source) => source.close()));
  }

  #create(choice: BrowserChoice): Source {
    const { config, policy, env } = this.runtime;
    switch (choice.flag) {
      case 'cdp':
        return remoteSource(config, choice.value, { env, cwd: process.cwd() });
      case 'profile':
        return launchedSource(config, policy, { headless: config.headless, profileDir: choice.value });
      case 'extension': {
        const relay = new LocalRelay(env);
        policy.protect(relay.port);
        return { ...extensionSource(() => relay.openChannel()), close: () => relay.close() };
      }
    }
  }
}
