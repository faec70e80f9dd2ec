import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAULTS, tabwright, useShop } from '../capsule/shop.js';
import { putFile } from '../support/folders.js';
import { Site } from '../support/site.js';

const { cwd, front, replayLive, replayAgainst } = useShop();

function copied(name: string): string {
  copyFileSync(join(cwd, 'shop.capsule'), join(cwd, name));
  return name;
}

test.each(FAULTS)('--against catches a fault in $name at step $step', async (fault) => {
  const { exitCode, stdout } = await replayAgainst(fault);
  expect(stdout).toContain(`First divergence at step ${fault.step} `);
  expect(stdout).toMatch(fault.says);
  expect(exitCode).toBe(1);
});

test('markup that nobody would notice is a note, and the old server is not asked', async () => {
  const asked = front.requests.length;
  const run = await replayAgainst({
    from: "'<li>' + p.name + ' $'",
    to: "'<li class=row><!-- -->' + p.name + '<!-- --> $$'",
  });
  expect(run).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^PASS 6 of 6.*\nNote, step 0: .*\(class\)/),
  });
  expect(front.requests).toHaveLength(asked);
});

test('a difference that stays on the page is told once', async () => {
  const { stdout } = await replayAgainst({ from: 'Corner shop', to: 'Corner shed' });
  expect(stdout.match(/Changed|Redrawn/g)).toEqual(['Changed', 'Redrawn']);
  expect(stdout).toContain('Later steps that differ: 1, 2, 3, 4, 5');
});

test('a new error fails its step although the page looks the same', async () => {
  const { stdout } = await replayAgainst({ from: '  draw();\n};', to: '  draw();\n  track();\n};' });
  expect(stdout).toMatch(/FAIL 5 of 6.*step 1.*Console error: Uncaught ReferenceError: track/s);
});

test('code that came from the capsule although its origin was live is no pass', async () => {
  expect((await replayLive({})).exitCode).toBe(0);
  const run = await tabwright(cwd, ['replay', 'shop.capsule', '--live', `${front.origin}/*.css`]);
  expect(run).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/Not tested: the code in .*app\.js/) });
});

test('--accept rewrites the capsule, which then replays offline and on that build', async () => {
  const edits = { 'Corner shop': 'Corner shops', 'Place order': 'Buy', '{ count }': '{ count, gift: false }' };
  const change = { from: /Corner shop|Place order|\{ count \}/g, to: (old) => edits[old] };
  const file = copied('accepted.capsule');
  expect(await replayAgainst(change, file, '--accept')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^ACCEPTED/),
  });
  expect((await replayAgainst(change, file)).stdout).toMatch(/^PASS 6 of 6[^\n]*$/);
  expect((await replayAgainst({}, file)).stdout).toContain('heading "Corner shops"');
});

test('--accept refuses a request that only the back end can answer', async () => {
  const file = copied('refused.capsule');
  const run = await replayAgainst({ from: "'/events'", to: "'/metrics'" }, file, '--accept');
  expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/Only the back end.*\/metrics/) });
  expect(readFileSync(join(cwd, file))).toEqual(readFileSync(join(cwd, 'shop.capsule')));
});

test('a folder gives one report and JUnit, and a damaged capsule does not stop the others', async () => {
  mkdirSync(join(cwd, 'flows/deep'), { recursive: true });
  for (const name of ['flows/a.capsule', 'flows/deep/b.capsule']) copied(name);
  putFile(cwd, 'flows/torn.capsule', 'torn');
  const run = await replayAgainst({ from: '300', to: '3000' }, 'flows', '--report', 'out/index.html');
  expect(run).toMatchObject({ exitCode: 2, stdout: expect.stringContaining('0 passed, 2 failed, 1 could not run') });
  expect(readFileSync(join(cwd, 'out/junit.xml'), 'utf8')).toMatch(/tests="3" failures="2" errors="1".*Thank you/s);
  expect(readFileSync(join(cwd, 'out/index.html'), 'utf8')).toMatch(/a\.capsule.*b\.capsule.*not a capsule/s);
});

test('a build that is not running is said to be so', async () => {
  const gone = new Site();
  await gone.start();
  await gone.close();
  const run = await tabwright(cwd, ['replay', 'shop.capsule', '--against', gone.host]);
  expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`${gone.origin} does not answer`) });
});
