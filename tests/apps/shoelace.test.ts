import { expect, test } from 'vitest';
import { testAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { serveBundled } from './bundled.js';
import { PROOF, prove } from './proof.js';
import { Reader } from './reader.js';

const site = useSite();

// Apart from the task, since the browser animates its validation bubble in real time, which a capsule cannot hold.
test('an empty form names the field that it needs', PROOF, async () => {
  const agent = await testAgent();
  const view = await agent.call('browser_navigate', { url: await serveBundled(site, 'shoelace.js') });
  expect(await new Reader(agent, view).click('button', 'Save')).toContain('textbox "Owner" [required] [invalid=');
});

test('a workspace is set up in a page made of Shoelace components', PROOF, async () => {
  await prove({ url: await serveBundled(site, 'shoelace.js'), stop: () => site.close() }, async (agent, view) => {
    const user = new Reader(agent, view);
    await user.type('textbox', 'Owner', 'Ana');
    await user.click('combobox', 'Region');
    expect(await user.click('option', 'South')).toMatch(/: South\nGone: /);
    await user.click('checkbox', 'Nightly backups');
    await user.click('switch', 'Shared');
    await user.click('radio', 'Team');
    await user.type('slider', 'Quota', '70');
    await user.click('slider', 'Importance');
    await user.press('ArrowRight');
    const saved = 'Saved owner=Ana&region=south&backups=on&shared=on&plan=team&quota=70&importance=4';
    expect(await user.click('button', 'Save')).toContain(saved);

    await user.click('tab', 'Files');
    await user.click('treeitem', 'Reports');
    await user.press('ArrowRight');
    expect(await user.click('treeitem', 'Autumn')).toContain('Chosen: Autumn');
    await user.click('button', 'Workspace');
    await user.click('menuitemcheckbox', 'Pinned');
    expect(await user.click('button', 'Workspace')).toContain('menuitemcheckbox "Pinned" [checked]');
    await user.click('menuitem', 'Rename');
    await user.type('textbox', 'New name', 'Harbour');
    const renamed = await user.click('button', 'Apply');
    expect(renamed).toContain('heading "Harbour"');
    expect(renamed).not.toContain('- dialog');
    await user.sees(saved);
  });
});
