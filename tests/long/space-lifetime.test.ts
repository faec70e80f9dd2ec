import { describe, expect, test, vi } from 'vitest';
import type { Task } from '../../src/sdk/index.js';
import { PATIENCE, reaches, stopped, useDesk } from '../spaces/desk.js';
import { useSite } from '../support/site.js';

const site = useSite();
const desk = useDesk();
const plain = (): string => site.page('<h1>Plain</h1>');

async function goesOnOnceGivenBack(task: Task, text: string): Promise<void> {
  await expect(task.page().snapshot()).rejects.toMatchObject(stopped('recovered'));
  await desk.press(task, 'Give back');
  await task.waitForControl({ interval: 25 });
  expect(await task.resume({ userConfirmed: true })).toMatchObject({ state: 'running', recovered: false });
  expect((await task.page().readText()).text).toContain(text);
}

describe('limits and ends', () => {
  test('work renews the lease, and looking does not', async () => {
    const task = await desk.agent().openSpace({ url: plain(), leaseMs: 1 });
    const { expiresAt, updatedAt } = task.state;
    expect(expiresAt - updatedAt).toBeCloseTo(30_000, -4);
    expect((await task.events()).expiresAt).toBe(expiresAt);
    await task.page().snapshot();
    expect((await task.status()).expiresAt).toBeGreaterThan(expiresAt);
  });

  test('a fifth live space is refused until one has ended', async () => {
    const agent = desk.agent();
    const open = (): Promise<Task> => agent.openSpace({ url: plain() });
    const first = await open();
    for (let count = 1; count < 4; count++) await open();
    await expect(open()).rejects.toMatchObject(stopped('limit'));
    await first.stop();
    expect((await open()).state.state).toBe('running');
  });

  test('a released page stays open and out of reach, and releasing the last one finishes', async () => {
    const task = await desk.open(plain());
    const extra = await task.newPage('extra', plain());
    const tabIds = task.state.pages.map(({ tabId }) => tabId);
    expect(await task.release('extra')).toMatchObject({ state: 'running', pages: [{ label: 'main' }] });
    await expect(extra.snapshot()).rejects.toMatchObject(stopped('unknown-page'));
    expect((await task.release('main')).state).toBe('finished');
    expect(await desk.tabIds()).toEqual(expect.arrayContaining(tabIds));
  });

  test('finish closes nothing under a person who has control, and keeps every page by default', async () => {
    const task = await desk.open(plain());
    await task.handOff();
    await expect(task.finish({ keep: [] })).rejects.toMatchObject(stopped('user'));
    expect((await task.finish()).receipt).toMatchObject({ retained: ['main'], closed: [] });
  });

  test("the popup's Stop task ends one space for good, and closes nothing", async () => {
    const [task, other] = [await desk.open(plain()), await desk.open(plain())];
    await desk.press(task, 'Stop task');
    await reaches(task, 'stopped');
    await expect(task.page().snapshot()).rejects.toMatchObject(stopped('stopped'));
    await expect(task.resume({ userConfirmed: true })).rejects.toMatchObject(stopped('stopped'));
    expect(await desk.tabIds()).toContain(task.state.tabId);
    expect((await other.page().readText()).text).toContain('Plain');
  });

  test('the option or the checkbox turns on notifications, for a review or a finish but not for each report', async () => {
    const shown = async (): Promise<string[]> =>
      Object.keys(await desk.person.inWorker('chrome.notifications.getAll()')).sort();
    const byOption = await desk.agent().openSpace({ url: plain(), notifications: true });
    const byBox = await desk.open(plain());
    await byOption.report('Halfway');
    await desk.press(byBox, 'Notify me');
    await vi.waitUntil(async () => (await byBox.status()).notifications, PATIENCE);
    await byBox.finish();
    await expect.poll(shown, PATIENCE).toEqual([byBox.spaceId]);
    await byOption.report('Look', { needsConfirmation: true });
    await expect.poll(shown, PATIENCE).toEqual([byBox.spaceId, byOption.spaceId].sort());
  });
});

describe('restarts', () => {
  test("the popup's Stop halts every space, and Resume alone sets none running", async () => {
    const task = await desk.open(plain());
    await desk.popup.cdp.send('Page.bringToFront');
    await desk.popup.click('Stop');
    await desk.popup.shows('Resume');
    await expect(task.page().snapshot()).rejects.toMatchObject({ code: 'SPACE_STOPPED' });
    await desk.popup.click('Resume');
    await vi.waitFor(() => reaches(task, 'recovered'), PATIENCE);
    await goesOnOnceGivenBack(task, 'Plain');
  });

  test('an agent that comes back under its session id needs no claim', async () => {
    const [before, after] = [desk.agent('returning'), desk.agent('returning')];
    const { spaceId } = await before.openSpace({ url: plain() });
    before.close();
    await expect
      .poll(async () => (await after.listSpaces()).filter(({ owned }) => owned), PATIENCE)
      .toMatchObject([{ spaceId, state: 'recovered', pauseReason: 'reload' }]);
    await goesOnOnceGivenBack(await after.space(spaceId), 'Plain');
  });

  test.each([
    ['relay', desk.restartRelay],
    ["extension's worker", desk.restartWorker],
  ])('a space and its handles outlive the %s', async (_, restart) => {
    const task = await desk.open(plain());
    await restart();
    expect(await task.status()).toMatchObject({ state: 'recovered', recovered: true, missingPages: [] });
    await goesOnOnceGivenBack(task, 'Plain');
  });

  test("a tab that has the id of a space's page is not taken for it", async () => {
    const task = await desk.open(plain());
    const theirs = await desk.browse(plain());
    // Chrome cannot be made to reuse an id, so the stored page is given the id of the person's tab.
    await desk.person.inWorker(`chrome.storage.local.get('spaces').then(({ spaces }) => {
      spaces.records.find(({ spaceId }) => spaceId === '${task.spaceId}').pages[0].tabId = ${theirs};
      return chrome.storage.local.set({ spaces });
    })`);
    await desk.restartWorker();
    expect(await task.status()).toMatchObject({ pages: [], missingPages: [{ label: 'main' }], windowId: null });
    expect((await task.finish({ keep: [] })).receipt.closed).toEqual([]);
    expect(await desk.tabIds()).toContain(theirs);
  });

  test('after the browser restarts, a new agent claims the space and the person links its page', async () => {
    const old = await desk.open(plain());
    await old.report('Halfway');
    await desk.restartBrowser();
    const agent = desk.agent();
    expect((await agent.listSpaces()).find(({ spaceId }) => spaceId === old.spaceId)).toMatchObject({
      state: 'recovered',
      owned: false,
      progress: 'Halfway',
      missingPages: [{ label: 'main' }],
    });
    const task = await agent.claimSpace(old.spaceId, { userConfirmed: true });
    await expect(old.status()).rejects.toMatchObject(stopped('not-owner'));
    await expect(task.resume({ userConfirmed: true })).rejects.toMatchObject(stopped('missing-pages'));
    const tabId = await desk.browse(site.page('<h1>Linked</h1>'));
    await desk.press(task, 'Link current tab');
    await expect.poll(() => task.status(), PATIENCE).toMatchObject({ pages: [{ label: 'main', tabId }] });
    await goesOnOnceGivenBack(task, 'Linked');
    expect((await task.finish({ keep: [] })).receipt).toMatchObject({ retained: ['main'], closed: [] });
  });
});
