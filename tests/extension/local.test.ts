import { describe, expect, onTestFinished, test } from 'vitest';
import { useSite } from '../support/site.js';
import { PATIENCE } from './mock-relay.js';
import { press, usePairing } from './pairing.js';

const site = useSite();
const pairing = usePairing(({ port }) => ({ localPort: port }));
const { relay } = pairing;

describe('a sensitive page', () => {
  /** It says its secret in every way that a page can: text, title, value, console, error and request. */
  const sensitive = (path: string): string =>
    site.page(
      `<title>hush-title</title><h1>hush-text</h1><input value="hush-value"><button>Pay</button><script>
      console.error('hush-console'); fetch('/hush-request?hush-query'); setTimeout(() => { throw new Error('hush-error'); });
      </script>`,
      path,
    );
  const button = (script: string): string => site.page(`<button onclick="${script}">Go</button>`);
  const frame = (url: string): string =>
    button(`document.body.append(Object.assign(document.createElement('iframe'), { src: '${url}' }))`);
  const GO = ['click', { selector: 'Go' }] as const;

  test.each<[string, (url: string) => [string, (readonly [string, object])?]]>([
    ['navigation', (url) => [url]],
    ['a click', (url) => [site.page(`<a href="${url}">Go</a>`), GO]],
    ['a redirect', (url) => [site.redirect(`${url}?code=hush-code#hush-fragment`)]],
    ['a script', (url) => [site.page('Start'), ['evaluate', { script: `location.href = '${url}'` }]]],
    ['a frame', (url) => [frame(url), GO]],
  ])('reached by %s gives sensitive_page and nothing of itself', async (_, way) => {
    const agent = relay.agent();
    const loads = site.hits('/hush-request');
    const heardBefore = relay.heard.length;
    const [url, step] = way(sensitive('/account/login'));
    const arrived = await agent.run('navigate', { url });
    if (step) await agent.run(...step);
    else expect(arrived).toContain('sensitive_page');
    await expect.poll(() => site.hits('/hush-request'), PATIENCE).toBe(loads + 1);

    for (const action of ['snapshot', 'read', 'screenshot'])
      expect(await agent.run(action)).toContain('sensitive_page');
    expect(await agent.run('click', { selector: 'Pay' })).toContain('sensitive_page');
    expect(await agent.run('evaluate', { script: 'document.title' })).toContain('sensitive_page');
    for (const method of ['Page.getFrameTree', 'Page.getNavigationHistory', 'Runtime.enable'])
      await agent.toTab(method);
    expect(await agent.run('navigate', { url: site.page('<h1>Elsewhere</h1>') })).toContain('Elsewhere');
    await agent.toTab('Page.getNavigationHistory');
    expect(relay.heard.slice(heardBefore).filter((each) => each.includes('hush'))).toEqual([]);
  });

  test('is open to the agent only while the person has lifted its block', async () => {
    const agent = relay.agent();
    await agent.run('navigate', { url: site.page('<h1>Your basket</h1>', '/checkout') });
    await press(pairing, 'Lift block', 'Block again');
    expect(await agent.run('snapshot')).toContain('Your basket');
    await press(pairing, 'Block again', 'Lift block');
    expect(await agent.run('snapshot')).toContain('sensitive_page');
  });
});

test('the popup lists what the agent did, without what it typed', async () => {
  const agent = relay.agent();
  await agent.run('navigate', { url: site.page('<input aria-label="Note"><button>&lt;b>Send</button>') });
  await agent.run('type', { selector: 'input', text: 'private words' });
  await agent.run('click', { selector: 'button' });
  await pairing.popup.shows('Clicked button "<b>Send"');
  const shown = await pairing.popup.evaluate('document.body.innerText');
  expect(shown).toMatch(/Connected.*The agent is working.*Typed/s);
  expect(shown).not.toContain('private words');
});

test("the agent's tabs share a labelled group, behind the person's tab", async () => {
  const front = 'chrome.tabs.query({ active: true }).then((tabs) => tabs.map(({ id }) => id))';
  const before = await pairing.person.inWorker(front);
  const agent = relay.agent();
  const url = site.page('<button>Go</button>');
  await agent.run('navigate', { url });
  await agent.run('tab_new', { url });
  expect(await agent.run('click', { selector: 'Go' })).toContain('Clicked');
  expect(await pairing.person.inWorker(front)).toEqual(before);
  const groups = await pairing.person.inWorker(`chrome.tabs.query({ url: 'http://*/*' }).then((tabs) =>
    Promise.all(tabs.map(({ groupId }) => chrome.tabGroups.get(groupId))))`);
  expect(groups).toEqual([expect.objectContaining({ title: 'Tabwright' }), groups[0]]);
});

test("the agent has the person's tab only while it is shared", async () => {
  const own = await pairing.person.open(site.page('<title>Diary</title><h1>Dear diary</h1>'));
  onTestFinished(async () => void (await own.close()));
  await pairing.popup.shows('Diary');
  const agent = relay.agent();
  expect(await agent.run('tab_list')).not.toContain('Diary');
  await press(pairing, 'Share this tab', 'Shared by you');
  await expect.poll(() => agent.run('snapshot'), PATIENCE).toContain('Dear diary');
  await press(pairing, 'Stop sharing', 'Not shared');
  expect((await agent.toTab('Page.captureScreenshot')).error?.message).toContain('not a tab that the agent opened');
  expect(await own.evaluate('document.title')).toBe('Diary');
});

test('Stop ends the call under way and refuses all others, until Resume', async () => {
  const agent = relay.agent();
  await agent.run('navigate', { url: site.page('<h1>Half done</h1>') });
  const waiting = agent.run('evaluate', { script: "fetch('/begun').then(() => new Promise(() => {}))" });
  await expect.poll(() => site.hits('/begun'), PATIENCE).toBe(1);
  await press(pairing, 'Stop', 'Stopped');
  expect(await waiting).toContain('[STOPPED]');
  const unvisited = site.page('Never');
  expect(await agent.run('navigate', { url: unvisited })).toContain('[STOPPED]');
  expect(site.hits(unvisited)).toBe(0);

  const count = relay.arrivals.length;
  await press(pairing, 'Resume', 'Connected');
  await relay.arrival(count + 1);
  expect(await relay.agent().run('snapshot')).toContain('Half done');
});

test('an error is placed, and inspect, audit and a request say what the extension leaves out', async () => {
  const map = { version: 3, sources: ['src/cart.ts'], names: [], mappings: 'AAIA' };
  const script = site.script(`function go() { null.x }\n//# sourceMappingURL=${site.file(JSON.stringify(map), {})}`);
  const agent = relay.agent();
  const url = site.page(`<script src="${script}"></script><button id="go" onclick="fetch('/gone'); go()">Go</button>`);
  await agent.run('navigate', { url });
  const reply = await agent.run('click', { selector: 'Go' });
  expect(reply).toContain('(src/cart.ts:5)');
  expect(reply).toContain('No such page');
  const id = /\[(r\d+)\]/.exec(reply)?.[1];
  expect(await agent.run('network_requests', { id })).toMatch(/does not pass on headers.*No such page/s);
  expect(await agent.run('inspect', { selector: 'Go', styles: ['color'] })).toMatch(/color: rgb.*does not pass on/s);
  expect(await agent.run('evaluate', { selector: 'Go', script: '(element) => element.id' })).toContain('"go"');
  expect(await agent.run('audit')).toContain('html-has-lang');
});
