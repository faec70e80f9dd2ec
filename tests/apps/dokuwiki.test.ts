import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { putFile, testFolder } from '../support/folders.js';
import { captured, refsOf, testAgent } from '../support/mcp.js';
import { serveDokuWiki } from './dokuwiki.js';
import { PROOF, prove } from './proof.js';
import { Reader } from './reader.js';

const PASSWORD = 'pw-5b1e90aa';
const TEXT = '====== Trip ======\nPack the **tent**.\n  * maps';

const textArea = (reply: string) => captured(reply, /- textbox \[hint=wikitext\] \[ref=(e\d+)\]/);

async function testWiki() {
  const folder = testFolder();
  const app = await serveDokuWiki(folder, PASSWORD);
  onTestFinished(async () => void (await app.stop()));
  return { app, stored: (path: string) => readFileSync(join(folder, 'data', path), 'utf8') };
}

async function logIn(reader: Reader): Promise<void> {
  await reader.click('link', 'Log In');
  await reader.type('textbox', 'Username', 'ada');
  await reader.type('textbox', 'Password', PASSWORD);
  expect(await reader.click('button', 'Log In')).toContain('Logged in as: Ada');
}

test('DokuWiki: log in, write and revise a page, compare, search and log out', PROOF, async () => {
  const { app, stored } = await testWiki();
  await prove({ ...app, env: { BROWSER_SECRET_PASSWORD: PASSWORD } }, async (agent, view) => {
    const reader = new Reader(agent, view);
    await logIn(reader);

    const blank = await reader.click('link', 'Create this page [e]');
    await reader.call('browser_type', { selector: textArea(blank), value: TEXT });
    expect(await reader.click('button', 'Preview')).toContain('heading "Trip"');
    await reader.click('button', 'Save');
    const written = await reader.click('link', 'Edit this page [e]');
    await reader.call('browser_type', { selector: textArea(written), value: '\n  * stove', append: true });
    await reader.type('textbox', 'Edit summary', 'more gear');
    await reader.click('button', 'Save');

    const history = await reader.click('link', 'Old revisions [o]');
    for (const [, selector] of history.matchAll(/- checkbox \[ref=(e\d+)\]/g))
      await reader.call('browser_click', { selector });
    expect(await reader.click('button', 'Show differences between selected revisions')).toMatch(/\+ \| \* stove/);

    await reader.type('textbox', '[F]', 'stove');
    expect(refsOf(await reader.click('button', 'Search'), 'link', 'start')).toHaveLength(2);
    await reader.sees('1 Hits');
    expect(await reader.click('link', 'Log Out')).toContain('link "Log In"');
  });
  expect(stored('pages/start.txt')).toBe(`${TEXT}\n  * stove`);
});

test('DokuWiki: upload a file', PROOF, async () => {
  const { app, stored } = await testWiki();
  await app.reset?.();
  const agent = await testAgent();
  const reader = new Reader(agent, await agent.call('browser_navigate', { url: app.url }));
  await logIn(reader);
  await reader.click('link', 'Media Manager');
  await reader.click('link', 'Upload');
  const paths = [putFile(agent.cwd, 'route.pdf', 'North, then east.')];
  await reader.call('browser_upload', { selector: reader.ref('button', 'Choose File'), paths });
  expect(await reader.click('button', 'Upload')).toContain('link "route.pdf"');
  expect(stored('media/route.pdf')).toBe('North, then east.');
});
