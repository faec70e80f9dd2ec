import { expect, test } from 'vitest';
import { captured } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { serveEditor } from './editor.js';
import { PROOF, prove } from './proof.js';
import { Reader } from './reader.js';

const site = useSite();

test('CodeMirror: write a function at the end of a long file, complete, replace and undo', PROOF, async () => {
  const app = await serveEditor(site, 'codemirror.js');
  await prove(app, async (agent, view) => {
    const reader = new Reader(agent, view);
    const selector = captured(view, /- textbox .*?\[ref=(e\d+)\]/);
    const write = (value: string) => reader.call('browser_type', { selector, value, atCaret: true });

    await reader.call('browser_press_key', { selector, key: 'Control+End' });
    expect(await reader.press('Enter')).toContain(String.raw`const price400 = 1197;\n"`);
    expect(await write('function total(count) {')).toContain('function total(count) {}');
    expect(await reader.press('Enter')).toContain(String.raw`function total(count) {\n  \n}`);
    await write('return count * price39');
    await reader.press('Control+Space');
    expect(await reader.click('option', 'price391')).toContain('  return count * price391');

    await reader.press('Control+f');
    await reader.type('textbox', 'Find', 'count');
    await reader.type('textbox', 'Replace', 'amount');
    expect(await reader.click('button', 'replace all')).toContain('return amount * price391');
    await reader.click('button', 'close');
    expect(await write(';')).toContain('price391;');
    expect(await reader.press('Control+z')).toContain(String.raw`price391\n}`);
    await reader.click('button', 'Save');
    await reader.sees('Saved');
  });

  const prices = Array.from({ length: 400 }, (_, index) => `const price${index + 1} = ${index * 3};\n`).join('');
  expect(new Set(app.saved)).toEqual(new Set([`${prices}function total(amount) {\n  return amount * price391\n}`]));
});
