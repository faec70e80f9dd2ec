import { expect, test } from 'vitest';
import { type Agent, refOf } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

/** Clicks a button that runs `code`, which may call `arrive()` to put "Landfall" on the page. */
export function runOnClick({ open, click }: ReturnType<typeof useStage>) {
  return async (code: string, setUp = ''): Promise<string> => {
    await open(`<button id="go">Go</button><p id="out"></p><script>
      const arrive = () => { out.textContent = 'Landfall'; };
      const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
      ${setUp};
      go.onclick = async () => { ${code} };</script>`);
    return click('#go');
  };
}

export function settleTests(getAgent: () => Agent): void {
  const stage = useStage(getAgent);
  const { site, open, call, click, done } = stage;
  const clickRunning = runOnClick(stage);

  test.each([
    ['a timer', 'setTimeout(arrive, 600)'],
    ['a chain of timers', 'await pause(80); await pause(120); await pause(60); arrive()'],
    ['animation frames', 'for (let n = 0; n < 3; n++) await new Promise(requestAnimationFrame); arrive()'],
    [
      'a message task',
      'const c = new MessageChannel(); c.port1.onmessage = () => setTimeout(arrive, 150); c.port2.postMessage(0)',
    ],
    ['an animation', 'await go.animate({ opacity: [1, 0.5] }, 300).finished; arrive()'],
  ])('a result that follows %s is in the reply', async (_, code) => {
    expect(await clickRunning(code)).toContain('Landfall');
  });

  test('a result that follows a route change, a request, a timer and an XHR is in the reply', async () => {
    const reply = await clickRunning(`history.pushState(0, '', '/voyage/7');
      await (await fetch('${site.slow('a', 150)}')).text(); await pause(150);
      const xhr = new XMLHttpRequest(); xhr.onload = arrive;
      xhr.open('GET', '${site.slow('b', 150)}'); xhr.send();`);
    expect(reply).toContain(`URL: ${site.origin}/voyage/7`);
    expect(reply).toContain('Landfall');
  });

  test('a result that follows a slow response body is in the reply', async () => {
    const url = site.route((_, response) => {
      response.writeHead(200, { 'content-type': 'application/json' }).write('[');
      setTimeout(() => response.end(']'), 300);
    });
    expect(await clickRunning(`await (await fetch('${url}')).json(); arrive()`)).toContain('Landfall');
  });

  test('a result that follows a lazily loaded module is in the reply', async () => {
    const url = site.route((_, response) => {
      setTimeout(() => response.writeHead(200, { 'content-type': 'text/javascript' }).end(''), 250);
    });
    expect(await clickRunning(`await import('${url}'); arrive()`)).toContain('Landfall');
  });

  test('the answer to a WebSocket message is in the reply', async () => {
    const setUp = `const socket = new WebSocket('ws://${site.host}/radio'); socket.onmessage = arrive;
      go.disabled = true; socket.onopen = () => { go.disabled = false; }`;
    expect(await clickRunning('socket.send("ahoy")', setUp)).toContain('Landfall');
  });

  test('the answer from a worker is in the reply', async () => {
    const worker = site.script('onmessage = () => setTimeout(() => postMessage(1), 40); postMessage(0)');
    const setUp = `const worker = new Worker('${worker}'); go.disabled = true;
      worker.onmessage = ({ data }) => { if (data) arrive(); else go.disabled = false; }`;
    expect(await clickRunning('worker.postMessage(0)', setUp)).toContain('Landfall');
  });

  test("a worker's script is not left pending", async () => {
    const worker = site.script('postMessage(0)');
    const reply = await clickRunning(`new Worker('${worker}').onmessage = arrive`);
    expect(reply).not.toContain(new URL(worker).pathname);
    await expect.poll(() => call('browser_network_requests')).toMatch(new RegExp(`${new URL(worker).pathname}.*200`));
  });

  test('a delayed navigation is followed through its redirects', async () => {
    const last = site.page('<title>Quay</title><h1>Ashore</h1>');
    const hop = site.redirect(site.page(`<script>location.replace('${last}')</script>`));
    const reply = await clickRunning(`await pause(100); location.href = '${hop}'`);
    expect(reply).toContain(`Navigated to: ${last}`);
    expect(reply).toContain('Title: Quay');
    expect(reply).toContain('heading "Ashore"');
  });

  test('a page that fills itself in after loading is shown filled', async () => {
    const view = await open(`<div id="app">Loading</div><script>fetch('${site.slow('Cargo list', 200)}')
      .then((response) => response.text()).then((text) => { app.textContent = text; })</script>`);
    expect(view).toContain('Cargo list');
  });

  test('polling, streams and loops already running do not hold an action up', async () => {
    const stream = site.route((_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n');
    });
    const reply = await clickRunning(
      'arrive()',
      `new EventSource('${stream}');
       (async () => { for (;;) { await fetch('${site.slow('', 60)}'); await pause(40); } })();
       const draw = (time) => { document.body.dataset.time = time; requestAnimationFrame(draw); }; draw();
       out.animate({ opacity: [1, 0.8] }, { duration: 300, iterations: Infinity })`,
    );
    expect(reply).toContain('Landfall');
    expect(reply).not.toContain('Still pending');
  });

  test.each([
    ['an interval', 'setInterval(() => did(0), 50)'],
    ['a timer loop', 'const tick = () => setTimeout(tick, 50); tick()'],
    ['a frame loop', 'const draw = () => requestAnimationFrame(draw); draw()'],
    ['a long timer', 'setTimeout(() => did(0), 30000)'],
    ['a timer that it cancels', 'clearTimeout(setTimeout(arrive, 900))'],
  ])('an action that starts %s leaves nothing pending', async (_, code) => {
    expect(await clickRunning(code)).not.toContain('Still pending');
  });

  test('a request that outlives the cap is named as pending', async () => {
    const { url, release } = site.held();
    const reply = await clickRunning(`await fetch('${url}'); arrive()`);
    release();
    expect(reply).toMatch(new RegExp(`Still pending: .*${new URL(url).pathname}`));
  });

  test('an alert that came and went is quoted', async () => {
    const reply = await clickRunning(`out.innerHTML = '<span role="alert">Chart saved</span>';
      await pause(200); out.textContent = ''`);
    expect(reply).toContain('Came and went: "Chart saved"');
  });

  test('a click that does nothing says so', async () => {
    expect(await clickRunning('')).toContain('No change seen yet');
  });

  test('a reply lists what appeared and what went, and not what stayed', async () => {
    const view = await open(`<p>Harbour dues</p><a id="old" href="#">Old rate</a>
      <button onclick="old.outerHTML = '<input aria-label=Tonnage>'">Revise</button>`);
    const reply = await click('Revise');
    expect(reply).toContain('- textbox "Tonnage"');
    expect(reply).toMatch(new RegExp(`Gone: .*${refOf(view, 'link', 'Old rate')}`));
    expect(reply).not.toContain('Harbour dues');
  });

  test('errors and failed requests are named by the action that caused them, and once', async () => {
    const reply = await clickRunning(`console.error('Compass lost'); await fetch('/no-chart');
      throw new Error('Ran aground')`);
    expect(reply).toMatch(/Console error: .*Compass lost/);
    expect(reply).toMatch(/Console error: .*Ran aground/);
    expect(reply).toContain('Failed request: GET /no-chart 404');
    expect(await call('browser_hover', { selector: '#go' })).not.toContain('Compass lost');
  });

  test('following the page keeps timer arguments, order and rejections as they were', async () => {
    await clickRunning(`setTimeout((a, b) => did(a + b), 0, 'ti', 'mer');
      setTimeout("did('string')", 1); queueMicrotask(() => did('microtask'));
      await pause(20); await fetch('/x', { signal: AbortSignal.abort() }).catch((error) => did(error.name));`);
    expect(await done()).toEqual(['microtask', 'timer', 'string', 'AbortError']);
  });
}
