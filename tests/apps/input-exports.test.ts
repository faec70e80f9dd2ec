import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FORMATS, runExported } from '../support/exports.js';
import { putFile } from '../support/folders.js';
import { type Agent, captured, refOf, testAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { serveEditor } from './editor.js';
import { PROOF } from './proof.js';

const site = useSite();
const EXTENSIONS = { scenario: 'scenario.json', playwright: 'spec.js' };

const choosing = (single: string[], multiple: string[]) => async (agent: Agent, view: string) => {
  for (const label of single)
    await agent.call('browser_select_option', { selector: refOf(view, 'combobox', label), value: 'Dock 30' });
  for (const label of multiple)
    await agent.call('browser_select_option', { selector: refOf(view, 'combobox', label), values: ['Riga', 'Dock 2'] });
};

async function writing(agent: Agent, view: string) {
  const selector = captured(view, /- textbox .*?\[ref=(e\d+)\]/);
  await agent.call('browser_type', { selector, value: 'if (a) {\n  b();\n}', submit: true });
  await agent.call('browser_type', { value: 'x + 1', submit: true });
  await agent.call('browser_click', { selector: '#save' });
}

/** The last thing that each dropdown or editor told the server. */
const outcome = (saved: string[]) => Object.fromEntries(saved.splice(0).map((each) => [each.split(':')[0], each]));

test.each([
  [
    'dropdowns.jsx',
    choosing(['MUI select', 'MUI autocomplete', 'react-select', 'Radix'], ['MUI multiple', 'react-select tags']),
  ],
  ['dropdowns.js', choosing(['Element virtual', 'Shoelace'], ['Element multiple', 'Shoelace multiple'])],
  ['monaco.js', writing],
  ['xterm.js', writing],
])('what was done in %s is done again by both exports, and replays from a capsule', PROOF, async (entry, task) => {
  const app = await serveEditor(site, entry);
  const agent = await testAgent({ args: ['--tools', 'browser,testing,capsules'] });
  await agent.call('session_start', { name: 'task' });
  await task(agent, await agent.call('browser_navigate', { url: app.url }));
  await agent.call('browser_wait', { selector: '#save' });
  const ended = await agent.call('session_end', { export: 'both' });
  const recorded = outcome(app.saved);

  for (const format of FORMATS) {
    const file = captured(ended, new RegExp(`Exported: (.+${EXTENSIONS[format]})`));
    putFile(agent.cwd, `${format}/task.${EXTENSIONS[format]}`, readFileSync(file, 'utf8'));
    const { output } = await runExported(agent.cwd, format, [format], {});
    expect.soft(outcome(app.saved), output).toEqual(recorded);
  }

  await agent.call('capsule_start', { url: app.url });
  await task(agent, await agent.call('browser_snapshot'));
  await agent.call('capsule_finish', { name: 'task' });
  expect(await agent.call('capsule_replay', { name: 'task' })).toMatch(/^PASS/m);
});
