import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { servePlain, shake, useShopCapsules } from '../shake/planted.js';
import { testFolder } from '../support/folders.js';
import { BIN, serverEnv } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const SLOW = { timeout: 240_000 };
const site = useSite();
const nextBuild = useSite();
const captureShop = useShopCapsules(site);

const tabwright = (...args: string[]) =>
  execa(process.execPath, [BIN, ...args], { cwd: testFolder(), env: serverEnv(), extendEnv: false, reject: false });

test('a finding comes with a capsule that replays, and a mended build has none', SLOW, async () => {
  const path = await captureShop(servePlain(site), 'stuck', false);
  const asked = site.requests.length;
  const found = await tabwright('shake', path, '--json');
  const { findings, report } = JSON.parse(found.stdout);
  expect(found.exitCode).toBe(1);
  expect(findings).toMatchObject([{ kind: 'stuck', step: 1, request: 'GET /api/items?q=apples' }]);
  expect(findings[0].summary).toMatch(/"Loading…".*Red apples/);
  const lines = readFileSync(new URL('../shake/plain-app.js', import.meta.url), 'utf8').split('\n');
  expect(findings[0].source).toContain(`/shop.js:${lines.findIndex((line) => line.includes('await fetch(`')) + 1}:`);
  expect(readFileSync(report, 'utf8')).toContain('"actual":"data:image/png');
  expect((await tabwright('replay', findings[0].capsule)).stdout).toMatch(/^PASS/);
  await expect(shake(findings[0].capsule)).rejects.toThrow('no good run');

  servePlain(nextBuild, true);
  expect(await shake(path, { against: nextBuild.origin })).toMatchObject({ findings: [], tried: 3, skipped: [] });
  expect(nextBuild.requests.filter((target) => target.startsWith('/api'))).toEqual([]);
  expect(site.requests.length).toBe(asked);
});

test('an accepted finding fails nothing, and what the budget left out is listed', SLOW, async () => {
  const path = await captureShop(servePlain(site), 'crash', false);
  const beside = path.replace(/capsule$/, 'shake.json');
  writeFileSync(beside, '\uFEFF{"accepted": [{"kind": "crash", "request": "GET /api/items"},]} // known\r\n');
  const accepted = await tabwright('shake', dirname(path));
  expect(accepted).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Findings: 0 (and 1 accepted)') });

  const { tried, skipped } = await shake(path, { budgetSeconds: 0 });
  expect(tried).toBe(0);
  expect(skipped[0].reason).toBe('The time budget ran out.');

  writeFileSync(beside, '{"accepted": [{"kind": "crush"}]}');
  expect(await tabwright('shake', path)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('shop.shake.json'),
  });
});
