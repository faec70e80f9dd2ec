import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openCapsule } from '../../src/capsule/file/archive.js';
import { FORMATS, type Format, runExported, runNode } from '../support/exports.js';
import { testFolder } from '../support/folders.js';
import { type Agent, BIN } from '../support/mcp.js';
import { type Breakage, breakingProxy } from './breaking-proxy.js';
import { judgedAgent } from './judged-agent.js';
import { expectExactReplays } from './replays.js';

export const PROOF = { timeout: 1_800_000 };

const FILES = { scenario: 'task.json', playwright: 'task.spec.js' };

export interface App {
  url: string;
  /** The secrets that the export asks for. */
  env?: Record<string, string>;
  /** Puts the server's data back as it was, before each run. */
  reset?(): unknown;
  stop(): unknown;
}

type Task = (agent: Agent, view: string) => Promise<void>;

async function tabwright(cwd: string, args: string[], env?: App['env']): Promise<string> {
  const { code, output } = await runNode(cwd, [BIN, ...args], env);
  expect(code, `tabwright ${args[0]}:\n${output}`).toBe(0);
  return output;
}

/**
 * An agent does the task while it is recorded, and is given the reply that opened the app. Both exports must then fail
 * under three breakages of the last text that the task checks, and pass on the app as it is. Returns their folder.
 */
export async function proveExports(app: App, task: Task): Promise<string> {
  const cwd = testFolder();
  await app.reset?.();
  const agent = await judgedAgent({ cwd, env: app.env });
  await agent.call('session_start', { name: 'task' });
  await task(agent, await agent.call('browser_navigate', { url: app.url }));
  await agent.call('session_end');
  await agent.close();

  for (const file of Object.values(FILES)) await tabwright(cwd, ['export', '-o', file]);
  const { steps } = JSON.parse(readFileSync(join(cwd, FILES.scenario), 'utf8'));
  expect(steps.length).toBeGreaterThanOrEqual(10);
  const { expected: text } = steps.findLast(({ type }) => type === 'textContains');

  const proxy = await breakingProxy(cwd, app.url);
  async function expectVerdict(format: Format, breakage?: Breakage): Promise<void> {
    await app.reset?.();
    proxy.breakage = breakage;
    const env = { ...app.env, BROWSER_EXECUTABLE: proxy.browser };
    const { code, output } = await runExported(cwd, format, [FILES[format]], { env });
    expect(code, `${format}, ${JSON.stringify(breakage)}:\n${output}`).toBe(breakage ? 1 : 0);
  }
  for (const format of FORMATS) {
    await expectVerdict(format);
    const third: Breakage = proxy.sawWrite ? { kind: 'writes' } : { kind: 'missing', text };
    for (const breakage of [{ kind: 'wrong', text }, { kind: 'hidden', text }, third] as const)
      await expectVerdict(format, breakage);
  }
  return cwd;
}

/** The scenario is also captured as a capsule, which must replay to the pixel with the app's server stopped. */
export async function prove(app: App, task: Task): Promise<void> {
  const cwd = await proveExports(app, task);
  await app.reset?.();
  await tabwright(cwd, ['capture', '--scenario', FILES.scenario, '-o', 'task.capsule'], app.env);
  await app.stop();
  await expectExactReplays(await openCapsule(join(cwd, 'task.capsule')));
}
