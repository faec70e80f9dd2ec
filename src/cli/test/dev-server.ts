/** `test --dev`: the app's processes, for as long as the scenarios run. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { TabwrightError } from '../../errors.js';
import { CONFIG_FILE, type DevConfig, readDevConfig } from '../../stack/config-file.js';
import { Readiness } from '../../stack/readiness.js';
import { Supervisor } from '../../stack/supervisor.js';

const FIRST_BUILD_MS = 120_000;

export class DevServer {
  #supervisor: Supervisor | undefined;

  static async read(file = CONFIG_FILE): Promise<DevServer> {
    if (existsSync(file)) return new DevServer(await readDevConfig(resolve(file)));
    const example = { processes: { web: { command: 'npm run dev', ready: { port: 3000 } } } };
    const hint = `It names the app's processes, as in ${JSON.stringify(example)}.`;
    throw new TabwrightError('BAD_CONFIG', `--dev needs ${file}, which does not exist.`, hint);
  }

  private constructor(private readonly config: DevConfig) {}

  get url(): string | undefined {
    return this.config.app === undefined ? undefined : `http://localhost:${this.config.app}`;
  }

  /** Resolves once the app is built and answers. `onFailure` hears of a process that ends at any time. */
  async start(log: (line: string) => void, onFailure: (error: TabwrightError) => void): Promise<void> {
    const readiness = new Readiness();
    // As under `tabwright dev`, for which the file is written.
    const env = { ...process.env, PORT: undefined };
    this.#supervisor = new Supervisor({ readiness, env, log, onFailure });
    await this.#supervisor.run(this.config.processes);
    const { ready, webpack } = await this.#supervisor.unlessStopped(readiness.wait(FIRST_BUILD_MS));
    if (ready) return;
    const cause = webpack.errors.join('\n') || `Its first build had not ended after ${FIRST_BUILD_MS / 1000} s.`;
    throw new TabwrightError('PROCESS_FAILED', `The app is not ready. ${cause}`);
  }

  async stop(): Promise<void> {
    await this.#supervisor?.stop();
  }
}
