import { expect, test } from 'vitest';
import { packageFile } from '../../src/package.js';
import { isListening } from '../../src/stack/probes.js';
import type { ServersStatus, StartedServers } from '../../src/stack/servers.js';
import { testDev } from '../support/dev.js';
import { testFolder } from '../support/folders.js';
import type { Input } from '../support/mcp.js';
import { survivors } from '../support/processes.js';

/** The first run installs the Parse packages. */
const START_MS = 900_000;
const MASTER_KEY = 'kept-off-command-lines';

async function stack(...command: string[]) {
  const env = {
    PARSE_SERVER_MASTER_KEY: MASTER_KEY,
    BROWSER_SESSIONS_DIR: testFolder(),
    // The dashboard's page asks for web fonts.
    BROWSER_ALLOW: 'localhost',
    npm_config_update_notifier: 'false',
  };
  const dev = testDev({ command, cwd: packageFile(), env });
  await dev.untilReady(START_MS);
  expect((await dev.ready()).parts.parse?.output).toMatch(/published parse-dashboard 9\.2.*no edit will show/);
  const act = async (action: string, input: Input): Promise<void> => {
    expect(await dev.act(action, input)).not.toHaveProperty('error');
  };
  return { dev, act };
}

test('a class is created, and a row added and deleted, through the dashboard', { timeout: START_MS }, async () => {
  const { dev, act } = await stack('npm', 'run', 'browser-control');
  const { parseServer } = await dev.control<StartedServers>('/servers/status');
  const headers = { 'X-Parse-Application-Id': 'testAppId', 'X-Parse-Master-Key': MASTER_KEY };
  const rest = async (path: string): Promise<Input[]> =>
    ((await (await fetch(parseServer.serverURL + path, { headers })).json()) as { results: Input[] }).results;
  const classes = async (): Promise<unknown[]> => (await rest('/schemas')).map(({ className }) => className);
  const click = (text: string): Promise<void> => act('click', { selector: `text="${text}"` });

  await act('navigate', { url: `${await dev.origin()}/apps/testApp/browser` });
  expect(await classes()).not.toContain('Note');
  await click('Create a class');
  await act('type', { selector: 'input[placeholder^="Give it a good name"]', text: 'Note' });
  await click('Create');
  expect(await classes()).toContain('Note');

  await click('Add Row');
  await click('Add');
  const rows = await rest('/classes/Note');
  expect(rows).toHaveLength(1);
  expect((await dev.act('snapshot', {})).text).toContain(rows[0]?.objectId);

  await act('click', { selector: 'input[type=checkbox] >> nth=1' });
  await click('Edit');
  await click('Delete this row');
  await click('Delete');
  expect(await rest('/classes/Note')).toEqual([]);

  const started = dev.processes();
  expect(started.map(({ command }) => command).join()).toMatch(/^(?!.*kept-off).*mongod.*parse-server/);
  await dev.interrupt();
  await expect.poll(() => survivors(started)).toEqual([]);
  expect(dev.temporaryFiles()).toEqual([]);
});

test('the visible script shows a browser, and its servers stop and start again', { timeout: START_MS }, async () => {
  const { dev } = await stack('xvfb-run', '--auto-servernum', 'npm', 'run', 'browser-control:visible');
  const { sessionId } = await dev.control('/session/start', {});
  const url = `${await dev.origin()}/apps/testApp/browser`;
  expect(await dev.control(`/session/${sessionId}/navigate`, { url })).toMatchObject({ success: true });
  const browser = dev.processes().find(({ command }) => command.includes('--remote-debugging-'));
  expect(browser?.command).not.toContain('--headless');

  const { parseServer } = await dev.control<StartedServers>('/servers/status');
  await dev.control('/servers/stop', {});
  expect((await dev.control<ServersStatus>('/servers/status')).parseServer).toEqual({ running: false });
  expect([await isListening(parseServer.port), (await dev.ready()).ready]).toEqual([false, false]);

  const start = { startServers: true, headless: true, dashboardOptions: { appName: 'Second' } };
  const { dashboardUrl } = await dev.control('/session/start', start);
  expect(await (await fetch(`${dashboardUrl}parse-dashboard-config.json`)).text()).toContain('"Second"');
  expect((await dev.ready()).ready).toBe(true);
});
