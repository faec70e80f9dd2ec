import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { JournalEntry } from '../../src/protocol/journal.js';
import { testDev } from '../support/dev.js';
import { captured, testAgent } from '../support/mcp.js';
import { unusedPort } from '../support/own-chrome.js';
import { startPerson } from '../support/person.js';
import { type Served, startServe } from '../support/serve.js';
import { useSite } from '../support/site.js';
import { PATIENCE, testScreen } from './screen-client.js';

const site = useSite();
const ROWS =
  '<style>body{margin:0} input,button,a,iframe{display:block;box-sizing:border-box;border:0;width:200px;height:40px}</style>';
const OWN_ROUTES = "Tabwright's own control routes";

describe('serve', () => {
  let served: Served;
  let count = 0;
  beforeAll(async () => {
    served = await startServe({ env: { PARSE_DASHBOARD_BROWSER_CONTROL: 'true', NODE_ENV: 'test' } });
  });
  afterAll(() => served.stop());

  async function watched(html: string, options?: { acks: boolean }) {
    const id = `s${++count}`;
    const path = `/v1/sessions/${id}`;
    const url = served.url + path;
    const act = async (name: string, input = {}) => (await served.act(id, `browser_${name}`, input)).body;
    await act('navigate', { url: site.page(ROWS + html) });
    /** The whole journal, which ends with the session. */
    async function journal(): Promise<JournalEntry[]> {
      const stream = await fetch(`${url}/journal`);
      await fetch(url, { method: 'DELETE' });
      return [...(await stream.text()).matchAll(/^data: (.*)$/gm)].map(([, json = '']) => JSON.parse(json));
    }
    onTestFinished(async () => void (await fetch(url, { method: 'DELETE' })));
    const titled = (title: string) =>
      vi.waitUntil(
        async () => (await served.get(path)).tabs.some((tab: { title: string }) => tab.title === title),
        PATIENCE,
      );
    return { id, path, url, act, journal, titled, screen: await testScreen(url, options) };
  }

  test('serves the page under a strict policy, but not to its own browser', async () => {
    const page = await fetch(served.url);
    expect(page.headers.get('content-security-policy')).toMatch(/script-src 'self';.*frame-ancestors 'none'/);
    expect(await page.text()).toContain('/viewer/app.js');
    expect((await fetch(`${served.url}/viewer/app.js`)).headers.get('content-type')).toContain('javascript');
    const { act, screen, titled } = await watched(
      `<button onclick="fetch('${served.url}', {mode: 'no-cors'}).catch(() => document.title = 'refused')">Go</button>`,
    );
    expect((await act('navigate', { url: served.url })).error.message).toContain(OWN_ROUTES);
    await screen.take();
    screen.click(20, 20);
    await titled('refused');
  });

  test('a person signs in while the agent is refused, and nothing that they typed is kept', async () => {
    const held = site.held();
    const home = site.page(`<title>Home</title><p id=echo></p><script>
      echo.textContent = new URLSearchParams(location.search).get('pw');
      console.error('hello mariner'); fetch('${held.url}?mariner').then(() => document.title = 'Loaded')</script>`);
    const { id, path, url, act, screen, journal, titled } = await watched(
      `<form action="${home}"><input name=user oninput="console.log(value)"><input name=pw type=password>
       <button type=button onclick="pw.type='text'">Show</button><button>Go</button></form>`,
    );
    const other = await testScreen(url);
    expect([await screen.take(), await other.take(), await other.giveBack()]).toEqual([200, 409, 403]);
    other.type('x');
    await other.heard('Only the viewer that took control');
    expect((await served.get(path)).control).toEqual({ holder: 'person', via: 'viewer', grant: 1 });
    for (const name of ['browser_snapshot', 'test_scenario_status'])
      expect(await served.act(id, name)).toMatchObject({ status: 409, body: { error: { code: 'PERSON_IN_CONTROL' } } });
    expect((await fetch(url, { method: 'DELETE' })).status).toBe(409);

    screen.click(20, 20);
    screen.type('wrong');
    screen.press('a', process.platform === 'darwin' ? 4 : 2);
    screen.type('mariner');
    screen.click(20, 100);
    screen.click(20, 60);
    screen.type('Tide&');
    screen.use({ type: 'text', text: 'table 9é' });
    screen.press('Enter');
    await titled('Home');
    await vi.waitUntil(() => site.hits(held.url), PATIENCE);
    expect(site.requests).toContain(`${new URL(home).pathname}?user=mariner&pw=Tide%26table+9%C3%A9`);
    expect(await screen.giveBack()).toBe(204);
    held.release();
    await titled('Loaded');
    expect(JSON.stringify(await served.get(path))).not.toContain('Tide');

    expect((await act('click', { selector: 'e1' })).error.message).toContain('A person used the page');
    const { text } = await act('snapshot');
    expect(text).toContain('••••');
    expect(text).not.toMatch(/Tide|A person/);
    const entries = await journal();
    expect(JSON.stringify(entries)).not.toContain('Tide');
    expect(JSON.stringify(entries.filter(({ kind }) => kind !== 'action'))).not.toMatch(/mariner|wrong/);
    expect(entries.filter(({ kind }) => kind === 'control')).toMatchObject([{ holder: 'person' }, { holder: 'agent' }]);
  });

  test('a running call stops for good, and says whether its outcome is uncertain', async () => {
    const held = site.held();
    onTestFinished(() => held.release());
    const { path, act, screen } = await watched(
      `<button onclick="fetch('${held.url}')">One</button><button onclick="did('two')">Two</button>`,
    );
    const calls = (count: number) => vi.waitUntil(async () => (await served.get(path)).calls === count, PATIENCE);
    const actions = ['One', '#never', 'Two'].map((selector) => ({ action: 'browser_click', selector }));
    const batch = act('batch', { actions });
    await vi.waitUntil(() => site.hits(held.url), PATIENCE);
    const queued = act('click', { selector: 'Two' });
    await calls(2);
    await screen.take();
    expect((await batch).error).toEqual({ code: 'PERSON_IN_CONTROL', message: expect.stringContaining('uncertain') });
    expect((await queued).error.message).toContain('did nothing');
    await screen.giveBack();

    const waiting = act('click', { selector: '#never' });
    await calls(1);
    await screen.take();
    expect((await waiting).error.message).toContain('did nothing');
    await screen.giveBack();
    expect((await act('evaluate', { script: 'done.length' })).text).toMatch(/\b0\nA person used the page/);
  });

  test('a person uses buttons, the wheel, a dialog and another tab', async () => {
    const { act, screen, titled } = await watched(`<body style="height:3000px" onscroll="document.title = done.join()">
      <button ondblclick="did('double')" oncontextmenu="did('menu'); return false" onmouseenter="did('enter')">A</button>
      <button onclick="did(prompt('Which berth?'))">B</button>
      <a target=_blank href="${site.page('<title>Second</title>')}">C</a>`);
    await screen.take();
    screen.use({ type: 'mouse', action: 'move', x: 20, y: 20 });
    screen.click(20, 20, 2);
    screen.click(20, 20, 1, 'right');
    screen.click(20, 60);
    await screen.heard('Which berth?');
    screen.use({ type: 'dialog', accept: true, text: 'seven' });
    await screen.heard('"dialog":null');
    screen.use({ type: 'wheel', x: 600, y: 300, deltaX: 0, deltaY: 10 });
    await titled('enter,double,menu,seven');
    screen.click(20, 90);
    await titled('Second');
    screen.use({ type: 'tab', tab: 't2' });
    await screen.heard('"tab":"t2"');
    screen.send({ type: 'mouse', token: '', action: 'down', x: 'left', y: 1 });
    await screen.heard('at x');
    screen.socket.send('{"text": "cut');
    await screen.heard('It is not JSON');
    await screen.giveBack();
    expect((await act('snapshot')).text).toContain('The current tab is t2');
  });

  test('a still page gives a frame, and a slow viewer gets only the newest', async () => {
    const { url, act, screen: slow } = await watched('<h1>0</h1>', { acks: false });
    expect(await slow.heard('frame')).toEqual({ type: 'frame', tab: 't1', width: 1280, height: 720 });
    const quick = await testScreen(url);
    for (const step of [1, 2, 3]) {
      await vi.waitUntil(() => quick.pictures.length >= step, PATIENCE);
      await act('evaluate', { script: `document.querySelector('h1').textContent = ${step}` });
    }
    await vi.waitUntil(() => quick.pictures.length > 3, PATIENCE);
    expect(slow.pictures).toHaveLength(1);
    slow.send({ type: 'ack' });
    await vi.waitUntil(() => slow.pictures.length === 2, PATIENCE);
    expect(quick.pictures.findLastIndex((each) => slow.pictures[1]?.equals(each))).toBeGreaterThanOrEqual(3);
    const picture = Buffer.from(await (await fetch(`${url}/picture`)).arrayBuffer());
    expect(picture.toString('hex', 0, 2)).toBe('ffd8');
  });

  test('places refs through frames without telling the agent, and journals what each action did', async () => {
    const inner = site.named(site.page(`${ROWS}<button>Inner</button>`));
    const { path, act, journal } = await watched(
      `<button onclick="console.error('oops')">Outer</button><iframe src="${inner}"></iframe>
       <button style="margin-top:900px">Below</button>`,
    );
    await act('snapshot');
    const { refs } = await served.get(`${path}/refs`);
    expect(refs).toMatchObject([
      { ref: 'e1', label: 'button "Outer"', x: 0, y: 0, width: 200, height: 40 },
      { label: 'iframe' },
      { label: 'button "Inner"', x: 0, y: 40 },
    ]);
    const { text } = await act('click', { selector: 'e1' });
    const entries = await journal();
    const actions = entries.filter((entry) => entry.kind === 'action');
    expect(actions.map(({ action }) => action)).toEqual(['browser_navigate', 'browser_snapshot', 'browser_click']);
    expect(actions[2]).toMatchObject({ target: 'button "Outer"', reply: text });
    expect(actions[2]?.tokens).toBeGreaterThan(5);
    expect(entries.slice(actions[2]?.since)).toContainEqual(expect.objectContaining({ text: 'oops' }));
  });

  test('lists and pauses a session of /browser-control', async () => {
    const { sessionId } = (await served.post('/browser-control/session/start', { startServers: false })).body;
    const screen = await testScreen(`${served.url}/v1/sessions/${sessionId}`);
    expect(JSON.stringify(await served.get('/v1/sessions'))).toContain(sessionId);
    await screen.take();
    const refused = await served.post(`/browser-control/session/${sessionId}/navigate`, { url: site.page('') });
    expect(refused).toMatchObject({ status: 409, body: { code: 'PERSON_IN_CONTROL' } });
  });
});

