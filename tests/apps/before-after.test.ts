import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { testJudge } from '../support/before-after.js';
import { testFolder } from '../support/folders.js';
import { seeded } from '../support/properties.js';
import { useSite } from '../support/site.js';
import { serveBooks } from './books-api.js';
import { serveBundled } from './bundled.js';
import { serveDokuWiki } from './dokuwiki.js';
import { serveGitea } from './gitea.js';
import { serveJupyterLab } from './jupyterlab.js';
import { serveNodeRed } from './node-red.js';
import { type App, PROOF } from './proof.js';

const CLICKS = 20;
const PASSWORD = 'tern-4471-harbour';
/** Editors draw carets of their own, which blink by themselves. */
const CARETS = '.cm-cursor, .CodeMirror-cursor, .monaco-editor .cursor, .ace_cursor, .xterm-cursor';
const site = useSite();

/** Clicks what the view offers, at random but in the same way in each run. The judge throws at an untrue reply. */
async function clickAround(url: string): Promise<void> {
  const { agent, act } = await testJudge({ BROWSER_ALLOW: '127.0.0.1' });
  await agent.call('browser_navigate', { url });
  const faults: string[] = [];
  let judged = 0;
  for (const choice of fc.sample(fc.nat(), { ...seeded(CLICKS), unbiased: true })) {
    const view = await agent.call('browser_snapshot');
    const refs = [...view.matchAll(/^(?!.*\[disabled\]).*\[ref=(e\d+)\]/gm)].map(([, ref]) => ref);
    const selector = refs[choice % refs.length];
    // A click scrolls its target into view, which is no effect of the page's.
    await agent.raw('browser_scroll', { selector, timeout: 500 });
    const reply = await act('browser_click', { selector, timeout: 500 }, { busy: CARETS }).then(
      (judgement) => {
        judged++;
        return judgement.reply;
      },
      (error) => {
        // A control may be covered or gone by now, which says nothing of replies.
        if (!/^browser_click .* failed:/.test(error.message)) faults.push(error.message);
        return '';
      },
    );
    if (/^Dialog/m.test(reply)) await agent.call('browser_dialog', { accept: false });
    if (/^Browser prompt/m.test(reply)) await agent.call('browser_press_key', { key: 'Escape' });
    for (const [, tabId] of reply.matchAll(/^Popup: (t\d+)/gm)) await agent.raw('browser_close', { tabId });
    if (!reply || /^Blocked request/m.test(reply)) await agent.call('browser_navigate', { url });
  }
  expect(faults).toEqual([]);
  expect(judged).toBeGreaterThan(CLICKS / 2);
}

test.each([
  'mui.jsx',
  'element-plus.js',
  'shoelace.js',
  'quill.js',
  'prosemirror.js',
  'codemirror.js',
  'codemirror5.js',
  'monaco.js',
  'ace.js',
  'xterm.js',
])('no click in %s that has an effect is answered "No change"', PROOF, async (entry) => {
  const body = '<div id="app"></div><button id="save">Save</button> <output></output>';
  await clickAround(await serveBundled(site, entry, body));
});

test('no click in Swagger UI that has an effect is answered "No change"', PROOF, async () => {
  serveBooks(site, PASSWORD, []);
  await clickAround(await serveBundled(site, 'swagger.js'));
});

async function signedInJupyterLab(folder: string): Promise<App> {
  const app = await serveJupyterLab(folder, PASSWORD);
  return { ...app, url: `${app.url}?token=${PASSWORD}` };
}

test.each<[string, (folder: string) => Promise<App>]>([
  ['Gitea', (folder) => serveGitea(folder, PASSWORD)],
  ['JupyterLab', signedInJupyterLab],
  ['Node-RED', serveNodeRed],
  ['DokuWiki', (folder) => serveDokuWiki(folder, PASSWORD)],
])('no click in %s that has an effect is answered "No change"', PROOF, async (_, serve) => {
  const app = await serve(testFolder());
  onTestFinished(async () => void (await app.stop()));
  await clickAround(app.url);
});
