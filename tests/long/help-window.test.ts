import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Runtime } from '../../src/runtime.js';
import { putFile, testFolder } from '../support/folders.js';
import { serverEnv, testAgent } from '../support/mcp.js';
import { unusedPort } from '../support/own-chrome.js';
import { startPerson } from '../support/person.js';
import { useSite } from '../support/site.js';
import { press, shows, useViewer } from '../viewer/support.js';

const site = useSite();
const view = useViewer();
const PATIENCE = { timeout: 15_000, interval: 50 };
const message = 'Sign in </script><b>please</b>';

test("in a person's own Chrome, the extension shows the request, even on a page that is closed to the agent", async () => {
  const port = await unusedPort();
  const agent = await testAgent({ args: ['--extension'], env: { TABWRIGHT_PORT: String(port) } });
  const person = await startPerson({ preset: { localPort: port } });
  onTestFinished(() => person.close());
  const home = site.page('<title>Home</title>');
  await agent.raw('browser_navigate', {
    url: site.page(`<input type="password"><a href="${home}">Enter</a>`, '/login'),
  });
  const helpWindows = async () =>
    (await person.root.send('Target.getTargets', {})).targetInfos.filter(({ url }) => url.includes('?help='));

  const helped = agent.call('browser_ask_person', { message });
  const request = await person.page('?help=');
  await request.shows(message);
  const tab = await person.page('/login');
  await tab.click('Enter');
  await vi.waitUntil(async () => (await tab.evaluate('document.title').catch(() => '')) === 'Home', PATIENCE);
  // The window closes under the click, which is then never answered.
  request.click('Give back').catch(() => undefined);
  expect(await helped).toMatch(/Title: Home.*gave control back/s);

  expect(await agent.call('browser_ask_person', { message, timeout: 1000 })).toContain('Nobody gave control back');
  await expect.poll(helpWindows, PATIENCE).toEqual([]);
});

test.runIf(process.platform === 'linux')('a headed browser shows the request in a window of its own', async () => {
  const display = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], { stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => void display.kill());
  vi.stubEnv('DISPLAY', `:${String((await once(display.stdout, 'data'))[0]).trim()}`);
  const runtime = new Runtime({ env: serverEnv(), cwd: testFolder() });
  onTestFinished(() => runtime.close());
  const session = runtime.openSession({ headless: false });
  await runtime.run(session, 'browser_navigate', { url: site.page('<title>Desk</title>') });

  const helped = runtime.run(session, 'browser_ask_person', { message });
  const { root } = session.tabs[0].cdp.connection;
  const { targetId, url } = await vi.waitUntil(async () => {
    const { targetInfos } = await root.send('Target.getTargets', {});
    return targetInfos.find(({ title }) => title === 'The agent asks for help');
  }, PATIENCE);
  expect(decodeURIComponent(url)).toContain('Sign in \\u003c/script>');
  await expect(runtime.run(session, 'browser_snapshot')).rejects.toMatchObject({ code: 'PERSON_IN_CONTROL' });
  await root.send('Target.closeTarget', { targetId });
  expect((await helped).text).toMatch(/Title: Desk.*The current tab is t1/s);
  expect(session.tabs).toHaveLength(1);
});

test("with no window and no viewer, one is started and opened in the person's browser, out of the agent's reach", async () => {
  const folder = testFolder();
  const opened = join(folder, 'opened');
  for (const name of ['xdg-open', 'open'])
    chmodSync(putFile(folder, name, `#!/bin/sh\necho "$1" > '${opened}'\n`), 0o755);
  const agent = await testAgent({ env: { PATH: folder + delimiter + process.env.PATH } });
  await agent.call('browser_navigate', { url: site.page('<title>Desk</title>') });
  const helped = agent.call('browser_ask_person', { message });
  const url = await vi.waitFor(() => new URL(readFileSync(opened, 'utf8')), PATIENCE);
  const { page } = await view(url.href);
  await shows(page, message);
  await press(page, 'Give back');
  expect(await helped).toContain('Title: Desk');
  expect(
    await agent.evaluate(`fetch('${url.origin}', { mode: 'no-cors' }).then(() => 'reached', () => 'refused')`),
  ).toBe('refused');
});
