import { expect, test } from 'vitest';
import { macCommands } from '../../src/browser/input/mac-commands.js';
import { refOf, useAgent } from '../support/mcp.js';
import { BRIEFLY, useStage } from '../support/stage.js';

const { site, open, call, fail, click, type, evaluate, done } = useStage(useAgent());

const EDITOR = `<div style="position:relative; width:400px; height:120px">
  <textarea id="f" aria-label="Code" style="position:absolute; height:1px; padding:0; border:0">old</textarea>
  <div id="lines" style="position:absolute; inset:0; white-space:pre; cursor:text; background:white">old</div></div>
  <script>lines.onmousedown = (event) => { event.preventDefault(); f.oninput = () => { lines.textContent = f.value; }; };</script>`;

test('an editor that draws over a hidden field is one textbox, which is pressed and then typed into', async () => {
  const view = await open(EDITOR);
  expect(view.match(/old/g)).toHaveLength(1);
  expect(await type(refOf(view, 'textbox', 'Code'), 'new\n  text')).not.toContain('holds');
  await type('#lines', '!', { append: true });
  expect(await evaluate('lines.textContent')).toBe('new\n  text!');
});

test('a hidden text area does not make an editor of the form around it', async () => {
  const view = await open(`<div style="cursor:text"><textarea style="position:absolute; opacity:0"></textarea>
    <p>Your address</p><input aria-label="Street"></div>`);
  expect(view).toMatch(/- text( \S+)?: Your address/);
  expect(view).toContain('textbox "Street"');
});

test('a field that keeps no value gets its Enter, and the reply says that it was not read back', async () => {
  await open(`<textarea id="f"></textarea><pre id="out">$ </pre><script>f.onkeydown = (event) => {
    event.preventDefault(); out.textContent += event.key === 'Enter' ? '\\nRAN' : event.key; };</script>`);
  expect(await type('#f', 'echo hi', { submit: true })).toMatch(
    /Enter; the keys were sent, but could not be read back/,
  );
  expect(await evaluate('out.textContent')).toBe('$ echo hi\nRAN');
});

test('a field that refuses each key does not get Enter', async () => {
  await open(`<input id="f" onkeydown="if (event.key === 'Enter') did(1); return false">`);
  expect(await fail('browser_type', { selector: '#f', value: 'abc', submit: true })).toContain('[VALUE_REJECTED]');
  expect(await done()).toEqual([]);
});

test('a terminal drawn on a canvas gets no keys but those of the text', async () => {
  await open(`<div style="position:relative; cursor:text"><canvas></canvas>
    <textarea id="f" aria-multiline="false" style="position:absolute; opacity:0" onkeydown="did(event.key); return false"></textarea></div>`);
  expect(await type('#f', 'ls', { submit: true })).toContain('could not be read back');
  expect(await done()).toEqual(['l', 's', 'Enter']);
  expect(await call('browser_read')).toContain('A canvas');
});

test('without a selector, text goes in at the caret of what has the focus, in any frame', async () => {
  await open(`<input><iframe src="${site.page('<input aria-label="Port" value="Ob">')}"></iframe>`);
  await click('Port');
  expect(await call('browser_type', { value: 'an' })).toContain('into textbox "Port"; it now holds "Oban"');
});

test('without a selector or a field, the page gets the keys', async () => {
  await open('<script>onkeydown = ({ key }) => did(key)</script>');
  expect(await call('browser_type', { value: 'go' })).toContain('into the page; the keys were sent');
  expect(await done()).toEqual(['g', 'o']);
});

test('a replacement that leaves old text is an error', async () => {
  await open(`<textarea id="f" onkeydown="f.setSelectionRange(4, 4); return !event.ctrlKey">one\ntwo</textarea>`);
  expect(await fail('browser_type', { selector: '#f', value: 'a\nb' })).toContain('kept some of its old text');
});

test('a field that is read-only for a moment is waited for', async () => {
  await open('<input id="f" readonly onfocus="setTimeout(() => { f.readOnly = false; }, 100)">');
  await type('#f', 'x');
  expect(await evaluate('f.value')).toBe('x');
});

test('a field that the focus disables says so', async () => {
  await open('<input id="f" onfocus="f.disabled = true">');
  expect(await fail('browser_type', { selector: '#f', value: 'x', ...BRIEFLY })).toContain('disabled');
});

test('macOS has editing commands for its shortcuts', () => {
  expect(macCommands(['Alt', 'Shift'], 'ArrowLeft')).toEqual(['moveWordLeftAndModifySelection']);
  expect(macCommands(['Meta', 'Shift'], 'Z')).toEqual(['redo']);
  expect(macCommands(['Meta'], 'k')).toBeUndefined();
});
