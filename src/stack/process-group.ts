import { type ChildProcessWithoutNullStreams, spawnSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { delimiter, join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import type { Env } from '../config.js';
import type { ProcessSpec } from './process-spec.js';

const KEPT_LINES = 40;
const LINE_CHARS = 4000;
/** A descendant may hold the pipes open long after the exit. */
const LAST_OUTPUT_MS = 200;

export interface Exit {
  succeeded: boolean;
  /** Completes a sentence that starts with the process's name. */
  how: string;
}

/** A command and all that it starts, which end together. Emits each line that they print. */
export class ProcessGroup extends EventEmitter<{ line: [string] }> {
  readonly started: Promise<void>;
  readonly exited: Promise<Exit>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #closed: Promise<unknown>;
  readonly #lines: string[] = [];
  #isGone = false;

  constructor({ command, cwd, env: own }: ProcessSpec, inherited: Env) {
    super();
    const [program = '', ...args] = [command].flat();
    const env = { ...inherited, ...own };
    env.PATH = [join(cwd, 'node_modules', '.bin'), env.PATH ?? env.Path].join(delimiter);
    // Standard input stays open, since several watchers take its end as the order to exit.
    // Node's own spawn cannot start a .cmd file, which is what `npm` and every package's command are on Windows.
    const child = spawn(program, args, {
      cwd,
      env,
      shell: typeof command === 'string',
      detached: process.platform !== 'win32',
    }) as ChildProcessWithoutNullStreams;
    this.#child = child;
    // EPIPE: it has ended, which `exited` tells.
    child.stdin.on('error', () => undefined);
    this.#read(child.stdout);
    this.#read(child.stderr);
    this.started = new Promise((resolve) => child.once('spawn', resolve));
    this.#closed = new Promise((resolve) => child.once('close', resolve));
    this.exited = new Promise((resolve) => {
      child.once('error', ({ message }) => resolve({ succeeded: false, how: `could not start (${message})` }));
      child.once('exit', async (code, signal) => {
        await Promise.race([this.#closed, delay(LAST_OUTPUT_MS)]);
        resolve({ succeeded: code === 0, how: signal ? `was ended by ${signal}` : `exited with code ${code}` });
      });
    });
  }

  get lastOutput(): string {
    return this.#lines.join('\n');
  }

  writeLine(): void {
    this.#child.stdin.write('\n');
  }

  /** Asks the group to end, and ends what is left of it once `patience` runs out. */
  async stop(patience: Promise<unknown>): Promise<void> {
    this.#signal('SIGTERM');
    await Promise.race([this.#closed, patience]);
    this.kill();
    await this.exited;
  }

  kill(): void {
    this.#signal('SIGKILL');
    // The system may now give the id to another group.
    this.#isGone = true;
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid, exitCode } = this.#child;
    if (pid === undefined || this.#isGone) return;
    try {
      if (process.platform !== 'win32') process.kill(-pid, signal);
      // Windows has no groups, and gives the id of a process that has exited to the next one.
      else if (exitCode === null) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    } catch {
      // ESRCH, or EPERM on macOS: none of the group is left.
    }
  }

  /** Unlike readline, this bounds a line that never ends. */
  #read(stream: Readable): void {
    let unfinished = '';
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      const lines = (unfinished + chunk).split(/[\r\n]+/);
      unfinished = lines.pop()?.slice(0, LINE_CHARS) ?? '';
      for (const line of lines) this.#keep(line);
    });
    stream.on('end', () => this.#keep(unfinished));
  }

  #keep(raw: string): void {
    const line = stripVTControlCharacters(raw.slice(0, LINE_CHARS));
    if (!line.trim()) return;
    if (this.#lines.push(line) > KEPT_LINES) this.#lines.shift();
    this.emit('line', line);
  }
}
