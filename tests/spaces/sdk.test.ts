import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Task } from '../../src/sdk/index.js';
import { makeFolder, removeFolder } from '../support/folders.js';
import { BIN, serverEnv, testAgent } from '../support/mcp.js';
import { startPerson } from '../support/person.js';
import { useSite } from '../support/site.js';
import { PATIENCE, reaches, stopped, useDesk } from './desk.js';

const site = useSite();
const desk = useDesk();
const plain = (): string => site.page('<h1>Plain</h1><button onclick="this.after(\'Pressed\')">Go</button>');
const relayEnv = (): Record<string, string> => ({ TABWRIGHT_PORT: String(desk.port) });

/** Clicks a button whose handler tells the site and then waits for good, and returns once it has been heard. */
async function clickUnderWay(task: Task): Promise<{ outcome: Promise<unknown>; heard: string }> {
  const heard = site.held().url;
  await task.page().goto(site.page(`<button onclick="fetch('${heard}')">Go</button>`));
  const steps = [{ do: 'click', selector: 'button' } as const, { do: 'wait', for: 'text', value: 'Never' } as const];
  const outcome = task
    .page()
    .act(steps)
    .catch((error) => error);
  await vi.waitUntil(() => site.hits(heard), PATIENCE);
  return { outcome, heard };
}

describe('whole tasks', () => {
  test('the example runs to its receipt and exits, once the person gives control back', async () => {
    const example = fileURLToPath(new URL('example.mjs', import.meta.url));
    const urls = [site.page('<h1>One</h1><a href="/">First source</a>'), site.page('<p>Second source</p>')];
    const run = execa(process.execPath, [example, ...urls], { env: serverEnv(relayEnv()), extendEnv: false });
    onTestFinished(() => void run.kill());
    await Promise.race([run, desk.popup.shows('Both sources are ready for review.')]);
    await desk.press(
      { spaceId: await desk.popup.evaluate('document.querySelector("[data-space]").dataset.space') },
      'Give back',
    );
    const { stdout } = await run;
    expect(stdout).toMatch(/First source.*Second source.*state: 'finished'.*retained: \[ 'main', 'reference' \]/s);
  });

  test('the person signs in during a hand-off, and the agent goes on without having seen the password', async () => {
    const form =
      '<form method="post"><input id="password" name="password" type="password"><button>Sign in</button></form>';
    const url = site.route(async (request, response) => {
      const signsIn = (await request.toArray()).join('') === 'password=hunter2-secret';
      if (signsIn) return void response.writeHead(303, { 'set-cookie': 'in=1', location: '/invoices' }).end();
      response.writeHead(200, { 'content-type': 'text/html' });
      response.end(request.headers.cookie?.includes('in=1') ? '<h1>Invoice 42</h1>' : form);
    }, '/invoices');
    const task = await desk.open(url);
    const page = task.page();
    const seen: unknown[] = [await page.snapshot().catch((error) => error)];
    expect(seen).toMatchObject([{ code: 'SENSITIVE_PAGE' }]);
    expect(await task.handOff()).toMatchObject({ state: 'user', pauseReason: 'handoff' });
    const control = task.waitForControl({ interval: 25 });

    await desk.press(task, 'Show');
    await expect
      .poll(() => desk.person.inWorker('chrome.windows.getLastFocused()'), PATIENCE)
      .toMatchObject({ id: task.state.windowId });
    const tab = await desk.person.page('/invoices');
    await tab.type('#password', 'hunter2-secret');
    await expect(page.evaluate('password.value')).rejects.toMatchObject(stopped('user'));
    await expect(page.screenshot()).rejects.toMatchObject(stopped('user'));
    await tab.click('Sign in');
    await vi.waitUntil(() => site.hits(url) === 3, PATIENCE);
    await desk.press(task, 'Give back');
    seen.push(await control, await page.waitForText('Invoice 42'));

    seen.push(await page.snapshot(), await page.network(), await task.events(), await task.finish());
    expect(JSON.stringify(seen)).toContain('Invoice 42');
    expect(JSON.stringify(seen)).not.toContain('hunter2');
  });

  test('a redirect to a sign-in address still gives a task, which can be handed off and go on', async () => {
    const login = site.page(`<a href="${plain()}">Sign in</a>`, '/login');
    const task = await desk.open(site.route((_, response) => response.writeHead(302, { location: login }).end()));
    await expect(task.page().query('a')).rejects.toMatchObject({ code: 'SENSITIVE_PAGE' });
    await task.handOff();
    const tab = await desk.person.page('/login');
    await tab.click('Sign in');
    await tab.shows('Plain');
    await desk.press(task, 'Give back');
    await task.waitForControl({ interval: 25 });
    expect((await task.page().readText()).text).toContain('Plain');
  });

  test('an MCP agent opens a space, acts in it and is told why it was stopped', async () => {
    const agent = await testAgent({ args: ['--tools', 'spaces'], env: relayEnv() });
    const { spaceId } = JSON.parse(await agent.call('spaces', { action: 'open', url: plain() }));
    const click = { action: 'page', spaceId, operation: 'click', params: { target: 'button' } };
    expect(await agent.call('spaces', click)).toContain('Pressed');
    const { content } = await agent.raw('spaces', { action: 'page', spaceId, operation: 'screenshot' });
    expect(content.map(({ type }) => type)).toEqual(['text', 'image']);
    await agent.call('spaces', { action: 'stop', spaceId });
    expect(await agent.fail('spaces', click)).toContain('(reason: stopped) [SPACE_STOPPED]');
  });

  test('the shell lists the profiles, and saves the screenshot of a space that it opened', async () => {
    const cwd = makeFolder();
    const shell = execa({ cwd, env: serverEnv(relayEnv()), extendEnv: false });
    onTestFinished(() => shell(process.execPath, [BIN, 'stop']).then(() => removeFolder(cwd)));
    const call = async (input: object) =>
      JSON.parse((await shell(process.execPath, [BIN, 'call', 'spaces', JSON.stringify(input)])).stdout);
    expect(await call({ action: 'profiles' })).toEqual({ profiles: [{ profileId: desk.profileId }] });
    const { spaceId } = await call({ action: 'open', url: plain() });
    const { path } = await call({ action: 'page', spaceId, operation: 'screenshot' });
    expect(readFileSync(path).toString('hex', 0, 3)).toBe('ffd8ff');
  });
});

