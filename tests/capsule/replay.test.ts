import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Site, useSite } from '../support/site.js';
import { RESTLESS_STEPS, restlessApp } from './restless-app.js';
import { type Act, seenAt, useRoundTrips } from './round-trip.js';

const site = useSite();
const { capture, replay } = useRoundTrips();

const open = (html: string): Act => ({ action: 'browser_navigate', url: site.page(`<p id=out></p>${html}`) });
const click = (selector: string | RegExp): Act => ({ action: 'browser_click', selector });
const chance = () =>
  site.route((_, response) =>
    response
      .setHeader('access-control-allow-origin', '*')
      .setHeader('access-control-allow-headers', '*')
      .end(`got ${Math.random()}`),
  );

/** Captures the actions, and checks that a replay matches without asking the server for anything. */
async function roundTrip(acts: Act[], options = {}) {
  const archive = await capture(acts, options);
  const asked = site.requests.length;
  expect((await replay(archive)).divergences).toEqual([]);
  expect(site.requests.slice(asked)).toEqual([]);
  return archive;
}

test('an app with clocks, chance, races, sockets, frames and IndexedDB replays to the pixel with its server off', async () => {
  const own = new Site();
  await own.start();
  const archive = await capture(RESTLESS_STEPS(restlessApp(own))).finally(() => own.close());
  expect(archive.manifest.warnings).toEqual([]);
  expect(seenAt(archive, 4)).toMatch(/from frame.*echo:milk.*module 0\./s);
  expect(seenAt(archive, 5)).toContain('stored milk');
  expect(await replay(archive)).toMatchObject({ success: true, replaySuccessRate: 1, divergences: [] });
});

