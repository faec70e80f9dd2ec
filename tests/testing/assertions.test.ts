import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchOptions } from '../support/browser.js';
import { captured, type Input, refOf, tabIds } from '../support/mcp.js';
import { unusedPort } from '../support/own-chrome.js';
import { useRecorder } from './recorded-flows.js';

const { getAgent, site, call, run } = useRecorder();
const open = (html: string) => call('browser_navigate', { url: site.page(html) });
const check = (input: Input) => call('test_assert', { timeout: 0, ...input });
const fail = (name: string, input: Input) => getAgent().fail(name, input);

const PAGE = `<p id=none style="display:none">Placed</p><div hidden><p id=inside>Placed</p></div>
  <p id=clear style="opacity:0">Placed</p><div style="height:0;overflow:hidden"><p id=folded>Placed</p></div>
  <p id=part>Order   <b>17</b><br>is <span hidden>not</span> <i style="text-transform:uppercase">paid</i></p>
  <div id=host><template shadowrootmode=open>Sum: <slot></slot></template>12</div>
  <p class=note hidden>a</p><p class=note>b</p>
  <button disabled><span id=words>Pay</span></button><button id=go onclick="send()">Go</button>
  <label id=off>Off <input type=checkbox disabled></label><label id=on>On <input type=checkbox checked></label>
  <div id=mixed role=checkbox aria-checked=mixed>Some</div>
  <input id=field value=" a  b"><input id=token type=hidden value=t><select><option value=l>Large</select>
  <div id=slider role=slider aria-valuenow=20>Volume</div>
  <iframe srcdoc="<p class=note>c</p>"></iframe>
  <script>fetch('/early'); const send = () => { for (const path of ['/save', '/save', '/lost']) fetch(path, { method: 'POST' }).then((reply) => reply.text()); };</script>`;

const on = (type: string, selector: string, expected?: unknown) => ({ type, selector, expected });
const sent = (expected: string, more?: Input) => ({ type: 'requestSent', expected, ...more });

const CASES: [Input, boolean][] = [
  [sent('/save'), true],
  [sent('*/sa*', { method: 'post', status: 200, count: 2 }), true],
  [sent('/save', { count: 1 }), false],
  [sent('/save', { method: 'PUT' }), false],
  [sent('/lost', { status: 200 }), false],
  [sent('/early'), false],
  [sent('/early', { count: 0 }), true],
  ...['#none', '#inside', '#clear', '#folded'].map((id): [Input, boolean] => [on('textContains', id, 'Placed'), false]),
  [on('textContains', 'body', 'Placed'), false],
  [on('textEquals', '#part', 'Order 17\nis PAID'), true],
  [on('textEquals', '#host', 'Sum: 12'), true],
  [on('textEquals', '#token', 't'), false],
  [on('textEquals', 'select', 'Large'), true],
  [on('textMatches', '#part', '^Order \\d+ is'), true],
  [on('textMatches', '#part', '/paid$/i'), true],
  [on('textMatches', '#part', 'not'), false],
  [on('valueEquals', '#field', ' a  b'), true],
  [on('valueEquals', '#field', 'a b'), false],
  [on('valueEquals', '#token', 't'), true],
  [on('valueEquals', 'select', 'l'), true],
  [on('valueEquals', '#slider', '20'), true],
  [on('valueEquals', '#slider', '2'), false],
  [on('isVisible', '#part'), true],
  [on('isVisible', '#clear'), false],
  [on('isVisible', '#folded'), false],
  [on('isHidden', '#none'), true],
  [on('isHidden', '#missing'), true],
  [on('isHidden', '.note'), false],
  [on('isVisible', '#part', 'false'), false],
  [on('isVisible', '#none', false), true],
  [on('exists', '#part', 'false'), false],
  [on('isEnabled', '#words'), false],
  [on('isEnabled', '#off'), false],
  [on('isDisabled', '#words'), true],
  [on('isDisabled', '#go'), false],
  [on('isChecked', '#on'), true],
  [on('isChecked', '#off'), false],
  [on('isChecked', '#off', 'false'), true],
  [on('isChecked', '#mixed', 'false'), false],
  [on('isChecked', '#part', 'false'), false],
  [on('countEquals', '.note', 3), true],
  [on('countEquals', '.note', 2), false],
];

