import { exportJWK, generateKeyPair, type JWTPayload, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { testFolder } from '../../support/folders.js';
import { startPerson } from '../../support/person.js';
import { type Served, startServe, testServe } from '../../support/serve.js';
import { useSite } from '../../support/site.js';
import { connect, EXTENSION, jwtFor, SECRET } from './peers.js';

const site = useSite();
const KEY = { authorization: 'Bearer key' };
const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;
const signed = (claims: JWTPayload) =>
  new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(SECRET));

describe('with JWTs', () => {
  let served: Served;
  beforeAll(async () => {
    const jwt = { TABWRIGHT_JWT_SECRET: SECRET, TABWRIGHT_JWT_AUDIENCE: 'relay' };
    served = await startServe({ env: { ...jwt, BROWSERHAND_API_KEY: 'key', BROWSERHAND_TOKEN: 'shared' } });
  });
  afterAll(() => served.stop());

  test.each<[string, () => Promise<string> | string]>([
    ['forged', () => jwtFor('ann', { secret: 'another' })],
    ['unsigned', () => new UnsecuredJWT({ sub: 'ann', aud: 'relay' }).encode()],
    ['expired', () => jwtFor('ann', { seconds: -60 })],
    ['endless', () => signed({ sub: 'ann', aud: 'relay' })],
    ['unaddressed', () => signed({ sub: 'ann', exp: inSeconds(60) })],
    ['swapped', () => jwtFor('bob')],
    ['misaddressed', () => jwtFor('ann', { aud: 'other' })],
    ['shared', () => 'shared'],
  ])('a token that is %s is refused', async (_kind, token) => {
    await expect(connect(served, `/?userId=ann&token=${await token()}`, EXTENSION)).rejects.toThrow('401');
  });

  test('a connection closes when its token expires', async () => {
    const browser = await connect(served, `/?token=${await jwtFor('cat', { seconds: 2 })}`);
    expect(await served.get('/status')).toEqual({ connected: true });
    expect(await browser.closed).toBe(4001);
  });

  test('an agent needs the API key', async () => {
    expect((await served.post('/command', { action: 'extract' })).status).toBe(401);
    await expect(connect(served, '/agent')).rejects.toThrow('401');
    const { body } = await served.post('/command', { action: 'extract', userId: 'dan' }, KEY);
    expect(body.data.error).toBe('Browser extension not connected for user "dan"');
  });

  test('two browsers connected as two users each get only their own commands', { timeout: 60_000 }, async () => {
    const join = async (userId: string) => {
      const person = await startPerson({ preset: { relayUrl: served.url.replace('http', 'ws') } });
      onTestFinished(() => person.close());
      const popup = await person.popup();
      const settings = { relayUrl: served.url.replace('http', 'ws'), token: await jwtFor(userId) };
      const requests = [
        { type: 'grant', site: '127.0.0.1', granted: true },
        { type: 'settings', settings: { ...settings, userId: '', tokenCookieUrl: '', tokenCookieName: '' } },
      ];
      await popup.shows('Cloud / Platform Settings');
      await popup.evaluate(`{
        const port = chrome.runtime.connect({ name: 'popup' });
        for (const request of ${JSON.stringify(requests)}) port.postMessage(request);
      }`);
      await fetch(`${served.url}/agent/profiles?userId=${userId}&wait=15000`, { headers: KEY });
      return { userId, person, url: site.page(`<title>${userId}</title>`) };
    };
    const users = await Promise.all(['ann', 'bob'].map(join));
    const replies = await Promise.all(
      users.map(({ userId, url }) =>
        served.post('/command', { id: 'same', action: 'navigate', userId, params: { url } }, KEY),
      ),
    );
    expect(replies.map(({ body }) => body.data)).toMatchObject([{ pageTitle: 'ann' }, { pageTitle: 'bob' }]);
    for (const { person, url } of users) {
      const { targetInfos } = await person.root.send('Target.getTargets', {});
      expect(targetInfos.map((target) => target.url).filter((each) => each.startsWith(site.origin))).toEqual([url]);
    }
  });
});

test('a JWKS and an issuer decide who the user is', async () => {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const jwks = site.file(JSON.stringify({ keys: [await exportJWK(publicKey)] }), {});
  const served = await testServe({ env: { TABWRIGHT_JWKS_URL: jwks, TABWRIGHT_JWT_ISSUER: 'us' } });
  const from = (iss: string) =>
    new SignJWT({ sub: 'eve', iss, exp: inSeconds(60) }).setProtectedHeader({ alg: 'ES256' }).sign(privateKey);
  await expect(connect(served, `/?token=${await from('them')}`)).rejects.toThrow('401');
  await connect(served, `/?token=${await from('us')}`);
  expect(await served.get('/status')).toEqual({ connected: true, users: ['eve'] });
});

test("on a relay with a public name, the shared token is a credential and an extension's Origin is not", async () => {
  const exposure = { TABWRIGHT_ALLOWED_HOSTS: 'relay.test', BROWSERHAND_API_KEY: 'key' };
  const served = await testServe({ env: { ...exposure, BROWSERHAND_MODE: 'multi', BROWSERHAND_TOKEN: 'shared' } });
  await expect(connect(served, '/?userId=ann', EXTENSION)).rejects.toThrow('401');
  await connect(served, '/?userId=ann&token=shared');
  expect(await served.get('/debug?token=shared')).toMatchObject({ mode: 'multi', connected: 1, users: ['ann'] });
});

