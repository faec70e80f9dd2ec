/** Every fenced block of the manual: how it is run and what it must give, or why it cannot run here. */
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { packageFile } from '../../src/package.js';
import { readDevConfig } from '../../src/stack/config-file.js';
import { launchOptions } from '../support/browser.js';
import { putFile } from '../support/folders.js';
import { testAgent } from '../support/mcp.js';
import { Site } from '../support/site.js';
import type { Desk } from './desk.js';
import type { Example } from './example.js';
import { blockOf } from './manual.js';

const SIGN_IN = blockOf('docs/reference/scenarios.md', '"steps"').text;
/** The demo's server guards its dashboard, and would refuse a capsule's stand-in for the session. */
const REFUSED_SIGN_IN = SIGN_IN.replace(/\{\{secret:\w+\}\}/, 'a-wrong-guess').replace('"/dashboard"', '"/login"');
const CAPTURE = blockOf('docs/reference/library.md', 'DBAR.capture').text;
const ADD_BUTTON = { '/': `<button onclick="this.after('Added')">Add</button>` };

const shellPrints = (expected: RegExp) => async (text: string, desk: Desk) =>
  expect(await desk.shell(text)).toMatch(expected);

const connects = async (text: string, desk: Desk) => {
  const { command, args } = JSON.parse(desk.localised(text)).mcpServers.tabwright;
  const client = new Client({ name: 'reader', version: '0' });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, cwd: desk.folder }));
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('browser_click');
};

const capturesAndReplays = (scenario: string) => async (text: string, desk: Desk) => {
  desk.put(scenario, REFUSED_SIGN_IN);
  const output = await desk.shell(text);
  expect(output.match(/^PASS 4 of 4 steps/gm)).toHaveLength(2);
  expect(output).not.toContain('Warning');
};

/** Playwright's own browser may not be installed. */
async function withOurBrowser(script: string): Promise<string> {
  return script.replace('chromium.launch()', `chromium.launch(${JSON.stringify(await launchOptions())})`);
}

/** A script in which `page` is the main page of a space at the app. */
const inSpace = (body: string): string => `import { createBrowser } from 'tabwright/browser';
  const browser = createBrowser();
  const page = (await browser.openSpace({ url: 'http://localhost:3000/' })).page();
  try { ${body} } finally { browser.close(); }`;

async function withPerson(desk: Desk) {
  await desk.background('tabwright serve');
  const person = await desk.person();
  await desk.untilConnected();
  return person;
}

async function buildsExtension(_: string, desk: Desk): Promise<void> {
  const config = blockOf('docs/operating/relay.md', 'relayUrl').text;
  // Only written into the build, so its addresses stay as they are.
  putFile(desk.folder, 'acme.json', config);
  copyFileSync(packageFile('dist/extension/icon.png'), join(desk.folder, 'logo.png'));
  await desk.shell(blockOf('docs/operating/relay.md', '--config').text);
  expect(readFileSync(join(desk.folder, 'acme-extension/manifest.json'), 'utf8')).toContain(JSON.parse(config).name);
}

