import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaNode } from 'execa';
import { expect, test } from 'vitest';
import { putFile, testFolder } from '../support/folders.js';
import { BIN } from '../support/mcp.js';

const extension = (cwd: string, ...args: string[]) => execaNode(BIN, ['extension', ...args], { cwd, reject: false });

test("the first line is the extension's folder, and the steps follow", async () => {
  const { stdout } = await extension(testFolder());
  expect(existsSync(join(stdout.split('\n')[0] ?? '', 'manifest.json'))).toBe(true);
  expect(stdout).toContain('Load unpacked');
});

test('a build for another port replaces an earlier build', async () => {
  const cwd = testFolder();
  for (const port of ['4101', '4102']) await extension(cwd, '--port', port, '--out', 'mine');
  expect(JSON.parse(readFileSync(join(cwd, 'mine/preset.json'), 'utf8'))).toEqual({ localPort: 4102 });
});

test("a build's sites are kept as the sites that the person will grant", async () => {
  const cwd = testFolder();
  const sites = ['https://App.Example.com/home', '*.example.com', 'localhost:3000', 'me.github.io'];
  putFile(cwd, 'c.json', JSON.stringify({ relayUrl: 'ws://127.0.0.1:4102', sites }));
  await extension(cwd, '--config', 'c.json', '--out', 'mine');
  const preset = JSON.parse(readFileSync(join(cwd, 'mine/preset.json'), 'utf8'));
  expect(preset.sites).toEqual(['example.com', 'localhost', 'me.github.io']);
});

test.each([
  ['--config c.json --out mine', { relayUrl: 'ws://127.0.0.1:4102', sites: ['*'] }, 'a site such as'],
  ['--config c.json --out mine', { sites: ['example.com'] }, 'needs relayUrl'],
  ['--port 4101', {}, 'Add --out'],
  ['--port 70000 --out mine', {}, '--port must be'],
  ['--out .', {}, 'holds other files'],
  ['--config c.json --out mine', { token: 'secret' }, '"token"'],
  ['--config c.json --out mine', { relayUrl: 'ftp://127.0.0.1' }, 'wss://'],
  ['--config c.json --out mine', { tokenCookieName: 'auth' }, 'go together'],
  ['--config c.json --out mine', { icon: 'c.json' }, 'not a PNG'],
  ['--config c.json --port 4101 --out mine', { relayUrl: 'ws://127.0.0.1:4102' }, 'Give one of them'],
])('%s with %o is refused, and nothing is built', async (args, config, message) => {
  const cwd = testFolder();
  putFile(cwd, 'c.json', JSON.stringify(config));
  expect(await extension(cwd, ...args.split(' '))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(join(cwd, 'mine'))).toBe(false);
});
