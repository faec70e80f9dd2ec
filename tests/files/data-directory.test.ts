import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { FOLDERS, saveFile } from '../../src/files/data-directory.js';
import { fileName, uniqueId } from '../../src/files/names.js';
import { prune } from '../../src/files/prune.js';
import { testFolder } from '../support/folders.js';
import { testAgent } from '../support/mcp.js';

function put(folder, name, hoursOld = 0, text = 'x') {
  const path = join(folder, name);
  const time = new Date(Date.now() - hoursOld * 3_600_000);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  utimesSync(path, time, time);
  return path;
}

function addedByGit(project) {
  execFileSync('git', ['init', '-q'], { cwd: project });
  return execFileSync('git', ['ls-files', '-o', '--exclude-standard'], { cwd: project, encoding: 'utf8' }).split('\n');
}

test.each(['.browser-sessions', 'out/browser'])('%s is private, and git sees only its baselines', async (name) => {
  const project = testFolder();
  for (const folder of FOLDERS) await saveFile(join(project, name), folder, 'a.png', 'x');
  expect(statSync(join(project, name)).mode & 0o777).toBe(0o700);
  expect(addedByGit(project)).toEqual([`${name}/baselines/a.png`, '']);
});

test('a project that serves as the data directory keeps its own files in git', async () => {
  const project = testFolder();
  put(project, 'app.js');
  put(project, 'scenarios/pay.json');
  for (const folder of ['capsules', 'scenarios']) await saveFile(project, folder, 'a', 'x');
  expect(addedByGit(project)).toEqual(['app.js', 'scenarios/a', 'scenarios/pay.json', '']);
});

const MONTH = 30 * 24;

test('old files that a run makes anew are pruned, and no others', async () => {
  const data = testFolder();
  const recorded = `screenshots/screenshot-${uniqueId()}.png`;
  const comparison = (id, ...parts) => parts.map((part) => `diffs/home-${part}-${id}.png`);
  const pruned = [
    `screenshots/screenshot-${uniqueId()}.png`,
    `scenarios/pay-${uniqueId()}/result.json`,
    `reports/bug-${uniqueId()}/report.html`,
    `baselines/.${crypto.randomUUID()}.tmp`,
    ...comparison('1700000000001', 'diff', 'current', 'expected'),
    ...comparison('1700000000003-0000000a', 'diff', 'current'),
  ].map((name) => put(data, name, MONTH));
  const kept = [
    recorded,
    `screenshots/${fileName(`screenshot-${uniqueId()}`, '.png')}`,
    'screenshots/home.png',
    'scenarios/mine/pay.json',
    ...['baselines', 'downloads', 'capsules'].map((folder) => `${folder}/a-${uniqueId()}.png`),
    ...comparison('1700000000002', 'diff', 'current', 'expected'),
  ].map((name) => put(data, name, MONTH));
  kept.push(put(data, 'sessions/one/session.json', MONTH, JSON.stringify({ screenshotPaths: [recorded] })));
  kept.push(put(data, `screenshots/screenshot-${uniqueId()}.png`, 6 * 24));
  await prune(data);
  expect(pruned.filter(existsSync)).toEqual([]);
  expect(kept.filter(existsSync)).toEqual(kept);
});

test('past the size limit the oldest go first, but none of the last hour', async () => {
  const data = testFolder();
  const shots = [0, 0.5, 2, 3].map((age) => put(data, `screenshots/screenshot-${uniqueId()}.png`, age));
  await prune(data, 3);
  expect(shots.map(existsSync)).toEqual([true, true, true, false]);
  await prune(data, 0);
  expect(shots.map(existsSync)).toEqual([true, true, false, false]);
});

test('pruning follows no link out of the directory', async () => {
  const data = testFolder();
  const elsewhere = testFolder();
  put(elsewhere, `screenshot-${uniqueId()}.png`, MONTH);
  symlinkSync(elsewhere, join(data, 'screenshots'));
  await prune(data);
  expect(readdirSync(elsewhere)).toHaveLength(1);
});

test('a server prunes once it is used', async () => {
  const agent = await testAgent();
  const old = put(agent.cwd, `.browser-sessions/screenshots/screenshot-${uniqueId()}.png`, MONTH);
  await agent.call('session_list');
  await expect.poll(() => existsSync(old)).toBe(false);
});
