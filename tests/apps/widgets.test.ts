/** Views of widget libraries and of whole apps. Chrome's accessibility tree judges each of them as well. */
import { expect, onTestFinished, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { useSite } from '../support/site.js';
import { serveBundled } from './bundled.js';
import { serveGitea } from './gitea.js';
import { judgedAgent } from './judged-agent.js';
import { serveJupyterLab } from './jupyterlab.js';
import { serveNodeRed } from './node-red.js';
import { PROOF } from './proof.js';
import { Reader } from './reader.js';

const site = useSite();

async function open(url: string): Promise<[Reader, string]> {
  const agent = await judgedAgent();
  const view = await agent.call('browser_navigate', { url });
  return [new Reader(agent, view), view];
}

test('Swiper and Embla give the slides that show, and no others', async () => {
  const [user, view] = await open(await serveBundled(site, 'carousels.js'));
  const offers = (reply: string) => reply.match(/\w+(?= offer)/g);
  expect(offers(view)).toEqual(['Lamp', 'Oak', 'Tent']);
  expect(offers(await user.click('button', 'Next slide'))).toEqual(['Kettle']);
  expect(offers(await user.click('button', 'Next flip'))).toEqual(['Elm']);
  expect(offers(await user.click('button', 'More gear'))).toEqual(['Stove']);
  expect(offers(await user.call('browser_read'))).toEqual(['Kettle', 'Elm', 'Stove']);
});

test('Bootstrap', async () => {
  const [user, view] = await open(await serveBundled(site, 'bootstrap.js'));
  expect(view).toMatch(/"Berths" \[current\].*Error.*Your card was declined.*"2" \[highlighted\]/s);
  expect(view).not.toMatch(/Skip to|No wake|Force four|channel 9|berth 4/);
  expect(await user.click('button', 'Account')).toContain('Sign out');
  expect(await user.click('button', 'Rules')).toContain('No wake');
  expect(await user.click('radio', 'Week')).toContain('"Week" [checked]');
  expect(await user.click('tab', 'Wind')).toContain('Force four');
  expect(await user.click('button', 'Help')).toContain('channel 9');
  await user.click('button', 'Close help');
  expect(await user.click('button', 'Book')).toContain('Book berth 4?');
});

test('jQuery UI', async () => {
  const [user, view] = await open(await serveBundled(site, 'jquery-ui.js'));
  expect(view).not.toMatch(/Force four|No wake|on arrival/);
  expect(await user.click('tab', 'Wind')).toContain('Force four');
  expect(await user.click('tab', 'Rules')).toContain('No wake');
  expect(await user.click('checkbox', 'Shore power')).toContain('[checked]');
  expect(await user.call('browser_click', { selector: '#size-button' })).toContain('option "Large"');
  await user.click('option', 'Large');
  expect(await user.click('textbox', 'Arrival')).toContain('link "4" [current]');
  await user.click('link', '12');
  expect(await user.click('button', 'Book')).toContain('It is paid on arrival.');
});

test('Gitea', PROOF, async () => {
  const gitea = await serveGitea(testFolder(), 'walrus-9047-tusk');
  onTestFinished(() => gitea.stop());
  const [user] = await open(gitea.url);
  for (const path of ['issues', 'issues/1', 'src/branch/main/config.js'])
    await user.call('browser_navigate', { url: `${gitea.url}/${path}` });
  const [{ html_url: commit }] = await (
    await fetch(`${gitea.url.replace('/ada/', '/api/v1/repos/ada/')}/commits`)
  ).json();
  const diff = await user.call('browser_navigate', { url: new URL(new URL(commit).pathname, gitea.url).href });
  expect(diff).toMatch(/\+ \| export const port/);
});

test('JupyterLab', PROOF, async () => {
  const lab = await serveJupyterLab(testFolder(), 'walrus9047');
  onTestFinished(() => lab.stop());
  const [user] = await open(`${lab.url}?token=walrus9047`);
  await user.call('browser_wait', { text: 'Launcher', timeout: 60_000 });
  expect(await user.call('browser_click', { selector: 'role=menuitem[name="File"]' })).toContain('New Launcher');
});

test('Node-RED', PROOF, async () => {
  const red = await serveNodeRed(testFolder());
  onTestFinished(() => red.stop());
  const [user] = await open(red.url);
  await user.call('browser_wait', { text: 'inject', timeout: 60_000 });
  expect(await user.call('browser_click', { selector: '#red-ui-header-button-sidemenu' })).toContain('Import');
});
