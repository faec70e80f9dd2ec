import { randomUUID } from 'node:crypto';
import { connect as connectToNats } from '@nats-io/transport-node';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect } from '../http/relay/peers.js';
import { type Nats, startNats } from '../support/nats.js';
import { anyValue, replaceAt, seeded } from '../support/properties.js';
import { type Served, startServe } from '../support/serve.js';
import { listed, named, nodeEnv, reached, silent } from './routing-nodes.js';

let nats: Nats;
let front: Served;
let holder: Served;

beforeAll(async () => {
  nats = await startNats();
  const node = nodeEnv(nats.url, { TABWRIGHT_USER_RATE_LIMIT: '0', TABWRIGHT_LOG_LEVEL: 'silent' });
  [front, holder] = await Promise.all([startServe(node), startServe(node)]);
});
afterAll(async () => {
  await Promise.all([front.stop(), holder.stop()]);
  await nats.stop();
});

/** One of the samples with one member replaced, or any value in its place. */
const damaged = (samples: object[]) =>
  fc.oneof(
    { weight: 1, arbitrary: anyValue },
    {
      weight: 6,
      arbitrary: fc
        .tuple(fc.constantFrom(...samples), fc.noBias(fc.nat()), anyValue)
        .map(([sample, place, value]) => replaceAt(structuredClone(sample), place, value)),
    },
  );

test('whatever an agent sends stays on its own channel, and the next message arrives as it was sent', async () => {
  const extension = await silent(holder, 'ann');
  const agent = await connect(holder, '/agent?userId=ann');
  agent.send({ id: 0 });
  const { channel } = await extension.next();
  const sample = { id: 1, sessionId: 's', method: 'Page.enable', params: { a: 1 }, type: 'end', channel: 'other' };
  const property = fc.asyncProperty(damaged([sample]), anyValue, async (junk, params) => {
    agent.send(junk);
    agent.send({ method: 'Last', params });
    let frame = await extension.next();
    for (; frame.method !== 'Last'; frame = await extension.next())
      if (frame.type !== 'ping') expect(frame).toMatchObject({ type: 'cdp', channel });
    expect(JSON.stringify(frame.params)).toBe(JSON.stringify(params));
  });
  await fc.assert(property, seeded(40));
});

test('whatever an extension answers, the command fails with a code and other users are served', async () => {
  await named(holder, 'bea');
  const extension = await silent(holder, 'eve');
  let frames: unknown[] = [];
  extension.socket.on('message', (data) => {
    const { channel, id } = JSON.parse(String(data));
    for (const frame of id ? frames : []) extension.send({ type: 'cdp', channel, id, ...Object(frame) });
  });
  const tab = { sessionId: 's', targetId: 't', tabId: 1, url: 'about:blank', isPopup: false };
  const samples = [
    { result: { targetId: 't' } },
    { error: { message: 'No', refusal: { code: 'BLOCKED', hint: 'Ask.', reason: 'limit' } } },
    { id: undefined, method: 'Tabwright.tabHandedOver', params: tab },
    { id: undefined, method: 'Target.detachedFromTarget', params: { sessionId: 's' } },
    {
      id: undefined,
      sessionId: 's',
      method: 'Page.frameNavigated',
      params: { frame: { id: 't', url: 'about:blank' } },
    },
  ];
  const property = fc.asyncProperty(fc.array(damaged(samples), { minLength: 1, maxLength: 4 }), async (given) => {
    frames = [...given, { error: { message: 'No' } }];
    const { status, body } = await holder.post('/command', {
      action: 'gettext',
      params: { timeout: 50 },
      userId: 'eve',
    });
    expect([status, body.success, body.data.code]).toEqual([200, false, expect.stringMatching(/^[A-Z_]+$/)]);
    expect(await reached(holder, 'bea')).toBe('bea');
  });
  await fc.assert(property, seeded(15));
});

test('a command gets the same answer through another node as at its own', async () => {
  await named(holder, 'cy');
  await listed(front, 'cy');
  const sample = { action: 'navigate', params: { url: 'about:blank', groupLabel: 'a', timeout: 5000 } };
  const property = fc.asyncProperty(damaged([sample]), async (given) => {
    const command = { ...Object(given), userId: 'cy', id: 1 };
    const direct = await holder.post('/command', command);
    expect(await front.post('/command', command)).toEqual(direct);
    expect(direct.body.data.code).not.toBe('INTERNAL');
    expect(direct.status).toBeLessThan(500);
  });
  await fc.assert(property, seeded(15));
});

test('a damaged message between nodes leaves every user within reach', async () => {
  const client = await connectToNats({ servers: nats.url });
  onTestFinished(() => client.close());
  const subjects = new Set<string>();
  const tap = client.subscribe('*.*.*', { callback: (_, { subject }) => void subjects.add(subject) });
  await client.flush();
  await named(holder, 'dee');
  await listed(front, 'dee');
  await reached(front, 'dee');
  tap.unsubscribe();
  const [users, nodes] = ['.user.', '.node.'].map((part) => [...subjects].filter((each) => each.includes(part)));
  expect([users.length > 0, nodes.length]).toEqual([true, 2]);
  const announcement = { node: 'gone', claims: [{ node: 'gone', profileId: 'other', since: 1 }], wantsReply: true };
  const letters = [
    { kind: 'run', call: 'c', from: 'gone', command: { action: 'gettext', params: {}, userId: 'dee', requestId: 'r' } },
    { kind: 'result', call: 'c', outcome: { kind: 'done', data: {} } },
    { kind: 'cancel', call: 'c' },
  ];
  const property = fc.asyncProperty(damaged([announcement]), damaged(letters), async (claim, letter) => {
    for (const subject of users) client.publish(subject, JSON.stringify(claim));
    for (const subject of nodes) client.publish(subject, `${randomUUID()}\0${JSON.stringify(letter)}`);
    await client.flush();
    expect([await reached(front, 'dee'), await reached(holder, 'dee')]).toEqual(['dee', 'dee']);
  });
  await fc.assert(property, seeded(15));
});
