/** The debugging actions and the extras, over the shell, `/v1` and the real extension. Other files cover them over MCP. */
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { browserPath } from '../support/browser.js';
import { makeFolder, putFile, removeFolder } from '../support/folders.js';
import { BIN, captured, type Input, serverEnv, startAgent, textOf } from '../support/mcp.js';
import { unusedPort } from '../support/own-chrome.js';
import { startPerson } from '../support/person.js';
import { startServe } from '../support/serve.js';
import { useSite } from '../support/site.js';

interface Face {
  /** The reply's text, which starts with "Failed" if the call did. */
  send(action: string, input?: Input): Promise<string>;
  close(): Promise<unknown>;
}

interface Case {
  /** Runs on a fresh copy of the page, and returns the reply to judge. */
  run(call: Face['send'], cwd: string): Promise<string>;
  reply: RegExp;
  /** Where the extension does less, and must say so. */
  extension?: RegExp;
}

const site = useSite();
const REFUSED = /^Failed.*(extension does not (let|allow)|person's own browser)/s;
const PAGE = `<title>Shop</title><style>#save { color: rgb(1, 2, 3) }</style><img src="/none.png">
  <button id="save">Save</button><p id="out"></p><script>
    class Order {}
    const orders = [];
    save.onclick = async function send() {
      for (let i = 0; i < 3000; i++) orders.push(new Order());
      const response = await fetch('/api/echo', { method: 'POST', body: 'milk' });
      out.textContent = response.status + ' ' + await response.text();
    };
    (document.modelContext ?? navigator.modelContext)?.registerTool({
      name: 'add', description: 'Add a task', execute: async ({ task }) => 'Added ' + task,
    });
  </script>`;

beforeAll(() => {
  site.route(({ headers }, response) => response.end(`echo ${headers['x-team'] ?? ''}`), '/api/echo');
  site.route(({ headers }, response) => {
    const isKnown = headers.authorization === `Basic ${btoa('ada:analytical-1843')}`;
    response.writeHead(isKnown ? 200 : 401, { 'www-authenticate': 'Basic' }).end(isKnown ? 'Welcome' : 'Who?');
  }, '/private');
});

const SAVE = { selector: '#save' };
const savedFile = (reply: string): string => readFileSync(captured(reply, /Saved: (.+)/), 'latin1');
const emulating = (input: Input, script: string, reply: RegExp, extension?: RegExp): Case => ({
  run: async (call) => (await call('emulate', input)) + (await call('evaluate', { script })),
  reply,
  extension,
});
const recording = (action: string, reply: RegExp): Case => ({
  async run(call) {
    await call(action);
    await call('click', SAVE);
    return savedFile(await call(action, { stop: true, savePath: 'run' }));
  },
  reply,
  extension: REFUSED,
});

const CASES: Record<string, Case> = {
  'a request by its id': {
    run: async (call) => call('network_requests', { id: captured(await call('click', SAVE), /echo.*\[(r\d+)\]/) }),
    reply: /^(?=.*milk)(?=.*send \().*"echo/s,
    extension: /^(?=.*"echo).*extension does not pass on headers/s,
  },
  inspect: {
    run: (call) => call('inspect', { ...SAVE, styles: ['color', 'display'] }),
    reply: /color: rgb\(1, 2, 3\)\n {2}set by "#save.*display:.*Listener: click/s,
    extension: /color: rgb\(1, 2, 3\).*extension does not pass on CSS rules/s,
  },
  'a script on an element': {
    run: (call) => call('evaluate', { ...SAVE, script: '(element) => element.id' }),
    reply: /"save"/,
  },
  audit: { run: (call) => call('audit'), reply: /accessibility [1-9], layout [1-9], performance \d.*alt/s },
  'one audit': { run: (call) => call('audit', { checks: ['layout'] }), reply: /^Problems found: layout 1\n/ },
  'a route': {
    async run(call) {
      await call('route', { url: '/api/echo', status: 503, json: { down: true }, headers: { 'x-a': 'b' }, times: 1 });
      return (await call('click', SAVE)) + (await call('route', { clear: true }));
    },
    reply: /^(?=.*mocked).*503 \{\\?"down\\?":true\}.*No routes/s,
    extension: REFUSED,
  },
  state: {
    async run(call) {
      await call('evaluate', { script: 'localStorage.user = "Ada"' });
      await call('state', { save: 'ada' });
      await call('state', { clear: true });
      const cleared = await call('evaluate', { script: '"<" + localStorage.user + ">"' });
      await call('state', { load: 'ada' });
      return cleared + (await call('evaluate', { script: '"<" + localStorage.user + ">"' }));
    },
    reply: /<undefined>.*<Ada>/s,
    extension: REFUSED,
  },
  geolocation: emulating(
    { geolocation: { latitude: -33.5, longitude: 18 } },
    'new Promise((got) => navigator.geolocation.getCurrentPosition(({ coords }) => got([coords.latitude])))',
    /\[\s*-33\.5\s*\]/,
    REFUSED,
  ),
  permissions: emulating(
    { permissions: ['camera', 'midi'] },
    'navigator.permissions.query({ name: "camera" }).then(({ state }) => "<" + state + ">")',
    /<granted>/,
    REFUSED,
  ),
  reducedMotion: emulating({ reducedMotion: true }, '[matchMedia("(prefers-reduced-motion)").matches]', /\[\s*true/),
  userAgent: emulating({ userAgent: 'Robot/1' }, '"<" + navigator.userAgent + ">"', /<Robot\/1>/),
  network: {
    async run(call) {
      await call('emulate', { network: 'slow-4g' });
      const script = 'async () => { const at = Date.now(); await fetch("/api/echo"); return [Date.now() - at > 400] }';
      return (await call('evaluate', { script })) + (await call('emulate', { network: 'none' }));
    },
    reply: /\[\s*true/,
  },
  cpu: {
    run: async (call) => (await call('emulate', { cpu: 2 })) + (await call('emulate', { cpu: 1 })),
    reply: /CPU 2/i,
    extension: REFUSED,
  },
  headers: {
    run: async (call) =>
      (await call('emulate', { headers: { [site.origin]: { 'x-team': 'blue' } } })) + (await call('click', SAVE)),
    reply: /200 echo blue/,
    extension: REFUSED,
  },
  httpCredentials: {
    async run(call) {
      await call('emulate', { httpCredentials: { username: 'ada', password: 'analytical-1843', origin: site.origin } });
      return call('navigate', { url: `${site.origin}/private` });
    },
    reply: /Welcome/,
    extension: REFUSED,
  },
  'a page by its path': {
    run(call, cwd) {
      putFile(cwd, 'site/note.js', 'document.write("From disk")');
      putFile(cwd, 'site/my page.html', '<body><script src="note.js"></script>');
      return call('navigate', { url: './site/my page.html' });
    },
    reply: /From disk/,
    extension: REFUSED,
  },
  cookies: {
    run: async (call) =>
      (await call('cookies', { name: 'theme', value: 'dark' })) +
      (await call('cookies', { name: 'theme', clear: true })),
    reply: /"theme"="dark".*Cookies \(0\)/s,
  },
  "a cookie's attributes": {
    run: (call) => call('cookies', { name: 'size', value: 'big', httpOnly: true, sameSite: 'Strict' }),
    reply: /"size"="big".*HttpOnly SameSite=Strict/,
    extension: REFUSED,
  },
  pdf: { run: async (call) => savedFile(await call('pdf', { savePath: 'shop', landscape: true })), reply: /^%PDF/ },
  video: recording('video', /^.{0,60}webm/s),
  trace: recording('trace', /TracingStartedInBrowser/),
  heap: {
    async run(call) {
      await call('heap');
      await call('click', SAVE);
      return call('heap');
    },
    reply: /"Order" \+300\d/,
    extension: REFUSED,
  },
  'page tools': {
    run: async (call) =>
      (await call('page_tools')) + (await call('page_tools', { name: 'add', input: { task: 'tea' } })),
    reply: /Add a task.*Added tea/s,
    extension: REFUSED,
  },
};

/** As they are typed: a flag for each field, repeated for a list, and JSON only for an object. */
function flagsOf(input: Input): string[] {
  return Object.entries(input).flatMap(([name, given]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const wordOf = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value));
    return [given].flat().flatMap((value) => (value === true ? [flag] : [flag, wordOf(value)]));
  });
}

async function withWebMcp(cwd: string): Promise<Record<string, string>> {
  const launcher = join(cwd, 'chromium.sh');
  const features = '--enable-features=WebMCP,WebMCPTesting,DevToolsWebMCPSupport';
  writeFileSync(launcher, `#!/bin/sh\nexec "${await browserPath()}" "$@" ${features}\n`, { mode: 0o755 });
  return { BROWSER_EXECUTABLE: launcher };
}

const FACES: Record<string, (cwd: string) => Promise<Face>> = {
  async shell(cwd) {
    const env = serverEnv({ TMPDIR: cwd, ...(await withWebMcp(cwd)) });
    const send: Face['send'] = (action, input = {}) =>
      new Promise((resolve) => {
        const args = [BIN, action.replaceAll('_', '-'), ...flagsOf(input)];
        execFile(process.execPath, args, { cwd, env }, (error, out, err) => resolve(error ? `Failed: ${err}` : out));
      });
    return { send, close: () => send('stop') };
  },
  async v1(cwd) {
    const served = await startServe({ cwd, env: await withWebMcp(cwd) });
    const send: Face['send'] = async (action, input) => {
      const { status, body } = await served.act('default', `browser_${action}`, input);
      return status === 200 ? body.text : `Failed: ${JSON.stringify(body)}`;
    };
    return { send, close: served.stop };
  },
  async extension(cwd) {
    const port = await unusedPort();
    const args = ['--extension', '--tools', 'browser,extras'];
    const agent = await startAgent({ args, cwd, env: { TABWRIGHT_PORT: String(port) } });
    const person = await startPerson({ preset: { localPort: port } });
    const send: Face['send'] = async (action, input) => {
      const result = await agent.raw(`browser_${action}`, input);
      return `${result.isError ? 'Failed: ' : ''}${textOf(result)}`;
    };
    return { send, close: () => Promise.all([agent.close(), person.close()]) };
  },
};

describe.each(Object.entries(FACES))('%s', (name, open) => {
  const cwd = makeFolder();
  let face: Face;
  beforeAll(async () => {
    face = await open(cwd);
  });
  afterAll(async () => {
    await face.close();
    await removeFolder(cwd);
  });
  const call: Face['send'] = async (action, input) => {
    const reply = await face.send(action, input);
    if (reply.startsWith('Failed: ')) throw new Error(reply);
    return reply;
  };

  test.each(Object.entries(CASES))('%s', async (_, { run, reply, extension = reply }) => {
    await call('navigate', { url: site.page(PAGE) });
    if (name !== 'extension') expect(await run(call, cwd)).toMatch(reply);
    else if (extension !== REFUSED) expect(await run(call, cwd)).toMatch(extension);
    else await expect(run(call, cwd)).rejects.toThrow(REFUSED);
  });
});
