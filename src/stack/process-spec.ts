import type { Env } from '../config.js';

export type ReadyWhen = { port: number } | { url: string } | { log: RegExp } | { exit: true };

/** The lines with which a watching bundler announces its builds. */
export interface BuildLines {
  start?: RegExp | undefined;
  done: RegExp;
  failed: RegExp;
  /** It starts a build when a line is written to its standard input. */
  onRequest?: boolean | undefined;
}

export interface ProcessSpec {
  name: string;
  /** A string runs in the shell; a list is a program and its arguments. */
  command: string | string[];
  cwd: string;
  env?: Env | undefined;
  /** The processes that must be ready before this one starts. */
  after?: string[] | undefined;
  /** Without it, the process is ready once it has started. */
  ready?: ReadyWhen | undefined;
  timeoutMs?: number | undefined;
  /** The files and folders whose edits it picks up. */
  watch?: string[] | undefined;
  build?: BuildLines | 'vite' | undefined;
  /** The setting that chooses its port, for when that is taken. */
  portSetting?: string | undefined;
  /** Its output is kept for errors, but not shown. */
  quiet?: boolean | undefined;
}

export function portOf({ ready }: Pick<ProcessSpec, 'ready'>): number | undefined {
  if (ready && 'port' in ready) return ready.port;
  if (!ready || !('url' in ready)) return undefined;
  const { port, protocol } = new URL(ready.url);
  return Number(port || (protocol === 'https:' ? 443 : 80));
}
