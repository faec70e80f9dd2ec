/** Forms in dialogs, where a page keeps closed twins of them and a stray Escape loses what was typed. */
import { expect, test } from 'vitest';
import { useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const agent = useAgent();
const { open, call, evaluate } = useStage(agent);
const select = (selector: string, value: string) => call('browser_select_option', { selector, value });
const failToSelect = (selector: string) => agent().fail('browser_select_option', { selector, value: 'Simple' });

test.each([
  ['aria-expanded="true"', 'is expanded, but showed no options'],
  ['aria-expanded="false" onclick="ariaExpanded = true; pane.hidden = false"', 'There is no option "Simple"'],
])('a tab with %s that was taken for a dropdown gets no Escape', async (attributes, reason) => {
  await open(`<dialog id="d"><a href="#v" ${attributes}>Versioning</a><p id="pane" hidden>Keep old files</p></dialog>
    <script>d.showModal()</script>`);
  expect(await failToSelect('Versioning')).toContain(reason);
  expect(await evaluate('d.open')).toBe(true);
});

test('a dropdown is found by a label that is not tied to it, and by the option that it shows', async () => {
  await open(
    '<label><span>Versioning</span> <a href="#help">Help</a></label><select><option>None at all<option>Simple</select>',
  );
  expect(await select('None at all', 'Simple')).toContain('Selected "Simple"');
  expect(await select('Versioning', 'None at all')).toContain('Selected "None at all"');
});

test("an editor's new lines are not a dropdown's options", async () => {
  await open(`<div id="e" contenteditable onblur="innerHTML = '<b>one</b><b>two</b>'">one</div><button>Unit</button>`);
  await call('browser_click', { selector: '#e' });
  expect(await failToSelect('Unit')).toContain('showed no options');
});

test("a label finds its own field although a closed dialog's has the same id", async () => {
  const form = '<button>Cancel</button><label for="s"><span>Signal name</span></label><div><input id="s"></div>';
  await open(`<dialog>${form}</dialog><dialog id="d">${form}</dialog><script>d.showModal()</script>`);
  await call('browser_type', { selector: 'Signal name', value: 'ping' });
  expect(await evaluate('d.querySelector("input").value')).toBe('ping');
});

test('matches that are all hidden are called so', async () => {
  await open('<dialog><button>Save</button></dialog><dialog><button>Save</button></dialog>');
  expect(await agent().fail('browser_click', { selector: 'Save' })).toContain('2 hidden elements match');
});

test('a choice that a data attribute marks is highlighted', async () => {
  const view = await open(`<style>[data-active=true] { background: blue }</style>
    <button data-active="true">All</button><button data-active="false">Running</button>`);
  expect(view).toMatch(/"All" \[highlighted\].*\n.*"Running" \[ref/);
});

test('a picker that a failed call left open is not told on the next page', async () => {
  await open('<div onclick="s.focus(); s.showPicker()">Versioning</div><p><select id="s"><option>None</select>');
  await failToSelect('Versioning');
  expect(await open('<h1>Next</h1>')).not.toContain('Browser prompt');
});
