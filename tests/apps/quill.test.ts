import { expect, test } from 'vitest';
import { useSite } from '../support/site.js';
import { serveEditor } from './editor.js';
import { PROOF, prove } from './proof.js';
import { Reader } from './reader.js';

const site = useSite();

test('Quill: write a note with a heading, a list, bold words and a link', PROOF, async () => {
  const app = await serveEditor(site, 'quill.js');
  await prove(app, async (agent, view) => {
    const reader = new Reader(agent, view);
    const selector = reader.ref('textbox', 'Compose an epic...');
    const write = (value: string) => reader.call('browser_type', { selector, value, atCaret: true });

    await reader.call('browser_type', { selector, value: 'Trip plan' });
    await reader.click('button', 'Normal');
    expect(await reader.click('button', 'Heading 1')).toContain(': # Trip plan');
    await reader.press('Enter');
    await write('Pack the tent');
    expect(await reader.click('button', 'list: bullet')).toContain('- Pack the tent');
    expect(await reader.press('Control+Shift+ArrowLeft')).toContain('[selection="tent"]');
    expect(await reader.click('button', 'bold')).toContain('Pack the **tent**');
    await reader.press('Home');
    await reader.press('Control+Shift+ArrowRight');
    await reader.click('button', 'link');
    const address = reader.ref('textbox', 'https://quilljs.com');
    const linked = await reader.call('browser_type', { selector: address, value: '/list', submit: true });
    expect(linked).toContain('[Pack](/list)');
    await reader.click('button', 'Save');
    await reader.sees('Saved');
  });

  const ops = [
    { insert: 'Trip plan' },
    { insert: '\n', attributes: { header: 1 } },
    { insert: 'Pack', attributes: { link: '/list' } },
    { insert: ' the ' },
    { insert: 'tent', attributes: { bold: true } },
    { insert: '\n', attributes: { list: 'bullet' } },
  ];
  expect([...new Set(app.saved)].map((each) => JSON.parse(each))).toEqual([{ ops }]);
});