test('a local relay can be limited to one extension and to agents with the token', async () => {
  const env = { BROWSERHAND_EXTENSION_ID: 'b'.repeat(32), BROWSERHAND_REQUIRE_AUTH: '1', BROWSERHAND_TOKEN: 'key' };
  const served = await testServe({ env });
  const origin = `chrome-extension://${env.BROWSERHAND_EXTENSION_ID}`;
  await expect(connect(served, '/', EXTENSION)).rejects.toThrow('401');
  await expect(connect(served, '/', { origin, 'x-forwarded-for': '192.0.2.1' })).rejects.toThrow('401');
  await connect(served, '/', { origin });
  expect((await served.post('/command', { action: 'nothing' })).status).toBe(401);
  expect((await served.post('/command', { action: 'nothing' }, KEY)).body.data.error).toContain('Unknown action');
});

test('with no audience set, a JWT for another service is refused, and a little clock skew is not', async () => {
  const served = await testServe({ env: { TABWRIGHT_JWT_SECRET: SECRET, BROWSERHAND_TOKEN: 'debug' } });
  const enter = async (claims: JWTPayload) =>
    connect(served, `/?token=${await signed({ sub: 'ann', exp: inSeconds(60), ...claims })}`);
  await expect(enter({ aud: 'billing' })).rejects.toThrow('401');
  expect(JSON.stringify(await served.get('/debug?token=debug'))).toContain('TABWRIGHT_JWT_AUDIENCE');
  await enter({ aud: ['billing', 'tabwright'] });
  await enter({ nbf: inSeconds(10) });
  await enter({ sub: 'late', exp: inSeconds(-5) });
  expect((await served.get('/status')).users).toContain('late');
});

test.each<[string, (id: unknown) => JWTPayload]>([
  ['user.id', (id) => ({ user: { id } })],
  ['https://example.com/uid', (id) => ({ 'https://example.com/uid': id })],
])('the claim %s can name the user, and sub never stands in for it', async (claim, naming) => {
  const env = { TABWRIGHT_JWT_SECRET: SECRET, TABWRIGHT_JWT_USER_CLAIM: claim, BROWSERHAND_TOKEN: 'debug' };
  const served = await testServe({ env });
  const enter = async (claims: JWTPayload) =>
    connect(served, `/?token=${await signed({ sub: 'other', exp: inSeconds(60), ...claims })}`);
  await enter(naming('ann'));
  await enter(naming(42));
  for (const claims of [{}, naming(['ann']), naming(2 ** 53)]) await expect(enter(claims)).rejects.toThrow('401');
  const { users, log } = await served.get('/debug?token=debug');
  expect(users).toEqual(['ann', '42']);
  expect(JSON.stringify(log)).toContain(`claim ${claim} is missing. Set TABWRIGHT_JWT_USER_CLAIM to one of: sub, exp.`);
  expect(JSON.stringify(log)).toContain('is neither a whole number');
});

describe('with the shared token', () => {
  const multi = () => ({
    env: { BROWSERHAND_MODE: 'multi', BROWSERHAND_TOKEN: 'shared', BROWSER_SESSIONS_DIR: testFolder() },
  });
  const asAnn = (served: Served, profileId: string, token = 'shared') =>
    connect(served, `/?userId=ann&profileId=${profileId}&token=${token}`, EXTENSION);

  test('an id stays with its first browser, also while that is away and after a restart', async () => {
    const options = multi();
    const served = await testServe(options);
    const first = await asAnn(served, 'anns');
    for (const profileId of ['bobs', '']) await expect(asAnn(served, profileId)).rejects.toThrow('401');
    await asAnn(served, 'anns');
    expect(await first.closed).toBe(4000);
    await served.stop();
    const restarted = await testServe(options);
    for (const profileId of ['bobs', '']) await expect(asAnn(restarted, profileId)).rejects.toThrow('401');
    await asAnn(restarted, 'anns');
  });

  test('a client that names no profile is not replaced while it is connected', async () => {
    const served = await testServe(multi());
    await asAnn(served, '');
    for (const profileId of ['bobs', '']) await expect(asAnn(served, profileId)).rejects.toThrow('401');
  });

  test("a user token takes an id back, serves several browsers, and opens nobody else's", async () => {
    const served = await testServe(multi());
    const squatter = await asAnn(served, 'bobs');
    const { token } = await served.get('/agent/token?userId=ann');
    await asAnn(served, 'laptop', token);
    await connect(served, `/?profileId=desktop&token=${token}`);
    expect(await squatter.closed).toBe(4000);
    expect((await served.get('/agent/profiles?userId=ann')).profiles).toHaveLength(2);
    await expect(asAnn(served, 'bobs')).rejects.toThrow('401');
    const altered = token.replace(/\.[\w-]+\./, `.${Buffer.from('cat').toString('base64url')}.`);
    for (const each of [token, altered])
      await expect(connect(served, `/?userId=cat&token=${each}`)).rejects.toThrow('401');
  });
});

test('a relay that has just started lists a second profile that finds it after the first', async () => {
  const served = await testServe();
  await connect(served, '/?profileId=work', EXTENSION);
  const listing = served.get('/agent/profiles?wait=5000');
  await served.get('/status');
  await connect(served, '/?profileId=home', EXTENSION);
  expect((await listing).profiles).toHaveLength(2);
});
