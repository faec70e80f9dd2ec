import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openProfile } from '../../src/browser/sources/profile.js';
import { browserPath } from '../support/browser.js';
import { putFile, testFolder } from '../support/folders.js';
import { type Agent, testAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();

/** A browser in which `.test` names lead to loopback, and no other name leads anywhere. */
async function confinedBrowser(more = ''): Promise<string> {
  const rules = 'MAP *.test 127.0.0.1,MAP * ~NOTFOUND,EXCLUDE 127.0.0.1,EXCLUDE localhost';
  const script = `#!/bin/sh\nexec '${await browserPath()}' --no-proxy-server '--host-resolver-rules=${rules}' ${more} "$@"\n`;
  const path = putFile(testFolder(), 'browser', script);
  chmodSync(path, 0o755);
  return path;
}

async function selfSignedSite() {
  const cwd = testFolder();
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=wrong.test -keyout key -out cert';
  execFileSync('openssl', request.split(' '), { cwd, stdio: 'ignore' });
  const reached = new Set<string>();
  const pems = { key: readFileSync(join(cwd, 'key')), cert: readFileSync(join(cwd, 'cert')) };
  const server = createServer(pems, ({ headers, url }, response) => {
    reached.add(String(headers.host).replace(/:\d+$/, ''));
    if (url === '/away') response.writeHead(302, { location: at('bank.test') }).end();
    else response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Welcome</h1>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const at = (host: string) => `https://${host}:${(server.address() as AddressInfo).port}`;
  return { at, reached };
}

describe.skipIf(process.platform === 'win32')('a launched browser', () => {
  test.each([
    ['', ['localhost', '127.0.0.1']],
    ['shop.test', ['localhost', 'shop.test']],
  ])('with BROWSER_IGNORE_TLS_ERRORS=%s takes a bad certificate from %j alone', async (listed, hosts) => {
    const { at, reached } = await selfSignedSite();
    const env = { BROWSER_EXECUTABLE: await confinedBrowser(), BROWSER_IGNORE_TLS_ERRORS: listed };
    const agent = await testAgent({ env });
    for (const host of hosts) expect(await agent.call('browser_navigate', { url: at(host) })).toContain('Welcome');
    expect(
      await agent.evaluate(`fetch('${at('bank.test')}', { mode: 'no-cors' }).then(() => 'sent', () => 'failed')`),
    ).toBe('failed');
    for (const url of [at('bank.test'), `${at('localhost')}/away`])
      expect(await agent.fail('browser_navigate', { url })).toMatch(
        /ERR_CERT_AUTHORITY_INVALID.*bank\.test.*BROWSER_IGNORE_TLS_ERRORS/,
      );
    await expect.poll(() => agent.evaluate('document.readyState')).toBe('complete');
    expect(await agent.evaluate('document.body.textContent')).not.toMatch(/Proceed to/);
    expect([...reached]).toEqual(hosts);
  });

  test.each([[[]], [['--profile', 'kept']]])('with %j asks for no host that its pages do not', async (args) => {
    const log = join(testFolder(), 'net.json');
    const agent = await testAgent({ args, env: { BROWSER_EXECUTABLE: await confinedBrowser(`--log-net-log=${log}`) } });
    await agent.call('browser_navigate', { url: site.page('<form><textarea></textarea><input type=password></form>') });
    await agent.call('browser_type', { selector: 'textarea', value: 'speling ' });
    await agent.call('browser_type', { selector: 'input', value: 'made-up-1', submit: true });
    await agent.fail('browser_navigate', { url: 'http://absent.invalid' });
    await agent.close();
    const hosts = [...readFileSync(log, 'utf8').matchAll(/"(?:url|host)":"\w+:\/\/([^/":]+)/g)].map(([, host]) => host);
    expect([...new Set(hosts)].filter((host) => host !== '~notfound').sort()).toEqual(['127.0.0.1', 'absent.invalid']);
  });
});

describe('--profile', () => {
  const visit = (agent: Agent, script = '') =>
    agent.call('browser_navigate', { url: site.page(`<script>${script}</script>`) });
  const contentsOf = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => [
      name,
      statSync(join(folder, name)).mtimeMs,
    ]);

  test("keeps session cookies but no tabs, and leaves a folder alone once a person's Chrome has used it", async () => {
    const folder = testFolder();
    const args = ['--profile', folder];
    const first = await testAgent({ args });
    await visit(first, `document.cookie = 'session=1'; localStorage.visits = 1 + Number(localStorage.visits ?? 0)`);
    await first.close();
    expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toBe('*\n');
    // As a profile from before there was a marker.
    rmSync(join(folder, 'Tabwright'));
    const second = await testAgent({ args });
    await visit(second, `document.cookie = 'later=2'`);
    expect(await second.evaluate('[document.cookie, localStorage.visits]')).toEqual(['session=1; later=2', '1']);
    expect((await second.call('browser_tab_list')).match(/http:/g)).toHaveLength(1);
    await second.close();

    putFile(folder, 'First Run', '');
    const before = contentsOf(folder);
    const third = await testAgent({ args });
    await visit(third, 'localStorage.more = 1');
    expect(await third.evaluate('localStorage.visits')).toBe('1');
    await third.close();
    expect(contentsOf(folder)).toEqual(before);
  });

  test.each([
    ['Local State', '{"os_crypt":{"portal":{}}}'],
    ['PKIMetadata', ''],
    ['Default/Cookies', `sidv11${'x'.repeat(48)}/`],
  ])("knows another browser's folder by its %s, and runs a copy with the system's keychain", async (name, content) => {
    const folder = testFolder();
    mkdirSync(join(folder, 'Default'));
    putFile(folder, name, content);
    const profile = await openProfile(folder);
    await profile.release();
    expect(profile.flags.join()).not.toMatch(/keychain|password-store/);
    expect(profile.flags.join()).not.toContain(folder);
  });

  test("refuses one profile's folder inside a browser's", async () => {
    const folder = testFolder();
    putFile(folder, 'Preferences', '{}');
    await expect(openProfile(folder)).rejects.toThrow("inside a browser's data folder");
  });
});
