import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { putFile } from '../support/folders.js';
import { type Agent, captured, refOf, testAgent } from '../support/mcp.js';
import { descendants } from '../support/processes.js';
import { useSite } from '../support/site.js';
import { Installs, run, strangerEnv } from './installs.js';
import { ordinaryUser } from './ordinary-user.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 900_000 });

const PAGE = `<button onclick="this.after('Saved')">Save</button>`;
const CONSUMER = `
import { createServer } from 'node:http';
import { browserControl, createRuntime, DBAR, type Reply } from 'tabwright';
import { BrowserError, createBrowser, type Page } from 'tabwright/browser';

type Holds<Fact extends true> = Fact;
type IsKnown<Type> = 0 extends 1 & Type ? false : true;
export type Checks = [
  Holds<IsKnown<ReturnType<typeof DBAR.deserialize>['manifest']['steps']>>,
  Holds<IsKnown<Awaited<ReturnType<Page['readText']>>>>,
];

const control = browserControl();
createServer((request, response) => control(request, response, () => response.end()));
createBrowser().close();
const runtime = createRuntime();
const reply: Reply = await runtime.openSession().run('browser_navigate', { url: process.argv[2] });
await runtime.close();
console.log(reply.text, BrowserError.name, DBAR.validateFromBlob('no capsule').valid);
`;

const site = useSite();
const installs = new Installs();
beforeAll(() => installs.pack());
afterAll(() => installs.remove());

async function pressSave(agent: Agent): Promise<string> {
  const view = await agent.call('browser_navigate', { url: site.page(PAGE) });
  return agent.call('browser_click', { selector: refOf(view, 'button', 'Save') });
}

test('publint and arethetypeswrong find nothing in the tarball', async () => {
  const { folder } = await installs.project('linters', 'publint@0.3.25', '@arethetypeswrong/cli@0.18.5');
  expect(await run(folder, ['npx', 'publint', 'run', '--strict', installs.tarball])).toContain('All good');
  expect(await run(folder, ['npx', 'attw', '--profile', 'esm-only', installs.tarball])).toContain('tabwright/browser');
});

describe.each(['tarball', 'gitUrl'] as const)('installed from the %s', (source) => {
  let folder: string;
  let printed: string;
  const npx = (...args: string[]) => run(folder, ['npx', 'tabwright', ...args]);
  const shipped = (path: string) => join(folder, 'node_modules/tabwright', path);
  beforeAll(async () => {
    ({ folder, printed } = await installs.project(`my ${source} app`, installs[source]));
  });

  test('it is one package of under 12 MB, and what is bundled is credited', () => {
    expect(printed).not.toContain('EBADENGINE');
    expect(readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['tabwright']);
    const files = readdirSync(shipped(''), { recursive: true, encoding: 'utf8' });
    expect(files.reduce((sum, name) => sum + statSync(shipped(name)).size, 0)).toBeLessThan(12_000_000);
    const licences = readFileSync(shipped('dist/THIRD-PARTY-LICENSES.txt'), 'utf8').split('\n');
    for (const name of ['@modelcontextprotocol/core', '@nats-io/nuid', 'commander', 'preact', 'tldts']) {
      expect(existsSync(join(folder, 'node_modules', name)), name).toBe(false);
      expect(licences).toContain(name);
    }
  });

  test('doctor passes', async () => {
    expect(await npx('doctor')).toContain('Tabwright is ready.');
  });

  test('an MCP client drives a page', async () => {
    const agent = await testAgent({ command: ['npx', 'tabwright'], cwd: folder, env: strangerEnv() });
    expect(await pressSave(agent)).toContain('Saved');
  });

  test('the extension and the skills are there', async () => {
    const [extension = ''] = (await npx('extension')).split('\n');
    const { background, action } = JSON.parse(readFileSync(join(extension, 'manifest.json'), 'utf8'));
    const needed = [background.service_worker, action.default_popup, 'page/agent.js'];
    expect(readdirSync(extension, { recursive: true })).toEqual(expect.arrayContaining(needed));
    await npx('skills', '--dir', 'agent files');
    expect(readFileSync(join(folder, 'agent files/skills/tabwright-test/SKILL.md'), 'utf8')).toMatch(/^---\s+name: /);
    expect(readFileSync(shipped('skills/tabwright-tester.md'), 'utf8')).not.toContain('\r');
  });

  test('serve gives a viewer that runs', async () => {
    const options = { cwd: folder, env: strangerEnv(), extendEnv: false, reject: false };
    const server = execa(shipped('dist/bin.js'), ['serve', '--port', '0'], options);
    onTestFinished(async () => {
      server.kill();
      await server;
    });
    let output = '';
    server.stdout.on('data', (chunk) => {
      output += chunk;
    });
    const url = await vi.waitFor(() => captured(output, /Listening on (\S+)\n/), 60_000);
    const agent = await testAgent({ command: [shipped('dist/bin.js')] });
    expect(await agent.call('browser_navigate', { url })).toMatch(/- link "Sessions"/);
  });

  test('a strict TypeScript program compiles against both entries and needs every declaration, and runs', async () => {
    // Kept apart, so that Tabwright finds nothing that they bring.
    const tools = (await installs.project(`${source} tools`, 'typescript@6.0', '@types/node@20')).folder;
    putFile(folder, 'consumer.ts', CONSUMER);
    const strict = ['--strict', '--exactOptionalPropertyTypes', '--module', 'nodenext', '--lib', 'es2023'];
    const node = ['--typeRoots', join(tools, 'node_modules/@types'), '--types', 'node'];
    const tsc = join(tools, 'node_modules/.bin/tsc');
    const read = (await run(folder, [tsc, ...strict, ...node, '--listFiles', 'consumer.ts'])).split('\n');
    const declarations = readdirSync(shipped('dist/types'), { recursive: true, encoding: 'utf8' });
    const unread = declarations.filter((name) => name.endsWith('.ts') && !read.includes(shipped(`dist/types/${name}`)));
    expect(unread).toEqual([]);
    expect(await run(folder, ['node', 'consumer.js', site.page(PAGE)])).toMatch(/button "Save".* BrowserError false/s);
  });
});

