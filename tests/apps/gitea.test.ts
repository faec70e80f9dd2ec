import { expect, onTestFinished, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { captured } from '../support/mcp.js';
import { SEEDED_FILE, serveGitea } from './gitea.js';
import { PROOF, proveExports } from './proof.js';
import { Reader } from './reader.js';

const PASSWORD = 'pw-5b1e90aa';
const EDITED = SEEDED_FILE.replace('retries = 2', 'retries = 5');

test('Gitea: edit a file in Monaco, read the diff and label an issue', PROOF, async () => {
  const app = await serveGitea(testFolder(), PASSWORD);
  onTestFinished(async () => void (await app.stop()));
  await proveExports({ ...app, env: { BROWSER_SECRET_PASSWORD: PASSWORD } }, async (agent, opened) => {
    const reader = new Reader(agent, opened);
    await reader.click('link', 'Sign In');
    await reader.type('textbox', 'Username or Email Address', 'ada');
    await reader.type('textbox', 'Password', PASSWORD);
    await reader.click('button', 'Sign In');

    await reader.click('link', 'config.js');
    await reader.click('link', 'Edit File');
    await reader.until('textbox "Editor content"');
    await reader.type('textbox', 'Editor content', EDITED);
    await reader.click('button', 'Commit Changes');
    await reader.until('link "Update config.js"');
    const diff = await reader.click('link', 'Update config.js');
    expect(diff).toMatch(/- \| export const retries = 2;\n.*\+ \| export const retries = 5;/);
    expect(atob((await app.api('/repos/ada/shop/contents/config.js')).content)).toBe(EDITED);

    // The bar is folded by now, and its links go by their names.
    await reader.call('browser_click', { selector: 'Issues 1' });
    const issue = await reader.click('link', 'Checkout times out');
    await reader.call('browser_click', { selector: captured(issue, /\[ref=(e\d+)\]: Labels/) });
    await reader.click('link', 'bug');
    // The choice is saved when the list closes.
    await reader.click('textbox', 'Leave a comment');
    await reader.until('added the');
    await reader.sees('added the');
    expect(await app.api('/repos/ada/shop/issues/1/labels')).toMatchObject([{ name: 'bug' }]);
  });
});
