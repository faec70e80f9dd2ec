import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type * as Library from '../../../src/index.js';
import { serverEnv } from '../../support/mcp.js';
import { descendants, survivors } from '../../support/processes.js';
import { useSite } from '../../support/site.js';
import { type App, startApp } from './app.js';

const { browserControl }: typeof Library = await import(new URL('../../../dist/index.js', import.meta.url).href);
const PATIENTLY = { timeout: 10_000 };
const env = serverEnv({ BROWSER_RATE_LIMIT: undefined, BROWSER_SECURITY_PROFILE: 'local-dev' });
const site = useSite();
const control = browserControl({ browserControl: true, env });
let app: App;
/** The session that most tests share. */
let kept: Awaited<ReturnType<App['start']>>;

beforeAll(async () => {
  app = await startApp(control);
  kept = await app.start();
});
afterEach(async () => {
  for (const { sessionId } of (await app.send('GET', '/sessions')).body.sessions)
    if (sessionId !== kept.id) await app.send('DELETE', `/session/${sessionId}`);
});
afterAll(async () => {
  await control.close();
  app.close();
});

const open = (html: string) => kept.post('navigate', { url: site.page(html) });
const heightOf = (png: Buffer): number => png.readUInt32BE(20);

/** The session's renderer is the one of ours that spends CPU time while its page spins. */
async function killRendererOf({ evaluate }: typeof kept): Promise<void> {
  const ticks = (pid: number): number =>
    Number(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ')[11]);
  const renderers = descendants(process.pid).filter(({ command }) => command.includes('--type=renderer'));
  const before = new Map(renderers.map(({ pid }) => [pid, ticks(pid)]));
  await evaluate('let sum = 0; for (let i = 0; i < 4e8; i++) sum += i; sum');
  const spent = survivors(renderers).map(({ pid }) => ({ pid, used: ticks(pid) - (before.get(pid) ?? 0) }));
  process.kill(spent.reduce((most, each) => (each.used > most.used ? each : most)).pid, 'SIGKILL');
}

describe('the documented workflows', () => {
  test('wait, start, navigate, query, take a screenshot and clean up', async () => {
    expect((await app.send('GET', '/ready/wait')).body).toMatchObject({ ready: true, webpack: { compiling: false } });
    const { id, started, post } = await app.start({ headless: true, startServers: false, height: 500 });
    expect(started).toEqual({ sessionId: id, dashboardUrl: null, parseServerUrl: null, servers: null });
    const url = site.page('<body style="margin:0;height:900px"><button class="delete-button"> Delete </button>');
    expect((await post('navigate', { url })).body).toEqual({ success: true, currentUrl: url });
    expect((await post('query', { selector: '.delete-button' })).body).toEqual({
      element: { text: 'Delete', visible: true, tagName: 'BUTTON', className: 'delete-button' },
    });
    const { base64 } = (await app.send('GET', `/session/${id}/screenshot`)).body;
    expect(heightOf(Buffer.from(base64.replace('data:image/png;base64,', ''), 'base64'))).toBe(900);
    const binary = await fetch(`${app.base}/session/${id}/screenshot?fullPage=false&encoding=binary`);
    expect(heightOf(Buffer.from(await binary.arrayBuffer()))).toBe(500);
    expect((await app.send('GET', `/session/${id}/status`)).body).toMatchObject({ active: true, pageUrl: url });
    expect((await app.send('DELETE', `/session/${id}`)).body).toEqual({ success: true, sessionId: id });
    expect(await post('reload')).toMatchObject({ status: 404, body: { error: `Session ${id} not found or expired` } });
  });

  test('measure a layout with a script', async () => {
    await open('<div style="height:45px"></div><div style="height:50px"></div>');
    expect(await kept.evaluate('({ all: [...document.querySelectorAll("div")].map((d) => d.offsetHeight) })')).toEqual({
      all: [45, 50],
    });
    expect(await kept.evaluate('async () => 7')).toBe(7);
    expect((await kept.post('evaluate', { script: 'undefined' })).body).toEqual({});
  });

  test('follow console errors, exceptions and failed requests on the stream', async () => {
    const { id, post } = await app.start();
    const { socket, events, closed } = await app.listen(id);
    const broken = site.route((request) => request.socket.destroy());
    const url = site.page(
      `<script>console.warn('hm'); fetch('${broken}').catch(() => console.error('bad')); null.x</script>`,
    );
    await post('navigate', { url });
    socket.send('not JSON');
    socket.send('{"action":"ping"}');
    const wanted = [
      { type: 'session-event', event: 'created' },
      { type: 'navigation', url },
      { type: 'console', level: 'warn', text: 'hm' },
      { type: 'console', level: 'error', text: 'bad' },
      { type: 'error', message: expect.stringContaining('TypeError') },
      { type: 'network', method: 'GET', url, status: 200 },
      { type: 'network', url: broken, status: 0, failure: expect.stringContaining('ERR_') },
      { type: 'pong' },
    ];
    await expect
      .poll(() => events, PATIENTLY)
      .toEqual(expect.arrayContaining(wanted.map((each) => expect.objectContaining(each))));
    await app.send('DELETE', `/session/${id}`);
    expect(await closed).toEqual([1000, 'Session closed']);
    expect(events[0].type).toBe('connected');
    expect(events.flatMap(({ event }) => event ?? [])).toEqual(['created', 'cleaned']);
  });
});

describe('a page', () => {
  test('has its first match clicked, and its dialog answered', async () => {
    await open('<button onclick="did(confirm(`Sure?`))">A</button><button onclick="did(2)">B</button>');
    expect((await kept.post('click', { selector: 'button' })).body.report).toContain('Sure?');
    expect((await kept.post('query', { selector: 'button' })).status).toBe(409);
    await kept.post('dialog', { accept: true });
    expect(await kept.evaluate('done')).toEqual([true]);
  });

  test('has every paragraph of a field replaced', async () => {
    await open('<textarea>one\n\ntwo</textarea>');
    for (const text of ['new', '']) {
      expect((await kept.post('type', { selector: 'textarea', text, delay: 1 })).body).toMatchObject({
        success: true,
        text,
      });
      expect(await kept.evaluate('document.querySelector("textarea").value')).toBe(text);
    }
  });

  test('counts what is fixed as visible and what is hidden as only present', async () => {
    await open('<p style="position:fixed">table</p><p id="h" style="visibility:hidden">b</p>');
    expect((await kept.post('query', { selector: 'p', multiple: true })).body).toMatchObject({
      elements: [{ visible: true }, { visible: false }],
      count: 2,
    });
    expect((await kept.post('wait', { selector: '#h', visible: false })).body.found).toBe(true);
    expect(await kept.post('wait', { selector: '#h', timeout: 100 })).toMatchObject({
      status: 500,
      body: { found: false },
    });
    for (const selector of ['table', 'p[[']) expect((await kept.post('query', { selector })).status).toBe(404);
  });

  test("is searched with Puppeteer's selectors", async () => {
    await open(`<nav><a class="a">Add row</a><b class="b">add (row), don't</b></nav><img class="i" alt="Logo">
      <button class="c" onclick="did(1)"><i class="d">Save</i></button><input class="e" aria-label="Name">
      <div id="host"><p class="light">x</p></div><script>
        const outer = host.attachShadow({ mode: 'open' });
        outer.innerHTML = '<p class="outer">In <slot></slot></p><div></div>';
        outer.lastChild.attachShadow({ mode: 'open' }).innerHTML = '<p class="inner">Deep</p>';</script>`);
    const cases = {
      '::-p-text(Add)': 'a',
      'text/add': 'b',
      'text=Deep': 'inner',
      '::-p-text(ADD)': '',
      "::-p-text(add \\(row\\), don't)": 'b',
      '::-p-text("row), don")': 'b',
      'nav ::-p-text(row)': 'a b',
      'a::-p-text(row)': 'a',
      '::-p-text(row).b': 'b',
      '::-p-text(Add) + b': 'b',
      '::-p-text(Save), nav > a': 'a d',
      '::-p-xpath(//button[contains(., "Save")])': 'c',
      '::-p-xpath(//nav) b': 'b',
      'nav ::-p-xpath(./a)': 'a',
      'nav ::-p-xpath(//i)': 'd',
      'xpath///nav/*[2]': 'b',
      'aria/Save': 'c',
      '::-p-aria([name="Name"][role="textbox"])': 'e',
      '::-p-aria(Logo[role="image"])': 'i',
      '#host >>> p': 'outer inner',
      '#host >>>> p': 'outer',
      '#host >>> ::-p-text(Deep)': 'inner',
      'pierce/.inner': 'inner',
    };
    for (const [selector, classes] of Object.entries(cases)) {
      const { body } = await kept.post('query', { selector, multiple: true });
      expect(body.elements?.map(({ className }) => className).join(' ') ?? body, selector).toBe(classes);
    }
    expect((await kept.post('wait', { selector: 'text/Save' })).body.found).toBe(true);
    await kept.post('type', { selector: 'xpath///input', text: 'Ada' });
    await kept.post('click', { selector: 'button ::-p-text(Save)' });
    expect(await kept.evaluate('[done, document.querySelector("input").value]')).toEqual([[1], 'Ada']);
    for (const selector of ['::-p-vue(App)', '::-p-text(open', 'xpath///[', 'nav >>>', '::-p-text(a),'])
      expect((await kept.post('click', { selector })).status, selector).toBe(400);
  });

  test('is waited for as waitUntil says', async () => {
    const image = site.held();
    const url = site.page(`<img src="${image.url}">`);
    for (const waitUntil of ['domcontentloaded', 'networkidle2'])
      expect((await kept.post('navigate', { url, waitUntil })).status).toBe(200);
    for (const waitUntil of ['load', 'networkidle0'])
      expect((await kept.post('navigate', { url, waitUntil, timeout: 700 })).body.error).toBe(
        'Navigation timeout of 700 ms exceeded',
      );
    image.release();
    expect((await kept.post('reload', { waitUntil: 'load' })).body).toEqual({ success: true, currentUrl: url });
  });

  test('may navigate more often than the usual rate limit', async () => {
    const url = site.page('');
    await kept.post('navigate', { url });
    for (let count = 0; count < 61; count++)
      expect((await kept.post('navigate', { url: `${url}#${count}`, waitUntil: 'load' })).status).toBe(200);
  });

  test('can open the app but not its control routes', async () => {
    expect((await kept.post('navigate', { url: `http://127.0.0.1:${app.port}/` })).status).toBe(200);
    expect(await kept.evaluate('fetch("/browser-control/sessions").then((r) => r.ok, () => false)')).toBe(false);
    expect((await kept.post('navigate', { url: `${app.base}/sessions` })).status).toBe(403);
  });
});

describe('sessions', () => {
  test('stop at five when started at once', async () => {
    const starts = await Promise.all(Array.from({ length: 6 }, () => app.send('POST', '/session/start')));
    expect(starts.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 429, 429]);
  });

  test('share no cookies or events, and outlive one that closes or crashes', async () => {
    const [closing, crashing, ...rest] = await Promise.all([app.start(), app.start(), app.start(), app.start()]);
    const all = [closing, crashing, ...rest, kept];
    const url = site.page(
      '<script>document.cookie = location.hash.slice(1) + "=1"; console.log(location.hash)</script>',
    );
    const streams = await Promise.all(all.map(({ id }) => app.listen(id)));
    await Promise.all(all.map(({ id, post }) => post('navigate', { url: `${url}#${id}` })));
    const logs = () => streams.map(({ events }) => events.flatMap(({ text }) => text ?? []));
    await expect.poll(logs).toEqual(all.map(({ id }) => [`#${id}`]));

    await killRendererOf(crashing);
    await expect.poll(() => streams[1]?.events.at(-1).event, PATIENTLY).toBe('crashed');
    expect((await crashing.post('reload')).body.error).toBe(`Session ${crashing.id} has crashed`);
    await app.send('DELETE', `/session/${closing.id}`);
    for (const { id, evaluate } of all.slice(2)) expect(await evaluate('document.cookie')).toBe(`${id}=1`);
  });

  test('expire after thirty idle minutes', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const { id } = await app.start();
    vi.advanceTimersByTime(29 * 60_000);
    expect((await app.send('GET', '/sessions')).body.count).toBe(2);
    vi.advanceTimersByTime(61_000);
    expect((await app.send('GET', `/session/${id}/status`)).status).toBe(404);
  });
});

