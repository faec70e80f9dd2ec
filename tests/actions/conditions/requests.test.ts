import { readFileSync } from 'node:fs';
import { afterEach, describe, expect, test } from 'vitest';
import { putFile } from '../../support/folders.js';
import { captured, useAgent } from '../../support/mcp.js';
import { useSite } from '../../support/site.js';

const site = useSite();
const getAgent = useAgent(() => ({
  args: ['--tools', 'browser,testing,capsules'],
  env: { BROWSER_DENY: 'denied.localhost' },
}));

function shop(api = '/api/items', options = '{}') {
  site.file('["real"]', { 'content-type': 'application/json' }, '/api/items');
  return site.page(`<p id="out"></p><button onclick='fetch("${api}?page=1", ${options}).then((r) => r.text())
    .then((text) => out.textContent = text, () => out.textContent = "Offline")'>Load</button>`);
}

describe('routes', () => {
  afterEach(() => getAgent().call('browser_route', { clear: true }));
  const load = () => getAgent().call('browser_click', { selector: 'Load' });

  test('a mock is marked wherever it is told, and ends after its times', async () => {
    const agent = getAgent();
    await agent.call('browser_navigate', { url: shop('/api/items', '{ method: "POST" }') });
    await agent.call('browser_route', { url: '/api/items', status: 201, json: ['made up'], times: 1 });
    const reply = await load();
    expect(reply).toMatch(/made up.*Sent: POST \/api\/items\?page=1 201 \(mocked\)/s);
    expect(reply).toContain('Mocked by a route: POST /api/items?page=1 201');
    expect(await agent.call('browser_network_requests')).toContain('201 Created (mocked)');
    expect(site.hits('/api/items')).toBe(0);
    expect(await load()).toMatch(/^(?!.*ocked).*real/s);
    await agent.call('browser_route', { url: '**/items', abort: true });
    expect(await load()).toMatch(/Offline.*ERR_FAILED \(mocked\)/s);
    await agent.call('browser_route', { url: 'items', delay: 50 });
    expect(await load()).toMatch(/real.*Delayed by a route/s);
  });

  test("another origin's API is mocked with its preflight", async () => {
    const api = site.named(`${site.origin}/absent`);
    await getAgent().call('browser_navigate', { url: shop(api, '{ method: "PUT", headers: { "x-a": "b" } }') });
    await getAgent().call('browser_route', { url: api, method: 'put', body: 'From afar', times: 1 });
    expect(await load()).toContain('From afar');
    expect(site.hits('/absent')).toBe(0);
  });

  test('the URL rules come first', async () => {
    const agent = getAgent();
    const denied = site.named(`${site.origin}/api/items`, 'denied.localhost');
    await agent.call('browser_navigate', { url: shop(denied) });
    expect(await agent.fail('browser_route', { url: denied, json: 1 })).toContain('[BLOCKED]');
    await agent.call('browser_route', { url: '/api/items', body: 'Let in' });
    expect(await load()).toMatch(/Offline.*Blocked request/s);
  });

  test('a capsule holds a mocked answer, and replays without the route', async () => {
    const agent = getAgent();
    await agent.call('browser_route', { url: '/api/items', json: ['made up'] });
    await agent.call('capsule_start', { url: shop() });
    expect(await load()).toContain('made up');
    await agent.call('capsule_finish', { name: 'mocked' });
    await agent.call('browser_route', { clear: true });
    expect(await agent.call('capsule_replay', { name: 'mocked' })).toMatch(/^PASS/);
  });
});