test('each assertion gives the right verdict, and its Playwright form the same', async () => {
  site.file('ok', {}, '/save');
  await call('session_start');
  await open(PAGE);
  await call('browser_click', { selector: '#go' });
  for (const [input, holds] of CASES) {
    const reply = await check({ ...input, timeout: holds ? 10_000 : 0 });
    expect.soft(reply, JSON.stringify(input)).toContain(holds ? '[PASS]' : '[FAIL]');
  }
  const exported = readFileSync(
    captured(await call('session_end', { export: 'playwright' }), /Exported: (.+)/),
    'utf8',
  );
  // Every check must run, so each prints its verdict where it would end the test.
  const reporting = exported.replace(
    /^ {2}await expect.*(\n.*(indeterminate|toMatchObject).*)?/gm,
    (statement) => `try { ${statement} console.log("verdict true"); } catch { console.log("verdict false"); }`,
  );
  const { cwd } = getAgent();
  const config = { testMatch: 'verdicts.spec.js', testDir: '.', use: { launchOptions: await launchOptions() } };
  writeFileSync(join(cwd, 'verdicts.spec.js'), reporting);
  writeFileSync(join(cwd, 'verdicts.config.mjs'), `export default ${JSON.stringify(config)}`);
  const { output } = await run(['node_modules/@playwright/test/cli.js', 'test', '-c', 'verdicts.config.mjs']);
  const verdicts = [...output.matchAll(/^verdict (\w+)/gm)].map(([, word]) => word === 'true');
  expect(
    CASES.map(([input], at) => [input, verdicts[at]]),
    output,
  ).toEqual(CASES);
}, 120_000);

test('a field that would be ignored, or cannot be understood, is refused', async () => {
  await open(`<p>${'a'.repeat(50)}!</p>`);
  for (const [input, cause] of [
    [on('isVisible', 'p', 'Saved'), 'true, false or nothing'],
    [on('exists', 'p', 3), 'true, false or nothing'],
    [{ type: 'consoleNoErrors', expected: 'false' }, 'takes none'],
    [on('urlContains', 'p', '/'), 'selector: urlContains does not take it'],
    [{ ...on('textEquals', 'p', 'a'), attribute: 'title' }, 'attribute: textEquals does not take it'],
    [{ ...on('exists', 'p'), count: 2 }, 'count: exists does not take it'],
    [on('textMatches', 'p', '('), 'Invalid regular expression'],
    [on('textMatches', 'p', '^(a+)+$'), 'backtrack'],
  ] as [Input, string][]) {
    expect.soft(await fail('test_assert', input)).toContain(cause);
  }
  expect(await fail('browser_wait', { text: ' ' })).toContain('[BAD_INPUT]');
});

test('a wait does not take what is transparent for there', async () => {
  await open('<p style="opacity:0">Saved</p>');
  expect(await fail('browser_wait', { selector: 'p', timeout: 0 })).toContain('did not appear');
});

test.each([
  ['<div role=combobox><span>Oslo</span><input id=f role=combobox><button>Clear</button></div>', 'Oslo'],
  ['<div><span>Oslo</span><input id=f role=combobox style="opacity:0;scale:0"></div>', 'Oslo'],
  ['<select hidden><option value=o>Oslo</select><div><div><b>Oslo</b><input id=f role=combobox></div></div>', 'Oslo'],
  ['<div id=f role=combobox><span>Oslo</span></div>', 'Oslo'],
  ['<div role=combobox><span class=placeholder>Choose</span><input id=f role=combobox></div>', ''],
  ['<div><input id=f role=combobox><span>Search the docs</span></div>', ''],
])('the value of the dropdown %s is %j', async (html, value) => {
  await open(html);
  expect(await check(on('valueEquals', '#f', value))).toContain('[PASS]');
  expect(await check(on('valueEquals', '#f', value ? '' : 'Oslo'))).toContain('[FAIL]');
});

