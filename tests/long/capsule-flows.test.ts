import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCapsule } from '../../src/capsule/file/archive.js';
import { chatApp } from '../capsule/flows.js';
import { seenAt } from '../capsule/round-trip.js';
import { putFile } from '../support/folders.js';
import { captured, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const next = useSite();
const agent = useAgent(() => ({ args: ['--tools', 'browser,capsules'] }));
const click = (selector: string) => agent().call('browser_click', { selector });
const step = (label?: string) => agent().call('capsule_step', { label });

/** Captures a flow, whose own check must pass. */
async function capture(name: string, url: string, flow: () => Promise<unknown>) {
  await agent().call('capsule_start', { url });
  await flow().catch((error) =>
    agent()
      .raw('capsule_finish')
      .then(() => Promise.reject(error)),
  );
  const asked = site.requests.length;
  const saved = await agent().call('capsule_finish', { name });
  expect(saved).toContain('Checked: it replays');
  expect(saved).not.toContain('Warning');
  expect(site.requests.slice(asked).filter((path) => path !== '/favicon.ico')).toEqual([]);
  return openCapsule(captured(saved, /\): (.*)/));
}

test('a streamed answer reaches the page piece by piece, and one that never ends can be stopped', async () => {
  const archive = await capture('chat', chatApp(site), async () => {
    expect(await click('Ask')).toContain('(done)');
    await step();
    await click('Follow');
    await step();
    await click('Stop');
  });
  expect(archive.manifest.log.filter(({ kind }) => kind === 'chunk').length).toBeGreaterThan(2);
  expect(seenAt(archive, 0)).toMatch(/basic: .*néedle.*🎣.*\(done\)/s);
  expect(seenAt(archive, 2)).toMatch(/twine.*AbortError/s);
});

test('an upload replays without its file', async () => {
  const api = site.route((request, response) => request.resume().on('end', () => response.end('stored')));
  const url = site.page(`<input type=file aria-label=Photo><p id=out></p><script>
    document.querySelector('input').onchange = async ({ target: { files: [file] } }) => {
      const body = new FormData();
      body.set('file', file);
      const answer = await fetch('${api}', { method: 'POST', body });
      out.append(file.name, file.lastModified, await file.text(), await answer.text());
    };</script>`);
  const archive = await capture('upload', url, async () => {
    const path = putFile(agent().cwd, 'note.txt', 'Dear Ada');
    await agent().call('browser_upload', { selector: 'Photo', paths: [path] });
    await step();
    rmSync(path);
  });
  expect(seenAt(archive, 0)).toMatch(/note\.txt.*Dear Ada.*stored/s);
  expect(JSON.stringify(archive.manifest)).not.toContain(agent().cwd);
});

test('downloads are compared, and a replay leaves none behind', async () => {
  const report = site.file('a,b', { 'content-disposition': 'attachment; filename=report.csv' }, '/report');
  const page = (
    total: number,
  ) => `<a href="/report">Report</a><button onclick="Object.assign(document.createElement('a'),
    { download: 'total.txt', href: window.URL.createObjectURL(new Blob(['${total}'])) }).click()">Export</button>`;
  const archive = await capture('downloads', site.page(page(7), '/files'), async () => {
    await click('Report');
    await step();
    await click('Export');
  });
  expect(site.hits(report)).toBe(1);
  expect(archive.manifest.steps.map(({ sent }) => sent.join())).toEqual([
    expect.stringContaining('"report.csv" (3 bytes)'),
    expect.stringContaining('"total.txt" (1 bytes)'),
  ]);
  next.page(page(70), '/files');
  const replayed = await agent().raw('capsule_replay', { name: 'downloads', against: next.origin });
  expect(JSON.stringify(replayed.content)).toMatch(/FAIL 1 of 2.*Downloaded: ..total.txt.. \(2 bytes\)/);
  const kept = readdirSync(join(agent().cwd, '.browser-sessions/downloads'));
  expect(kept.sort()).toEqual(['report.csv', 'total.txt']);
});

