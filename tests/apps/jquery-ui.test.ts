import { test } from 'vitest';
import { captured } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { serveBundled } from './bundled.js';
import { PROOF, prove } from './proof.js';
import { Reader } from './reader.js';

const site = useSite();

test('jQuery UI: sort, slide, pick a date, complete, use tabs and a menu, drop and confirm', PROOF, async () => {
  const url = await serveBundled(site, 'jquery-widgets.js');
  await prove({ url, stop: () => site.close() }, async (agent, view) => {
    const reader = new Reader(agent, view);
    const drag = (source: string, position: string, target: string) =>
      reader.call('browser_drag', {
        sourceSelector: reader.ref('clickable', source),
        targetSelector: reader.ref('clickable', target),
        position,
      });
    await drag('Oslo', 'after', 'Tromsø');
    await drag('Bodø', 'before', 'Bergen');
    const handle = captured(view, /Budget\n.*\[ref=(e\d+)/);
    await reader.call('browser_drag', {
      sourceSelector: handle,
      path: [
        [10, 10],
        [250, 10],
      ],
    });
    await reader.click('textbox', 'Start');
    await reader.click('link', '14');
    await reader.type('textbox', 'Guide', 'Iv');
    await reader.click('clickable', 'Ivar');

    await reader.click('tab', 'Gear');
    await reader.click('menuitem', 'Stove');
    await reader.call('browser_drag', {
      sourceSelector: reader.ref('clickable', 'Map'),
      targetSelector: reader.ref('generic', 'Bag'),
    });
    await reader.click('button', 'Review');
    await reader.click('button', 'Book');
    await reader.sees('Booked: Bodø,Bergen,Tromsø,Oslo; 60; 2031-03-14; Ivar; Stove,Map');
  });
});
