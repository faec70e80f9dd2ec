import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { openCapsule } from '../../src/capsule/file/archive.js';
import { testFolder } from '../support/folders.js';
import { BIN, serverEnv } from '../support/mcp.js';

function capture(env: Record<string, string>, cwd: string) {
  const args = [BIN, 'capture', '--browserbase', '--url', 'https://example.com', '--output', 'live.capsule'];
  return execa(process.execPath, args, { cwd, env: serverEnv(env), extendEnv: false, reject: false });
}

test('without a key, capture names the variable and starts nothing', async () => {
  const { exitCode, stderr } = await capture({ BROWSERBASE_API_KEY: '' }, testFolder());
  expect(stderr).toContain('needs BROWSERBASE_API_KEY');
  expect(exitCode).toBe(2);
});

// This one reaches Browserbase, and is billed.
if (process.env.BROWSERBASE_API_KEY && process.env.BROWSERBASE_PROJECT_ID) {
  test('Browserbase captures one step of example.com', { timeout: 180_000 }, async () => {
    const cwd = testFolder();
    const { exitCode, stderr } = await capture({}, cwd);
    expect(exitCode, stderr).toBe(0);
    const { manifest } = await openCapsule(join(cwd, 'live.capsule'));
    expect(manifest).toMatchObject({ capsuleProfile: 'replay', metrics: { totalSteps: 1 } });
  });
}
