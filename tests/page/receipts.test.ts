import { describe, expect, test } from 'vitest';
import { captured, refOf, useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { site, open, call, click, type } = useStage(useAgent());

async function clickRunning(code: string, html = ''): Promise<string> {
  await open(`<button id="go">Go</button><p id="out"></p>${html}<script>go.onclick = async () => { ${code} }</script>`);
  return click('#go');
}

describe('Sent', () => {
  const created = () => site.route((_, response) => response.writeHead(201).end(), '/tasks');

  test('a write is named with its status, by the id that the network log gives it', async () => {
    created();
    const id = captured(
      await clickRunning(`fetch('/tasks', { method: 'POST' })`),
      /^Sent: POST \/tasks 201 \[(r\d+)\]$/m,
    );
    expect(await call('browser_network_requests')).toMatch(new RegExp(`POST \\S+/tasks -> 201.*\\[${id}\\]`));
  });

  test('a repeat is counted, a GET is left out, and a failure is told once', async () => {
    created();
    const reply = await clickRunning(`fetch('/tasks'); fetch('/gone', { method: 'DELETE' });
      for (const _ of [1, 2]) fetch('/tasks', { method: 'POST' })`);
    expect(reply).toMatch(
      /^Clicked button "Go"\nSent: POST \/tasks 201 ×2 \[r\d+, r\d+\]\nFailed request: DELETE \/gone 404 \[r\d+\]/,
    );
  });

  test('polling of the same address stays out', async () => {
    created();
    const post = `fetch('/tasks', { method: 'POST' })`;
    const reply = await clickRunning(
      `setTimeout(() => ${post}, 200)`,
      `<script>setInterval(() => ${post}, 70)</script>`,
    );
    expect(reply).toMatch(/^Clicked button "Go"\nSent: POST \/tasks 201 \[r\d+\]$/);
  });

  test('a form that is posted is named beside the page that it leads to', async () => {
    site.route((_, response) => response.writeHead(303, { location: site.page('<h1>Thanks</h1>') }).end(), '/order');
    await open('<form method="post" action="/order"><button>Order</button></form>');
    expect(await click('Order')).toMatch(/Thanks.*Sent: POST \/order 303/s);
  });

  test("a worker's write is waited for and named", async () => {
    const slow = site.slow('', 200);
    const worker = site.script(`onmessage = () => fetch('${slow}', { method: 'POST' }).then(() => postMessage(1))`);
    const reply = await clickRunning(
      'worker.postMessage(1)',
      `<script>const worker = new Worker('${worker}')</script>`,
    );
    expect(reply).toContain(`Sent: POST ${new URL(slow).pathname} 200`);
  });
});

describe('what a view does not show', () => {
  test('a class that a rule selects is told by the control that has it', async () => {
    const view = await open(`<style>.on svg { fill: red }</style>
      <button onclick="this.className = 'on is-focused unused'"><svg width="9" height="9"></svg>Like</button>`);
    expect(await click('Like')).toContain(`\nRestyled: button "Like" [ref=${refOf(view, 'button', 'Like')}] +on`);
  });

  test('a class is not told where the view shows what it did', async () => {
    const html = '<style>#more:not(.open) p { display: none }</style><div id="more"><p>Details</p></div>';
    expect(await clickRunning(`more.className = 'open'`, html)).not.toContain('Restyled');
  });

  test('a drag tells how far the thing moved', async () => {
    await open(`<button id="card" style="position: absolute; left: 0; top: 0; width: 60px; height: 40px">Card</button>
      <div id="goal" style="position: absolute; left: 240px; top: 0; width: 60px; height: 40px; z-index: -1">Goal</div>
      <script>onpointermove = ({ buttons, clientX }) => { if (buttons) card.style.left = clientX - 30 + 'px'; }</script>`);
    const reply = await call('browser_drag', { sourceSelector: '#card', targetSelector: '#goal' });
    expect(reply).toMatch(/Moved: button "Card" \[ref=e\d+\] by 240,0/);
  });

  test('a smooth scroll is told at its end', async () => {
    const reply = await clickRunning(`scrollTo({ top: 10, behavior: 'smooth' })`, '<div style="height: 3000px"></div>');
    expect(reply).toContain('Moved: the content of the page by 0,-10');
  });

  test('a canvas that a loop draws is told only if the action changed its picture', async () => {
    const html = `<button id="dead">Dead</button><canvas id="board"></canvas><script>let x = 0;
      const draw = () => { board.width = 300; board.getContext('2d').fillRect(x, 0, 20, 20); requestAnimationFrame(draw); }; draw()</script>`;
    expect(await clickRunning('x += 30', html)).toContain('Redrawn: canvas');
    expect(await click('#dead')).toContain('No change seen yet');
  });

  test.each([
    [
      'a WebGL loop',
      `const gl = board.getContext('webgl');
      const draw = () => { gl.clearColor(shade, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT); requestAnimationFrame(draw); }; draw()`,
    ],
    [
      'a worker',
      `const worker = new Worker('data:text/javascript,let pen; onmessage = ({ data }) => { pen ??= data.getContext("2d"); pen.fillRect(data.x ?? 0, 0, 9, 9); postMessage(1) }');
      const handed = board.transferControlToOffscreen(); worker.postMessage(handed, [handed]);
      paint = () => worker.postMessage({ x: shade * 90 })`,
    ],
  ])('a canvas that %s draws is told only if the action changed its picture', async (_, script) => {
    await open(`<button id="go" onclick="shade += 0.4; paint()">Go</button><button id="dead">Dead</button>
      <canvas id="board"></canvas><script>let shade = 0, paint = () => {}; ${script}</script>`);
    expect(await click('#go')).toContain('Redrawn: canvas');
    expect(await call('browser_press_key', { key: 'Enter' })).toContain('Redrawn: canvas');
    expect(await click('#dead')).toContain('No change seen yet');
    expect(await call('browser_press_key', { key: 'Enter' })).toContain('No change seen yet');
  });

  test("a decoration's canvas is not told beside new lines", async () => {
    const code = `out.append('Done'); map.getContext('2d').fillRect(0, 0, 9, 9)`;
    expect(await clickRunning(code, '<canvas id="map" aria-hidden="true"></canvas>')).not.toContain('Redrawn');
  });

  test.each([
    `held.color = 'red'`,
    `rules[1].cssRules[0].style.setProperty('color', 'red')`,
    `rules[1].insertRule('button { color: red }')`,
    `document.adoptedStyleSheets.push(ready)`,
    `rules[0].parentStyleSheet.insertRule('button { color: red }'); out.append(document.createElement('span'))`,
  ])('%s is told as a change of style', async (code) => {
    const html = `<style>button { color: blue } @media screen { button { top: 0 } }</style><script>
      const rules = document.styleSheets[0].cssRules, held = rules[0].style, ready = new CSSStyleSheet();
      ready.replaceSync('button { color: red }')</script>`;
    expect(await clickRunning(code, html)).toContain('Restyled: the page (style sheets)');
  });

  test('words that change and change back are no change', async () => {
    const code = `state.firstChild.data = 'Busy'; await 0; state.firstChild.data = 'Idle'`;
    expect(await clickRunning(code, '<p id="state">Idle</p>')).toContain('No change seen yet');
  });

  test('of what came and went, only words that were painted are told', async () => {
    const reply =
      await clickRunning(`out.innerHTML = '<b role="status" style="display: block; height: 0; overflow: hidden">Unseen</b>';
      const toast = document.body.appendChild(Object.assign(document.createElement('p'), { role: 'alert', textContent: 'Saved' }));
      toast.animate({ opacity: [0, 0, 1] }, 150);
      await new Promise((done) => setTimeout(done, 700)); out.textContent = ''; toast.remove()`);
    expect(reply).toMatch(/Came and went: "Saved"$/m);
    expect(reply).not.toContain('Unseen');
  });

  test('a change that a render loop makes for the action is told', async () => {
    const html = `<style>.on { color: red }</style><script>let on = false;
      const draw = () => { go.className = on ? 'on' : ''; requestAnimationFrame(draw); }; draw()</script>`;
    expect(await clickRunning('on = true', html)).toMatch(/Restyled: button "Go".* \+on/);
  });

  test('a double click tells the word that it selected, and a copy tells it again', async () => {
    await open('<p><span id="word">harbour</span></p>');
    expect(await click('#word', { count: 2 })).toContain('Selected text: "harbour"');
    expect(await call('browser_press_key', { key: 'ControlOrMeta+c' })).toContain('Copied: "harbour"');
  });

  test.each([
    ['writeText', `navigator.clipboard.writeText('invite-7')`],
    [
      'write',
      `navigator.clipboard.write([new ClipboardItem({ 'text/plain': new Blob(['invite-7'], { type: 'text/plain' }) })])`,
    ],
    [
      'a passing field',
      `const field = out.appendChild(document.createElement('textarea')); field.value = 'invite-7';
      field.select(); document.execCommand('copy'); field.remove()`,
    ],
    [
      'a listener',
      `document.oncopy = (event) => { event.clipboardData.setData('text/plain', 'invite-7'); event.preventDefault(); };
      document.execCommand('copy')`,
    ],
  ])('a copy by %s is told', async (_, code) => {
    expect(await clickRunning(code)).toBe('Clicked button "Go"\nCopied: "invite-7"');
  });

  test('a password is neither copied nor selected in words', async () => {
    const html = '<input id="key" type="password" aria-label="Key" value="tern-4471-x">';
    const reply = await clickRunning(
      `key.type = 'text'; key.focus(); key.select(); navigator.clipboard.writeText(key.value)`,
      html,
    );
    expect(reply).toContain('Copied: "••••"');
    expect(reply).not.toContain('tern');
  });

  test('typing tells nothing of the classes that the field takes on', async () => {
    await open(`<style>.dirty { color: red }</style><input aria-label="Town" oninput="this.className = 'dirty'">`);
    expect(await type('Town', 'Riga')).not.toContain('\n');
  });

  test('an effect inside a frame in a frame is told', async () => {
    const inner = site.page(`<style>.on { color: red }</style><button onclick="this.className = 'on'">Like</button>`);
    await open(`<iframe src="${site.page(`<iframe src="${site.named(inner)}"></iframe>`)}" height="250"></iframe>`);
    expect(await click('Like')).toMatch(/Restyled: button "Like".* \+on/);
  });

  test("a clock's tick is kept apart from a click that did nothing", async () => {
    const reply = await clickRunning(
      'go.dataset.clicks = 1; await new Promise((resolve) => setTimeout(resolve, 100))',
      `<script>setInterval(() => { out.textContent = 'Tick ' + Date.now(); }, 30)</script>`,
    );
    expect(reply).toMatch(
      /^Clicked button "Go"\nNo change seen yet\nMeanwhile, the page changed by itself:\n- text: Tick/,
    );
  });
});
