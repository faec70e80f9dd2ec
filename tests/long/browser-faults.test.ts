import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { tabIds, useAgent } from '../support/mcp.js';
import { crash, descendants, survivors, testProcess } from '../support/processes.js';
import { useSite } from '../support/site.js';
import { BRIEFLY, useStage } from '../support/stage.js';

const PATIENTLY = { timeout: 10_000 };

describe('a running server', () => {
  const getAgent = useAgent();
  const { site, open, call, fail, click, done } = useStage(getAgent);

  async function expectRecovery(): Promise<void> {
    await open('<button onclick="did(1)">Relight</button>');
    await click('Relight');
    expect(await done()).toEqual([1]);
  }

  describe.each(['renderer', 'browser'] as const)('whose %s is killed', (kind) => {
    test('says so on the next call, and then navigates', async () => {
      await open('<p>Kiln</p>');
      await crash(getAgent().pid, kind);
      expect(await fail('browser_snapshot')).toContain('[CRASHED]');
      await expectRecovery();
    });

    test('ends the call that was running', async () => {
      await open('<p>Kiln</p>');
      const { url } = site.held();
      const running = fail('browser_evaluate', { script: `fetch('${url}')` });
      await expect.poll(() => site.hits(url), PATIENTLY).toBe(1);
      await crash(getAgent().pid, kind);
      expect(await running).toContain('[CRASHED]');
      await expectRecovery();
    });
  });

  test('whose browser is killed as a tab opens says that it crashed', async () => {
    await open('<p>Kiln</p>');
    const [browser] = descendants(getAgent().pid);
    process.kill(Number(browser?.pid), 'SIGSTOP');
    const opening = fail('browser_tab_new');
    await getAgent().client.listTools();
    await crash(getAgent().pid, 'browser');
    expect(await opening).toContain('[CRASHED]');
    await expectRecovery();
  });

  test('gives up on a click that starts an endless loop, and then navigates', async () => {
    await open('<button onclick="for (;;);">Spin</button>');
    expect(await fail('browser_click', { selector: 'Spin', ...BRIEFLY })).toMatch(/\[(TIMEOUT|UNCERTAIN)\]/);
    expect(tabIds(await call('browser_tab_list'))).toHaveLength(1);
    await expectRecovery();
  });

  test('gives up on an endless script, and then navigates', async () => {
    await open('<p>Kiln</p>');
    expect(await fail('browser_evaluate', { script: 'for (;;);', ...BRIEFLY })).toContain('[TIMEOUT]');
    await expectRecovery();
  });

  test('points other calls at a dialog left open', async () => {
    await open(`<button onclick="did(confirm('Open the kiln?'))">Peek</button>`);
    await click('Peek');
    for (const error of [
      await fail('browser_click', { selector: 'Peek' }),
      await fail('browser_evaluate', { script: '1' }),
    ]) {
      expect(error).toMatch(/browser_dialog.*\[DIALOG_OPEN\]/s);
    }
    await call('browser_dialog', { accept: true });
    expect(await done()).toEqual([true]);
  });

  test('closes a tab that is behind a dialog', async () => {
    await open(`<button onclick="alert('Hot')">Peek</button>`);
    await click('Peek');
    await call('browser_close');
    await expectRecovery();
  });

  test('takes the next call at once when a navigation is cancelled', async () => {
    const { url } = site.held();
    const controller = new AbortController();
    const running = getAgent().raw('browser_navigate', { url, timeout: 120_000 }, controller.signal);
    await expect.poll(() => site.hits(url), PATIENTLY).toBe(1);
    controller.abort();
    await expect(running).rejects.toThrow();
    await expectRecovery();
  });

  test('does not carry out a click that was cancelled while it waited', async () => {
    await open('<button id="b" disabled onclick="did(1)">Fire</button>');
    const controller = new AbortController();
    const running = getAgent().raw('browser_click', { selector: '#b', timeout: 120_000 }, controller.signal);
    await getAgent().client.listTools();
    controller.abort();
    await expect(running).rejects.toThrow();
    await call('browser_evaluate', { script: 'b.disabled = false' });
    await call('browser_hover', { selector: '#b' });
    expect(await done()).toEqual([]);
  });
});

describe('a server that ends', () => {
  const site = useSite();

  test('leaves no temporary file of a browser that was killed', async () => {
    const folder = testFolder();
    const server = testProcess({ env: { TMPDIR: folder } });
    await server.initialize();
    await server.call('browser_navigate', { url: site.page('<p>Kiln</p>') });
    expect(readdirSync(folder)).not.toEqual([]);
    await crash(server.pid, 'browser');
    server.child.stdin.end();
    await server.exited;
    expect(readdirSync(folder)).toEqual([]);
  });

  test.each(['SIGKILL', 'SIGTERM', 'closed input'] as const)('by %s leaves no browser', async (how) => {
    const server = testProcess();
    await server.initialize();
    await server.call('browser_navigate', { url: site.page('<p>Kiln</p>') });
    const browser = descendants(server.pid);
    expect(browser).not.toEqual([]);
    if (how === 'closed input') server.child.stdin.end();
    else server.child.kill(how);
    await server.exited;
    await expect.poll(() => survivors(browser), PATIENTLY).toEqual([]);
  });
});
