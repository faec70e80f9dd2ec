import { expect, test } from 'vitest';
import { useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';
import { runOnClick } from './settle.js';

const stage = useStage(useAgent());
const { site, open, call } = stage;
const clickRunning = runOnClick(stage);

test.each([
  ['toBlob', `document.createElement('canvas').toBlob(save)`],
  ['a cache', `caches.open('a').then((cache) => cache.keys()).then(save)`],
  ['a lock', `navigator.locks.request('a', async () => 1).then(save)`],
  ['a digest', `crypto.subtle.digest('SHA-256', new Uint8Array(1e6)).then(save)`],
  ['a posted task', 'scheduler.postTask(save, { delay: 100 })'],
  ['an import', `import('/lazy.js').then(save)`],
  ["an image's load", `Object.assign(new Image(), { onerror: save }).src = '/late'`],
  ['a slow worker', 'worker.onmessage = save; worker.postMessage(1)'],
  [
    'an event stream',
    `const events = new EventSource('/events'); events.addEventListener('done', () => { events.close(); save(); })`,
  ],
])('a request that follows %s is waited for, on a page that is busy', async (_, code) => {
  site.file('', { 'content-type': 'text/javascript' }, '/lazy.js');
  site.route((_, response) => setTimeout(() => response.end(), 150), '/late');
  site.route((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n');
    setTimeout(() => response.write('event: done\ndata: 2\n\n'), 400);
  }, '/events');
  const setUp = `const save = () => fetch('/late', { method: 'POST' }).then(arrive); setInterval(() => {}, 4);
      const worker = new Worker('data:text/javascript,onmessage = () => setTimeout(() => postMessage(1), 450)')`;
  expect(await clickRunning(`out.textContent = 'Saving'; ${code}`, setUp)).toMatch(/Landfall.*Sent: POST \/late 200/s);
});

test('a request that a later render starts is waited for', async () => {
  const setUp = `const { port1, port2 } = new MessageChannel(); let next; port1.onmessage = () => next();
      const render = () => new Promise((resolve) => { next = resolve; port2.postMessage(0); })`;
  const code = `await render(); await fetch('${site.slow('', 450)}'); await render();
      await fetch('${site.slow('', 100)}'); await render(); arrive()`;
  expect(await clickRunning(code, setUp)).toContain('Landfall');
});

test.each([
  [
    'a reader',
    'for (let reader = body.getReader(), part; !(part = await reader.read()).done; ) out.append(part.value)',
  ],
  ['a loop', 'for await (const part of body) out.append(part)'],
  ['a pipe', 'body.pipeTo(new WritableStream({ write: (part) => out.append(part) }))'],
])('an answer that is streamed to %s is whole', async (_, code) => {
  const url = site.route((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('The total is 4');
    setTimeout(() => response.end('80'), 450);
  });
  const body = `const body = (await fetch('${url}')).body.pipeThrough(new TextDecoderStream())`;
  expect(await clickRunning(`${body}; ${code}`)).toMatch(/The total is 480$/);
});

test('a stream that falls silent is named as pending', async () => {
  site.route((_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write('4'), '/chat');
  const reply = await clickRunning(`for await (const _ of (await fetch('/chat')).body) arrive()`);
  expect(reply).toContain('Still pending: GET /chat (streaming)');
});

test('a long timer is named as pending, and one that the cap allows is waited for if nothing else came', async () => {
  expect(await clickRunning('setTimeout(arrive, 9000)')).toMatch(
    /^Clicked button "Go"\nStill pending: a timer, due in \d s$/,
  );
  expect(await clickRunning('setTimeout(arrive, 1050)')).toContain('Landfall');
});

test.each([
  [`out.append('Copy made')`, true],
  [`await post(); out.append('Deployed')`, false],
  [`await post(); out.append('Exporting')`, true],
  [`await post(); out.innerHTML = '<progress></progress>'`, true],
  [`await post()`, true],
])('after %s, a long timer is named: %s', async (code, isNamed) => {
  const post = `const post = () => fetch('${site.slow('', 0)}', { method: 'POST' })`;
  expect((await clickRunning(`${post}; ${code}; setTimeout(arrive, 9000)`)).includes('a timer')).toBe(isNamed);
});

test('a splash screen is waited out, past the cap, while answers keep coming', async () => {
  const view = await open(`${'<p>Menu</p>'.repeat(9)}<div id="splash" style="position: fixed; inset: 0"></div>
    <script>(async () => { for (const _ of 'abcd') await fetch('${site.slow('', 700)}'); splash.replaceWith('Ready') })()</script>`);
  expect(view).toContain('Ready');
});

test('text that a loop is still writing is named as pending', async () => {
  const reply = await clickRunning(`setInterval(() => out.append('word '), 30)`);
  expect(reply).toContain('Still pending: content that is still changing');
});

test('a page is followed through its modules, past the cap, until it has drawn', async () => {
  const module = (source: string) =>
    site.route((_, response) => {
      setTimeout(() => response.writeHead(200, { 'content-type': 'text/javascript' }).end(source), 900);
    });
  const app = module(
    `fetch('${site.slow('Cargo list', 50)}').then((r) => r.text()).then((text) => document.body.append(text))`,
  );
  const entry = module(`import '${module(`import('${app}')`)}'`);
  expect(
    await open(`<script>setInterval(() => {}, 4)</script><script type="module" src="${entry}"></script>`),
  ).toContain('Cargo list');
});

test('waitUntil gives the title and the view, and waits for nothing more', async () => {
  const { url, release } = site.held();
  const page = site.page(`<title>Quay</title><button>Moor</button><script>fetch('${url}')</script>`);
  const reply = await call('browser_navigate', { url: page, waitUntil: 'load' });
  release();
  expect(reply).toMatch(/Title: Quay\n- button "Moor".*\nStill pending: GET/);
});
