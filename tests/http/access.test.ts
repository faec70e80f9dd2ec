import type { IncomingMessage } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkAccess } from '../../src/http/access.js';
import { identifyCaller } from '../../src/http/caller.js';
import { loadAccess } from '../../src/policy/address.js';
import { UserKey } from '../../src/user/key.js';
import { testFolder } from '../support/folders.js';

const KEY = { TABWRIGHT_API_KEY: 'key' };
const causeOf = (env: Record<string, string>, headers: Record<string, string>) =>
  checkAccess(loadAccess(env), { headers, socket: {} } as IncomingMessage)?.cause;

test('a flag overrides a variable, which overrides its alias', () => {
  const env = { BROWSERHAND_PORT: '1', TABWRIGHT_PORT: '2' };
  expect(loadAccess({})).toMatchObject({ host: '127.0.0.1', port: 29_981, exposed: false });
  expect([loadAccess(env).port, loadAccess(env, { port: 0 }).port]).toEqual([2, 0]);
});

test.each([{ TABWRIGHT_HOST: '0.0.0.0' }, { TABWRIGHT_ALLOWED_HOSTS: 'app.test' }])('%o needs a key', (env) => {
  expect(() => loadAccess(env)).toThrow('TABWRIGHT_API_KEY');
  expect(loadAccess({ ...env, ...KEY }).exposed).toBe(true);
});

test.each(['localhost:1', '127.0.0.1:1', '[::1]:1'])('the Host %s is taken, with its own Origin', (host) => {
  expect(causeOf(KEY, { host, origin: `http://${host}`, authorization: 'Bearer key' })).toBeUndefined();
});

test.each(['app.test', '127.0.0.1.app.test', 'app.test@localhost', ''])('the Host "%s" is refused', (host) => {
  expect(causeOf({}, { host })).toBe('host');
});

test.each(['http://localhost:2', 'http://app.test', 'null'])('the Origin %s is refused', (origin) => {
  expect(causeOf({}, { host: 'localhost:1', origin })).toBe('origin');
});

test('a public bind takes any Host unless hosts are listed', () => {
  const env = { ...KEY, TABWRIGHT_HOST: '0.0.0.0' };
  const headers = { host: 'other.test', authorization: 'Bearer key' };
  expect(causeOf(env, headers)).toBeUndefined();
  expect(causeOf({ ...env, TABWRIGHT_ALLOWED_HOSTS: 'app.test' }, headers)).toBe('host');
});

test('a wrong key is refused', () => {
  expect(causeOf(KEY, { host: 'localhost', authorization: 'Bearer kez' })).toBe('key');
});

test('where the system cannot tell who is calling, a keyless server says so and takes its user key', async () => {
  vi.stubEnv('HOME', testFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  // No connection has these ends.
  const socket = { localAddress: '127.0.0.1', localPort: 1, remoteAddress: '127.0.0.1', remotePort: 2 };
  const request = { headers: { host: 'localhost' }, socket } as IncomingMessage;
  await identifyCaller(request);
  expect(checkAccess(loadAccess({}), request)).toMatchObject({
    status: 401,
    message: expect.stringMatching(/cannot tell.*TABWRIGHT_API_KEY/),
  });
  expect(checkAccess(loadAccess({}), request, 'guess')?.status).toBe(401);
  expect(checkAccess(loadAccess({}), request, await new UserKey().secret())).toBeUndefined();
});
