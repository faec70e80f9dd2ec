import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { filePlaces } from '../../src/config.js';
import { readableFile } from '../../src/files/roots.js';
import { putFile, testFolder } from '../support/folders.js';
import { BIN, serverEnv, testAgent, textOf } from '../support/mcp.js';

function put(folder, name) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  return putFile(folder, name, 'made up');
}

const outcome = (path, places) =>
  readableFile(path, places).then(
    () => 'read',
    (error) => error.code,
  );

test.each([
  ['notes/a.txt', 'read'],
  ['.env', 'BLOCKED'],
  ['.git/config', 'BLOCKED'],
  ['app/.env.local', 'BLOCKED'],
  ['.browser-sessions/downloads/a.csv', 'read'],
  ['.browser-sessions/screenshots/a.png', 'read'],
  ['.browser-sessions/capsules/a.capsule', 'BLOCKED'],
  ['../a.txt', 'BLOCKED'],
])('in a project, even one under a dot folder, %s is %s', async (name, expected) => {
  const project = join(testFolder(), '.worktrees', 'shop');
  mkdirSync(project, { recursive: true });
  put(project, name);
  expect(await outcome(name, filePlaces({}, project))).toBe(expected);
});

test('a link does not lead to a dot file, and BROWSER_FILE_ROOTS admits only what it names', async () => {
  const project = testFolder();
  symlinkSync(put(project, '.env'), join(project, 'notes.txt'));
  const paths = ['notes.txt', put(project, '.fixtures/a.txt'), put(project, '.npmrc'), put(project, '.fixtures/.key')];
  const places = filePlaces({ BROWSER_FILE_ROOTS: ['.', '.fixtures', '.npmrc'].join(delimiter) }, project);
  expect(await Promise.all(paths.map((path) => outcome(path, places)))).toEqual(['BLOCKED', 'read', 'read', 'BLOCKED']);
});

test('neither the home folder nor one above it is a root, unless it is named', async () => {
  const home = join(testFolder(), 'me');
  const letter = put(home, 'letter.txt');
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const folder of [home, dirname(home), '/']) {
    expect(await outcome(letter, filePlaces({}, folder))).toBe('BLOCKED');
    expect(await outcome(letter, filePlaces({}, testFolder(), [folder]))).toBe('BLOCKED');
  }
  expect(await outcome(letter, filePlaces({ BROWSER_FILE_ROOTS: home }, home))).toBe('read');
});

test("a temporary folder that stands in for the home folder is a root, unless it is the account's home", async () => {
  const scratch = testFolder();
  onTestFinished(() => void vi.unstubAllEnvs());
  const placesIn = (folder) => {
    vi.stubEnv('HOME', folder).stubEnv('TMPDIR', folder);
    return filePlaces({}, folder);
  };
  expect(await outcome(put(scratch, 'a.txt'), placesIn(scratch))).toBe('read');
  expect(await outcome(put(scratch, '.ssh/key'), placesIn(scratch))).toBe('BLOCKED');
  expect(placesIn(userInfo().homedir).fileRoots.project).toEqual([]);
});

test("work saved where the server starts stays in use until the client's root has a data directory", () => {
  const cwd = testFolder();
  const root = testFolder();
  put(cwd, '.browser-sessions/baselines/a.png');
  expect(filePlaces({}, cwd, [root]).dataDir).toBe(join(cwd, '.browser-sessions'));
  mkdirSync(join(root, '.browser-sessions'));
  expect(filePlaces({}, cwd, [root]).dataDir).toBe(join(root, '.browser-sessions'));
});

async function clientWith(listRoots, { mode = 'legacy', args = [] } = {}) {
  const cwd = testFolder();
  const options = { capabilities: { roots: { listChanged: true } }, versionNegotiation: { mode } };
  const client = new Client({ name: 'tabwright-tests', version: '0' }, options);
  client.setRequestHandler('roots/list', () => ({
    roots: listRoots().map((root) => ({ uri: `${pathToFileURL(root)}` })),
  }));
  const server = { command: process.execPath, args: [BIN, 'mcp', ...args], env: serverEnv(), cwd, stderr: 'ignore' };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => textOf(await client.callTool({ name, arguments: input }));
  return { client, cwd, call, upload: (path) => call('browser_upload', { selector: 'input', paths: [path] }) };
}

test.each([
  ['a handshake', {}],
  ['no handshake', { mode: { pin: '2026-07-28' } }],
  ['the viewer', { args: ['--viewer'] }],
])("with %s, the client's roots replace the working directory", async (_, options) => {
  const root = join(testFolder(), 'my app');
  put(root, 'a.txt');
  const { cwd, call, upload } = await clientWith(() => [root], options);
  expect(await upload(put(cwd, 'b.txt'))).toContain('[BLOCKED]');
  expect(await upload('absent.txt')).toContain(`one from ${root}`);
  await call('session_start');
  expect(await call('session_end')).toContain(`Saved: ${join(root, '.browser-sessions')}`);
});

test('a root that the client takes back is closed', async () => {
  let root = testFolder();
  const absent = join(root, 'absent.txt');
  const { client, upload } = await clientWith(() => [root]);
  expect(await upload(absent)).toContain('[NOT_FOUND]');
  root = testFolder();
  await client.sendRootsListChanged();
  expect(await upload(absent)).toContain('[BLOCKED]');
});

test('a client that fails to list its roots is served from the working directory', async () => {
  const { cwd, upload } = await clientWith(() => {
    throw new Error('No workspace');
  });
  expect(await upload('absent.txt')).toContain(`one from ${cwd}`);
});

test('a released recording and capsule open by their names', async () => {
  const agent = await testAgent({ args: ['--tools', 'testing,capsules'] });
  cpSync(new URL('../released/files', import.meta.url), join(agent.cwd, '.browser-sessions'), { recursive: true });
  expect(await agent.call('session_replay', { sessionId: 'My flow' })).toContain('browser_navigate');
  for (const name of ['My bug', 'My_bug']) expect(await agent.call('capsule_replay', { name })).toMatch(/^PASS/);
});
