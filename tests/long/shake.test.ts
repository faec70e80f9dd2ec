import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { servePlain, shake, useShopCapsules } from '../shake/planted.js';
import { testFolder } from '../support/folders.js';
import { BIN, serverEnv, testAgent } from '../support/mcp.js';
import { startServe } from '../support/serve.js';
import { useSite } from '../support/site.js';
import { shows, useViewer } from '../viewer/support.js';

const SLOW = { timeout: 240_000 };
const site = useSite();
const view = useViewer();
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
  expect(findings[0].source).toBe(`shop.js:${lines.findIndex((line) => line.includes('await fetch(`')) + 1}`);
  expect((await tabwright('replay', findings[0].capsule)).stdout).toMatch(/^PASS/);

  const served = await startServe({ env: { BROWSER_SESSIONS_DIR: join(report, '../../..') } });
  onTestFinished(async () => void (await served.stop()));
  const { page } = await view(`${served.url}/#/saved`);
  await page.getByRole('region', { name: 'Shake findings' }).getByRole('link', { name: 'stuck: GET' }).click();
  const pictureOf = (name: string) => page.getByRole('img', { name });
  await shows(page, `Sent from ${findings[0].source}`);
  expect(await pictureOf('Expected').getAttribute('src')).not.toBe(await pictureOf('Actual').getAttribute('src'));
  expect((await pictureOf('Expected').boundingBox())?.y).toBe((await pictureOf('Actual').boundingBox())?.y);

  servePlain(nextBuild, true);
  const against = nextBuild.origin;
  const { capsule } = findings[0];
  const agent = await testAgent({ cwd: dirname(capsule), args: ['--tools', 'browser,capsules'] });
  expect(await agent.call('capsule_open', { path: capsule })).toContain('Loading…');
  await agent.call('capsule_open', { path: capsule, against });
  expect(await agent.evaluate('document.querySelector("p").textContent')).toBe('Could not load');
  expect((await shake(capsule)).findings).toMatchObject([{ kind: 'stuck' }]);
  expect(await shake(capsule, { against })).toMatchObject({ findings: [], tried: 3, skipped: [] });
  expect(nextBuild.requests.filter((target) => target.startsWith('/api'))).toEqual([]);
  expect(site.requests.length).toBe(asked);

  nextBuild.page('<h1>Closed</h1>', '/');
  await expect(shake(capsule, { against })).rejects.toThrow('could not be tried again');
  const moved = join(testFolder(), 'moved.capsule');
  copyFileSync(capsule, moved);
  await expect(shake(moved)).rejects.toThrow('its good run is not at');
});

test.each(['inline', 'linked'] as const)('the sender is named by a source map that is %s', SLOW, async (sourcemap) => {
  const entry = fileURLToPath(new URL('../shake/plain-app.js', import.meta.url));
  const { outputFiles } = await build({
    entryPoints: [entry],
    outfile: join(dirname(entry), 'shop.js'),
    minify: true,
    write: false,
    sourcemap,
  });
  const page = servePlain(site);
  for (const { path, text } of outputFiles)
    site.file(text, { 'content-type': 'text/javascript; charset=utf-8' }, `/${basename(path)}`);
  const path = await captureShop(page, 'crash', false);
  const { findings } = await shake(path, sourcemap === 'linked' ? { against: site.origin } : {});
  const line = readFileSync(entry, 'utf8')
    .split('\n')
    .findIndex((each) => each.includes('await (await fetch('));
  expect(findings).toMatchObject([{ source: `plain-app.js:${line + 1}` }]);
});

test.each([
  'sound/read-by-post',
  'sound/layout',
  'sound/rollback',
  'sound/behind-dialog',
  'sound/label',
  'sound/extra',
])('%s raises no alarm', SLOW, async (screen) => {
  const { findings, skipped } = await shake(await captureShop(servePlain(site), screen, false));
  expect({ findings, skipped }).toEqual({ findings: [], skipped: [] });
});

test('a request with the time in its query is answered in a changed run', SLOW, async () => {
  const { findings, skipped } = await shake(await captureShop(servePlain(site), 'stuck/stamped', false));
  expect(skipped).toEqual([]);
  expect(findings).toMatchObject([{ kind: 'stuck', summary: expect.stringContaining('Red pears') }]);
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
