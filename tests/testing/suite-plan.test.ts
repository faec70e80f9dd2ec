import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { Runtime } from '../../src/runtime.js';
import { readRecording } from '../../src/testing/recording/recording.js';
import { planSuite } from '../../src/testing/suite/plan.js';
import { putFile, testFolder } from '../support/folders.js';

const go = (url: string) => ({ action: 'navigate', url });

function plan(files: Record<string, object>, options = {}, paths = ['.']) {
  const cwd = testFolder();
  mkdirSync(join(cwd, 'shared'));
  for (const [path, fields] of Object.entries(files))
    putFile(cwd, path, JSON.stringify({ name: basename(path, '.json'), steps: [go('http://localhost/')], ...fields }));
  const { config, runner } = new Runtime({ env: {}, cwd });
  const given = paths.map((path) => join(cwd, path));
  return planSuite(given, { config, actions: runner.actions, baseUrl: undefined, ...options });
}
const namesOf = (planned) => planned.map(({ scenario }) => scenario.name);

const WITH_SETUP = {
  'shared/seed.json': { baseUrl: 'http://localhost:1', steps: [go('/seed')] },
  'shared/login.json': { setup: 'seed.json', steps: [go('/login')] },
  'cart.json': {
    baseUrl: 'http://localhost:2',
    setup: ['shared\\login.json', './shared/seed.json'],
    steps: [go('/cart')],
  },
};

test('set-ups run first and once each, and not by themselves unless named', async () => {
  const planned = await plan(WITH_SETUP);
  expect(planned).toMatchObject([{ setupSteps: 2 }]);
  expect(planned[0]?.scenario.steps).toEqual([
    { name: 'seed: Navigate to /seed', ...go('http://localhost:1/seed') },
    { name: 'login: Navigate to /login', ...go('/login') },
    go('/cart'),
  ]);
  expect(namesOf(await plan(WITH_SETUP, {}, ['cart.json', 'shared/seed.json']))).toEqual(['cart', 'seed']);
});

test('--base-url reaches a set-up', async () => {
  const [cart] = await plan(WITH_SETUP, { baseUrl: 'http://localhost:3' });
  expect(cart?.scenario.steps[0]).toMatchObject({ url: 'http://localhost:3/seed' });
});

test.each([
  [{ 'a.json': { setup: 'b.json' }, 'b.json': { setup: 'a.json' } }, /a.json is, in the end, its own set-up/],
  [{ 'a.json': { setup: 'gone.json' } }, /a.json: setup: .*gone.json cannot be read/],
  [{ 'a.json': { setup: 'b.json' }, 'b.json': { steps: [go('/')] } }, /a.json: setup: url starts with \//],
  [{ 'a.json': { setup: 'b.json' }, 'b.json': { steps: Array(1000).fill(go('/')) } }, /1000 steps at most/],
])('faulty set-up %# is named', async (files, message) => {
  await expect(plan(files)).rejects.toThrow(message);
});

test('--grep picks by name, file or tag, and needs no secret of the others', async () => {
  const files = {
    'a.json': { name: 'Pay by card', tags: ['smoke'] },
    'shared/b.json': { name: 'Pay later' },
    'c.json': { name: 'Admin', steps: [{ action: 'type', selector: 'a', value: '{{secret:PIN}}' }] },
  };
  expect(namesOf(await plan(files, { grep: /^Pay/ }))).toEqual(['Pay by card', 'Pay later']);
  expect(namesOf(await plan(files, { grep: /@smoke/ }))).toEqual(['Pay by card']);
  expect(namesOf(await plan(files, { grep: /shared\/b/ }))).toEqual(['Pay later']);
  await expect(plan(files, { grep: /refund/ })).rejects.toThrow('match --grep refund');
});

test("Glance's session.json opens, with its times", async () => {
  const action = { index: 0, tool: 'browser_click', args: {}, timestamp: 1500, duration: 1, result: 'success' };
  const session = { id: 'a1', startedAt: 1000, endedAt: 2000, actions: [action], screenshotPaths: [] };
  expect(await readRecording(putFile(testFolder(), 'session.json', JSON.stringify(session)))).toMatchObject({
    startedAt: '1970-01-01T00:00:01.000Z',
    endedAt: '1970-01-01T00:00:02.000Z',
    actions: [{ timestamp: '1970-01-01T00:00:01.500Z' }],
  });
});
