import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import * as z from 'zod';
import { messageOf, TabwrightError } from '../errors.js';
import { readJsonc } from '../files/jsonc.js';
import { isLoopback } from '../policy/url-pattern.js';
import { type BuildLines, type ProcessSpec, portOf } from './process-spec.js';

export const CONFIG_FILE = 'tabwright.dev.json';

export interface DevConfig {
  /** The app's port, which the proxy forwards to. */
  app: number | undefined;
  processes: ProcessSpec[];
}

const MAX_FILE_BYTES = 100_000;
const WEBPACK: BuildLines = {
  start: /Compiler .*starting/,
  done: /compiled (successfully|with \d+ warnings?)/,
  failed: /compiled with \d+ errors?/,
};

const Port = z.int().min(1).max(65_535);
const Pattern = z.string().transform((source, context) => {
  try {
    return new RegExp(source);
  } catch (error) {
    context.addIssue(messageOf(error));
    return z.NEVER;
  }
});
const LocalUrl = z.string().refine((text) => {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && isLoopback(url);
}, 'expected a URL such as http://localhost:3000/health');

const Ready = z
  .strictObject({ port: Port, url: LocalUrl, log: Pattern, exit: z.literal(true) })
  .partial()
  .refine((ways) => Object.keys(ways).length === 1, 'expected one of port, url, log and exit')
  .transform(({ port, url, log }) => (port ? { port } : url ? { url } : log ? { log } : { exit: true as const }));

const Process = z.strictObject({
  command: z.union([z.string().min(1), z.tuple([z.string().min(1)], z.string())], 'expected a string or a list'),
  cwd: z.string().default('.'),
  env: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).optional(),
  after: z.array(z.string()).default([]),
  ready: Ready.optional(),
  timeout: z.int().min(1).max(3_600_000).optional(),
  watch: z.array(z.string()).default([]),
  build: z
    .union(
      [z.enum(['webpack', 'vite']), z.strictObject({ start: Pattern.optional(), done: Pattern, failed: Pattern })],
      'expected "webpack", "vite", or the patterns done, failed and start',
    )
    .optional(),
});

const File = z.strictObject({
  version: z.literal(1).optional(),
  app: Port.optional(),
  processes: z.record(z.string().min(1), Process).refine((all) => Object.keys(all).length <= 32, 'expected 32 at most'),
});

export async function readDevConfig(path: string): Promise<DevConfig> {
  // The file's patterns run on each line of output. One that backtracked without end would outlast even Ctrl+C.
  setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');
  const refuse = (faults: string[]): TabwrightError =>
    new TabwrightError('BAD_CONFIG', `${path}: ${faults.join('; ')}.`);
  const parsed = File.safeParse(await readJsonc(path, MAX_FILE_BYTES));
  if (!parsed.success)
    throw refuse(parsed.error.issues.map((issue) => [issue.path.join('.'), issue.message].filter(Boolean).join(': ')));
  const processes = Object.entries(parsed.data.processes).map(([name, { timeout, ...given }]): ProcessSpec => {
    const cwd = resolve(dirname(path), given.cwd);
    const watch = given.watch.map((each) => resolve(cwd, each));
    return { ...given, name, cwd, watch, timeoutMs: timeout, build: given.build === 'webpack' ? WEBPACK : given.build };
  });
  const faults = processes.flatMap((spec) => faultsOf(spec, processes).map((fault) => `${spec.name} ${fault}`));
  if (faults.length > 0) throw refuse(faults);
  return { app: parsed.data.app ?? processes.map(portOf).findLast(Boolean), processes };
}

function faultsOf(spec: ProcessSpec, all: ProcessSpec[]): string[] {
  const { name, cwd, after = [], watch = [], build } = spec;
  const port = portOf(spec);
  const rival = all.slice(0, all.indexOf(spec)).find((other) => port && portOf(other) === port);
  const awaited = new Set(after);
  for (const each of awaited)
    for (const next of all.find((other) => other.name === each)?.after ?? []) awaited.add(next);
  return [
    ...[cwd, ...watch].filter((path) => !existsSync(path)).map((path) => `names ${path}, which does not exist`),
    ...after
      .filter((each) => !all.some((other) => other.name === each))
      .map((each) => `waits for ${each}, which is not listed`),
    ...(awaited.has(name) ? ['waits, in the end, for itself'] : []),
    ...(rival ? [`has the same port as ${rival.name}`] : []),
    ...(build === 'vite' && !port ? ['needs a port or url in "ready", to ask Vite for errors'] : []),
    ...(build && watch.length === 0 ? ['needs its sources in "watch", or edits would go unseen'] : []),
  ];
}
