import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { putFile, testFolder } from '../support/folders.js';
import { crash } from '../support/processes.js';
import { type Served, startServe } from '../support/serve.js';
import { useSite } from '../support/site.js';
import { clickAt, expectAccessible, press, ROWS, shows, takeControl, useViewer } from '../viewer/support.js';

const site = useSite();
const view = useViewer();
const PATIENCE = { timeout: 15_000 };
let server: Served;
let count = 0;

beforeAll(async () => {
  server = await startServe();
});
afterAll(() => server?.stop());

async function watch(html: string) {
  const id = `s${++count}`;
  const act = async (name: string, input = {}) => (await server.act(id, `browser_${name}`, input)).body;
  await act('navigate', { url: site.page(ROWS + html) });
  const address = `${server.url}/#/sessions/${id}`;
  const { page, errors } = await view(address, { permissions: ['clipboard-read', 'clipboard-write'] });
  const evaluate = async (script: string) => JSON.stringify((await act('evaluate', { script })).data);
  return { id, act, evaluate, page, errors, address };
}

const front = (page: Page, title: string) => page.getByRole('img', { name: `Live picture of ${title}` }).waitFor();

async function giveBack(page: Page) {
  await press(page, 'Give back');
  await shows(page, 'Agent has control');
}

test('dates, times and colours are chosen or typed, and giving back closes what is open', async () => {
  const { act, evaluate, page, errors } = await watch(`<form onsubmit="did('submit'); return false"
    onkeydown="event.key === 'Escape' && did('escape')" onchange="document.title = event.target.value">
    <input type="date" id="day" value="2020-01-02"><input type="time" id="hour"><input type="color" id="tint">
    <button type="button" onclick="away.showPicker()">Month</button><select id="size"><option>S<option>L</select>
    <input id="note" aria-label="Note"><input type="month" id="away" style="opacity: 0"><button>Go</button></form>`);
  const choose = async (name: string, value: string) => {
    await page.getByRole('dialog', { name }).getByLabel('Value').fill(value);
    await press(page, 'OK');
    await front(page, value);
  };
  await takeControl(page);
  await clickAt(page, 188, 20);
  await page.getByRole('dialog', { name: 'Choose a date' }).waitFor();
  expect(await page.getByLabel('Value').inputValue()).toBe('2020-01-02');
  await expectAccessible(page);
  await page.keyboard.type('03152027\n');
  await front(page, '2027-03-15');
  await clickAt(page, 188, 60);
  await choose('Choose a time', '13:45');
  await clickAt(page, 100, 100);
  await choose('Choose a colour', '#12ab34');
  await clickAt(page, 100, 140);
  await choose('Choose a month', '2031-07');
  await clickAt(page, 188, 20);
  await page.getByRole('dialog').waitFor();
  await giveBack(page);
  expect((await act('type', { selector: 'Note', value: 'one' })).text).toContain('one');

  await takeControl(page);
  await clickAt(page, 100, 180);
  await page.getByRole('group', { name: 'Options' }).waitFor();
  await giveBack(page);
  expect(await evaluate(`[day.value, note.value, size.matches(':open'), done.length].join()`)).toContain(
    '2027-03-15,one,false,0',
  );
  expect(errors).toEqual([]);
});

test("a page's own file picker is answered, and a chooser or dialog that is left open is cancelled", async () => {
  const { evaluate, page } = await watch(`
    <button onclick="showOpenFilePicker().then(async ([each]) => document.title = await (await each.getFile()).text())">A</button>
    <input type="file" accept=".pdf" oncancel="did('cancel')"><button onclick="did(prompt('Name?', 'none'))">B</button>`);
  await takeControl(page);
  await clickAt(page, 100, 20);
  await page.getByLabel('Files').setInputFiles(putFile(testFolder(), 'a.txt', 'Tide table'));
  await front(page, 'Tide table');
  await clickAt(page, 100, 100);
  await page.locator('[aria-label=Answer]:focus').waitFor();
  await page.keyboard.type('Ada\n');
  await clickAt(page, 30, 50);
  expect(await page.getByLabel('Files').getAttribute('accept')).toBe('.pdf');
  await giveBack(page);
  await takeControl(page);
  await clickAt(page, 100, 100);
  await shows(page, 'Name?');
  await giveBack(page);
  expect(await evaluate('done.map(String).join()')).toContain('Ada,cancel,null');
});

test('the address bar opens, goes back and reloads, asks before a form is sent again, and takes a password', async () => {
  const paid = site.page('<title>Paid</title>');
  const { act, page } = await watch(
    `<title>Till</title><form method="post" action="${paid}"><button>Pay</button></form>`,
  );
  const locked = site.route(({ headers }, response) => {
    if (headers.authorization === `Basic ${btoa('ada:tide-77')}`)
      response.setHeader('content-type', 'text/html').end('<title>Inside</title>tide-77');
    else response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end('No');
  });
  const open = async (url: string) => {
    await page.getByLabel('Address').fill(url);
    await page.keyboard.press('Enter');
  };
  await takeControl(page);
  await clickAt(page, 100, 20);
  await front(page, 'Paid');
  await press(page, 'Reload');
  await page.getByRole('dialog', { name: 'Send the form again?' }).waitFor();
  expect(site.hits(paid)).toBe(1);
  await press(page, 'OK');
  await expect.poll(() => site.hits(paid), PATIENCE).toBe(2);
  await press(page, 'Back');
  await front(page, 'Till');
  await open(server.url);
  await shows(page, "Tabwright's own control routes");

  await open(locked.replace('http://', ''));
  for (const password of ['a-guess', 'tide-77']) {
    await page.getByLabel('User name').fill('ada');
    await page.getByLabel('Password', { exact: true }).fill(password);
    await page.keyboard.press('Enter');
    if (password === 'a-guess') await shows(page, 'password was refused');
  }
  await front(page, 'Inside');
  await giveBack(page);
  const { text } = await act('reload');
  expect(text).toContain('Inside');
  expect(text).not.toContain('tide-77');
});

