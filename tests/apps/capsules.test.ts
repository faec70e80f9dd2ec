import { expect, onTestFinished, test } from 'vitest';
import { chatApp } from '../capsule/flows.js';
import { type Act, seenAt, useRoundTrips } from '../capsule/round-trip.js';
import { testFolder } from '../support/folders.js';
import { useSite } from '../support/site.js';
import { serveGitea } from './gitea.js';
import { serveJupyterLab } from './jupyterlab.js';
import { serveNodeRed } from './node-red.js';
import { PROOF } from './proof.js';
import { expectExactReplays } from './replays.js';
import { serveVite } from './vite.js';

const PASSWORD = 'pw-5b1e90aa';
const site = useSite();
const { capture } = useRoundTrips();

const open = (url: string): Act => ({ action: 'browser_navigate', url });
const click = (selector: string): Act => ({ action: 'browser_click', selector });
const type = (selector: string, value: string): Act => ({ action: 'browser_type', selector, value });

/** Captures a flow in which every action works, and whose last step shows `shown`. */
async function captured(acts: Act[], shown: string) {
  const archive = await capture(acts);
  expect(archive.replies.filter((reply) => reply.startsWith('TabwrightError'))).toEqual([]);
  expect(seenAt(archive, -1)).toContain(shown);
  return archive;
}

test('Gitea: a capsule of a sign-in, a file and a comment replays each time', PROOF, async () => {
  const app = await serveGitea(testFolder(), PASSWORD);
  onTestFinished(async () => void (await app.stop()));
  const acts = [
    open(app.url),
    click('Sign In'),
    type('#user_name', 'ada'),
    type('#password', PASSWORD),
    click('role=button[name="Sign In"]'),
    click('role=link[name="config.js"]'),
    open(`${app.url}/issues/1`),
    type('textarea[name=content]', 'Seen on Friday too'),
    click('#comment-button'),
  ];
  const archive = await captured(acts, 'Seen on Friday too');
  await app.stop();
  await expectExactReplays(archive);
});

test('Node-RED: a capsule of a dropped node and a deployment replays each time', PROOF, async () => {
  const app = await serveNodeRed(testFolder());
  onTestFinished(async () => void (await app.stop()));
  const acts = [
    open(app.url),
    { action: 'browser_drag', sourceSelector: '[data-palette-type=inject]', targetSelector: '#red-ui-workspace-chart' },
    { action: 'browser_click', selector: '.red-ui-flow-node', count: 2 },
    type('#node-input-name', 'Tick'),
    click('#node-dialog-ok'),
    click('#red-ui-header-button-deploy'),
  ];
  const archive = await captured(acts, 'Successfully deployed');
  await app.stop();
  await expectExactReplays(archive);
});

test('JupyterLab: a capsule of a notebook that is run replays each time', PROOF, async () => {
  const app = await serveJupyterLab(testFolder(), PASSWORD);
  onTestFinished(async () => void (await app.stop()));
  const wait = (text: string): Act => ({ action: 'browser_wait', text, timeout: 120_000 });
  const acts = [
    open(`${app.url}?token=${PASSWORD}`),
    wait('Notebook'),
    click('.jp-LauncherCard[data-category=Notebook]'),
    wait('Idle'),
    type('.jp-Notebook .cm-content', 'print(6 * 7000)'),
    { action: 'browser_press_key', key: 'Shift+Enter' },
    wait('42000'),
  ];
  const archive = await captured(acts, '42000');
  await app.stop();
  await expectExactReplays(archive);
});

test('Vite and React: a capsule of a dev server replays each time', PROOF, async () => {
  const url = await serveVite(site);
  // The server's first visitor waits while it bundles the dependencies.
  await capture([open(url)]);
  await expectExactReplays(await captured([open(url), { action: 'browser_reload' }], 'Mend the nets'));
});

test('a streaming chat: a capsule replays each time', PROOF, async () => {
  await expectExactReplays(
    await captured([open(chatApp(site)), click('Ask'), click('Follow'), click('Stop')], 'twine'),
  );
});
