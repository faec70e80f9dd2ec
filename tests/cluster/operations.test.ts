import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { connect, EXTENSION } from '../http/relay/peers.js';
import { makeFolder, removeFolder } from '../support/folders.js';
import { type Nats, startNats, testNats } from '../support/nats.js';
import { type Served, startServe, testServe } from '../support/serve.js';

const PATIENCE = { timeout: 10_000, interval: 10 };
const LIMITS = { TABWRIGHT_USER_QUEUE_LIMIT: '3', TABWRIGHT_USER_RATE_LIMIT: '6' };
const folder = makeFolder();
let nats: Nats;
let front: Served;
let holder: Served;

const node = (env = {}) => ({
  env: {
    TABWRIGHT_NATS_URL: nats.url.replace('//', '//relay:secret@'),
    BROWSERHAND_MODE: 'multi',
    BROWSERHAND_TOKEN: 'shared-token',
    ...env,
  },
});

beforeAll(async () => {
  // The nodes have no more than the permissions that the manual asks for.
  const manual = readFileSync(new URL('../../docs/operating/relay.md', import.meta.url), 'utf8');
  const [permissions] = /^authorization \{.*?^\}/ms.exec(manual);
  writeFileSync(join(folder, 'nats.conf'), `RELAY_PASSWORD: secret\n${permissions}`);
  nats = await startNats({ args: ['--config', join(folder, 'nats.conf')] });
  [front, holder] = await Promise.all([startServe(node()), startServe(node(LIMITS))]);
});
afterAll(async () => {
  await Promise.all([front?.stop(), holder?.stop()]);
  await Promise.all([nats?.stop(), removeFolder(folder)]);
});

async function send(served: Served, body: object, headers = {}) {
  const response = await fetch(`${served.url}/command`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ action: 'tab', params: { tabAction: 'list' }, ...body }),
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

/** A user with no tabs, whose browser answers only when the test lets it. */
async function user(served: Served) {
  const userId = randomUUID();
  const browser = await connect(served, `/?userId=${userId}`, EXTENSION);
  await vi.waitUntil(async () => (await front.get('/status')).users.includes(userId), PATIENCE);
  const answer = () => {
    for (const { channel, id } of browser.frames.splice(0)) browser.send({ type: 'cdp', channel, id, result: {} });
  };
  return {
    ...browser,
    userId,
    asked: () => vi.waitUntil(() => browser.frames.length, PATIENCE),
    answerAll() {
      browser.socket.on('message', answer);
      answer();
    },
  };
}

describe('drain', () => {
  test('sends idle users away, refuses what is new, finishes what runs, and exits with 0', async () => {
    const leaving = await testServe(node());
    const [idle, busy, elsewhere] = await Promise.all([user(leaving), user(leaving), user(front)]);
    const inbound = send(front, { userId: busy.userId });
    const outbound = send(leaving, { userId: elsewhere.userId });
    await Promise.all([busy.asked(), elsewhere.asked()]);
    const exited = leaving.stop();

    expect(await idle.closed).toBe(1001);
    expect(await leaving.get('/readyz')).toEqual({ ready: false, cause: 'The node is draining.' });
    expect(await leaving.get('/healthz')).toEqual({ alive: true });
    await expect(connect(leaving, '/', EXTENSION)).rejects.toThrow('503');
    for (const refused of [
      await send(leaving, { userId: elsewhere.userId }),
      await send(front, { userId: busy.userId }),
    ]) {
      expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '1']);
      expect(refused.body.data.error).toBe('The relay node is shutting down. The command did not run.');
    }

    busy.answerAll();
    expect((await inbound).body.success).toBe(true);
    expect(await busy.closed).toBe(1001);
    elsewhere.answerAll();
    expect((await outbound).body.success).toBe(true);
    expect(await exited).toBe(0);
  });

  test('at its limit, tells each caller that the outcome is uncertain', async () => {
    const leaving = await testServe(node({ TABWRIGHT_DRAIN_MS: '100' }));
    const [busy, elsewhere] = await Promise.all([user(leaving), user(front)]);
    const replies = [send(front, { userId: busy.userId }), send(leaving, { userId: elsewhere.userId })];
    await Promise.all([busy.asked(), elsewhere.asked()]);
    expect(await leaving.stop()).toBe(0);
    for (const { body } of await Promise.all(replies)) expect(body.data.uncertain).toBe(true);
  });
});

describe('limits', () => {
  test("one user's flood through two nodes fills one queue, and holds up nobody else", async () => {
    const [flooder, other] = await Promise.all([user(holder), user(holder)]);
    const refused: Awaited<ReturnType<typeof send>>[] = [];
    const flood = Array.from({ length: 60 }, async (_, index) => {
      const reply = await send(index % 2 ? front : holder, { userId: flooder.userId });
      if (reply.status === 429) refused.push(reply);
      return reply.body.success;
    });
    other.answerAll();
    expect((await send(front, { userId: other.userId })).body.success).toBe(true);
    await vi.waitUntil(() => refused.length === 57, PATIENCE);
    expect(refused[0].headers.get('retry-after')).toBe('1');
    expect(refused[0].body.data.error).toMatch(/TABWRIGHT_USER_QUEUE_LIMIT.*did not run/);
    flooder.answerAll();
    expect((await Promise.all(flood)).filter(Boolean)).toHaveLength(3);
    expect((await send(front, { userId: flooder.userId })).body.success).toBe(true);
  });

  test('the rate counts across nodes, and is forgotten when the user leaves', async () => {
    const { userId, answerAll, close } = await user(holder);
    answerAll();
    for (const served of [front, holder, front, holder, front, holder])
      expect((await send(served, { userId })).status).toBe(200);
    const { status, headers, body } = await send(front, { userId });
    expect([status, body.data.error]).toEqual([429, expect.stringContaining('TABWRIGHT_USER_RATE_LIMIT')]);
    expect(headers.get('retry-after')).toMatch(/^([1-9]|10)$/);
    await close();
    await connect(holder, `/?userId=${userId}`, EXTENSION);
    expect((await send(holder, { userId, action: 'unknown' })).status).toBe(200);
  });
});

