import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { putFile, testFolder } from '../support/folders.js';
import { BIN, serverEnv } from '../support/mcp.js';

const start = (cwd: string, ...args: string[]) =>
  execa(process.execPath, [BIN, 'test', ...args], {
    cwd,
    env: serverEnv(),
    extendEnv: false,
    reject: false,
    all: true,
  });
const scenario = (name: string, step: object) => JSON.stringify({ name, steps: [step] });
const link = (target: string, path: string) => symlinkSync(target, path, 'junction');

function project(): string {
  const cwd = testFolder();
  putFile(cwd, 'scenarios/own.json', scenario('own', { action: 'sleep', ms: 0 }));
  return cwd;
}

test('a linked folder is run, once however many links lead to it', async () => {
  const cwd = project();
  const shared = testFolder();
  putFile(shared, 'broken.json', scenario('broken', { action: 'fail', message: 'No' }));
  link(shared, join(cwd, 'scenarios/first'));
  link(shared, join(cwd, 'scenarios/second'));
  link(cwd, join(shared, 'back'));
  const { exitCode, all } = await start(cwd);
  expect(all).toContain('1 passed, 1 failed');
  expect(exitCode).toBe(1);
});

test('a link that leads nowhere is named where scenarios are expected, and passed over elsewhere', async () => {
  const cwd = project();
  link(join(cwd, 'gone'), join(cwd, 'build'));
  link(join(cwd, 'gone'), join(cwd, 'scenarios/shared'));
  const { exitCode, all } = await start(cwd);
  expect(all).toContain(`The link ${join('scenarios', 'shared')} cannot be followed`);
  expect(exitCode).toBe(2);
});