test('valueEquals does not read a password', async () => {
  await open('<input type=password value=tide-table>');
  expect(await check(on('valueEquals', 'input', 'other'))).toMatch(/\[FAIL\].*Actual: "••••"/s);
});

test('a URL that did not load does not pass', async () => {
  await open(`<a href="http://127.0.0.1:${await unusedPort()}/done">On</a>`);
  await getAgent().raw('browser_click', { selector: 'On' });
  expect(await check({ type: 'urlContains', expected: '/done' })).toMatch(/\[FAIL\].*did not load/);
});

describe('absence', () => {
  test('covers every frame, and leaves out one that is hidden', async () => {
    await open(`<p class=error hidden></p><iframe srcdoc="<p class=error>Declined</p>"></iframe>
      <iframe style="visibility:hidden" srcdoc="<p id=ok>Paid</p>"></iframe>`);
    expect(await fail('browser_wait', { selector: '.error', gone: true, timeout: 0 })).toContain('still there');
    expect(await call('browser_wait', { selector: '.error' })).toContain('is there');
    expect(await check({ ...on('exists', '#ok'), timeout: 10_000 })).toContain('[PASS]');
    expect(await check(on('isVisible', '#ok'))).toContain('[FAIL]');
    expect(await check(on('textEquals', '#ok', 'Paid'))).toContain('[FAIL]');
    expect(await fail('browser_wait', { text: 'Paid', timeout: 0 })).toContain('[TIMEOUT]');
  });

  test('is not held up by a frame that is lazy, sandboxed or failed to load', async () => {
    const url = site.page('<p>x</p>');
    await open(`<iframe sandbox src="${url}"></iframe><iframe src="http://127.0.0.1:${await unusedPort()}"></iframe>
      <iframe></iframe><div style="height:20000px"></div><iframe loading=lazy src="${url}"></iframe>`);
    expect(await check({ ...on('notExists', '.error'), timeout: 10_000 })).toContain('[PASS]');
  });

  test('is not proved while a frame is loading', async () => {
    const { url, release } = site.held();
    await open('<p>x</p>');
    await getAgent().evaluate(`!document.body.insertAdjacentHTML('beforeend', '<iframe src="${url}"></iframe>')`);
    await expect.poll(() => site.hits(url)).toBe(1);
    expect(await check(on('notExists', '.error'))).toMatch(/\[FAIL\].*is still loading/);
    expect(await fail('browser_wait', { text: 'Declined', gone: true, timeout: 0 })).toContain('is still loading');
    release();
    expect(await check({ ...on('countEquals', '.error', 0), timeout: 10_000 })).toContain('[PASS]');
  });

  test('is not proved while a frame does not answer', async () => {
    const { url, release } = site.held();
    const inner = site.page(`<p class=error>Declined</p><script>onmessage = () => {
      const request = new XMLHttpRequest(); request.open('GET', '${new URL(url).pathname}', false); request.send(); }</script>`);
    await open(`<iframe src="${site.named(inner)}"></iframe>`);
    await check({ ...on('exists', '.error'), timeout: 10_000 });
    await getAgent().evaluate('setTimeout(() => frames[0].postMessage(1, "*"), 1100)');
    await expect.poll(() => site.hits(url), { timeout: 10_000 }).toBe(1);
    expect(await check(on('notExists', '.error'))).toMatch(/\[FAIL\].*did not answer/);
    release();
  });

  test("is not proved of another tab's ref", async () => {
    const selector = refOf(await open(`<a href="${site.page('x')}" target=_blank>On</a>`), 'link', 'On');
    await call('browser_click', { selector });
    const tabId = tabIds(await call('browser_tab_list')).at(-1);
    await call('browser_tab_select', { tabId });
    expect(await fail('test_assert', on('notExists', selector))).toContain('is of the tab');
  });
});
