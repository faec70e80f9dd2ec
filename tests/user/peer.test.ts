import { once } from 'node:events';
import { statSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { UserKey } from '../../src/user/key.js';
import { peerUser } from '../../src/user/peer.js';
import { testFolder } from '../support/folders.js';

const CONNECTION = { localAddress: '127.0.0.1', localPort: 80, remoteAddress: '127.0.0.1', remotePort: 5000 };
const userBy = (platform: NodeJS.Platform, output: (program: string) => string | Promise<string>) =>
  peerUser(CONNECTION, { platform, uid: 501, read: async () => output(''), run: async (program) => output(program) });

test('a connection of this process is its own', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect((server.address() as AddressInfo).port, '127.0.0.1');
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  const [accepted] = await once(server, 'connection');
  expect(await peerUser(accepted)).toBe('own');
});

test.each([
  [501, 7, 'own'],
  [0, 7, 'own'],
  [502, 7, 'other'],
  [0, 0, 'unknown'],
])('on Linux, uid %i with inode %i is %s', async (uid, inode, user) => {
  const row = `0: 0100007F:1388 0100007F:0050 01 0:0 0:0 0 ${uid} 0 ${inode} 1`;
  expect(await userBy('linux', () => row)).toBe(user);
});

test('on macOS, a peer that lsof does not list is another user, and without lsof it is unknown', async () => {
  const ours = 'p1\nu501\nf9\nn127.0.0.1:80->127.0.0.1:5000\n';
  expect(await userBy('darwin', () => `${ours}p2\nu501\nf3\nn127.0.0.1:5000->127.0.0.1:80\n`)).toBe('own');
  expect(await userBy('darwin', () => ours)).toBe('other');
  expect(await userBy('darwin', () => Promise.reject(new Error('ENOENT')))).toBe('unknown');
});

test.each([
  ['"curl.exe","42","Console","1","9 K"', 'own'],
  ['INFORMATION: Keine Aufgaben.', 'other'],
])('on Windows, the task list %s means %s', async (tasks, user) => {
  const table = '  TCP    127.0.0.1:5000   127.0.0.1:80   HERGESTELLT   42\r\n';
  expect(await userBy('win32', (program) => (program.endsWith('netstat.exe') ? table : tasks))).toBe(user);
});

test('processes that start together agree on one key, which only its user can read', async () => {
  const path = join(testFolder(), 'new', 'key');
  const secrets = await Promise.all([1, 2, 3, 4].map(() => new UserKey(path).secret()));
  expect(new Set(secrets).size).toBe(1);
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o077).toBe(0);
});
