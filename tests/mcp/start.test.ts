import { cpSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { BIN, testAgent } from '../support/mcp.js';
import { descendants } from '../support/processes.js';
import { useSite } from '../support/site.js';

const site = useSite();

test('tools are listed without the engine, and a call says what to do if an update has taken it away', async () => {
  const copy = testFolder();
  cpSync(dirname(BIN), join(copy, 'dist'), { recursive: true });
  cpSync(join(dirname(BIN), '../package.json'), join(copy, 'package.json'));
  const chunks = join(copy, 'dist/chunks');
  for (const name of readdirSync(chunks)) if (name.startsWith('engine-')) rmSync(join(chunks, name));

  const agent = await testAgent({ command: [process.execPath, join(copy, 'dist/bin.js')] });
  expect((await agent.client.listTools()).tools.map(({ name }) => name)).toContain('browser_tab_list');
  expect(await agent.fail('browser_tab_list')).toMatch(/The engine did not load: .* restart the server/);
});

test('no browser starts until a call needs one', async () => {
  const agent = await testAgent();
  await agent.client.listTools();
  expect(await agent.fail('browser_click', {})).toContain('BAD_INPUT');
  expect(descendants(agent.pid)).toEqual([]);
});

test.each([{}, { url: 'file:///etc/hostname' }, { url: 'http://denied.localhost/' }])(
  'a first navigation with %j is refused and starts no browser',
  async (input) => {
    const agent = await testAgent({ env: { BROWSER_DENY: 'denied.localhost' } });
    expect(await agent.fail('browser_navigate', input)).toMatch(/BAD_INPUT|BLOCKED/);
    expect(descendants(agent.pid)).toEqual([]);
  },
);

test('first calls sent together run in order, in one browser', async () => {
  const agent = await testAgent();
  const [, , value] = await Promise.all([
    agent.call('browser_navigate', { url: site.page('<p>First</p>') }),
    agent.call('browser_navigate', { url: site.page('<p>Second</p>') }),
    agent.evaluate('document.body.innerText'),
  ]);
  expect(value).toBe('Second');
  expect(descendants(agent.pid).filter(({ parent }) => parent === agent.pid)).toHaveLength(1);
});

test('a browser that cannot start fails the first navigation, and the server goes on', async () => {
  const agent = await testAgent({ env: { BROWSER_EXECUTABLE: join(testFolder(), 'missing') } });
  for (const _ of ['first', 'second'])
    expect(await agent.fail('browser_navigate', { url: site.page('') })).toContain('is not an executable file');
});