describe('pages', () => {
  test('a page handle outlives its document, and a ref does not', async () => {
    const page = (await desk.open(plain())).page();
    const { snapshotId, elements } = await page.snapshot();
    const ref = elements.find(({ role }) => role === 'button')?.ref;
    expect((await page.click({ ref, snapshotId })).text).toContain('Pressed');
    await page.reload();
    await expect(page.click({ ref, snapshotId })).rejects.toMatchObject({ code: 'STALE_SNAPSHOT' });
    expect((await page.click({ find: { role: 'button', name: 'Go' } })).text).toContain('Pressed');
  });

  test('every operation reaches the page that its handle names', async () => {
    const task = await desk.open(plain());
    const api = site.file('pong', { 'content-type': 'text/plain' });
    const next = plain();
    const page = await task.newPage('form', plain());
    await page.goto(site.page(`<input><select><option>a<option>b</select><a href="${next}">Next</a>`));
    await page.fill('input', 'A');
    await page.press('d');
    await page.select('select', 'b');
    expect((await task.page().readText()).text).toContain('Plain');
    expect((await page.evaluate('[...document.querySelectorAll("input,select")].map((e) => e.value)')).value).toEqual([
      'Ad',
      'b',
    ]);
    expect((await page.query('a', { to: '@href' })).rows).toEqual([{ to: next }]);
    expect((await page.fetch(api)).text).toBe('200\n\npong');
    expect((await page.network()).text).toContain(api);
    expect((await page.screenshot()).dataUrl).toMatch(/^data:image\/jpeg;base64,/);
    expect((await page.scroll()).untrusted).toBe(true);
    expect(await page.waitForSelector('a')).toMatchObject({ found: true });
    expect(await page.waitForIdle()).toMatchObject({ idle: true });
    const [url] = await Promise.all([
      page.waitForURL(new RegExp(`${next}$`)),
      page.act([{ do: 'click', selector: 'a' }]),
    ]);
    expect(url).toBe(next);
    expect((await page.close()).pages.map(({ label }) => label)).toEqual(['main']);
  });

  test('bad input is a refusal that opens nothing, and a page that fails to load is closed again', async () => {
    const task = await desk.open(plain());
    const before = await desk.tabIds();
    await expect(desk.open('file:///nowhere')).rejects.toMatchObject(stopped('bad-input'));
    await expect(task.newPage('two words', plain())).rejects.toMatchObject(stopped('bad-input'));
    await expect(task.page('other').snapshot()).rejects.toMatchObject(stopped('unknown-page'));
    const broken = site.route((request) => request.socket.destroy());
    await expect(task.newPage('broken', broken)).rejects.toThrow('ERR_EMPTY_RESPONSE');
    expect(await desk.tabIds()).toEqual(before);
  });

  test('a popup is observed, and is adopted only with confirmation and from inside the window', async () => {
    const task = await desk.open(site.page(`<a target="_blank" href="${plain()}">Open</a>`));
    await task.page().click('a');
    const { tabId = 0, openerTabId } = await task.page().waitForPopup();
    expect(openerTabId).toBe(task.state.pages[0]?.tabId);
    expect(await task.pages()).toHaveLength(1);
    await expect(task.adopt(tabId, 'popup')).rejects.toMatchObject(stopped('needs-confirmation'));
    const [elsewhere = 0] = await desk.tabIds();
    await expect(task.adopt(elsewhere, 'theirs', { userConfirmed: true })).rejects.toMatchObject({
      code: 'SPACE_STOPPED',
    });
    const popup = await task.adopt(tabId, 'popup', { userConfirmed: true });
    expect(await popup.waitForText('Plain')).toMatchObject({ found: true });
    expect((await task.finish({ keep: [] })).receipt).toMatchObject({ retained: ['popup'], closed: ['main'] });
    expect(await desk.tabIds()).toContain(tabId);
  });

  test('a popup outside the window pauses the space', async () => {
    const task = await desk.open(
      site.page(`<button onclick="window.open('${plain()}', '', 'popup,width=300')">Go</button>`),
    );
    // The pause may come before or after the click's reply.
    await Promise.allSettled([task.page().click('button')]);
    expect((await task.page().waitForPopup()).windowId).not.toBe(task.state.windowId);
    expect(await task.status()).toMatchObject({ state: 'user', pauseReason: 'popup-outside' });
  });

  test('finish closes the pages that keep leaves out, and refuses an unknown label', async () => {
    const task = await desk.open(plain());
    await task.newPage('scratch', plain());
    const [main, scratch] = task.state.pages.map(({ tabId }) => tabId);
    await expect(task.finish({ keep: ['typo'] })).rejects.toMatchObject(stopped('unknown-page'));
    expect((await task.finish({ keep: ['main'] })).receipt).toMatchObject({ retained: ['main'], closed: ['scratch'] });
    expect((await desk.tabIds()).filter((id) => id === main || id === scratch)).toEqual([main]);
  });

  test('finish leaves a page that the person moved', async () => {
    const task = await desk.open(plain());
    await task.newPage('moved', plain());
    const tabId = task.state.pages[1]?.tabId;
    await desk.person.inWorker(`chrome.windows.create({ tabId: ${tabId}, focused: false })`);
    await reaches(task, 'user');
    expect((await task.finish({ keep: ['main'] })).receipt).toMatchObject({ retained: ['main', 'moved'], closed: [] });
    expect(await desk.tabIds()).toContain(tabId);
  });
});

