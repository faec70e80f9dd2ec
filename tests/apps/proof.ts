import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { openCapsule } from '../../src/capsule/file/archive.js';
import { testFolder } from '../support/folders.js';
import { type Agent, BIN, serverEnv } from '../support/mcp.js';
import { judgedAgent } from './judged-agent.js';
import { expectExactReplays } from './replays.js';

export const PROOF = { timeout: 1_800_000 };

export interface App {
  url: string;
  /** The secrets that the export asks for. */
  env?: Record<string, string>;
  /** Puts the server's data back as it was, before each run. */
  reset?(): unknown;
  stop(): unknown;
}

/**
 * An agent does the task while it is recorded. Its export then runs as a scenario and is captured as a capsule, which
 * must replay to the pixel with the app's server stopped. The task is given the reply that opened the app.
 */
export async function prove(app: App, task: (agent: Agent, view: string) => Promise<void>): Promise<void> {
  const cwd = testFolder();
  async function tabwright(args: string[], env?: App['env']): Promise<string> {
    const options = { cwd, env: serverEnv(env), extendEnv: false, reject: false, all: true };
    const { exitCode, all } = await execa(process.execPath, [BIN, ...args], options);
    expect(exitCode, `tabwright ${args[0]}:\n${all}`).toBe(0);
    return String(all);
  }

  await app.reset?.();
  const agent = await judgedAgent({ cwd, env: app.env });
  await agent.call('session_start', { name: 'task' });
  await task(agent, await agent.call('browser_navigate', { url: app.url }));
  await agent.call('session_end');
  await agent.close();

  await tabwright(['export', '--format', 'scenario', '-o', 'task.json']);
  const { steps } = JSON.parse(readFileSync(join(cwd, 'task.json'), 'utf8'));
  expect(steps.length).toBeGreaterThanOrEqual(10);

  await app.reset?.();
  await tabwright(['test', 'task.json'], app.env);
  await app.reset?.();
  await tabwright(['capture', '--scenario', 'task.json', '-o', 'task.capsule'], app.env);
  await app.stop();
  await expectExactReplays(await openCapsule(join(cwd, 'task.capsule')));
}
