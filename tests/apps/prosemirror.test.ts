import { expect, test } from 'vitest';
import { captured } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { serveEditor } from './editor.js';
import { PROOF, prove } from './proof.js';
import { Reader } from './reader.js';

const site = useSite();

test('ProseMirror: write a note with a heading, a list, bold words and a link, and undo', PROOF, async () => {
  const app = await serveEditor(site, 'prosemirror.js');
  await prove(app, async (agent, view) => {
    const reader = new Reader(agent, view);
    const selector = captured(view, /- textbox .*?\[ref=(e\d+)\]/);
    const write = (value: string) => reader.call('browser_type', { selector, value, atCaret: true });

    await reader.call('browser_type', { selector, value: '# Trip plan' });
    await reader.press('Enter');
    await write('Pack the tent');
    expect(await reader.click('button', 'Wrap in bullet list')).toContain(String.raw`# Trip plan\n- Pack the tent`);
    expect(await reader.press('Control+Shift+ArrowLeft')).toContain('[selection="tent"]');
    expect(await reader.click('button', 'Toggle strong style')).toContain('Pack the **tent**');
    await reader.click('button', 'Add or remove link');
    await reader.type('textbox', 'Link target', '/tents');
    expect(await reader.press('Enter')).toContain('[**tent**](/tents)');
    await reader.press('End');
    await write(' later');
    expect(await reader.click('button', 'Undo last change')).not.toContain('later');
    await reader.click('button', 'Save');
    await reader.sees('Saved');
  });

  const item = 'list_item(paragraph("Pack the ", link(strong("tent"))))';
  expect(new Set(app.saved)).toEqual(new Set([`doc(heading("Trip plan"), bullet_list(${item}))`]));
});
