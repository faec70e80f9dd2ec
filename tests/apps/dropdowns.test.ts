import { beforeAll, describe, expect, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { captured, refOf, testAgent, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { serveEditor } from './editor.js';
import { serveGitea } from './gitea.js';
import { PROOF } from './proof.js';

const PAGES = {
  'dropdowns.jsx': {
    single: ['MUI select', 'MUI autocomplete', 'react-select', 'react-select plain', 'react-select async', 'Radix'],
    multiple: ['MUI multiple', 'MUI tags', 'react-select tags'],
  },
  'dropdowns.js': {
    single: ['Element select', 'Element filter', 'Element virtual', 'Shoelace'],
    multiple: ['Element multiple', 'Shoelace multiple'],
  },
};

describe.each(Object.entries(PAGES))('%s', (entry, { single, multiple }) => {
  const site = useSite();
  const agent = useAgent();
  let app: Awaited<ReturnType<typeof serveEditor>>;
  beforeAll(async () => {
    app = await serveEditor(site, entry);
  }, 120_000);
  const open = () => agent().call('browser_navigate', { url: app.url });
  const select = (selector: string, input: object) => agent().call('browser_select_option', { selector, ...input });

  test.each(single)('%s is set in one call', async (label) => {
    const ref = refOf(await open(), 'combobox', label);
    for (const value of ['Vigo', 'Riga']) {
      const reply = await select(value === 'Vigo' ? ref : label, { value });
      expect(reply).toMatch(new RegExp(`^Selected "${value}" in [^;]*$`, 'm'));
      expect(reply).not.toContain('- option');
      expect(app.saved.at(-1)).toBe(`${label}: ${value}`);
    }
    expect(await agent().fail('browser_select_option', { selector: label, value: 'Oslo' })).toContain('[NOT_FOUND]');
    expect(app.saved.at(-1)).toBe(`${label}: Riga`);
  });

  test.each(multiple)('%s is added to, and its whole choice is set', async (label) => {
    await open();
    for (const value of ['Riga', 'Riga']) await select(label, { value });
    expect(app.saved.at(-1)).toBe(`${label}: Bergen, Riga`);
    expect(await select(label, { values: ['Vigo', 'Riga'] })).toMatch(/^Selected "Vigo", "Riga" in [^;]*$/m);
    expect(app.saved.at(-1)).toBe(`${label}: Riga, Vigo`);
  });

  test('one call fills them all by their labels', PROOF, async () => {
    await open();
    app.saved.length = 0;
    const fields = single.map((selector) => ({ selector, value: 'Dock 4' }));
    expect(await agent().call('test_fill_form', { fields })).toContain(`Filled ${single.length}/${single.length}`);
    expect(app.saved).toEqual(single.map((label) => `${label}: Dock 4`));
  });
});

test("an issue's label and a branch are chosen in Gitea", PROOF, async () => {
  const password = 'tide-table-4471';
  const gitea = await serveGitea(testFolder(), password);
  try {
    const agent = await testAgent();
    await gitea.api('/repos/ada/shop/branches', { new_branch_name: 'retry' });
    await agent.call('browser_navigate', { url: `${gitea.origin}/user/login` });
    await agent.call('browser_type', { selector: '#user_name', value: 'ada' });
    await agent.call('browser_type', { selector: '#password', value: password, submit: true });

    let reply = await agent.call('browser_navigate', { url: `${gitea.url}/issues/1` });
    for (const values of [['bug', 'question'], ['bug']]) {
      const selector = captured(reply, /\[ref=(e\d+)\]: Labels/);
      reply = await agent.call('browser_select_option', { selector, values });
      expect(reply).toMatch(/^Selected "bug"/);
      expect((await gitea.api('/repos/ada/shop/issues/1/labels')).map(({ name }) => name)).toEqual(values);
    }

    await agent.call('browser_navigate', { url: `${gitea.origin}/repo/create` });
    const fields = [
      { selector: 'Repository Name', value: 'docs' },
      { selector: 'License', value: 'MIT' },
      { selector: 'Make repository private', value: 'yes' },
    ];
    expect(await agent.call('test_fill_form', { fields })).toContain('Filled 3/3');
    await agent.call('browser_click', { selector: 'role=button[name="Create Repository"]' });
    expect(await gitea.api('/repos/ada/docs')).toMatchObject({ private: true });
    expect(atob((await gitea.api('/repos/ada/docs/contents/LICENSE')).content)).toContain('MIT License');

    await agent.call('browser_navigate', { url: gitea.url });
    reply = await agent.call('browser_select_option', { selector: 'main', value: 'retry' });
    expect(reply).toContain('/src/branch/retry');
  } finally {
    await gitea.stop();
  }
});