test.each(['127.0.0.1', 'localhost'])('a sign-in window at %s replays', async (host) => {
  site.route((_, response) => response.end(`user ${Math.random()}`), '/grant');
  const popup = site.page(`<input aria-label=Name><button onclick="allow()">Allow</button><script>
    async function allow() {
      const user = await (await fetch('/grant')).text();
      opener.postMessage(user + ' ' + document.querySelector('input').value + Math.random(), '*');
      setTimeout(close, 50);
    }</script>`);
  const url = site.page(`<button onclick="signIn()">Sign in</button><p id=out></p><script>
    onmessage = ({ data }) => out.append(data, ' at ' + performance.now());
    function signIn() {
      const popup = open('${site.named(popup, host)}', 'auth', 'width=400,height=400');
      const timer = setInterval(() => popup.closed && (clearInterval(timer), out.append(' closed')), 20);
    }</script>`);
  const archive = await capture('popup', url, async () => {
    await agent().call('browser_tab_select', { tabId: captured(await click('Sign in'), /\b(t\d+)\b/) });
    await agent().call('browser_type', { selector: 'Name', value: 'Ada' });
    await step();
    await click('Allow');
    await expect.poll(() => agent().call('browser_snapshot'), { timeout: 20_000 }).toMatch(/Ada0.* closed/);
  });
  expect(seenAt(archive, 0)).toContain('Allow');
  expect(seenAt(archive, 1)).toMatch(/user 0\..*Ada.*closed/s);
});

test("an observer of a long page hears the same in each run, whatever the parser's pauses", async () => {
  const url = site.page(`<p id=out></p><script>
    const sizes = [];
    new MutationObserver((records) => sizes.push(records.length)).observe(document.body, { childList: true, subtree: true });
    onload = () => out.append(String(sizes));</script><div hidden>${'<a href="#">Link</a>'.repeat(4000)}</div>`);
  expect(seenAt(await capture('long', url, step), 0)).toMatch(/text "\d{4}"/);
});

test('a capture that does not replay says where', async () => {
  const url = site.page('<p id=out></p><script>out.append(performance.timing.navigationStart)</script>');
  await agent().call('capsule_start', { url });
  expect(await agent().call('capsule_finish')).toMatch(/UNSTABLE: 1 of 1 steps.*The text of p#out differs/s);
});

test("capsule_open hands over a running tab at a step, and leaves the agent's own tab and cookies alone", async () => {
  let count = 0;
  const api = site.route((_, response) => response.end(`answer ${++count}`), '/api/next');
  const app = (
    title: string,
  ) => `<h1>${title}</h1><p id=out></p><button onclick="fetch('/api/next').then((r) => r.text())
    .then((text) => setTimeout(() => out.append(text), 50))">Next</button>`;
  await capture('steps', site.page(app('Old'), '/steps'), async () => {
    for (const label of ['one', 'two']) await click('Next').then(() => step(label));
  });
  await agent().evaluate('document.cookie = "mine=1"');
  expect(await agent().fail('capsule_open', { name: 'steps', step: 5 })).toContain('0 "one", 1 "two"');

  const opened = await agent().call('capsule_open', { name: 'steps', step: 'one' });
  expect(opened).toMatch(/step 0 "one".*answer 1/s);
  expect(opened).not.toContain('answer 2');
  expect(await agent().evaluate('document.cookie')).not.toContain('mine');
  expect(await click('Next')).toContain('answer 2');
  await agent().call('browser_reload');
  expect(await click('Next')).toContain('answer 2');
  expect(await agent().fail('capsule_start')).toContain('browser_close');

  next.page(app('New'), '/steps');
  const onNext = await agent().call('capsule_open', { name: 'steps', against: next.origin });
  expect(onNext).toMatch(/heading "Old".* → heading "New".*answer 2/s);
  expect(site.hits(api)).toBe(2);
  await agent().call('browser_close');
  expect(await agent().evaluate('document.cookie')).toContain('mine=1');
  expect(await click('Next')).toContain('answer 3');
});
