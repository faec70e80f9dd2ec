import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { captured } from '../support/mcp.js';
import { serveJupyterLab } from './jupyterlab.js';
import { PROOF, proveExports } from './proof.js';
import { Reader } from './reader.js';

const TOKEN = 'tok-5b1e90aa';

test('JupyterLab: run and save a notebook, and list it in a terminal', PROOF, async () => {
  const app = await serveJupyterLab(testFolder(), TOKEN);
  onTestFinished(async () => void (await app.stop()));
  await proveExports({ ...app, env: { BROWSER_SECRET_PASSWORD_OR_TOKEN: TOKEN } }, async (agent, opened) => {
    const reader = new Reader(agent, opened);
    await reader.type('textbox', 'Password or token:', TOKEN);
    await reader.click('button', 'Log in');

    const launcher = await reader.until('heading "Notebook"');
    const newLauncher = reader.ref('button', 'New Launcher (Ctrl+Shift+L)');
    await reader.call('browser_click', { selector: captured(launcher, /heading "Notebook".*\n.*\[ref=(e\d+)/) });
    const notebook = await reader.until('| Idle');
    await reader.call('browser_type', { selector: captured(notebook, /textbox.*\[ref=(e\d+)/), value: 'print(6 * 7)' });
    await reader.click('button', 'Run this cell and advance (Shift+Enter)');
    await reader.until('"42"');
    await reader.sees('42');
    await reader.click('button', 'Save and create checkpoint (Ctrl+S)');
    await reader.until('textbox "File name"');
    await reader.type('textbox', 'File name', 'answer.ipynb');
    await reader.click('button', 'Rename and Save');
    await reader.until('tab "answer.ipynb"');
    const firstCell = async () => (await app.api('/contents/answer.ipynb')).content.cells[0];
    await expect
      .poll(firstCell, { timeout: 30_000 })
      .toMatchObject({ source: 'print(6 * 7)', outputs: [{ text: '42\n' }] });

    // This ref dates from before both changes of address.
    await reader.call('browser_click', { selector: newLauncher });
    await reader.until('button "Terminal"');
    await reader.click('button', 'Terminal');
    await reader.until('tab "Terminal 1"');
    const command = {
      selector: reader.ref('textbox', 'Terminal input'),
      value: 'cd files && ls *.ipynb >> listed.txt',
      submit: true,
    };
    await reader.call('browser_type', command);
    await expect
      .poll(() => readFileSync(join(app.files, 'listed.txt'), 'utf8'), { timeout: 30_000 })
      .toBe('answer.ipynb\n');
  });
});
