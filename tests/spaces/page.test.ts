import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Session } from '../../src/browser/session.js';
import { Runtime } from '../../src/runtime.js';
import { pageOperations, spaceErrorCode } from '../../src/spaces/page/index.js';
import type { PageInputs, PageOperation, PageResults, Step } from '../../src/spaces/page/types.js';
import { makeFolder, removeFolder } from '../support/folders.js';
import { serverEnv } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const cwd = makeFolder();
let runtime: Runtime;
let session: Session;

beforeAll(() => {
  runtime = new Runtime({ env: serverEnv(), cwd });
  session = runtime.openSession();
});
afterAll(async () => {
  await runtime.close();
  await removeFolder(cwd);
});

async function run<Name extends PageOperation>(name: Name, input: PageInputs[Name]): Promise<PageResults[Name]> {
  return (await runtime.runner.run(session, pageOperations[name], input)).data as PageResults[Name];
}
const open = (html: string) => run('goto', { url: site.page(html) });
const codeOf = (work: Promise<unknown>) => work.then(() => 'no error', spaceErrorCode);
const done = async () => (await run('evaluate', { expr: 'done' })).value;
const act = (...steps: Step[]) => run('act', { steps });

test('a snapshot gives rows and data, and a ref in a frame can be clicked', async () => {
  const frame = site.page(`<button onclick="this.textContent = 'Hit'">Inner</button>`);
  const { text, elements, snapshotId } = await open(
    `<p>Hello</p><input type=checkbox checked aria-label=Agree><iframe src="${frame}"></iframe>`,
  );
  expect(text).toMatch(/\[e\d+\] checkbox "Agree" \(checked\)\n\[e\d+@f1\] button "Inner"\nText: "Hello/);
  const clicked = await run('click', { target: { ref: elements[1]?.ref, snapshotId }, expect: { text: 'Hit' } });
  expect(clicked).toMatchObject({ navigated: false, changed: true, expectation: { met: true } });
});

test('wrong targets have the codes of the SDK', async () => {
  const { snapshotId, elements } = await open('<button disabled>Go</button>');
  expect(await codeOf(run('click', { target: { ref: 'e9999', snapshotId } }))).toBe('REF_NOT_FOUND');
  expect(await codeOf(run('click', { target: '#none', timeout: 50 }))).toBe('NO_MATCH');
  expect(await codeOf(run('click', { target: 'button', timeout: 50 }))).toBe('NOT_INTERACTABLE');
  await run('reload', {});
  expect(await codeOf(run('click', { target: { ref: elements[0]?.ref, snapshotId } }))).toBe('STALE_SNAPSHOT');
});

test('a click with no visible effect is sent once, and stops an act', async () => {
  await open('<button onclick="did(1)">Go</button><button onclick="did(2)">Go</button>');
  const result = await act({ do: 'click', find: { role: 'button', name: 'Go', nth: 1 } }, { do: 'key', key: 'Enter' });
  expect(result).toMatchObject({ completed: false, doneCount: 0, stopped: { index: 0, reason: 'no-effect' } });
  expect(await done()).toEqual([2]);
});

test.each([
  ['text', 'note.textContent = "New"'],
  ['a field', 'field.value = "New"'],
  ['the address', 'history.pushState(null, "", "?new")'],
])('a change to %s before a click is not taken for its effect', async (_, expr) => {
  await open('<button>Idle</button><p id=note>Old</p><input id=field>');
  await run('evaluate', { expr });
  expect(await run('click', { target: 'button' })).toMatchObject({ changed: false, navigated: false });
});

test('fill, select and press change fields, and an unmet expectation is told', async () => {
  await open('<input id=a value=x><select><option>One<option value=2>Two</select>');
  await run('fill', { target: '#a', text: 'yz!!', clear: false });
  const pressed = await run('press', { target: '#a', key: 'Backspace', repeat: 2, expect: { value: 'xyz' } });
  expect(pressed.expectation).toEqual({ met: true, unmet: [] });
  const chosen = await run('select', {
    target: 'select',
    value: 'Two',
    expect: { value: '2', appears: '#no' },
    timeout: 100,
  });
  expect(chosen.expectation).toEqual({ met: false, unmet: ['"#no" did not appear'] });
});

test('query extracts fields and never shows a password', async () => {
  await open('<li id=a><a href=/x>One</a><li id=b>Two <input type=password value=hunter22>');
  const { rows } = await run('query', {
    selector: 'li',
    extract: { id: '@id', link: 'a@href', all: '.', secret: 'input@value' },
  });
  expect(rows).toEqual([
    { id: 'a', link: '/x', all: 'One', secret: null },
    { id: 'b', link: null, all: 'Two', secret: '••••' },
  ]);
  expect((await run('query', { selector: 'li', html: true, contains: 'Two' })).text).toContain('••••');
});

test('text, pictures and values come in the shapes of the SDK', async () => {
  await open('<h1>Head</h1><p>Body</p>');
  expect((await run('readText', {})).text).toContain('# Head');
  expect((await run('readText', { format: 'text' })).text).toBe('Head\nBody');
  expect(await run('screenshot', {})).toEqual({
    scale: 0.6,
    dataUrl: expect.stringMatching(/^data:image\/jpeg;base64,\/9j/),
  });
  expect((await run('evaluate', { expr: '"x".repeat(30000)' })).text).toHaveLength(20_000);
});

test('fetch sends cookies, and network gives its body without reloading', async () => {
  site.route((request, response) => response.end(`é ${request.headers.cookie}`), '/api');
  const { meta } = await open('<script>document.cookie = "a=1"</script>');
  expect((await run('network', {})).requests).toEqual([]);
  expect(await run('fetch', { url: '/api' })).toMatchObject({ status: 200, text: '200\n\né a=1' });
  await run('evaluate', { expr: 'fetch("/api").then((response) => response.text())' });
  expect((await run('network', { body: '/api' })).body).toContain('a=1');
  expect(site.hits(meta.url)).toBe(1);
});

test("network lists the current document's requests once each, with their size", async () => {
  const api = site.file('x'.repeat(3000), { 'content-type': 'text/plain' });
  const moved = site.route((_, response) => response.writeHead(302, { location: api }).end());
  await open(`<script>fetch('${moved}').then((response) => response.text())</script>`);
  await expect.poll(async () => (await run('network', {})).text).toMatch(new RegExp(`^200 GET 3\\.\\dKB ${api}$`));
  await open('<p>Next</p>');
  expect((await run('network', {})).requests).toEqual([]);
});

test('waits end when the page is ready, and time out before', async () => {
  const held = site.held();
  await open('<p>Wait</p>');
  await run('evaluate', {
    expr: `void fetch("${held.url}").then(() => { document.body.innerHTML = '<b>Ready</b>'; location.hash = 'z'; })`,
  });
  expect(await codeOf(run('waitForIdle', { timeout: 50 }))).toBe('TIMEOUT');
  expect(await codeOf(run('waitForURL', { url: site.origin, timeout: 50 }))).toBe('TIMEOUT');
  held.release();
  expect(await run('waitForURL', { url: { source: '#z$' } })).toMatch(/#z$/);
  expect(await run('waitForIdle', {})).toMatchObject({ idle: true });
  expect(await run('waitForText', { text: 'Ready' })).toMatchObject({ found: true });
  expect(await run('waitForSelector', { selector: 'b' })).toMatchObject({ found: true });
});

test('scrolling reaches controls past the 300 that a snapshot lists', async () => {
  const first = await open(Array.from({ length: 350 }, (_, index) => `<p><button>B${index}</button>`).join(''));
  expect([first.elements.length, first.meta.truncated]).toEqual([300, true]);
  expect((await run('scroll', {})).elements.at(-1)?.name).toBe('B349');
});

test('an act repeats, branches, reads and asserts', async () => {
  await open('<button onclick="n.textContent++">More</button><p id=n>0</p><input type=checkbox>');
  const result = await act(
    { do: 'repeat', steps: [{ do: 'click', selector: 'button' }], until: { selector: '#n', text: '2' } },
    { do: 'if', cond: { textContains: 'Absent' }, else: [{ do: 'read', selector: '#n' }] },
    { do: 'fill', fields: [{ selector: 'input', checked: true }] },
    { do: 'assert', cond: { selector: 'input', checked: true, not: true } },
  );
  expect(result).toMatchObject({ completed: false, doneCount: 4, stopped: { index: 3, reason: 'assert' } });
  expect(result.steps[2]?.value).toBe('2');
});

test('an act stops before each way to submit, pay or delete, unless allowed', async () => {
  await open(`<form onsubmit="did('sent'); return false"><input><button>Next</button></form>
    <a href="#" onclick="did('paid')"><b>Pay now</b></a><div id=d onclick="did('deleted')">Delete</div>`);
  const ways: Step[] = [
    { do: 'click', selector: 'button' },
    { do: 'click', selector: 'b' },
    { do: 'click', selector: '#d' },
    { do: 'type', selector: 'input', text: 'a', submit: true },
    { do: 'key', selector: 'input', key: 'Enter' },
    { do: 'key', selector: 'button', key: 'Space' },
  ];
  for (const way of ways) expect((await act(way)).stopped?.reason).toBe('sensitive');
  await run('act', { steps: [{ do: 'click', selector: 'button' }], allowSensitive: true });
  expect(await done()).toEqual(['sent']);
});

test('an act keeps its limits', async () => {
  await open('<p>Here</p>');
  const check = { do: 'assert', cond: { urlContains: '/' } } as const;
  await expect(act(...Array.from({ length: 21 }, () => check))).rejects.toThrow('20');
  await expect(act({ do: 'repeat', steps: [{ do: 'click', ref: 'e1' }] })).rejects.toThrow('no refs');
  expect(await act({ do: 'repeat', steps: [check, check, check], max: 25 })).toMatchObject({
    doneCount: 60,
    stopped: { reason: 'limit' },
  });
});

test('a click that opens a dialog succeeds, and the dialog blocks what follows', async () => {
  await open(`<button onclick="confirm('Sure?')">Go</button>`);
  expect((await run('click', { target: 'button' })).dialog).toEqual({ type: 'confirm', message: 'Sure?' });
  expect(await codeOf(run('snapshot', {}))).toBe('DIALOG_BLOCKING');
  await runtime.run(session, 'browser_dialog', { accept: false });
});