describe('monitoring', () => {
  const scrape = async (served: Served, headers = {}) => (await fetch(`${served.url}/metrics`, { headers })).text();
  const logged = (served: Served, id: string | null) =>
    vi.waitUntil(() => served.lines.find((line) => line.includes(`"${id}"`)), PATIENCE).then(JSON.parse);

  test('a request id is in the reply and in the log of both nodes, which holds nothing that was sent', async () => {
    const { userId, answerAll } = await user(holder);
    answerAll();
    const params = { tabAction: 'hunter2' };
    const { headers } = await send(front, { userId, params }, { 'x-request-id': 'trace-7' });
    expect(headers.get('x-request-id')).toBe('trace-7');
    const fields = { level: 'info', requestId: 'trace-7', userId, action: 'tab', outcome: 'failed', code: 'BAD_INPUT' };
    expect(await logged(front, 'trace-7')).toMatchObject({ ...fields, route: 'remote' });
    expect(await logged(holder, 'trace-7')).toMatchObject({ ...fields, msg: 'command of another node' });
    expect([...front.lines, ...holder.lines].join()).not.toMatch(/hunter2|shared-token/);
  });

  test.each(['', 'two "words"', 'x'.repeat(129)])('the request id %j is replaced, in a refusal too', async (given) => {
    const id = (await send(front, { action: 7 }, { 'x-request-id': given })).headers.get('x-request-id');
    expect(id).toMatch(/^[\da-f-]{36}$/);
    expect(await logged(front, id)).toMatchObject({ msg: 'refused', status: 400 });
  });

  test('metrics count by outcome and route, need the key, and follow the link, as readiness does', async () => {
    const own = await testNats();
    const env = { TABWRIGHT_NATS_URL: own.url, TABWRIGHT_API_KEY: 'key' };
    const [served, peer] = await Promise.all([testServe(node(env)), testServe(node(env))]);
    const key = { authorization: 'Bearer key' };
    await connect(served, '/?userId=near', EXTENSION);
    await connect(peer, '/?userId=faraway', EXTENSION);
    await vi.waitUntil(async () => (await served.get('/status')).users.length === 2, PATIENCE);
    for (const userId of ['near', 'faraway', 'missing']) await send(served, { userId, action: 'unknown' }, key);
    await expect(connect(served, '/?token=wrong')).rejects.toThrow('401');

    expect(await scrape(served)).toContain('Unauthorized');
    const text = await scrape(served, key);
    expect(text).not.toMatch(/near|faraway/);
    expect(text.split('\n')).toEqual(
      expect.arrayContaining([
        'tabwright_connections 1',
        'tabwright_nats_up 1',
        'tabwright_commands_total{outcome="failed",route="local"} 1',
        'tabwright_commands_total{outcome="failed",route="remote"} 1',
        'tabwright_commands_total{outcome="absent",route="none"} 1',
        'tabwright_command_duration_seconds_count{route="remote"} 1',
        'tabwright_refusals_total{of="command",status="503"} 1',
        'tabwright_refusals_total{of="socket",status="401"} 1',
        expect.stringMatching(/^process_resident_memory_bytes \d+$/),
      ]),
    );

    const statusOf = (path: string) =>
      new Promise((resolve) =>
        get(served.url + path, { headers: { host: 'balancer.test' } }, (reply) => resolve(reply.resume().statusCode)),
      );
    expect(await Promise.all(['/healthz', '/readyz', '/metrics'].map(statusOf))).toEqual([200, 200, 401]);
    await own.stop();
    await vi.waitUntil(async () => (await statusOf('/readyz')) === 503, PATIENCE);
    expect(await served.get('/readyz')).toEqual({ ready: false, cause: 'NATS cannot be reached.' });
    expect(await scrape(served, key)).toContain('tabwright_nats_up 0');
  });

  test('a lone relay logs and limits nothing unless asked', async () => {
    const env = { TABWRIGHT_LOG_LEVEL: 'info', TABWRIGHT_USER_RATE_LIMIT: '1' };
    const [plain, asked] = await Promise.all([testServe(), testServe({ env })]);
    await Promise.all([plain, asked].map((served) => connect(served, '/', EXTENSION)));
    expect(await scrape(plain)).toContain('tabwright_connections 1');
    await Promise.all([plain, asked].map((served) => send(served, { action: 'unknown' })));
    const [first, second] = await Promise.all([plain, asked].map((served) => send(served, { action: 'unknown' })));
    expect([first.status, first.headers.get('x-request-id'), second.status]).toEqual([200, null, 429]);
    expect(await logged(asked, second.headers.get('x-request-id'))).toMatchObject({ outcome: 'limited' });
    expect(await scrape(plain)).toContain('tabwright_commands_total{outcome="failed",route="local"} 2');
    expect(plain.lines.filter((line) => line.startsWith('{'))).toEqual([]);
  });
});
