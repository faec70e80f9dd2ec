import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execaNode } from 'execa';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { putFile, testFolder } from '../support/folders.js';
import { BIN } from '../support/mcp.js';

const SERVER = { command: 'node', args: [BIN, 'mcp'] };
const setup = (cwd: string, ...args: string[]) => execaNode(BIN, ['setup', ...args], { cwd, reject: false });

test.each([
  ['claude', '.mcp.json', { mcpServers: { tabwright: SERVER } }],
  ['cursor', '.cursor/mcp.json', { mcpServers: { tabwright: SERVER } }],
  ['vscode', '.vscode/mcp.json', { servers: { tabwright: { type: 'stdio', ...SERVER } } }],
  ['gemini', '.gemini/settings.json', { mcpServers: { tabwright: SERVER } }],
])('setup makes the file of %s', async (client, file, expected) => {
  const cwd = testFolder();
  expect((await setup(cwd, client)).exitCode).toBe(0);
  expect(JSON.parse(readFileSync(join(cwd, file), 'utf8'))).toEqual(expected);
});

test('setup keeps the other servers, comments, byte order mark and line endings of a JSON file', async () => {
  const cwd = testFolder();
  const mine =
    '\ufeff{\r\n\t// Mine\r\n\t"mcpServers": {\r\n\t\t"db": {"command": "db"}, // The database\r\n\t},\r\n}\r\n';
  const path = putFile(cwd, '.mcp.json', mine);
  await setup(cwd, 'claude', '--', '--tools', 'browser');
  const text = readFileSync(path, 'utf8');
  expect(parse(text.slice(1)).mcpServers).toEqual({
    db: { command: 'db' },
    tabwright: { command: 'node', args: [BIN, 'mcp', '--tools', 'browser'] },
  });
  expect(text).toMatch(/^\ufeff\{\r\n\t\/\/ Mine\r\n.*\}, \/\/ The database\r\n/s);
  expect(text).not.toMatch(/[^\r]\n/);

  expect(await setup(cwd, 'claude')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Kept:') });
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test("setup appends to Codex's TOML, once", async () => {
  const cwd = testFolder();
  const mine = '# Mine\n[mcp_servers.db]\ncommand = "db"';
  const path = putFile(cwd, '.codex/config.toml', mine);
  await setup(cwd, 'codex');
  expect(await setup(cwd, 'codex')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Up to date') });
  const text = readFileSync(path, 'utf8');
  expect(text.startsWith(mine)).toBe(true);
  expect(parseToml(text)).toEqual({ mcp_servers: { db: { command: 'db' }, tabwright: SERVER } });
});

test.skipIf(process.platform === 'win32')("setup keeps a link and its target's mode", async () => {
  const cwd = testFolder();
  const target = putFile(cwd, 'shared.json', '{}');
  chmodSync(target, 0o600);
  symlinkSync(target, join(cwd, '.mcp.json'));
  await setup(cwd, 'claude');
  expect(lstatSync(join(cwd, '.mcp.json')).isSymbolicLink()).toBe(true);
  expect(statSync(target).mode & 0o777).toBe(0o600);
  expect(readFileSync(target, 'utf8')).toContain('"tabwright"');
});

test.each([
  ['claude', '.mcp.json', '{\n"key": "hunter2" oops }', 'line 2'],
  ['claude', '.mcp.json', '{ "mcpServers": ["hunter2"] }', 'servers by name'],
  ['codex', '.codex/config.toml', 'mcp_servers = { db = { key = "hunter2" } }', 'TOML'],
])('setup leaves a file that it cannot add to: %s %s %j', async (client, file, text, cause) => {
  const cwd = testFolder();
  const path = putFile(cwd, file, text);
  const { exitCode, stderr } = await setup(cwd, client);
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect(stderr).not.toContain('hunter2');
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('setup refuses a flag that the server would refuse', async () => {
  const cwd = testFolder();
  expect((await setup(cwd, 'claude', '--', '--tool')).stderr).toContain('does not take --tool.');
  expect(existsSync(join(cwd, '.mcp.json'))).toBe(false);
});