describe('a refusal', () => {
  test.each([
    ['navigate', {}, 'url is required'],
    ['type', { selector: 'a' }, 'selector and text are required'],
    ['navigate', { url: 'about:blank', waitUntil: 'soon' }, 'waitUntil'],
    ['click', { selector: 'a', timeout: -1 }, 'timeout'],
  ])('names the mistake in %s %j before the session is looked up', async (name, body, error) => {
    expect(await app.send('POST', `/session/none/${name}`, body)).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining(error) },
    });
  });

  test.each([
    [400, 'application/json', '{'],
    [413, 'application/json', JSON.stringify({ pad: 'x'.repeat(110_000) })],
    [415, 'text/plain', '{}'],
  ])('of a bad body is a %i in JSON', async (status, type, body) => {
    const response = await fetch(`${app.base}/session/start`, {
      method: 'POST',
      headers: { 'content-type': type },
      body,
    });
    expect([response.status, await response.json()]).toMatchObject([status, { code: 'BAD_INPUT' }]);
  });

  test('meets a foreign Host or Origin', async () => {
    for (const headers of [{ host: 'other.test' }, { origin: 'http://other.test' }])
      expect(
        await new Promise((resolve) =>
          get(`${app.base}/sessions`, { headers }, (reply) => resolve(reply.resume().statusCode)),
        ),
      ).toBe(403);
    await expect(app.listen(kept.id, 'http://other.test')).rejects.toThrow('403');
  });

  test('closes the stream of an unknown session', async () => {
    expect(await (await app.listen('none')).closed).toEqual([1008, 'Invalid session ID: none']);
  });

  test.each([
    [404, undefined, {}],
    [404, true, { NODE_ENV: 'production' }],
    [200, undefined, { PARSE_DASHBOARD_BROWSER_CONTROL: 'true' }],
  ])('by the locks leaves %i for the option %s and %j', async (status, optIn, env) => {
    const other = await startApp(browserControl({ browserControl: optIn, env }));
    onTestFinished(other.close);
    expect((await fetch(`${other.base}/ready`)).status).toBe(status);
  });
});

test('cleanup ends every session', async () => {
  expect((await app.send('POST', '/cleanup')).body).toEqual({ success: true });
  expect((await app.send('GET', '/sessions')).body).toEqual({ sessions: [], count: 0 });
  expect((await app.send('GET', '/servers/status')).body.parseServer).toEqual({ running: false });
});
