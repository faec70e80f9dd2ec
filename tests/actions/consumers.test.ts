/** Every action through everything that consumes a declaration. */
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { beforeAll, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { selector } from '../../src/actions/input.js';
import { Runtime } from '../../src/runtime.js';
import { stepActions } from '../../src/testing/steps.js';
import { putFile } from '../support/folders.js';
import { captured, textOf, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { SAMPLE_PAGE, samples } from './samples.js';

const { relay: _, spaces: __, ...sets } = new Runtime({ env: {} }).toolSets;
/** One that waits for a person goes through a batch and an export in tests/viewer/help.test.ts. */
const ACTIONS = [...Object.values(sets).flat(), ...stepActions].filter(({ handsOver }) => !handsOver);
const getAgent = useAgent(() => ({
  args: ['--tools', Object.keys(sets).join()],
  env: { BROWSER_SECRET_PASS: 'tide-77' },
}));
const site = useSite();
let url: string;

/** These start or end the very recording or capture that would hold them. */
const RECORDERS = ['session_start', 'session_end'];
const CAPTURERS = [
  'capsule_start',
  'capsule_step',
  'capsule_finish',
  'capsule_replay',
  'capsule_open',
  'capsule_shake',
];

function stepsFor(name: string) {
  const { before = [], input, after = [] } = samples(url)[name];
  return [{ action: 'navigate', url }, ...before, { action: name, ...input }, ...after];
}

function selectorPaths(schema, path: string[] = []): string[] {
  if (schema === selector) return [path.join('.')];
  if (schema instanceof z.ZodObject)
    return Object.entries(schema.shape).flatMap(([key, field]) => selectorPaths(field, [...path, key]));
  const inner = schema.def.innerType ?? schema.def.element ?? (schema.meta() && schema._zod.parent);
  return inner ? selectorPaths(inner, path) : [];
}

beforeAll(async () => {
  url = site.page(SAMPLE_PAGE);
  putFile(getAgent().cwd, 'note.txt', 'Ring twice');
  const actions = [{ action: 'session_start', name: 'first' }, ...stepsFor('browser_click'), { action: 'session_end' }];
  await getAgent().call('browser_batch', { actions });
});

test('every action has a sample', () => {
  expect(Object.keys(samples(url)).sort()).toEqual(ACTIONS.map(({ name }) => name).sort());
});

describe.each(ACTIONS)('$name', (action) => {
  const { name, replay } = action;
  const passes = name !== 'fail';

  test('declares each field that holds a selector', () => {
    expect([...action.selectors].sort()).toEqual(selectorPaths(action.input).sort());
  });

  test.skipIf(name === 'test_scenario_run')('runs in a scenario', async () => {
    const reply = await getAgent().call('test_scenario_run', { name: 'all', steps: stepsFor(name) });
    expect(reply).toContain(`Status: ${passes ? 'PASS' : 'FAIL'}`);
  });

  test('runs in a batch, and is recorded and exported as it declares', async () => {
    const agent = getAgent();
    const isRecorded = !RECORDERS.includes(name);
    if (isRecorded) await agent.call('session_start');
    const result = await agent.raw('browser_batch', { actions: stepsFor(name) });
    const ended = isRecorded && (await agent.call('session_end', { export: 'both' }));
    expect(Boolean(result.isError), textOf(result)).toBe(!passes);
    if (!ended) return;
    const saved = (pattern: RegExp) => readFileSync(captured(ended, pattern), 'utf8');
    expect(JSON.parse(saved(/Saved: (.+)/)).actions.map(({ tool }) => tool)).toContain(name);
    const steps = JSON.parse(saved(/Exported: (.+\.json)/)).steps.map((step) => step.action);
    expect(steps.includes(name)).toBe('playwright' in replay);
    if (replay.as === 'steps') expect(steps.length).toBeGreaterThan(name === 'capsule_start' ? 0 : 1);
    const code = saved(/Exported: (.+\.js)$/m);
    expect(() => new Script(code.replace(/^import .*/gm, ''))).not.toThrow();
    expect(code.split('\n});')[0]).not.toMatch(/\bundefined\b|\[object/);
    expect(code.includes('has no Playwright form')).toBe(ended.includes('has no Playwright form'));
  });
});

test('a capsule of every action replays, and names each that it leaves out', async () => {
  const agent = getAgent();
  const held = ACTIONS.filter(({ name }) => ![...CAPTURERS, 'fail'].includes(name));
  await agent.call('capsule_start', { url });
  for (const { name } of held) await agent.call('browser_batch', { actions: stepsFor(name) });
  const finished = await agent.call('capsule_finish', { name: 'all' });
  for (const { replay } of held) if (replay.capsule?.none) expect(finished).toContain(replay.capsule.none);
  expect(await agent.call('capsule_replay', { name: 'all' })).toMatch(/^PASS/);
}, 180_000);

describe('a failed check fails whatever holds it', () => {
  const failing = { action: 'assert', type: 'exists', selector: '#missing', timeout: 0 };

  test('a batch stops there', async () => {
    const actions = [{ action: 'navigate', url }, failing, { action: 'click', selector: 'Ring' }];
    expect(await getAgent().fail('browser_batch', { actions })).toMatch(/Action 2 of 3 .*\[FAIL\].*BATCH_FAILED/s);
    expect(await getAgent().evaluate('done')).toEqual([]);
  });

  test.each([
    { action: 'batch', actions: [failing] },
    { action: 'session_replay', sessionId: 'failing', run: true },
  ])('a scenario fails with its $action', async (step) => {
    const agent = getAgent();
    await agent.call('session_start', { name: 'failing' });
    await agent.call('test_scenario_run', { name: 'inner', steps: [{ action: 'navigate', url }, failing] });
    await agent.call('session_end');
    expect(await agent.call('test_scenario_run', { name: 'outer', steps: [step] })).toMatch(
      /^Scenario: outer\nStatus: FAIL/,
    );
  });
});