export const EXAMPLES: Example[] = [
  {
    page: 'docs/guides/debugging.md',
    has: 'no such column',
    slow: true,
    async run(text) {
      const site = new Site();
      await site.start();
      onTestFinished(() => site.close());
      site.route((_, response) => response.writeHead(500).end('no such column: titel'), '/api/tasks');
      site.file(
        "const save = () => fetch('/api/tasks', { method: 'POST' }).then(() =>\n  setTimeout(() => null.name));",
        {},
        '/cart.js',
      );
      const agent = await testAgent();
      await agent.call('browser_navigate', {
        url: site.page('<script src="/cart.js"></script><button onclick="save()">Save</button>'),
      });
      const reply = await agent.call('browser_click', { selector: 'Save' });
      expect(reply.replace(/\[r\d+\]/, '[r2]')).toBe(text.trim());
    },
  },
  {
    page: 'docs/reference/tools.md',
    has: 'Trip plan',
    slow: true,
    site: { '/': '<div contenteditable aria-label="Notes"><h1>Trip plan</h1><ul><li>Pack the <b>tent</b></ul></div>' },
    async run(text, desk) {
      const agent = await testAgent();
      await agent.call('browser_navigate', { url: desk.localised('http://localhost:3000/') });
      await agent.call('browser_press_key', { selector: 'e1', key: 'Control+End' });
      const reply = await agent.call('browser_press_key', { key: 'Control+Shift+ArrowLeft' });
      expect(reply).toContain(text.trim().replace('e9', 'e1'));
    },
  },
  {
    page: 'README.md',
    has: '> browser_navigate',
    async run(text, desk) {
      const agent = await testAgent();
      const shown = desk.localised(text);
      let real = '';
      for (const [call, name = '', input = ''] of shown.matchAll(/^> (\w+) (.*)$/gm))
        real += `${call}\n${await agent.call(name, JSON.parse(input))}\n`;
      // The browser asks for the page's icon in its own time, which shifts the requests' ids.
      const unnumbered = (replies: string) => replies.replace(/\[r\d+\]/g, '[r]');
      expect(unnumbered(real)).toBe(unnumbered(shown));
    },
  },
  { page: 'README.md', has: 'npm run demo', notRun: 'Both commands reinstall and rebuild the tree under test.' },
  { page: 'README.md', has: 'double-submit', notRun: 'It is a sample of output.' },
  { page: 'docs/start.md', has: 'npm install', notRun: 'tests/install/ installs the tarball.' },
  { page: 'docs/start.md', has: '"mcpServers"', run: connects },
  {
    page: 'docs/start.md',
    has: 'tabwright setup',
    async run(text, desk) {
      await desk.shell(text);
      for (const [file] of text.matchAll(/\.[\w/]+\.(json|toml)/g))
        expect(readFileSync(join(desk.folder, file), 'utf8')).toContain('tabwright');
      await connects(readFileSync(join(desk.folder, '.mcp.json'), 'utf8'), desk);
    },
  },
  {
    page: 'docs/guides/testing.md',
    has: 'session-start',
    slow: true,
    async run(text, desk) {
      desk.stopShellLater();
      expect(await desk.shell(text)).toContain('1 passed');
    },
  },
  {
    page: 'docs/reference/tools.md',
    has: 'tabwright open',
    slow: true,
    async run(text, desk) {
      desk.stopShellLater();
      expect(await desk.shell(text)).toMatch(
        /textbox "Email" \[required\] \[ref=e1\].*\[PASS\].*Clicked button "Sign out"/s,
      );
    },
  },
  {
    page: 'docs/reference/library.md',
    has: 'createRuntime',
    run: async (text, desk) => expect(await desk.node(text)).toContain('- button "Sign in"'),
  },
  {
    page: 'docs/reference/scenarios.md',
    has: '"steps"',
    async run(text, desk) {
      desk.put('sign-in.scenario.json', text);
      expect(await desk.shell('tabwright test')).toContain('1 passed');
    },
  },
  {
    page: 'docs/guides/testing.md',
    has: '--workers 4',
    slow: true,
    async run(text, desk) {
      mkdirSync(join(desk.folder, 'checkout'));
      for (const name of ['login.json', 'checkout/first.json']) desk.put(name, SIGN_IN);
      expect(await desk.shell(text)).toContain('2 passed');
    },
  },
  {
    page: 'docs/guides/server.md',
    has: 'tabwright serve',
    slow: true,
    run: shellPrints(/"text":"Navigated to: \S+\/login/),
  },
  { page: 'docs/guides/debugging.md', has: 'tabwright dev', slow: true, run: shellPrints(/"ready":true/) },
  {
    page: 'docs/guides/debugging.md',
    has: '"processes"',
    // Running it would take MongoDB.
    async run(text, desk) {
      mkdirSync(join(desk.folder, 'src'));
      expect((await readDevConfig(desk.put('dev.json', text))).app).toBe(5173);
    },
  },
  {
    page: 'docs/reference/http.md',
    has: 'session/start',
    slow: true,
    async run(text, desk) {
      desk.put('tabwright.dev.json', JSON.stringify({ app: Number(new URL(desk.app).port), processes: {} }));
      expect(await desk.shell(`tabwright dev\n${text}`)).toMatch(/"currentUrl":"\S+\/login"/);
      expect(readFileSync(join(desk.folder, 'page.png'), 'latin1')).toMatch(/^.PNG/);
    },
  },
  {
    page: 'docs/reference/http.md',
    has: 'express()',
    slow: true,
    async run(text, desk) {
      desk.put('app.mjs', text.replace('listen(3000', 'listen(process.env.PORT'));
      await desk.background('node app.mjs');
      expect(await desk.shell('curl localhost:4040/browser-control/ready')).toContain('"ready":true');
    },
  },
  { page: 'docs/guides/capsules.md', has: 'tabwright capture', slow: true, run: capturesAndReplays('checkout.json') },
  {
    page: 'docs/guides/capsules.md',
    has: 'tabwright shake',
    notRun: 'It exits with 1 on a finding. tests/long/shake.test.ts runs the command.',
  },
  { page: 'docs/guides/capsules.md', has: '"accepted"', notRun: 'It needs a capsule with that finding.' },
  {
    page: 'docs/guides/capsules.md',
    has: 'replay flows/',
    slow: true,
    async run(text, desk) {
      desk.put('flows/checkout.json', REFUSED_SIGN_IN);
      await desk.shell('tabwright capture --scenario flows/checkout.json --output flows/checkout.capsule');
      expect((await desk.shell(text)).match(/PASS 4 of 4 steps/g)).toHaveLength(2);
    },
  },
  { page: 'docs/guides/capsules.md', has: 'First divergence', notRun: 'It is a sample of output.' },
  {
    page: 'docs/reference/capsules.md',
    has: '$ tabwright validate',
    slow: true,
    async run(text, desk) {
      const [command = '', ...shown] = text.trim().slice('$ '.length).split('\n');
      desk.put('sign-in.json', SIGN_IN);
      await desk.shell('tabwright capture --scenario sign-in.json --output sign-in.capsule');
      expect((await desk.shell(command)).split('\n')).toEqual(
        expect.arrayContaining(shown.filter((line) => line !== '…')),
      );
    },
  },
  {
    page: 'docs/reference/library.md',
    has: 'DBAR.capture',
    slow: true,
    site: ADD_BUTTON,
    run: async (text, desk) => expect(await desk.node(await withOurBrowser(text))).toBe('1'),
  },
  {
    page: 'docs/reference/library.md',
    has: 'DBAR.startReplay',
    slow: true,
    site: ADD_BUTTON,
    async run(text, desk) {
      const replay = `{ const page = await browser.newPage();\n${text}console.log(matched, divergences); }\n`;
      const script = CAPTURE.replace('await browser.close()', `${replay}$&`);
      expect(await desk.node(await withOurBrowser(script))).toBe('1\ntrue []');
    },
  },
  { page: 'docs/operating/install.md', has: '--browserbase', notRun: 'It needs a Browserbase account.' },
  { page: 'docs/guides/own-chrome.md', has: 'mcp --extension', slow: true, run: shellPrints(/dist.extension/) },
  { page: 'docs/operating/relay.md', has: '--config', run: buildsExtension },
  { page: 'docs/operating/relay.md', has: 'relayUrl', run: buildsExtension },
  {
    page: 'docs/operating/relay.md',
    has: '/command',
    slow: true,
    site: { '/': '<title>Shop</title>' },
    async run(text, desk) {
      const output = await desk.shell(text, () => desk.person().then(desk.untilConnected));
      expect(JSON.parse(output)).toMatchObject({ success: true, data: { pageTitle: 'Shop' } });
    },
  },
  {
    page: 'docs/reference/library.md',
    has: 'createBrowser',
    slow: true,
    site: {
      '/invoices': `<input type="password"><table><tr><td class="total">12</td><td><a href="/7">PDF</a></table>`,
    },
    async run(text, desk) {
      const person = await withPerson(desk);
      const popup = await person.popup();
      const signIn = async () => {
        await popup.shows('Give back');
        await (await person.page('/invoices')).evaluate("document.querySelector('input').remove()");
        await popup.click('Give back');
      };
      const [output] = await Promise.all([desk.node(text), signIn()]);
      expect(output).toMatch(/total: '12'.*closed: \[ 'main' \]/s);
    },
  },
  {
    page: 'docs/reference/library.md',
    has: 'call spaces',
    slow: true,
    site: { '/': '<a href="/next">Next</a>', '/next': '<title>Arrived</title>' },
    async run(text, desk) {
      await withPerson(desk);
      desk.stopShellLater();
      expect(await desk.shell(text)).toContain('Page: "Arrived"');
    },
  },
  {
    page: 'docs/reference/library.md',
    has: 'Page: "Tasks"',
    slow: true,
    site: {
      '/': '<title>Tasks</title><h1>Your tasks</h1><label><input type="checkbox" checked>Done</label><iframe src="/help"></iframe>',
      '/help': '<button>Help</button>',
    },
    async run(text, desk) {
      await withPerson(desk);
      const unnumbered = (snapshot: string): string => snapshot.trim().replace(/\b([es])\d+/g, '$1');
      const real = await desk.node(inSpace('console.log((await page.snapshot()).text);'));
      expect(unnumbered(real)).toBe(unnumbered(desk.localised(text)));
    },
  },
  {
    page: 'docs/reference/library.md',
    has: 'page.act',
    slow: true,
    site: {
      '/': `<input id="q"><ul></ul><button onclick="list.insertAdjacentHTML('beforeend', next.shift())">More</button>
        <script>const list = document.querySelector('ul'), next = ['<li class="result">Lamp', '<li>The end'];</script>`,
    },
    async run(text, desk) {
      await withPerson(desk);
      expect(await desk.node(inSpace(`${text}console.log(result.completed);`))).toBe('true');
    },
  },
  {
    page: 'docs/operating/relay.md',
    has: 'authorization {',
    notRun: 'tests/cluster/operations.test.ts starts NATS on it.',
  },
  { page: 'docs/operating/relay.md', has: 'proxy_pass', notRun: 'It needs nginx.' },
  {
    page: 'docs/operating/relay.md',
    has: 'TABWRIGHT_ALLOWED_HOSTS',
    slow: true,
    async run(text, desk) {
      Object.assign(desk.env, { KEY: 'key', DEBUG_TOKEN: 'token' });
      const ask = "curl 127.0.0.1:29981/status -H 'Host: relay.example.com' -H 'Authorization: Bearer key'";
      expect(JSON.parse(await desk.shell(text + ask))).toEqual({ connected: false, users: [] });
    },
  },
];