describe('control', () => {
  test('a report is a note in the popup and in a bounded log, and notifies nobody by default', async () => {
    const task = await desk.open(plain());
    for (let step = 1; step <= 85; step++) await task.report(`Step ${step}`);
    await desk.popup.shows('Step 85');
    const log = await task.events();
    expect(log).toMatchObject({ state: 'running', notifications: false, truncated: true });
    expect(log.events).toHaveLength(80);
    expect(await task.events(log.sequence - 1)).toMatchObject({ events: [{ type: 'progress' }], truncated: false });
    expect(await desk.person.inWorker('chrome.notifications.getAll()')).toEqual({});
  });

  test('neither waiting nor userConfirmed takes control back', async () => {
    const task = await desk.open(plain());
    await task.report('Look', { needsConfirmation: true });
    await expect(task.resume({ userConfirmed: true })).rejects.toMatchObject(stopped('needs-person'));
    await expect(task.waitForControl({ timeout: 50 })).rejects.toMatchObject({ code: 'TIMEOUT' });
    await expect(task.waitForControl({ signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'ABORTED' });
    expect(await task.status()).toMatchObject({ state: 'user', pauseReason: 'review-requested' });
  });

  test('control given back is no approval of a payment', async () => {
    const task = await desk.open(site.page('<button onclick="did(1)">Pay now</button>'));
    await task.handOff();
    await desk.press(task, 'Give back');
    await task.waitForControl({ interval: 25 });
    expect(await task.page().act([{ do: 'click', selector: 'button' }])).toMatchObject({ completed: false });
    expect((await task.page().evaluate('done')).value).toEqual([]);
  });

  test('taking over ends the running call, which is not sent again', async () => {
    const task = await desk.open(plain());
    const { outcome, heard } = await clickUnderWay(task);
    await desk.press(task, 'Take over');
    expect(await outcome).toMatchObject(stopped('user'));
    await desk.press(task, 'Give back');
    await task.waitForControl({ interval: 25 });
    await task.page().snapshot();
    expect(site.hits(heard)).toBe(1);
  });

  test('stop does not wait for the running call, and is final', async () => {
    const task = await desk.open(plain());
    const { outcome } = await clickUnderWay(task);
    expect((await task.stop()).state).toBe('stopped');
    expect(await outcome).toMatchObject(stopped('stopped'));
    await expect(task.waitForControl()).rejects.toMatchObject(stopped('stopped'));
  });

  test("an agent cannot see, use or claim another's space", async () => {
    const { spaceId } = await desk.open(plain());
    const other = desk.agent();
    expect((await other.listSpaces()).map((space) => space.spaceId)).not.toContain(spaceId);
    await expect(other.space(spaceId)).rejects.toMatchObject(stopped('not-owner'));
    await expect(other.claimSpace(spaceId, { userConfirmed: true })).rejects.toMatchObject({ code: 'SPACE_STOPPED' });
  });

  test('a space outlives its agent, and the one that claims it waits for the person', async () => {
    const [first, second] = [desk.agent(), desk.agent()];
    const { spaceId } = await first.openSpace({ url: plain() });
    first.close();
    const listed = async () => (await second.listSpaces()).find((space) => space.spaceId === spaceId);
    expect(await vi.waitUntil(listed, PATIENCE)).toMatchObject({ state: 'recovered', owned: false });
    await expect(second.claimSpace(spaceId)).rejects.toMatchObject(stopped('needs-confirmation'));
    const task = await second.claimSpace(spaceId, { userConfirmed: true });
    await expect(task.page().snapshot()).rejects.toMatchObject(stopped('recovered'));
    await desk.press(task, 'Give back');
    await task.waitForControl({ interval: 25 });
    expect((await task.page().readText()).text).toContain('Plain');
  });

  test('two profiles need a profileId, and a call to one that has gone goes to no other', async () => {
    const second = await startPerson({ preset: { localPort: desk.port } });
    onTestFinished(() => second.close());
    const agent = desk.agent();
    const isNew = ({ profileId }: { profileId: string }): boolean => profileId !== desk.profileId;
    const profile = await vi.waitUntil(async () => (await agent.profiles()).find(isNew), PATIENCE);
    await expect(agent.openSpace({ url: plain() })).rejects.toMatchObject(stopped('ambiguous-profile'));
    await expect(agent.listSpaces()).rejects.toMatchObject(stopped('ambiguous-profile'));
    const task = await agent.openSpace({ url: plain(), ...profile });
    const { outcome, heard } = await clickUnderWay(task);
    await second.quit();
    expect(await outcome).toMatchObject({ code: expect.stringMatching(/NO_EXTENSION|SPACE_STOPPED/) });
    await expect(task.page().click('button')).rejects.toMatchObject({ code: 'NO_EXTENSION' });
    expect(site.hits(heard)).toBe(1);
  });
});