test('extra headers reach their origin only, and no file or reply holds their secret', async () => {
  const agent = getAgent();
  const token = 'a9s8d7f6g5h4j3k2l1';
  const echo = site.route((request, response) => response.end(`Got ${request.headers.authorization ?? 'none'}`));
  await agent.call('session_start');
  const reply = await agent.call('browser_emulate', {
    headers: { [site.origin]: { Authorization: `Bearer ${token}` } },
  });
  expect(reply).toContain(`headers Authorization for ${site.origin}`);
  expect(await agent.call('browser_navigate', { url: echo })).toContain('Got ••••');
  expect(await agent.call('browser_navigate', { url: site.redirect(site.named(echo)) })).toContain('Got none');
  const ended = await agent.call('session_end', { export: 'both' });
  for (const pattern of [/Saved: (.+)/, /Exported: (.+\.json)/, /Exported: (.+\.js)$/m]) {
    const text = readFileSync(captured(ended, pattern), 'utf8');
    expect(text).toContain('AUTHORIZATION');
    expect(text).not.toContain(token);
  }
  await agent.call('browser_emulate', { headers: {} });
  expect(await agent.call('browser_navigate', { url: echo })).toContain('Got none');
});

test('a static page opens by its path, with its files and no others', async () => {
  const agent = getAgent();
  putFile(agent.cwd, '.env', 'KEY=1');
  putFile(agent.cwd, 'shared/a.js', 'document.title += "Near"');
  putFile(agent.cwd, 'my site/assets/b.js', 'document.title += "Root"');
  putFile(
    agent.cwd,
    'my site/index.html',
    '<h1>Café</h1><script src="../shared/a.js"></script><script type="module" src="/assets/b.js"></script>',
  );
  const reply = await agent.call('browser_navigate', { url: 'my site/index.html#top' });
  expect(reply).toMatch(/Title: NearRoot.*Café/s);
  expect(await agent.evaluate('fetch("/.env").then((r) => r.status)')).toBe(403);
  const script = new URL('/shared/a.js', captured(reply, /Navigated to: (.+)/)).href;
  expect(await agent.call('browser_navigate', { url: site.page(`<script src="${script}"></script>`) })).not.toContain(
    'Near',
  );
  expect(await agent.fail('browser_navigate', { url: '../other.html' })).toContain('outside the working directory');
  expect(await agent.fail('browser_navigate', { url: 'absent.html' })).toContain('There is no file');
  expect(await agent.fail('browser_navigate', { url: `file://${agent.cwd}/my site/index.html` })).toContain(
    '[BLOCKED]',
  );
});

test('each session has its own tabs and cookies, and several tabs are told apart', async () => {
  const agent = getAgent();
  const url = site.page('<button>Go</button>');
  await agent.call('browser_navigate', { url, session: 'a' });
  await agent.call('browser_evaluate', { script: 'document.cookie = "who=a"', session: 'a' });
  expect(await agent.fail('browser_snapshot', { session: 'b' })).toContain('[NO_TAB]');
  await agent.call('browser_navigate', { url, session: 'b' });
  expect(await agent.call('browser_evaluate', { script: 'document.cookie', session: 'b' })).toMatch(/\n""$/);
  await agent.call('browser_tab_new', { url, session: 'a' });
  expect(await agent.call('browser_click', { selector: 'Go', session: 'a' })).toMatch(/\nTab: t2$/);
  expect(await agent.fail('browser_snapshot', { session: 'a b' })).toContain('a session name is');
});

test('the reply of an emulation tells all that is in force', async () => {
  const agent = getAgent();
  await agent.call('browser_navigate', { url: site.page('') });
  await agent.call('browser_emulate', { device: 'iPhone 15', network: 'Fast 4G', cpu: 2, colorScheme: 'dark' });
  const reply = await agent.call('browser_emulate', { width: 900, reducedMotion: true });
  expect(reply).toMatch(/viewport 900x.*iPhone.*colorScheme dark, reducedMotion, network fast-4g, cpu 2/);
  const media = '(prefers-reduced-motion: reduce) and (prefers-color-scheme: dark)';
  expect(await agent.evaluate(`matchMedia("${media}").matches`)).toBe(true);
  await agent.call('browser_emulate', { userAgent: 'Probe/1' });
  expect(await agent.evaluate('navigator.userAgent')).toBe('Probe/1');
});