test('mcp --viewer shows its own session to one who has the key', async () => {
  const key = 'a key/with=signs';
  const agent = await testAgent({ args: ['--viewer'], env: { TABWRIGHT_API_KEY: key } });
  const url = await vi.waitFor(() => captured(agent.stderr(), /Viewer: (\S+)/), PATIENCE);
  const headers = { authorization: `Bearer ${key}` };
  expect([(await fetch(url)).status, (await fetch(`${url}v1/sessions`)).status]).toEqual([200, 401]);
  expect((await fetch(`${url}v1/actions/browser_snapshot`, { method: 'POST', headers })).status).toBe(403);
  expect(await agent.fail('browser_navigate', { url })).toContain(OWN_ROUTES);
  const id = captured(await (await fetch(`${url}v1/sessions`, { headers })).text(), /"id":"([^"]+)"/);
  await expect(testScreen(`${url}v1/sessions/${id}`, { key: 'another' })).rejects.toThrow('401');
  const screen = await testScreen(`${url}v1/sessions/${id}`, { key });
  await screen.heard('blank');
  await screen.take();
  expect(await agent.fail('browser_snapshot')).toContain('[PERSON_IN_CONTROL]');
});

test("with a person's own Chrome, the screen is a still and says why", async () => {
  const port = await unusedPort();
  const agent = await testAgent({ args: ['--extension', '--viewer'], env: { TABWRIGHT_PORT: String(port) } });
  const person = await startPerson({ preset: { localPort: port } });
  onTestFinished(() => person.close());
  await agent.call('browser_navigate', { url: site.page('<title>Harbour</title>') });
  const url = `${captured(agent.stderr(), /Viewer: (\S+)/)}v1/sessions`;
  const listed = await (await fetch(url)).text();
  expect(listed).toContain('"title":"Harbour"');
  const screen = await testScreen(`${url}/${captured(listed, /"id":"([^"]+)"/)}`);
  await screen.heard('The extension allows no live picture');
  await screen.heard('"type":"frame"');
});

test('dev serves the viewer on its second port, and a session that a person holds outlasts an idle one', async () => {
  const dev = testDev({ env: { TABWRIGHT_SESSION_IDLE_MS: '1000' } });
  const url = await dev.printed(/Viewer: (\S+)/);
  expect(await (await fetch(url)).text()).toContain('/viewer/app.js');
  const post = { method: 'POST', headers: { 'content-type': 'application/json' } };
  await fetch(`${url}v1/sessions`, { ...post, body: '{"id":"held"}' });
  await fetch(`${url}v1/sessions/held/control`, post);
  expect(JSON.stringify(await dev.act('navigate', { url }))).toContain(OWN_ROUTES);
  await vi.waitUntil(async () => (await fetch(`${url}v1/sessions/default`)).status === 404, PATIENCE);
  expect((await fetch(`${url}v1/sessions/held`)).status).toBe(200);
});
