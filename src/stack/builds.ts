/** What a running process's output, and the edits to its sources, say of its builds. */
import { execFile } from 'node:child_process';
import { relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SerialQueue } from '../async/queue.js';
import { messageOf } from '../errors.js';
import type { Edit } from './edits.js';
import type { BuildLines } from './process-spec.js';
import type { PartState } from './readiness.js';

export interface Builds {
  onLine?(line: string): void;
  onEdits(edits: Edit[]): void;
}

type Report = (state: PartState) => void;

const MIN_EDIT_WAIT_MS = 2000;
const BUILD_OUTPUT_CHARS = 8000;
const TRANSFORM_MS = 30_000;

export class LoggedBuilds implements Builds {
  #outcome: PartState = { status: 'building' };
  #output = '';
  #startedAt: number | undefined = Date.now();
  #announcedAt: number | undefined;
  #endedAt = 0;
  #longestMs = 0;
  /** The time of an edit that no build has begun to take in. */
  #editedAt: number | undefined;
  #unanswered: NodeJS.Timeout | undefined;

  constructor(
    private readonly lines: BuildLines,
    private readonly report: Report,
    private readonly requestBuild: () => void,
  ) {
    report(this.#outcome);
  }

  onLine(line: string): void {
    this.#output = `${this.#output}${line}\n`.slice(-BUILD_OUTPUT_CHARS);
    if (this.lines.failed.test(line)) this.#end({ status: 'failed', output: this.#output.trim() });
    else if (this.lines.done.test(line)) this.#end({ status: 'ready' });
    else if (this.lines.start?.test(line)) {
      clearTimeout(this.#unanswered);
      this.#announcedAt = Date.now();
      this.#startedAt ??= this.#announcedAt;
      this.#editedAt = undefined;
      this.#output = '';
      this.report({ status: 'building' });
    }
  }

  onEdits(edits: Edit[]): void {
    const newest = Math.max(...edits.map(({ at }) => at));
    // A build that was under way at the edit may already have read the file.
    if (newest < (this.#announcedAt ?? this.#endedAt)) return;
    this.#editedAt = newest;
    if (this.lines.onRequest) this.requestBuild();
    if (this.#startedAt === undefined) this.#awaitBuild(newest);
  }

  /** Unless a build was requested, the wait is bounded: an edit to a file that the bundler does not use gets none. */
  #awaitBuild(editedAt: number): void {
    clearTimeout(this.#unanswered);
    if (!this.lines.onRequest) {
      const waitMs = Math.max(MIN_EDIT_WAIT_MS, this.#announcedAt ? 0 : 2 * this.#longestMs);
      const leftMs = Math.min(waitMs, Math.max(editedAt, this.#endedAt) + waitMs - Date.now());
      if (leftMs <= 0) return this.report(this.#outcome);
      this.#unanswered = setTimeout(() => this.report(this.#outcome), leftMs).unref();
    }
    this.report({ status: 'building' });
  }

  #end(outcome: PartState): void {
    clearTimeout(this.#unanswered);
    const missedEdit = this.#startedAt === undefined ? undefined : this.#editedAt;
    this.#endedAt = Date.now();
    this.#longestMs = Math.max(this.#longestMs, this.#endedAt - (this.#startedAt ?? this.#endedAt));
    this.#startedAt = undefined;
    this.#editedAt = undefined;
    this.#output = '';
    this.#outcome = outcome;
    // A build that began unannounced is still counted.
    this.report({ status: 'building' });
    if (missedEdit) this.#awaitBuild(missedEdit);
    else this.report(outcome);
  }
}

/** Vite compiles a module only when asked for it, so each edited one is asked for. */
export class ViteBuilds implements Builds {
  readonly #errors = new Map<string, string>();
  readonly #queue = new SerialQueue();

  constructor(
    private readonly server: { port: number; root: string },
    private readonly report: Report,
  ) {}

  onEdits(edits: Edit[]): void {
    const modules = edits.filter(({ path }) => /\.(m?[jt]s|[jt]sx|vue|svelte|css|scss|less)$/.test(path));
    this.report({ status: 'building' });
    void this.#queue.run(async () => {
      // The edit may mend another module, as when it adds a file that was imported.
      const paths = new Set([...modules.map(({ path }) => path), ...this.#errors.keys()]);
      for (const path of paths) {
        const error = await this.#errorIn(path).catch(messageOf);
        if (error) this.#errors.set(path, error);
        else this.#errors.delete(path);
      }
      if (this.#queue.size > 1) return;
      const output = [...this.#errors.values()].join('\n');
      this.report(output ? { status: 'failed', output } : { status: 'ready' });
    });
  }

  async #errorIn(path: string): Promise<string | undefined> {
    // A new query gets past Vite's cache, which its own watcher may not have cleared yet.
    const url = `http://localhost:${this.server.port}/@fs${pathToFileURL(path).pathname}?edit=${Date.now()}`;
    const response = await fetch(url, { signal: AbortSignal.timeout(TRANSFORM_MS) });
    const page = await response.text();
    const name = relative(this.server.root, path).replaceAll(sep, '/');
    if (response.status >= 500) {
      const message = /"message":("(?:[^"\\]|\\.)*")/.exec(page)?.[1];
      return `${name}: ${message ? JSON.parse(message) : `Vite answered ${response.status}`}`;
    }
    const fault = response.headers.get('content-type')?.includes('javascript') && (await syntaxErrorIn(page));
    return fault ? `${name}: ${fault}` : undefined;
  }
}

/** Vite reads only the imports of plain JavaScript, and leaves its other errors for the browser to find. */
async function syntaxErrorIn(code: string): Promise<string | undefined> {
  const stderr = await new Promise<string>((resolve) => {
    const check = execFile(process.execPath, ['--check', '--input-type=module'], (_error, _out, text) => resolve(text));
    // EPIPE: it ended early, which the callback is told.
    check.stdin?.on('error', () => undefined).end(code);
  });
  return /^SyntaxError: .*/m.exec(stderr)?.[0];
}