test('a ref is replayed as a selector, and an action that waited waits again', async () => {
  const archive = await roundTrip([
    open(
      `<button onclick="setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<a href=#x>Late</a>'), 1300)">Go</button>`,
    ),
    click(/"Go" \[ref=(e\d+)/),
    click('Late'),
    click('e999'),
    { ...click('#never'), timeout: 100 },
  ]);
  const acts = archive.manifest.log.filter((entry) => entry.kind === 'act');
  expect(acts.slice(1).map(({ input, failed }) => [input.selector, failed])).toEqual([
    ['role=button[name="Go"]', undefined],
    ['Late', undefined],
    ['#never', 'NOT_FOUND'],
  ]);
});

test('dialogs are answered as they were', async () => {
  const archive = await roundTrip([
    open(
      `<button onclick="out.textContent = prompt('Name?') + Math.random(); setTimeout(() => out.append(confirm('Sure?')), 50)">Ask</button>`,
    ),
    click('Ask'),
    { action: 'browser_dialog', text: 'Ada' },
    { action: 'browser_dialog', accept: false },
  ]);
  expect(seenAt(archive, 1)).toBe('prompt dialog "Name?"');
  expect(seenAt(archive, 3)).toMatch(/Ada0\..*false/s);
});

test('redirects, preflights, failures, aborts, forms and synchronous requests replay', async () => {
  const dropped = site.route((request) => request.socket.destroy());
  const archive = await roundTrip([
    open(`<script>
      const say = (text) => out.append(text + ' | ');
      const get = (...args) => fetch(...args).then((response) => response.text()).then(say, (error) => say(error.name));
      const xhr = new XMLHttpRequest();
      xhr.open('GET', '${chance()}', false);
      xhr.send();
      say('sync ' + xhr.responseText);
      get('${site.redirect(chance())}');
      get('${site.named(chance())}', { method: 'POST', headers: { 'x-extra': '1' } });
      get('${dropped}');
      get('${site.held().url}', { signal: AbortSignal.timeout(100) });
      const form = new FormData();
      form.set('n', Math.random());
      get('${chance()}', { method: 'POST', body: form });
      fetch('${chance()}');
    </script>`),
  ]);
  expect(
    seenAt(archive, 0)
      .match(/sync got|got 0|TypeError|TimeoutError/g)
      ?.sort(),
  ).toEqual(['TimeoutError', 'TypeError', 'got 0', 'got 0', 'got 0', 'sync got']);
});

test('a page that waits in a loop for the clock, or throws in a timer, goes on', async () => {
  const archive = await roundTrip([
    open(`<script>const from = Date.now(); while (Date.now() - from < 20);
      setTimeout(() => { throw new Error('boom'); }, 5);
      setTimeout(() => out.append('waited ' + (Date.now() - from), new Intl.DateTimeFormat('en', { timeStyle: 'long' }).format()), 30);</script>`),
  ]);
  expect(seenAt(archive, 0)).toContain('waited 50');
  expect(archive.replies[0]).toContain('boom');
});

test('scripts run in the order asked for, and a step back in history is waited for', async () => {
  const late = site.route((_, response) => setTimeout(() => response.end('out.append("first ")'), 150));
  const archive = await roundTrip([
    open(`<script>
      for (const src of ['${site.redirect(late)}', '${site.script('out.append("second ")')}'])
        document.head.append(Object.assign(document.createElement('script'), { src }));
      onpopstate = () => out.append('back at ' + performance.now());
      setTimeout(() => { history.pushState(0, '', '#on'); history.back(); }, 20);
      setTimeout(() => out.append(' end'), 100);
    </script>`),
  ]);
  expect(seenAt(archive, 0)).toMatch(/first.*second.*back at 20".*end/s);
});

test('the presses of a double click are a moment apart', async () => {
  const page = open(
    '<button onmousedown="this.after(Date.now() - (window.first ??= Date.now()), \';\')">Twice</button>',
  );
  expect(seenAt(await roundTrip([page, { ...click('Twice'), count: 2 }]), 1)).toMatch(/"1".*"0"/s);
});

test('given seeds make two captures alike', async () => {
  const acts = [open('<script>out.append(new Date().getFullYear(), Math.random(), crypto.randomUUID())</script>')];
  const seeds = { initialTime: Date.UTC(2001, 5), rngSeed: 'one' };
  const [first, second] = [await capture(acts, { seeds }), await capture(acts, { seeds })];
  expect(seenAt(first, 0)).toContain('2001');
  expect(seenAt(second, 0)).toBe(seenAt(first, 0));
});

test('a step holds closed shadow roots and frames, and never a password', async () => {
  const { files } = await roundTrip([
    open(`<input type=password><iframe srcdoc="<b>inner</b>"></iframe><iframe sandbox srcdoc="<b>mute</b>"></iframe>
      <script>out.attachShadow({ mode: 'closed' }).innerHTML = '<i>shade</i>'; document.querySelector('input').value = ['hun', 'ter22'].join('')</script>`),
  ]);
  const snapshots = [...files].flatMap(([path, content]) =>
    /snapshots.*(html|txt)$/.test(path) ? String(content) : [],
  );
  expect(snapshots[0]).toMatch(/shadowrootmode="closed"><i>shade.*<!-- frame 0 -->.*inner.*<!-- frame 1 -->.*mute/s);
  expect(snapshots.join()).not.toContain('hunter22');
});

test('what cannot be replayed is named', async () => {
  const { manifest } = await capture(
    [
      open(`<script>
        new Worker('${site.script('postMessage(1)')}');
        navigator.serviceWorker.register('${site.script('')}').catch(() => {});
        setTimeout(() => fetch('${site.held().url}'), 1100);
      </script>`),
      { action: 'browser_evaluate', script: 'await new Promise((resolve) => setTimeout(resolve, 1200))' },
    ],
    { stepBudgetMs: 200 },
  );
  expect(manifest.warnings.join('\n')).toMatch(/a worker.*a service worker.*quiescence_timeout/s);
  expect(manifest.steps.flatMap(({ warnings }) => warnings)).toEqual(manifest.warnings);
});

test('a page that differs diverges at that step, with what was asked for', async () => {
  const archive = await capture([
    open(
      `<button onclick="fetch('${chance()}?n=1').then((r) => r.text()).then((text) => out.append(text))">Load</button>`,
    ),
    click('Load'),
  ]);
  const act = archive.manifest.log.findLast((entry) => entry.kind === 'act');
  Object.assign(act ?? {}, { action: 'browser_evaluate', input: { script: `void fetch('${site.origin}/other')` } });
  const result = await replay(archive);
  expect(result).toMatchObject({ success: false, replaySuccessRate: 0.5, timeToDivergence: 1 });
  expect(result.divergences.map(({ type }) => type)).toEqual(
    expect.arrayContaining(['unmatched_request', 'dom_mismatch', 'network_digest_mismatch']),
  );
  expect(site.hits('/other')).toBe(0);
});

test('a script reads the same headers in a replay, those of a compressed answer too', async () => {
  const packed = site.route((_, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('unpacked')),
  );
  const archive = await roundTrip([
    open(`<script>Promise.all(['${packed}', '${chance()}'].map(async (url) => {
      const answer = await fetch(url);
      return [...answer.headers] + await answer.text();
    })).then((texts) => { out.textContent = texts; });</script>`),
  ]);
  expect(seenAt(archive, -1)).toMatch(/content-encoding,gzip.*chunkedunpacked.*content-length/);
});
