import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { shellCommands } from '../../src/cli/shell/derive.js';
import { Runtime } from '../../src/runtime.js';
import { makeFolder, putFile, removeFolder, testFolder } from '../support/folders.js';
import { BIN, refOf, type ServerOptions, serverEnv } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const temporary = makeFolder();
const home = makeFolder();
const registry = join(temporary, `tabwright-${process.getuid?.() ?? 'shell'}`);
const PATIENCE = { timeout: 15_000 };

function run(args: string[], { cwd = home, env }: ServerOptions = {}) {
  const options = { cwd, env: serverEnv({ TMPDIR: temporary, TEMP: temporary, ...env }) };
  return new Promise<{ code: unknown; out: string; err: string }>((resolve) => {
    execFile(process.execPath, [BIN, ...args], options, (error, out, err) =>
      resolve({ code: error?.code ?? 0, out, err }),
    );
  });
}

function servers(): { path: string; pid: number; address: string }[] {
  const paths = readdirSync(registry).flatMap((name) => (name.endsWith('.json') ? join(registry, name) : []));
  return paths.map((path) => ({ path, ...JSON.parse(readFileSync(path, 'utf8')) }));
}

function onlyServer(): ReturnType<typeof servers>[number] {
  const [server, ...others] = servers();
  if (!server || others.length) throw new Error(`Expected one server: ${JSON.stringify(servers())}`);
  return server;
}

afterAll(async () => {
  await run(['stop', '--all']);
  await Promise.all([temporary, home].map(removeFolder));
});

describe('commands', () => {
  test('a page and its refs last from one command to the next', async () => {
    const { out } = await run(['open', site.page('<input aria-label="Task"><input type="file" id="file">')]);
    expect(await run(['type', refOf(out, 'textbox', 'Task'), '--', '--json é'])).toMatchObject({ code: 0, err: '' });
    expect((await run(['snapshot'])).out).toContain('--json é');
  });

  test("an upload's relative path starts at the caller's folder", async () => {
    putFile(home, 'note.txt', 'hello');
    await run(['upload', '#file', 'note.txt']);
    expect((await run(['eval', 'file.files[0].name'])).out).toContain('note.txt');
  });

  test('advice names the command that answers a dialog', async () => {
    expect((await run(['eval', 'confirm("Sure?")'])).out).toContain('tabwright dialog');
    expect((await run(['dialog', 'dismiss'])).out).toContain('Dismissed');
  });

  test('a named session has its own tabs', async () => {
    const { out } = await run(['call', 'browser_tab_list', '{}', '--session', 'other', '--json']);
    expect(JSON.parse(out)).toMatchObject({ ok: true, data: { tabs: [] } });
  });

  test('a failed action exits with 1 and gives its code', async () => {
    const { code, out } = await run(['click', '#absent', '--timeout', '50', '--json']);
    expect([code, JSON.parse(out).error.code]).toEqual([1, 'NOT_FOUND']);
  });

  test('a check exits with its verdict', async () => {
    expect((await run(['assert', 'exists', '#file'])).code).toBe(0);
    expect((await run(['assert', 'exists', '#absent', '--timeout', '50'])).code).toBe(1);
  });

  test.each([
    [['open'], 'url is required'],
    [['clik', 'e1'], "unknown command 'clik'"],
    [['--session', 'a', 'tabs'], "unknown option '--session'"],
    [['dev', '--prot', '0'], "unknown option '--prot'"],
    [['click', 'Sign', 'in'], 'too many'],
    [['click', '--nope'], '--nope'],
    [['scroll', 'down', 'far'], 'must be a number'],
    [['call', 'browser_click', '{'], 'not JSON'],
    [['call', 'fly'], 'no action "fly"'],
    [['tabs', '--session', 'a b'], 'session'],
  ])('%j exits with 2 and names the mistake', async (args, cause) => {
    expect(await run(args)).toEqual({ code: 2, out: '', err: expect.stringContaining(cause) });
  });

  test('every action has a command with an example', () => {
    const commands = shellCommands();
    for (const { name } of new Runtime({ env: {} }).actions)
      expect(commands).toContainEqual(
        expect.objectContaining({ action: name, examples: expect.arrayContaining([expect.any(String)]) }),
      );
  });

  test('help lists the commands, and shows flags and examples for each', async () => {
    expect((await run(['--help'])).out).toMatch(/^ {2}open /m);
    expect((await run(['screenshot', '--help'])).out).toMatch(/full-page.*Examples:\n {2}tabwright screenshot/s);
  });
});

describe('the background server', () => {
  test('a call that loses its server is uncertain, and the next heals the stale socket', async () => {
    const { url } = site.held();
    const pending = run(['open', url]);
    await vi.waitUntil(() => site.hits(url), PATIENCE);
    process.kill(onlyServer().pid, 'SIGKILL');
    expect(await pending).toMatchObject({ code: 1, err: expect.stringContaining('[UNCERTAIN]') });
    expect(await run(['session-list'])).toMatchObject({ code: 0, err: expect.stringContaining('new server') });
  });

  test('a server of another version is replaced', async () => {
    const { path, address } = onlyServer();
    await run(['stop']);
    const old = createServer((socket) => {
      socket.write('{"build":"0.0.1","pid":0}\n');
      socket.on('data', () => {
        old.close();
        socket.end();
      });
    }).unref();
    await once(old.listen(address), 'listening');
    writeFileSync(path, JSON.stringify({ format: 1, pid: 0, address }));
    expect((await run(['session-list'])).code).toBe(0);
    expect(old.listening).toBe(false);
  });

  test('other settings get another server, and stop ends both', async () => {
    await run(['session-list'], { env: { BROWSER_TIMEOUT: '999' } });
    expect(JSON.parse((await run(['stop', '--json'])).out).data).toEqual({ stopped: 2 });
    expect(readdirSync(registry)).toEqual([]);
  });

  test('first calls at once share one server', async () => {
    const results = await Promise.all([1, 2, 3].map(() => run(['session-list'])));
    expect(results.map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(readdirSync(registry)).toHaveLength(process.platform === 'win32' ? 1 : 2);
    await run(['stop']);
  });

  test('an idle server ends by itself', async () => {
    expect((await run(['session-list'], { env: { TABWRIGHT_IDLE_MS: '50' } })).code).toBe(0);
    await vi.waitUntil(() => readdirSync(registry).length === 0, PATIENCE);
  });

  test('a bad setting is named', async () => {
    const result = await run(['tabs'], { env: { BROWSER_TIMEOUT: 'soon' } });
    expect(result).toMatchObject({ code: 2, err: expect.stringContaining('BROWSER_TIMEOUT="soon"') });
  });

  test('a socket folder that others can enter is refused', async () => {
    const TMPDIR = testFolder();
    const open = registry.replace(temporary, TMPDIR);
    mkdirSync(open);
    chmodSync(open, 0o777);
    expect(await run(['tabs'], { env: { TMPDIR } })).toMatchObject({
      code: 2,
      err: expect.stringContaining('private'),
    });
  });
});
