import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { captured, refOf, testAgent, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const getAgent = useAgent();
const call = (name: string, input?) => getAgent().call(`browser_${name}`, input);
const open = (html: string) => call('navigate', { url: site.page(html) });
const bar = (...names: string[]) =>
  `<header>${names.map((name) => `<button onclick="said = this.textContent">${name}</button>`).join('')}</header>`;
const NAMES = ['Home', 'Shop', 'Help', 'About'];

test('a repeated bar is one line that opens by ref, works by name and shows what differs', async () => {
  await open(`${bar(...NAMES, 'Cart 1')}<main>One</main>`);
  const reply = await open(`${bar(...NAMES, 'Cart 2')}<main>Two</main><iframe srcdoc="Inner"></iframe>`);
  expect(reply).toMatch(
    /\(4 lines as on the last page.*\)\n {2}- button "Cart 2".*Two\n- iframe.*\n {2}- text: Inner/s,
  );
  expect(reply).not.toContain('Shop');
  expect(await call('snapshot', { selector: captured(reply, /banner \[ref=(e\d+)/) })).toContain('button "Shop"');
  expect(await call('snapshot', { full: true })).toContain('button "Shop"');
  await call('click', { selector: 'Shop' });
  expect(await getAgent().evaluate('said')).toBe('Shop');
});

test('a bar that lost a control is shown whole', async () => {
  await open(bar(...NAMES, 'Admin'));
  expect(await open(bar(...NAMES))).toContain('button "Shop"');
});

test('a bar that a batch left out has not been seen', async () => {
  await open('Blank');
  const actions = ['One', 'Two'].map((text) => ({ action: 'navigate', url: site.page(bar(...NAMES) + text) }));
  expect((await call('batch', { actions })).match(/button "Shop"/g)).toHaveLength(1);
});

test('a long sidebar leaves the budget to the content', async () => {
  const links = Array.from({ length: 200 }, (_, n) => `<a href="/${n}">Chapter ${n}</a>`).join('');
  const reply = await open(
    `<nav style="display:grid; grid-template-columns:repeat(10,1fr)">${links}</nav><main>Body</main>`,
  );
  expect(reply).toContain('text: Body');
  const selector = captured(reply, /\[ref=(e\d+)\]: more lines are folded/);
  expect(await call('snapshot', { selector })).toContain('Chapter 50');
  expect(await call('snapshot', { full: true })).toContain('Chapter 199');
  expect(await call('press_key', { key: 'Shift' })).not.toMatch(/Chapter|Gone|folded/);
});

test('words with a tooltip get no ref, and navigation in main is folded', async () => {
  const tabs = `<main><nav>${bar(...NAMES)}</nav>`.replaceAll('header', 'div');
  expect(await open(`${tabs}<time aria-label="3 May">now</time>`)).toContain('- generic "3 May": now');
  expect(await open(`${tabs}Two`)).toMatch(/- navigation \[ref=e\d+\] \(5 lines/);
});

test('a row that holds one field and nothing else has no line', async () => {
  const reply = await open('<table><tr><td><label for="a">User</label><td><input id="a"></table>');
  expect(reply).toMatch(/^- textbox "User"/m);
  expect(reply).not.toContain('- row');
});

test('controls lists no prose, and a large canvas asks for a screenshot', async () => {
  expect(await open('<h1>Title</h1><p>Prose</p><button>Go</button><canvas></canvas>')).toMatch(/canvas.*screenshot/);
  const reply = await call('snapshot', { controls: true });
  expect(reply).toContain('button "Go"');
  expect(reply).not.toMatch(/Prose|heading/);
});

test.each([
  ['snapshot', {}],
  ['read', {}],
  ['evaluate', { script: 'document.body.innerText' }],
])('%s saves all of a long result', async (name, input) => {
  await open(`${'<p>Some words here</p>'.repeat(1000)}<p>The end</p>`);
  const reply = await call(name, { ...input, save: true });
  expect(reply).not.toContain('Some words');
  expect(readFileSync(captured(reply, /Saved: (.+)/), 'utf8')).toContain('The end');
});

test('a failed wait tells what came instead, and a wrong name the nearest', async () => {
  const view = await open('<button>Save changes</button><button>Cancel</button><p id="note"></p>');
  await getAgent().evaluate('note.textContent = "Card declined"');
  expect(await getAgent().fail('browser_wait', { text: 'Paid', timeout: 50 })).toMatch(/Meanwhile:\n.*Card declined/);
  const error = await getAgent().fail('browser_click', { selector: 'Save change now', timeout: 50 });
  expect(refOf(error, 'button', 'Save changes')).toBe(refOf(view, 'button', 'Save changes'));
  expect(error).not.toContain('Cancel');
});

test('read names a canvas once, and read and query give all that a list box shows', async () => {
  await open(
    '<div id="term"><canvas></canvas><canvas></canvas></div><select multiple><option>Tent<option selected>Stove',
  );
  expect(await call('read', { selector: '#term' })).toBe('(A canvas; only a screenshot shows it.)');
  expect(await call('read', { selector: 'select' })).toBe('Tent, Stove (selected)');
  const agent = await testAgent({ args: ['--tools', 'browser,extras'] });
  await agent.call('browser_navigate', { url: site.page('<select size="3"><option>Tent<option>Stove') });
  expect(await agent.call('browser_query', { selector: 'select' })).toContain('"Tent, Stove"');
});

test('find takes a role only as a whole word', async () => {
  await open('<a href="#a">Home</a><p>Ask Lin.</p>');
  expect(await call('snapshot', { find: 'Lin' })).toMatch(/^(?!.*Home).*Ask Lin/s);
  for (const find of ['link', 'link home']) expect(await call('snapshot', { find })).toContain('link "Home"');
});
