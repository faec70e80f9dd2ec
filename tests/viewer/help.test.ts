import { chmodSync, readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { putFile, testFolder } from '../support/folders.js';
import { captured, testAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { clickAt, press, ROWS, shows, takeControl, useViewer } from './support.js';

const site = useSite();
const view = useViewer();

/** A machine on which no browser can be opened for the person. */
function withoutOpener() {
  const folder = testFolder();
  for (const name of ['xdg-open', 'open']) chmodSync(putFile(folder, name, '#!/bin/sh\nexit 3\n'), 0o755);
  return { PATH: folder + delimiter + process.env.PATH };
}

test('a person finishes a sign-in with a popup, a code, a date and a file, and the agent goes on in its tab', async () => {
  let posted = '';
  const welcome = site.route(async (request, response) => {
    posted = await text(request);
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end('<title>Welcome</title><button>Open the ledger</button>');
  });
  const provider = site.page(`${ROWS}<title>Provider</title>
    <form onsubmit="opener.postMessage(code.value, '*'); window.close()">
    <input id="code" autocomplete="one-time-code" aria-label="Code"></form>`);
  const url = site.page(`${ROWS}<title>Sign in</title>
    <form method="post" enctype="multipart/form-data" action="${welcome}">
    <button type="button" onclick="window.open('${site.named(provider)}', '', 'width=500,height=400')">Provider</button>
    <input type="date" name="born"><input type="file" name="proof" onchange="document.title = files[0].name">
    <button>Finish</button><input type="hidden" name="code"></form>
    <script>onmessage = ({ data }) => { document.forms[0].code.value = data; document.title = 'Verified' }</script>`);
  const agent = await testAgent({ args: ['--tools', 'browser,testing'], env: withoutOpener() });
  await agent.call('session_start');
  await agent.call('browser_navigate', { url });
  await agent.call('browser_tab_new', { url: site.page('<title>Notes</title>') });
  await agent.call('browser_tab_select', { tabId: 't1' });

  const message = 'Sign in, <b>please</b>';
  const address = captured(await agent.call('browser_ask_person', { message }), /then call again to wait: (\S+)/);
  const { page, errors } = await view(address);
  await shows(page, `The agent says: ${message}`);
  const actions = [
    { action: 'browser_ask_person', message },
    { action: 'browser_click', selector: 'Open the ledger' },
  ];
  const helped = agent.call('browser_batch', { actions });
  await shows(page, 'Still running');
  await takeControl(page);
  const front = (title: string) => page.getByRole('img', { name: `Live picture of ${title}` }).waitFor();

  await clickAt(page, 100, 20);
  await front('Provider');
  await clickAt(page, 100, 20);
  await page.keyboard.type('493817\n');
  await front('Verified');
  await clickAt(page, 188, 60);
  await page.keyboard.type('03152027\n');
  const choosing = page.waitForEvent('filechooser');
  await clickAt(page, 30, 90);
  await (await choosing).setFiles(putFile(testFolder(), 'my proof.txt', `${'x'.repeat(700_000)} it is me`));
  await front('my proof.txt');
  await clickAt(page, 100, 140);
  await front('Welcome');
  await press(page, 'Give back');

  const reply = await helped;
  expect(reply).toMatch(/Title: Welcome.*Clicked button "Open the ledger".*The current tab is t1/s);
  expect(reply).not.toContain('493817');
  expect(posted.replace('x'.repeat(700_000), '…')).toMatch(
    /2027-03-15.*"my proof.txt".*text\/plain\s+… it is me.*493817/s,
  );
  expect(site.hits(welcome)).toBe(1);
  expect(errors).toEqual([]);
  const exported = captured(await agent.call('session_end', { export: 'playwright' }), /Exported: (.+\.js)$/m);
  expect(readFileSync(exported, 'utf8')).toContain('await page.pause();');
});
