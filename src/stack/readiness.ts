import { stripVTControlCharacters } from 'node:util';
import { ChangeNotifier } from '../async/waiting.js';

export interface PartState {
  status: 'starting' | 'building' | 'ready' | 'failed';
  /** The build's errors, or the last that a process printed. */
  output?: string | undefined;
}

export interface ReadinessReport {
  ready: boolean;
  /** The builds of all parts, under the name that clients of Browser Control read. */
  webpack: {
    compiling: boolean;
    lastCompilationTime: number | null;
    lastCompilationDuration: number | null;
    compileCount: number;
    hasErrors: boolean;
    errors: string[];
  };
  parts: Record<string, PartState>;
}

/** How long an edit may take to start a build. Past that, it was not one that any part builds from. */
const EDIT_GRACE_MS = 1000;
const OUTPUT_CHARS = 8000;

/** Whether an app can be tested now: all of its parts are ready, and no edit awaits its build. */
export class Readiness {
  readonly #parts = new Map<string, PartState & { since: number }>();
  readonly #probes = new Set<() => Promise<void>>();
  readonly #changes = new ChangeNotifier();
  #edit: NodeJS.Timeout | undefined;
  #builds = 0;
  #lastBuild: { at: number; ms: number } | undefined;

  set(name: string, { status, output }: PartState): void {
    const before = this.#parts.get(name);
    const now = Date.now();
    if (before?.status === 'building' && status !== 'building') this.#lastBuild = { at: now, ms: now - before.since };
    if (before?.status !== 'building' && status === 'building') {
      this.#builds++;
      this.#forgetEdit();
    }
    this.#parts.set(name, {
      status,
      output: output && stripVTControlCharacters(output).slice(-OUTPUT_CHARS),
      since: before?.status === status ? before.since : now,
    });
    this.#changes.notify();
  }

  remove(name: string): void {
    this.#parts.delete(name);
    this.#changes.notify();
  }

  /** A source file changed, and the build that it causes has yet to be announced. */
  edited(): void {
    this.#forgetEdit();
    this.#edit = setTimeout(() => {
      this.#forgetEdit();
      this.#changes.notify();
    }, EDIT_GRACE_MS).unref();
  }

  /** Runs `probe` before each answer, to find edits that no watcher has told of yet. Returns what stops that. */
  probeWith(probe: () => Promise<void>): () => void {
    this.#probes.add(probe);
    return () => this.#probes.delete(probe);
  }

  async check(): Promise<ReadinessReport> {
    await Promise.all([...this.#probes].map((probe) => probe()));
    return this.#report();
  }

  /** Resolves once the app is ready, a part has failed with no build under way to mend it, or the time is up. */
  async wait(timeoutMs: number, signal?: AbortSignal): Promise<ReadinessReport> {
    const deadline = Date.now() + timeoutMs;
    const isSettled = (): boolean => {
      const { ready, webpack } = this.#report();
      return ready || (webpack.hasErrors && !this.#edit && !this.#any('building'));
    };
    for (;;) {
      // An edit may have been made while the last build ran.
      await this.check();
      if (isSettled() || Date.now() >= deadline) return this.#report();
      await this.#changes.until(isSettled, deadline - Date.now(), signal);
    }
  }

  #report(): ReadinessReport {
    const parts = [...this.#parts].map(([name, { status, output }]) => [name, { status, output }] as const);
    const errors = parts.flatMap(([name, { status, output }]) =>
      status === 'failed' ? [`${name} failed${output ? `: ${output}` : '.'}`] : [],
    );
    const compiling = this.#edit !== undefined || this.#any('building') || this.#any('starting');
    return {
      ready: !compiling && errors.length === 0,
      webpack: {
        compiling,
        lastCompilationTime: this.#lastBuild?.at ?? null,
        lastCompilationDuration: this.#lastBuild?.ms ?? null,
        compileCount: this.#builds,
        hasErrors: errors.length > 0,
        errors,
      },
      parts: Object.fromEntries(parts),
    };
  }

  #any(status: PartState['status']): boolean {
    return [...this.#parts.values()].some((part) => part.status === status);
  }

  #forgetEdit(): void {
    clearTimeout(this.#edit);
    this.#edit = undefined;
  }
}
