import { expect, test } from 'vitest';
import { textOf, useAgent } from '../support/mcp.js';
import { testProcess } from '../support/processes.js';
import { useSite } from '../support/site.js';

const site = useSite();
const getAgent = useAgent();

const BROWSER_TOOLS = `navigate go_back go_forward click type hover drag select_option press_key scroll
  screenshot snapshot evaluate console_messages network_requests tab_new tab_list tab_select close
  dialog upload wait read emulate batch`
  .split(/\s+/)
  .map((name) => `browser_${name}`);

const listTools = async () => (await getAgent().client.listTools()).tools;

test('every browser tool is listed', async () => {
  expect((await listTools()).map(({ name }) => name)).toEqual(expect.arrayContaining(BROWSER_TOOLS));
});

test('every tool has a description and says whether it only reads', async () => {
  for (const { name, description, annotations } of await listTools()) {
    expect(description, name).toBeTruthy();
    expect(annotations?.readOnlyHint, name).toBeTypeOf('boolean');
  }
});

test.each([
  ['browser_snapshot', true],
  ['browser_read', true],
  ['browser_tab_list', true],
  ['browser_screenshot', false],
  ['visual_baseline', false],
  ['visual_compare', false],
  ['browser_click', false],
  ['browser_type', false],
  ['browser_evaluate', false],
  ['browser_batch', false],
])('%s has readOnlyHint %s', async (name, readOnly) => {
  const tool = (await listTools()).find((candidate) => candidate.name === name);
  expect(tool?.annotations?.readOnlyHint).toBe(readOnly);
});

test.each([
  ['browser_navigate', {}, 'url'],
  ['browser_navigate', { url: 7 }, 'url'],
  ['browser_navigate', { url: 'http://' }, 'url'],
  ['browser_click', {}, 'selector'],
  ['browser_click', { x: 5 }, 'selector'],
  ['browser_click', { selector: 'a', button: 'fourth' }, 'button'],
  ['browser_type', { selector: 'input' }, 'value'],
  ['browser_scroll', { direction: 'inward' }, 'direction'],
  ['browser_wait', {}, 'text'],
  ['browser_upload', { selector: 'input', paths: [] }, 'paths'],
  ['browser_batch', { actions: 'all' }, 'actions'],
])('%s with %j is bad input that mentions %s', async (name, input, parameter) => {
  const error = await getAgent().fail(name, input);
  expect(error).toMatch(/ failed: .*\[BAD_INPUT\]/s);
  expect(error.toLowerCase()).toContain(parameter);
});

test('an unknown tool is refused by name', async () => {
  const outcome = await getAgent().raw('browser_teleport').then(textOf, String);
  expect(outcome).toContain('browser_teleport');
});

test('calls sent together run in order', async () => {
  const agent = getAgent();
  const [, , value] = await Promise.all([
    agent.call('browser_navigate', { url: site.slow('<input id="f">', 100) }),
    agent.call('browser_type', { selector: '#f', value: 'glaze' }),
    agent.evaluate('f.value'),
  ]);
  expect(value).toBe('glaze');
});

test('only protocol messages go to stdout', async () => {
  const server = testProcess();
  await server.initialize();
  await server.call('browser_navigate', { url: site.page(`<script>console.log('noise'); boom()</script>`) });
  await server.call('browser_click', {});
  server.child.stdin.end();
  expect(await server.exited).toBe(0);
  for (const line of server.stdout) expect(JSON.parse(line)).toMatchObject({ jsonrpc: '2.0' });
});