describe('a user who is not root, in a read-only folder, with spaces in every path', () => {
  let project: string;
  beforeAll(async () => {
    project = (await installs.project('shared tools', installs.tarball)).folder;
  });
  const scenario = () => {
    const steps = [
      { action: 'navigate', url: site.page(PAGE) },
      { action: 'click', selector: 'button' },
      { action: 'waitForText', expected: 'Saved' },
    ];
    return { 'my save.scenario.json': JSON.stringify({ name: 'Save it', steps }) };
  };

  test("drives a page over MCP inside Chromium's sandbox, and keeps files in the cache", async () => {
    const user = ordinaryUser(project);
    const agent = await testAgent(user);
    expect(await pressSave(agent)).toContain('Saved');
    expect(await agent.call('browser_screenshot')).toContain(user.dataDir);
    const renderers = descendants(agent.pid).filter(({ command }) => command.includes('--type=renderer'));
    const depth = (pid: number) =>
      captured(readFileSync(`/proc/${pid}/status`, 'utf8'), /NSpid:(.*)/).split('\t').length;
    expect(depth(Number(renderers[0]?.pid))).toBeGreaterThan(depth(agent.pid));
  });

  test('is told what to do where the sandbox cannot start, and that works', async () => {
    const user = ordinaryUser(project, scenario());
    const remedy = /Chromium's sandbox cannot start here.*BROWSER_NO_SANDBOX=true/;
    await expect(user.withoutNamespaces(['doctor'])).rejects.toThrow(remedy);
    await expect(user.withoutNamespaces(['test'])).rejects.toThrow(remedy);
    expect(await user.withoutNamespaces(['doctor'], { BROWSER_NO_SANDBOX: 'true' })).toContain('Tabwright is ready.');
  });

  test('runs shell commands', async () => {
    const { tabwright } = ordinaryUser(project);
    onTestFinished(async () => void (await tabwright('stop')));
    expect(await tabwright('open', site.page(PAGE))).toContain('button "Save"');
    expect(await tabwright('click', 'Save')).toContain('Saved');
  });

  test('runs a scenario and gets its report', async () => {
    const { tabwright, dataDir } = ordinaryUser(project, scenario());
    expect(await tabwright('test')).toContain('1 passed');
    expect(readFileSync(join(dataDir, 'reports/report.html'), 'utf8')).toContain('Save it');
  });

  test('captures a run and replays it', async () => {
    const { tabwright, dataDir, home } = ordinaryUser(project, scenario());
    const capsule = captured(await tabwright('capture', '--scenario', 'my save.scenario.json'), /Saved (.*\.capsule)/);
    expect(capsule).toContain(dataDir);
    const report = join(home, 'my report.html');
    const verdict = await tabwright('replay', capsule, '--json', '--report', report);
    expect(verdict).toContain('"success": true');
    expect(existsSync(report)).toBe(true);
  });

  test('is told at once that a capsule cannot be saved in that folder', async () => {
    const { tabwright } = ordinaryUser(project);
    const capture = tabwright('capture', '--url', site.page(PAGE), '--output', 'here.capsule');
    await expect(capture).rejects.toThrow(/here\.capsule cannot be written: EACCES/);
  });
});
