import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startViewer } from '../../src/http/viewer/start.js';
import { Runtime } from '../../src/runtime.js';
import { type Served, startServe } from '../support/serve.js';
import { useViewer } from '../viewer/support.js';

const view = useViewer();
let server: Served;

beforeAll(async () => {
  server = await startServe();
});
afterAll(() => server?.stop());

test('a list of saved work takes the focus, and is read again on coming back to the window', async () => {
  const { page } = await view(server.url);
  await page.getByRole('link', { name: 'Saved work' }).press('Enter');
  await page.getByText('session_start').waitFor();
  expect(await page.evaluate('document.activeElement.tagName')).toBe('MAIN');
  await server.act('later', 'session_start', { name: 'Made meanwhile' });
  await server.act('later', 'session_end');
  await page.evaluate(`dispatchEvent(new Event('focus'))`);
  await page.getByRole('link', { name: /Made meanwhile/ }).waitFor();
});

test('the theme follows the system until one is chosen, which outlasts a reload', async () => {
  const { page } = await view(`${server.url}/#/saved`, { colorScheme: 'light' });
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.getByRole('button', { name: 'Light theme' }).click();
  await page.reload();
  await page.getByRole('button', { name: 'Dark theme' }).waitFor();
  expect(await page.evaluate('getComputedStyle(document.documentElement).colorScheme')).toBe('light');
});

test('a server that runs no actions does not advise sending it one', async () => {
  const runtime = new Runtime();
  const viewer = await startViewer({ runtime });
  onTestFinished(() => viewer.close().finally(() => runtime.close()));
  const { page } = await view(viewer.url);
  await page.getByText('tabwright mcp --viewer').waitFor();
  expect(await page.innerText('main')).not.toContain('curl');
});
