import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { makeFolder, putFile, testFolder } from '../support/folders.js';
import { captured, testAgent } from '../support/mcp.js';
import { type Person, startPerson } from '../support/person.js';
import { useSite } from '../support/site.js';

const site = useSite();
const folder = makeFolder();
const profile = join(folder, 'profile');
const theirDownloads = join(folder, 'Downloads');
let person: Person;

beforeAll(async () => {
  putFile(profile, 'Default/Preferences', JSON.stringify({ download: { default_directory: theirDownloads } }));
  person = await startPerson({ folder, preset: { relayUrl: site.origin }, args: ['--remote-debugging-port=0'] });
});
afterAll(() => person.close());

const titles = async () => (await person.root.send('Target.getTargets', {})).targetInfos.map(({ title }) => title);
const download = (name: string) =>
  `<a href="${site.file(`Contents of ${name}`, { 'content-disposition': `attachment; filename=${name}` })}">Save</a>`;

test("the agent uses, closes and hears of only its own tabs, and the person's that it names", async () => {
  const diary = await person.open(site.page(`<title>Diary</title><h1>Dear diary</h1>${download('private.txt')}`));
  await diary.shows('Dear diary');
  const agent = await testAgent({ args: ['--cdp', profile] });
  expect(await agent.fail('browser_snapshot')).toContain('NO_TAB');
  await agent.call('browser_navigate', { url: site.page(download('report.txt')) });

  await diary.click('Save');
  await diary.evaluate(`console.error('private words'); void open('${site.page('<title>Their popup</title>')}')`);
  await person.open(site.page('<title>Later</title>'));
  await vi.waitUntil(() => existsSync(join(theirDownloads, 'private.txt')), 15_000);
  const reply = await agent.call('browser_click', { selector: 'Save' });
  expect(reply).not.toMatch(/private|Popup/);
  const saved = captured(reply, /Downloaded: (.*)/);
  expect(readFileSync(saved, 'utf8')).toBe('Contents of report.txt');
  expect(saved).toContain(agent.cwd);
  expect(readdirSync(join(saved, '..'))).toEqual(['report.txt']);

  await diary.evaluate(`localStorage.draft = 'Chapter one'`);
  expect(await agent.fail('browser_state', { clear: true })).toContain('BLOCKED');
  expect(await diary.evaluate('localStorage.draft')).toBe('Chapter one');

  await agent.call('browser_close');
  expect(await agent.fail('browser_close')).toContain('NO_TAB');
  const list = await agent.call('browser_tab_list');
  const idOf = (title: string) => captured(list, new RegExp(`(t\\d+) \\S+ "${title}" \\(the person's\\)`));
  expect(await agent.call('browser_tab_select', { tabId: idOf('Diary') })).toContain('Dear diary');
  await agent.call('browser_close', { tabId: idOf('Later') });
  await agent.close();
  await expect.poll(titles).not.toContain('Later');
  expect(await titles()).toContain('Diary');
});

test('--cdp auto finds a browser by its usual profile folder, past one that has ended', async () => {
  const home = testFolder();
  const config = join(home, process.platform === 'darwin' ? 'Library/Application Support' : '.config');
  const env = { HOME: home, XDG_CONFIG_HOME: undefined };
  const agent = await testAgent({ args: ['--cdp', 'auto'], env });
  const url = site.page('<h1>Found</h1>');
  expect(await agent.fail('browser_navigate', { url })).toMatch(/chrome:\/\/inspect.*--user-data-dir/);
  const [stale, live] = process.platform === 'darwin' ? ['Google/Chrome', 'Chromium'] : ['google-chrome', 'chromium'];
  const endpoint = readFileSync(join(profile, 'DevToolsActivePort'), 'utf8');
  putFile(config, `${stale}/DevToolsActivePort`, endpoint.replace(/[^/]+$/, 'ended'));
  putFile(config, `${live}/DevToolsActivePort`, endpoint);
  expect(await agent.call('browser_navigate', { url })).toContain('Found');
});
