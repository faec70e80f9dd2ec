import { setTimeout as delay } from 'node:timers/promises';
import { SerialQueue } from '../async/queue.js';
import type { Env } from '../config.js';
import { TabwrightError } from '../errors.js';
import { type Builds, LoggedBuilds, ViteBuilds } from './builds.js';
import type { Edits } from './edits.js';
import { answers, isListening } from './probes.js';
import { ProcessGroup } from './process-group.js';
import { type ProcessSpec, portOf } from './process-spec.js';
import type { PartState, Readiness } from './readiness.js';

const POLL_MS = 100;
const DEFAULT_TIMEOUT_MS = 120_000;
/** How long a server that restarts itself on edits may take to notice one. */
const RESTART_GRACE_MS = 2000;

export interface PartHost {
  readiness: Readiness;
  env: Env;
  /** Aborts when the stack stops, after which a part says nothing more. */
  signal: AbortSignal;
  onLine(line: string): void;
  onFailure(error: TabwrightError): void;
}

/** One running process of a stack, and the owner of its entry in `Readiness`. */
export class Part {
  readonly group: ProcessGroup;
  /** Resolves once it is first ready. It stays pending if the process fails, which the host is told. */
  readonly ready: Promise<void>;
  readonly #edits: Edits;
  readonly #builds: Builds | undefined;
  #isUp = false;
  #build: PartState = { status: 'ready' };
  readonly #scans = new SerialQueue();

  constructor(
    private readonly spec: ProcessSpec,
    private readonly host: PartHost,
    edits: Edits,
  ) {
    this.#edits = edits;
    this.group = new ProcessGroup(spec, host.env);
    this.#builds = this.#followBuilds();
    this.group.on('line', (line) => {
      host.onLine(line);
      this.#builds?.onLine?.(line);
    });
    const timeoutMs = spec.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const timer = setTimeout(() => this.#fail(`was not ready within ${timeoutMs} ms`), timeoutMs).unref();
    void this.group.exited.then(({ succeeded, how }) => {
      if (succeeded && spec.ready && 'exit' in spec.ready) this.group.kill();
      else this.#fail(how);
    });
    this.ready = this.#firstReady().then(() => {
      clearTimeout(timer);
      this.#setUp(true);
    });
  }

  /** Looks for what no event tells of: edits, and a server that closed its port to restart. */
  async probe(): Promise<void> {
    await this.#scans.run(() => this.#findEdits());
    const port = portOf(this.spec);
    if (!this.#isUp || port === undefined || (await isListening(port)) || !this.#isUp) return;
    this.#setUp(false);
    void this.#answering().then(() => this.#setUp(true));
  }

  async #findEdits(): Promise<void> {
    if (!this.#isUp) return;
    const edits = await this.#edits.sinceLastAsked();
    if (edits.length === 0) return;
    if (this.#builds) this.#builds.onEdits(edits);
    else if (edits.some(({ at }) => Date.now() - at < RESTART_GRACE_MS)) this.host.readiness.edited();
  }

  #followBuilds(): Builds | undefined {
    const { build, cwd } = this.spec;
    const port = portOf(this.spec);
    const report = (state: PartState): void => {
      this.#build = state;
      this.#publish();
    };
    if (build !== 'vite') return build && new LoggedBuilds(build, report, () => this.group.writeLine());
    return port === undefined ? undefined : new ViteBuilds({ port, root: cwd }, report);
  }

  #firstReady(): Promise<void> {
    const { ready, build } = this.spec;
    if (ready && ('port' in ready || 'url' in ready)) return this.#answering();
    return new Promise((resolve) => {
      if (ready && 'exit' in ready) return void this.group.exited.then(({ succeeded }) => succeeded && resolve());
      const signs = ready ? [ready.log] : typeof build === 'object' ? [build.done, build.failed] : [];
      if (signs.length === 0) return void this.group.started.then(resolve);
      this.group.on('line', (line) => signs.some((sign) => sign.test(line)) && resolve());
    });
  }

  async #answering(): Promise<void> {
    const { ready } = this.spec;
    const { signal } = this.host;
    while (ready && !signal.aborted) {
      if ('port' in ready ? await isListening(ready.port) : 'url' in ready && (await answers(ready.url, signal)))
        return;
      await delay(POLL_MS);
    }
  }

  #setUp(isUp: boolean): void {
    this.#isUp = isUp;
    this.#publish();
  }

  #publish(): void {
    if (this.host.signal.aborted) return;
    const starting: PartState = {
      status: this.#build.status === 'building' ? 'building' : 'starting',
      output: this.group.lastOutput || undefined,
    };
    this.host.readiness.set(this.spec.name, this.#isUp ? this.#build : starting);
  }

  #fail(how: string): void {
    const { lastOutput } = this.group;
    const output = lastOutput ? ` Its last output:\n${lastOutput}` : '';
    this.host.onFailure(new TabwrightError('PROCESS_FAILED', `${this.spec.name} ${how}.${output}`));
  }
}
