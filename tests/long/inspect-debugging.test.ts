import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { browserPath } from '../support/browser.js';
import { putFile, testFolder } from '../support/folders.js';
import { testAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
// Chrome asks its question only in a window.
const hasDisplayTools = !spawnSync('Xvfb', ['-help']).error && !spawnSync('xdotool', ['version']).error;

function start(program: string, args: string[], env = process.env) {
  const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  return child;
}

test.runIf(hasDisplayTools)('--cdp waits for Allow in a Chrome with debugging on at chrome://inspect', async () => {
  const home = testFolder();
  const profile = join(home, 'chromium');
  putFile(profile, 'Local State', JSON.stringify({ devtools: { remote_debugging: { 'user-enabled': true } } }));
  const screen = start('Xvfb', ['-displayfd', '3', '-screen', '0', '1000x700x24']);
  const env = { ...process.env, DISPLAY: `:${String(await once(screen.stdio[3] as Readable, 'data')).trim()}` };
  const flags =
    '--no-first-run --no-proxy-server --disable-background-networking --disable-component-update --disable-gpu';
  const window = [
    '--window-position=0,0',
    '--window-size=1000,700',
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  start(await browserPath(), [...flags.split(' '), ...window, `--user-data-dir=${profile}`, 'about:blank'], env);
  const portFile = join(profile, 'DevToolsActivePort');
  const port = await vi.waitUntil(() => existsSync(portFile) && readFileSync(portFile, 'utf8').split('\n')[0], 30_000);

  for (const cdp of [`http://127.0.0.1:${port}`, 'auto']) {
    const agent = await testAgent({ args: ['--cdp', cdp], env: { XDG_CONFIG_HOME: home } });
    const reply = agent.call('browser_navigate', { url: site.page('<h1>Allowed</h1>') });
    // Nothing outside Chrome shows when its question is up. The focus starts on Cancel, and Allow is next.
    const allow = setInterval(
      () => execFileSync('xdotool', 'mousemove 500 200 key Tab Return'.split(' '), { env }),
      5000,
    );
    expect(await reply.finally(() => clearInterval(allow))).toContain('Allowed');
  }
});
