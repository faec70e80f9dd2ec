import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { packageFile } from '../../src/package.js';
import { readDevConfig } from '../../src/stack/config-file.js';
import { freePort } from '../../src/stack/probes.js';
import { testDev } from '../support/dev.js';
import { putFile, testFolder } from '../support/folders.js';
import type { Input } from '../support/mcp.js';
import { survivors } from '../support/processes.js';
import { useSite } from '../support/site.js';

const site = useSite();

function project(config: Input, files: Record<string, string> = {}): string {
  const folder = testFolder();
  mkdirSync(join(folder, 'src'));
  symlinkSync(packageFile('node_modules'), join(folder, 'node_modules'));
  putFile(folder, 'tabwright.dev.json', JSON.stringify(config));
  for (const [name, content] of Object.entries(files)) putFile(folder, name, content);
  return folder;
}

const node = (script: string): string[] => [process.execPath, '-e', script];
const STAY = 'setInterval(() => {}, 1000);';
const onceExists = (file: string, script: string): string =>
  `const timer = setInterval(() => { if (fs.existsSync('${file}')) { clearInterval(timer); ${script} } }, 20);`;

describe('processes', () => {
  test('each starts after what it waits for, and the app is ready only when all are', async () => {
    const port = await freePort();
    const serve = `http.createServer((_, r) => r.end(fs.readFileSync('seed') + process.env.WORD)).listen(${port}, '127.0.0.1')`;
    const cwd = project({
      processes: {
        web: { command: node(serve), env: { WORD: 1 }, after: ['seed'], ready: { url: `http://localhost:${port}/` } },
        seed: { command: 'echo sown > seed', after: ['db'], ready: { exit: true } },
        db: {
          command: node(`console.log('booting'); ${STAY}${onceExists('go', "console.log('up')")}`),
          ready: { log: '^up$' },
        },
      },
    });
    const dev = testDev({ cwd });
    await dev.printed(/(\[db\] booting)/);
    expect(await dev.ready()).toMatchObject({ ready: false, parts: { web: { status: 'starting' } } });
    expect(dev.processes()).toHaveLength(1);
    putFile(cwd, 'go', '');
    await dev.untilReady();
    expect(await (await fetch(await dev.origin())).text()).toBe('sown\n1');
  });

  test('Ctrl+C ends grandchildren too, even one that ignores SIGTERM, and removes temporary data', async () => {
    const cwd = project(
      { processes: { app: { command: 'node deaf.js & wait', ready: { log: 'up' } } } },
      {
        'deaf.js': `process.on('SIGTERM', () => {}); require('fs').writeFileSync(process.env.TABWRIGHT_TMP + '/data', ''); console.log('up'); ${STAY}`,
      },
    );
    const dev = testDev({ cwd });
    await dev.untilReady();
    const started = dev.processes();
    expect([started.length, dev.temporaryFiles().length]).toEqual([2, 1]);
    expect(await dev.interrupt()).toBe(0);
    expect([survivors(started), dev.temporaryFiles()]).toEqual([[], []]);
  });

  test('a process that dies is reported with its last output, and takes the others with it', async () => {
    const die = onceExists('go', "console.error('disk full'); process.exit(3);");
    const cwd = project({
      processes: {
        db: { command: node(STAY) },
        web: { command: node(`console.log('booting');${die}`), ready: { log: 'up' } },
      },
    });
    const dev = testDev({ cwd });
    await dev.printed(/(booting)/);
    const started = dev.processes();
    const waiting = dev.settled();
    await dev.ready();
    putFile(cwd, 'go', '');
    const report = await waiting;
    expect(report.ready).toBe(false);
    expect(report.webpack.errors.join()).toMatch(/web exited with code 3.*disk full/s);
    expect(await dev.exited).toBe(1);
    expect([survivors(started), dev.temporaryFiles()]).toEqual([[], []]);
  });

  test.each([
    [
      'a port in use',
      () => ({ command: node(STAY), ready: { port: site.port } }),
      /Port \d+, which web needs, is already in use/,
    ],
    ['a missing program', () => ({ command: ['./absent'] }), /web could not start.*ENOENT/],
    [
      'a start that takes too long',
      () => ({ command: node(STAY), ready: { log: 'up' }, timeout: 50 }),
      /web was not ready within 50 ms/,
    ],
  ])('%s is named', async (_, web, message) => {
    const dev = testDev({ cwd: project({ processes: { web: web() } }) });
    expect(await dev.exited).toBe(1);
    expect(dev.output()).toMatch(message);
  });
});