test("what is copied in the page reaches the person's clipboard", async () => {
  const { page } = await watch(`<input value="invite-7341">
    <button onclick="navigator.clipboard.writeText('by a button')">Copy</button>`);
  const clipboard = () => page.evaluate('navigator.clipboard.readText()');
  await takeControl(page);
  await clickAt(page, 150, 20);
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.press('ControlOrMeta+c');
  await expect.poll(clipboard, PATIENCE).toBe('invite-7341');
  await clickAt(page, 100, 60);
  await expect.poll(clipboard, PATIENCE).toBe('by a button');
});

test("the agent's popup and its dialog come to the front, and both return to its opener", async () => {
  const popup = site.page(
    `${ROWS}<title>Consent</title><button onclick="confirm('Allow?') && window.close()">Go</button>`,
  );
  const { act, page } = await watch(`<title>Opener</title><button onclick="window.open('${popup}')">Open</button>`);
  await act('tab_new', { url: site.page('<title>Last</title>') });
  await act('tab_select', { tabId: 't1' });
  await act('click', { selector: 'Open' });
  await takeControl(page);
  await front(page, 'Consent');
  await clickAt(page, 100, 20);
  await shows(page, 'Allow?');
  await press(page, 'OK');
  await front(page, 'Opener');
  await giveBack(page);

  await act('click', { selector: 'Open' });
  await act('tab_select', { tabId: 't4' });
  expect((await act('close')).text).toContain('The current tab is t1');
});

test('a double click changes control once, and a viewer that has lost it says so', async () => {
  const { id, act, page } = await watch('<title>Desk</title>');
  const route = `${server.url}/v1/sessions/${id}/control`;
  await page.getByRole('button', { name: 'Take control' }).dblclick({ delay: 150 });
  await shows(page, 'You have control');
  await page.getByRole('button', { name: 'Give back' }).dblclick({ delay: 150 });
  await shows(page, 'Agent has control');
  expect((await act('snapshot')).text).toContain('Desk');

  const granted = page.waitForResponse(route);
  await takeControl(page);
  const body = await (await granted).text();
  // Control passes on while this viewer hears nothing, as in a hidden tab.
  await page.route('**/v1/sessions', (request) => request.abort());
  await shows(page, 'Reconnecting');
  const { token } = JSON.parse(body);
  await fetch(route, {
    method: 'DELETE',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ token }),
  });
  await fetch(route, { method: 'POST' });
  await page.unrouteAll();
  await shows(page, 'Someone else has control');
});

test('the timeline has refused and running calls, changes of control and a crash', async () => {
  const { act, page } = await watch('<title>Desk</title>');
  const entry = (text: string | RegExp) => page.getByRole('listitem').filter({ hasText: text }).first().waitFor();
  await act('click', { colour: 'red' });
  await entry(/browser_click was refused.*colour is not known/);
  const waiting = act('click', { selector: '#never' });
  await entry(/browser_click.*#never.*Still running/);
  await takeControl(page);
  await waiting;
  await act('snapshot');
  await entry('A person took control');
  await entry(/browser_snapshot was refused.*PERSON_IN_CONTROL/s);
  await giveBack(page);
  await entry('Control was given back');
  await expectAccessible(page);
  await crash(server.pid, 'renderer');
  await entry('Tab t1 crashed');
  await crash(server.pid, 'browser');
  await entry('The browser crashed');
});

test('a hung server is announced, and its cards look stale', async () => {
  const { page } = await watch('<title>Desk</title>');
  await page.getByRole('link', { name: 'Sessions' }).click();
  await page.locator('.session-cards').waitFor();
  onTestFinished(() => void process.kill(server.pid, 'SIGCONT'));
  process.kill(server.pid, 'SIGSTOP');
  await shows(page, 'The server is not answering');
  expect(await page.getByText('Agent has control').count()).toBe(0);
  expect(
    await page
      .locator('.preview')
      .last()
      .evaluate((each) => getComputedStyle(each).filter),
  ).toBe('grayscale(1)');
  process.kill(server.pid, 'SIGCONT');
  await shows(page, 'Agent has control');
});

test('a request for help ends when the time is up, but never takes control from a person', async () => {
  const { act, page } = await watch('<title>Desk</title>');
  const ask = (timeout: number) => act('ask_person', { message: 'Enter the code', timeout });
  expect(await ask(50)).toMatchObject({ passed: false, data: { outcome: 'time-up' } });
  expect((await act('snapshot')).text).toContain('Desk');
  const declined = ask(30_000);
  await shows(page, 'The agent says: Enter the code');
  await expectAccessible(page);
  await giveBack(page);
  expect(await declined).toMatchObject({ passed: true });

  await takeControl(page);
  expect((await ask(50)).text).toContain('the person still has control');
  expect((await act('snapshot')).error.code).toBe('PERSON_IN_CONTROL');
  await giveBack(page);
  expect((await ask(30_000)).text).toMatch(/Title: Desk.*gave control back/s);

  const actions = ['First this', 'Then that'].map((message) => ({
    action: 'browser_ask_person',
    message,
    timeout: 30_000,
  }));
  const both = act('batch', { actions });
  for (const { message } of actions) {
    await shows(page, `The agent says: ${message}`);
    await press(page, 'Give back');
  }
  expect((await both).data.results).toMatchObject([{ outcome: 'given-back' }, { outcome: 'given-back' }]);
});
