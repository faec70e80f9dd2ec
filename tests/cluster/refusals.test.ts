import { expect, test } from 'vitest';
import { connect } from '../http/relay/peers.js';
import { putFile, testFolder } from '../support/folders.js';
import { testNats } from '../support/nats.js';
import { type Served, testServe } from '../support/serve.js';
import { listed, named, nodeEnv, PATIENCE, reached } from './routing-nodes.js';

const readiness = async (node: Served) => (await fetch(`${node.url}/readyz`)).status;
const permitting = (subjects: string[]) =>
  `authorization { users: [{ user: relay, password: pw, permissions: { subscribe: ${JSON.stringify(subjects)} } }] }`;

test.each([[['_INBOX.>']], [['tabwright.>']], [['_INBOX.>', 'tabwright.census', 'tabwright.node.*']]])(
  'a node that may subscribe only to %j says so and is unready, until NATS allows the rest',
  async (subjects) => {
    const folder = testFolder();
    const nats = await testNats({ args: ['-c', putFile(folder, 'nats.conf', permitting(subjects))] });
    const node = await testServe(nodeEnv(nats.url.replace('//', '//relay:pw@')));
    expect(await readiness(node)).toBe(503);
    expect(node.lines.join()).toMatch(/NATS is down.*Permissions Violation for Subscription/);
    expect(node.lines.join()).not.toContain('NATS is up');
    putFile(folder, 'nats.conf', permitting(['>']));
    nats.signal('SIGHUP');
    await expect.poll(() => readiness(node), PATIENCE).toBe(200);
  },
);

test('a node past its limit on subscriptions is unready, and still serves the users that it has', async () => {
  const { url } = await testNats({ args: ['-c', putFile(testFolder(), 'nats.conf', 'max_subscriptions: 4')] });
  const node = await testServe(nodeEnv(url));
  for (const name of ['ann', 'bob', 'cat']) await named(node, name);
  await expect.poll(() => readiness(node), PATIENCE).toBe(503);
  expect(await reached(node, 'ann')).toBe('ann');
});

test('with the shared token, a browser cannot take an id that is in use on another node', async () => {
  const { url } = await testNats();
  const [first, second] = await Promise.all([testServe(nodeEnv(url)), testServe(nodeEnv(url))]);
  await connect(first, '/?userId=ann&profileId=anns&token=shared');
  await listed(second, 'ann');
  await expect(connect(second, '/?userId=ann&profileId=bobs&token=shared')).rejects.toThrow('401');
  await connect(second, '/?userId=ann&profileId=anns&token=shared');
});