describe('edits', () => {
  async function breakAndMend(cwd: string, error: RegExp): Promise<void> {
    const dev = testDev({ cwd });
    await dev.untilReady();
    putFile(cwd, 'src/index.js', 'export const = ;');
    expect((await dev.ready()).ready).toBe(false);
    expect((await dev.settled()).webpack.errors.join()).toMatch(error);
    putFile(cwd, 'src/index.js', 'export const mended = 1;');
    await dev.untilReady();
  }

  test('under a webpack watcher, a syntax error shows until it is mended', async () => {
    const files = {
      'src/index.js': 'export const a = 1;',
      'watch.js': "require('webpack')({ mode: 'development' }).watch({}, (_, stats) => console.log(stats.toString()));",
    };
    const bundler = { command: 'node watch.js', build: 'webpack', watch: ['src'] };
    await breakAndMend(project({ processes: { bundler } }, files), /Module parse failed/);
  });

  test('an edit made during a build is waited for past the end of that build', async () => {
    const bundler = {
      command: node(`console.log('done'); ${STAY}
        ${onceExists('1', "console.log('start')")}
        {${onceExists('2', "console.log('done')")}}
        {${onceExists('3', "console.log('start'); console.log('failed')")}}`),
      build: { start: 'start', done: 'done', failed: 'failed' },
      watch: ['src'],
    };
    const cwd = project({ processes: { bundler } });
    const dev = testDev({ cwd });
    await dev.untilReady();
    putFile(cwd, '1', '');
    await dev.printed(/(bundler\] start)/);
    putFile(cwd, 'src/index.js', 'broken');
    const waiting = dev.settled();
    putFile(cwd, '2', '');
    await dev.printed(/(start.*done)/s);
    putFile(cwd, '3', '');
    expect((await waiting).ready).toBe(false);
  });

  test('under Vite, a syntax error shows though no page has asked for the module', async () => {
    const port = await freePort();
    const files = { 'src/index.js': 'export const a = 1;', 'vite.config.mjs': "export default { cacheDir: '.vite' };" };
    const web = {
      command: `vite --port ${port} --configLoader native`,
      ready: { port },
      build: 'vite',
      watch: ['src'],
    };
    await breakAndMend(project({ processes: { web } }, files), /src\/index.js: SyntaxError/);
  });
});

describe('the ports', () => {
  test('with nothing to watch it is ready, and requests and WebSockets reach the app', async () => {
    site.route((request, response) => request.pipe(response.writeHead(201, { 'set-cookie': ['a=1', 'b=2'] })), '/echo');
    const dev = testDev({ cwd: project({ app: site.port, processes: {} }) });
    await dev.untilReady();
    const origin = await dev.origin();
    const response = await fetch(`${origin}/echo`, { method: 'POST', body: 'not JSON' });
    expect([response.status, response.headers.getSetCookie(), await response.text()]).toEqual([
      201,
      ['a=1', 'b=2'],
      'not JSON',
    ]);
    const socket = new WebSocket(`${origin.replace('http', 'ws')}/live`);
    await once(socket, 'open');
    socket.send('hi');
    expect(String((await once(socket, 'message'))[0])).toBe('echo:hi');
    socket.close();
  });

  test('the proxy refuses a foreign Host, and names the port of an app that does not answer', async () => {
    const app = await freePort();
    const origin = await testDev({ cwd: project({ app, processes: {} }) }).origin();
    const [refusal] = await once(get(origin, { headers: { host: 'other.test' }, agent: false }), 'response');
    expect(refusal.resume().statusCode).toBe(403);
    const response = await fetch(origin);
    expect([response.status, await response.text()]).toEqual([502, expect.stringContaining(`port ${app}`)]);
  });

  test('a session from /v1 opens the app, but not the control routes', async () => {
    site.page('<title>Home</title>', '/home');
    const dev = testDev({ cwd: project({ app: site.port, processes: {} }) });
    const origin = await dev.origin();
    expect((await dev.act('navigate', { url: `${origin}/home` })).text).toContain('Title: Home');
    const refused = await dev.act('navigate', { url: `${origin}/browser-control/sessions` });
    expect(refused).toMatchObject({ error: { code: 'BLOCKED' } });
  });

  test('in production, /browser-control is not served', async () => {
    const dev = testDev({ cwd: project({ app: site.port, processes: {} }), env: { NODE_ENV: 'production' } });
    const response = await fetch(`${await dev.printed(/Ready: (\S+)/)}browser-control/sessions`);
    expect(await response.text()).toBe('No such page');
  });
});

test.each([
  [{ a: { command: 'x', after: ['b'] }, b: { command: 'x', after: ['a'] } }, 'a waits, in the end, for itself'],
  [{ a: { command: 'x', after: ['db'] } }, 'a waits for db, which is not listed'],
  [{ a: { command: 'x', ready: { log: '(' } } }, 'processes.a.ready.log: Invalid regular expression'],
  [{ a: { command: 'x', watch: ['lib'] } }, 'lib, which does not exist'],
  [{ a: { command: 'x', redy: {} } }, '"redy"'],
])('a mistake in the config is named: %j', async (processes, message) => {
  await expect(readDevConfig(join(project({ processes }), 'tabwright.dev.json'))).rejects.toThrow(message);
});
