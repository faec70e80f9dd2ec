import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { captured, testAgent, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { useStage } from '../support/stage.js';

const ALL_TOOLS = ['--tools', 'browser,testing'];
const CARD = '4242424242424242';

describe('a recording', () => {
  const site = useSite();
  const getAgent = useAgent(() => ({ args: ALL_TOOLS }));

  /** Gives all that was said and saved, and the exported scenario. */
  async function record(steps: [string, object][]) {
    await getAgent().call('browser_navigate', { url: 'about:blank' });
    const replies = [await getAgent().call('session_start', { name: 'admin flow' })];
    for (const [name, input] of steps) replies.push(await getAgent().call(name, { ...input }));
    const ended = await getAgent().call('session_end', { export: 'both' });
    const folder = dirname(captured(ended, /Saved: (.+)/));
    const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
    const scenario = JSON.parse(readFileSync(captured(ended, /Exported: (.+\.json)/), 'utf8'));
    expect(ended).not.toContain('put in a secret');
    return { replies, ended, scenario, all: [...replies, ended, ...files].join('\n') };
  }

  /** Runs an export where only these secrets are known, and gives all that was said and saved. */
  async function rerun({ name, baseUrl, steps }, secrets: Record<string, string>): Promise<string> {
    const env = Object.fromEntries(Object.entries(secrets).map(([key, value]) => [`BROWSER_SECRET_${key}`, value]));
    const agent = await testAgent({ args: ALL_TOOLS, env });
    const reply = await agent.call('test_scenario_run', { name, baseUrl, steps });
    expect(reply).toContain('Status: PASS');
    return reply + readFileSync(captured(reply, /Saved: (.+)/), 'utf8');
  }

  test('has one placeholder for a password entered key by key, typing errors aside', async () => {
    const url = site.page(`<input type="password" aria-label="Password"
      onkeydown="if (event.key == 'Enter') out.textContent = value == 'zq7Kv' ? 'Welcome, ' + value : 'Wrong'"><p id="out">`);
    const { all, scenario, replies } = await record([
      ['browser_navigate', { url }],
      ['browser_click', { selector: 'input' }],
      ...['z', 'q', 'x', 'Backspace', '7', 'Shift+k', 'v', 'Enter'].map((key) => ['browser_press_key', { key }]),
      ['browser_wait', { text: 'Welcome' }],
    ] as never);
    expect(replies.join('\n')).toContain('Welcome, ••••');
    expect(all).not.toMatch(/zq7|(key:|"key":) "?(Shift\+)?\w\b|press\("\w"\)/);
    expect(scenario.steps.flatMap(({ key, value }) => key ?? value ?? [])).toEqual(['{{secret:PASSWORD}}', 'Enter']);
    await rerun(scenario, { PASSWORD: 'zq7Kv' });
  });

  test('holds no card number or one-time code', async () => {
    const url =
      site.page(`<input aria-label="Number" oninput="value = value.replace(/ /g, '').replace(/(....)(?=.)/g, '$1 ')">
      <input aria-label="CVC"><input aria-label="Code" autocomplete="one-time-code"><input aria-label="Order">
      <button onclick="this.after([...document.querySelectorAll('input')].filter((_, at) => at != 1).map((each) => each.value).join(' / '))">Pay</button>`);
    const { all, scenario, replies } = await record([
      ['browser_navigate', { url }],
      ['browser_type', { selector: 'Number', value: CARD }],
      ['test_fill_form', { fields: [{ selector: 'CVC', value: '737' }] }],
      ['browser_type', { selector: 'Code', value: '481516' }],
      ['browser_type', { selector: 'Order', value: '234242' }],
      ['browser_click', { selector: 'Pay' }],
      ['browser_snapshot', {}],
      ['test_assert', { type: 'textContains', selector: 'body', expected: '481516 / 234242' }],
    ]);
    expect(all.match(/.*(4242 ?4242|481516|"737"|: 737$).*/gm)).toBeNull();
    expect(replies.join('\n')).toContain('•••• / •••• / 234242');
    expect(await rerun(scenario, { NUMBER: CARD, CVC: '737', CODE: '481516' })).not.toMatch(/4242 ?4242|481516/);
  });

  test("holds none of an address's credentials, and its export sends them again", async () => {
    const path = '/private';
    site.route((request, response) => {
      const isKnown = request.headers.authorization === `Basic ${btoa('ada:p@ss/w0rd')}`;
      if (!isKnown) return void response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      const token = new URL(String(request.url), site.origin).searchParams.get('token');
      response.writeHead(200, { 'content-type': 'text/html' });
      response.end(`<p>${token === 'tk+9f8e7d6c' ? 'Inside' : 'Outside'}</p><img src="/none?api_key=5b4a39281706">`);
    }, path);
    const { all, scenario } = await record([
      ['browser_navigate', { url: `http://ada:p%40ss%2Fw0rd@${site.host}${path}?token=tk%2B9f8e7d6c&tab=2` }],
      ['browser_wait', { text: 'Inside' }],
      ['browser_network_requests', {}],
      ['browser_tab_list', {}],
    ]);
    const traces = /w0rd|9f8e7d6c|5b4a39281706/;
    expect(all).not.toMatch(traces);
    expect(all).toContain('encodeURIComponent(secret("TOKEN"))');
    expect(await rerun(scenario, { PASSWORD: 'p@ss/w0rd', TOKEN: 'tk+9f8e7d6c' })).not.toMatch(traces);
  });

  test('of admin/admin keeps its addresses, paths and selectors, and its export passes', async () => {
    site.page('<h1>Signed in as admin</h1><a id="admin-link" href="/admin/users">admin</a>', '/admin/home');
    site.page('<h1>Users</h1>', '/admin/users');
    const url = site.page(`<input id="u" aria-label="User"><input id="p" type="password" aria-label="Password">
      <button onclick="if (u.value + p.value == 'adminadmin') location = '/admin/home'">Sign in</button>`);
    const signIn = { usernameSelector: '#u', usernameValue: 'admin', passwordSelector: '#p', passwordValue: 'admin' };
    const { replies, scenario } = await record([
      ['test_auth_flow', { url, ...signIn, submitSelector: 'button', waitForUrl: '/admin/home' }],
      ['test_assert', { type: 'textEquals', selector: 'h1', expected: 'Signed in as admin' }],
      ['browser_click', { selector: '#admin-link' }],
      ['browser_screenshot', { savePath: 'admin.png' }],
      ['test_assert', { type: 'urlContains', expected: '/admin/users' }],
    ]);
    expect(replies.join('\n')).not.toContain('••••');
    expect(existsSync(captured(replies.join('\n'), /Saved: (.+)/))).toBe(true);
    expect(scenario.steps.flatMap(({ value }) => value ?? [])).toEqual(['admin', '{{secret:PASSWORD}}']);
    expect(await rerun(scenario, { PASSWORD: 'admin' })).not.toMatch(/\/{{secret|as {{secret/);
  });
});

describe('a secret with origins', () => {
  const home = useSite();
  const getAgent = useAgent(() => ({
    env: { BROWSER_SECRET_GATE: 'heron-7741', BROWSER_SECRET_GATE_ORIGINS: home.origin },
  }));
  const { site, open, call, fail, click, type, evaluate } = useStage(getAgent);
  const input = { selector: '#f', value: '{{secret:GATE}}' };
  const frameOf = (url: string): string => `<iframe src="${url}"></iframe>`;

  test('is refused on another loopback page, and in its frame on a listed page', async () => {
    const other = site.page('<input id="f">');
    for (const url of [other, home.page(frameOf(other))]) {
      await call('browser_navigate', { url });
      expect(await fail('browser_type', input)).toContain(`may not be entered on ${site.origin}`);
    }
  });

  test("is typed in a listed origin's frame on another page", async () => {
    await open(frameOf(home.page('<input id="f" oninput="parent.postMessage(value.length, \'*\')">')));
    await evaluate('onmessage = ({ data }) => { window.typed = data }; 0');
    await call('browser_type', input);
    await expect.poll(() => evaluate('window.typed ?? 0')).toBe(10);
  });

  test('does not follow the focus into a frame of another origin', async () => {
    const other =
      site.page(`<input id="g" oninput="parent.postMessage(value, '*')" onkeydown="parent.postMessage(event.key, '*')">
      <script>onfocus = () => g.focus()</script>`);
    const url = home.page(`<input id="f" oninput="if (value.length == 2) frames[0].focus()">${frameOf(other)}
      <script>onmessage = ({ data }) => did(data)</script>`);
    await call('browser_navigate', { url });
    expect(await fail('browser_type', { ...input, delay: 10 })).toContain('VALUE_REJECTED');
    await type('#g', 'z');
    await expect.poll(() => evaluate('done')).toEqual(['z', 'z']);
  });

  test('answers a prompt of its origin only, and a password given to a prompt is masked', async () => {
    const html = `<button onclick="this.after('Got ' + prompt('Your password?'))">Ask</button>`;
    await open(html);
    await click('Ask');
    expect(await fail('browser_dialog', { text: input.value })).toContain('BLOCKED');
    expect(await call('browser_dialog', { text: 'plover-3318' })).toContain('Got ••••');
    await call('browser_navigate', { url: home.page(html) });
    await click('Ask');
    await call('browser_dialog', { text: input.value });
    expect(await evaluate("document.body.innerText.includes('heron-' + 7741)")).toBe(true);
  });

  test('goes in an address of its origin only', async () => {
    await call('browser_navigate', { url: `${home.page('Hello', '/in')}?k={{secret:GATE}}` });
    expect(home.requests).toContain('/in?k=heron-7741');
    expect(await fail('browser_navigate', { url: `${site.origin}/?k={{secret:GATE}}` })).toContain('BLOCKED');
    expect(await fail('browser_navigate', { url: 'http://{{secret:GATE}}.localhost/' })).toContain('not in its host');
    expect(site.requests.join()).not.toContain('heron');
  });

  test.each([
    ['changes its type', "p.type = 'text'"],
    ['is drawn anew', "p.outerHTML = '<input value=' + p.value + '>'"],
    ['is copied beside it', 'p.after(p.value)'],
  ])('a prefilled password stays masked when its field %s', async (_, reveal) => {
    await open(`<button onclick="window.p = document.querySelector('input'); ${reveal}">Show</button>`);
    await evaluate(`document.body.insertAdjacentHTML('beforeend', '<input type="password" value="kestrel-5512">'); 0`);
    const replies = [await click('Show'), await call('browser_snapshot'), await call('browser_read')].join('\n');
    expect(replies).toContain('••••');
    expect(replies).not.toContain('kestrel');
  });

  test('a code that is typed box by box is masked as a whole', async () => {
    await open(`<div><input maxlength="1" autocomplete="one-time-code">${'<input maxlength="1">'.repeat(5)}</div>
      <button onclick="this.after('Got ' + [...document.querySelectorAll('input')].map((box) => box.value).join(''))">Go</button>`);
    for (const [index, digit] of [...'905317'].entries())
      expect(await type(`input >> nth=${index}`, digit)).toContain('Typed ••••');
    expect(await click('Go')).toContain('Got ••••');
  });
});
