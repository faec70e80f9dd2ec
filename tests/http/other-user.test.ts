import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openSocketGate } from '../../src/browser/sources/socket-gate.js';
import { loadConfig } from '../../src/config.js';
import { proxyMount } from '../../src/http/proxy.js';
import { startServer } from '../../src/http/server.js';
import { loadAccess } from '../../src/policy/address.js';
import { Policy } from '../../src/policy/policy.js';
import { LocalRelay } from '../../src/relay/local.js';
import { testServe } from '../support/serve.js';
import { useSite } from '../support/site.js';
import { EXTENSION } from './relay/peers.js';

const site = useSite();
const STRANGER = { uid: 54_321, gid: 54_321, cwd: '/', env: {} };
const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'dGhlIHNhbXBsZSBub25jZQ==',
};

/** The status of each request, as another OS user gets it. */
async function statusesOf(url: string, requests: object[]): Promise<number[]> {
  const script = `for (const options of ${JSON.stringify(requests)}) console.log(await new Promise((done) => {
    const answer = (response) => done(response.statusCode);
    http.request(${JSON.stringify(url)}, options, answer).on('upgrade', answer).on('connect', answer).end();
  })); process.exit();`;
  const args = ['--input-type=module', '-e', `import http from 'node:http'; ${script}`];
  const { stdout } = await promisify(execFile)(process.execPath, args, STRANGER);
  return stdout.trim().split('\n').map(Number);
}

// Only root can act as a second user.
describe.runIf(process.getuid?.() === 0)('another OS user', () => {
  test('gets nothing from a keyless server but its probes', async () => {
    const served = await testServe({ env: { PARSE_DASHBOARD_BROWSER_CONTROL: 'true' } });
    const post = { method: 'POST', headers: { 'content-type': 'application/json' } };
    const refused = [
      ...['/v1/sessions', '/status', '/metrics', '/proof', '/agent/token', '/browser-control/sessions'].map((path) => ({
        path,
      })),
      ...['/v1/actions/browser_navigate', '/mcp', '/command'].map((path) => ({ path, ...post })),
      ...['/agent', '/agent/hold', '/v1/sessions/default/screen'].map((path) => ({ path, headers: UPGRADE })),
    ];
    const rest = [{ headers: { ...UPGRADE, ...EXTENSION } }, { path: '/healthz' }];
    expect(await statusesOf(served.url, [...refused, ...rest])).toEqual([...refused.map(() => 403), 401, 200]);
    expect(await served.get('/v1/sessions')).toEqual({ sessions: [] });
  });

  test("gets in with the API key, and cannot pose as the owner's extension", async () => {
    const served = await testServe({ env: { TABWRIGHT_API_KEY: 'key' } });
    const requests = [
      { path: '/v1/sessions', headers: { authorization: 'Bearer key' } },
      { headers: { ...UPGRADE, ...EXTENSION } },
    ];
    expect(await statusesOf(served.url, requests)).toEqual([200, 401]);
  });

  test("cannot use dev's proxy or a browser's socket gate", async () => {
    const access = loadAccess({}, { port: 0 });
    const target = () => Number(new URL(site.origin).port);
    const proxy = await startServer({ access, mounts: [proxyMount({ access, target })] });
    const gate = await openSocketGate(new Policy(loadConfig({}, '/')));
    onTestFinished(() => proxy.close().finally(gate.close));
    expect(await statusesOf(proxy.url, [{}])).toEqual([403]);
    const gateUrl = String(/socks=(\S+)/.exec(gate.flags.join(' '))?.[1]);
    expect(await statusesOf(gateUrl, [{ method: 'CONNECT', path: site.host }])).toEqual([403]);
  });

  test("who holds the relay's port is not used by an agent", async () => {
    const script = `const server = http.createServer((_, response) => response.end());
      server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)))`;
    const listener = spawn(process.execPath, ['-e', script], STRANGER);
    onTestFinished(() => void listener.kill());
    const [port] = await once(listener.stdout, 'data');
    await expect(new LocalRelay({ TABWRIGHT_PORT: String(port) }).hold()).rejects.toThrow("not this OS user's");
  });
});
