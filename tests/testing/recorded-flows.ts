import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { launchOptions } from '../support/browser.js';
import { BIN, captured, refOf, refsOf, serverEnv, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const PLAYWRIGHT = createRequire(import.meta.url).resolve('@playwright/test/cli');
const MODULES = join(PLAYWRIGHT, '../../..');
export const PASSWORD = 'tide-table-77';
const HOSTILE = '"); process.exit(7); //`\u0024{x}`';
const CHECK_MS = 2000;

type Format = 'scenario' | 'playwright';

function page({ build, broken }) {
  const row = (name) => `<li class="row-${build}"><span>${name}</span> <button class="x-${build}">Scrap</button></li>`;
  return `<!doctype html><title>Fleet</title><form id="form-${build}">
    <label>Skipper <input id="who-${build}"></label><label>Password <input id="key-${build}" type="password"></label>
    <label>Port <select><option>Oban<option>Wick</select></label><button id="go-${build}">Sign in</button></form>
    <p role="status" id="say-48${build}1f7"></p><ul>${['Gannet', 'Skua'].map(row).join('')}</ul>
    <iframe title="Log" srcdoc="<button onclick=&quot;parent.say('Logged')&quot;>Log it</button>"></iframe>
    <script>
      var say = (text) => { document.querySelector('p').textContent = text; };
      const [who, key, port] = document.forms[0];
      document.forms[0].onsubmit = (event) => {
        event.preventDefault();
        say(key.value.length === ${PASSWORD.length} ? who.value + ' at ' + port.value : 'Refused');
      };
      for (const item of document.querySelectorAll('li')) item.lastChild.onclick = () => {
        if (confirm('Sure?') && ${!broken}) { item.remove(); say('Scrapped ' + item.firstChild.textContent); }
      };
    </script>`;
}

/** An agent that records, and the two flows whose exports are run. Each flow is recorded for its enclosing suite. */
export function useRecorder() {
  const getAgent = useAgent();
  const site = useSite();
  const call = (name, input?) => getAgent().call(name, input);
  beforeAll(() => symlinkSync(MODULES, join(getAgent().cwd, 'node_modules'), 'junction'));

  function run(args: string[], env = {}) {
    const options = { cwd: getAgent().cwd, env: serverEnv({ BROWSER_SECRET_PASSWORD: PASSWORD, ...env }) };
    return new Promise<{ code: number; output: string }>((resolve) =>
      execFile(process.execPath, args, options, (error, out, err) =>
        resolve({ code: Number(error?.code ?? 0), output: out + err }),
      ),
    );
  }

  /** Writes `name.json` and `name/name.spec.js`. The scenario is of the latest recording unless one is named. */
  async function exportBoth(name: string, which: { scenario?: string; playwright: string }) {
    const { cwd } = getAgent();
    mkdirSync(join(cwd, name));
    await run([BIN, 'export', ...(which.scenario ? [which.scenario] : []), '-o', `${name}.json`]);
    await run([BIN, 'export', which.playwright, '-o', `${name}/${name}.spec.js`]);
    // A check that is meant to fail would be retried for ten seconds.
    const scenario = JSON.parse(readFileSync(join(cwd, `${name}.json`), 'utf8'));
    for (const step of scenario.steps) if (step.action.endsWith('assert')) step.timeout = CHECK_MS;
    writeFileSync(join(cwd, `${name}.brief.json`), JSON.stringify(scenario));
    const config = { testDir: name, expect: { timeout: CHECK_MS }, use: { launchOptions: await launchOptions() } };
    writeFileSync(join(cwd, `${name}.config.mjs`), `export default ${JSON.stringify(config)}`);
  }

  const runExport = (name: string, format: Format, update = false) =>
    format === 'scenario'
      ? run([BIN, 'test', '--no-capsule', `${name}.brief.json`, ...(update ? ['--update-baselines'] : [])])
      : run([PLAYWRIGHT, 'test', '-c', `${name}.config.mjs`, ...(update ? ['-u'] : [])]);

  function useFleet() {
    const app = { build: 'a', broken: false };
    const flow = {
      id: '',
      ended: '',
      /** Runs an export against a version of the app. It must fail just if that is broken. */
      async expectVerdict(format: Format, version: typeof app) {
        Object.assign(app, version);
        const { code, output } = await runExport('fleet', format);
        expect(code, output).toBe(version.broken ? 1 : 0);
        if (version.broken) expect(output).toContain('Scrapped Skua');
      },
    };

    beforeAll(async () => {
      const url = site.route((_, response) => response.setHeader('content-type', 'text/html').end(page(app)));
      flow.id = captured(await call('session_start', { name: 'fleet' }), /ID: (\S+)/);
      const view = await call('browser_navigate', { url });
      await call('browser_type', { selector: refOf(view, 'textbox', 'Skipper'), value: HOSTILE });
      await call('browser_type', { selector: refOf(view, 'textbox', 'Password'), value: PASSWORD });
      await call('browser_select_option', { selector: refOf(view, 'combobox', 'Port'), value: 'Wick' });
      await getAgent().fail('browser_click', { selector: '#missing', timeout: 1 });
      await call('browser_click', { selector: refOf(view, 'button', 'Sign in') });
      await call('test_assert', {
        type: 'textEquals',
        selector: '#say-48a1f7',
        expected: `${HOSTILE} at Wick`,
        timeout: 3000,
      });
      await call('browser_click', { selector: refsOf(view, 'button', 'Scrap')[1] });
      await call('browser_dialog', { accept: true });
      await call('test_assert', {
        type: 'textContains',
        selector: '#say-48a1f7',
        expected: 'Scrapped Skua',
        timeout: 1000,
      });
      await call('test_assert', { type: 'countEquals', selector: 'li', expected: 1, timeout: 1000 });
      await call('browser_click', { selector: refOf(view, 'button', 'Log it') });
      await call('test_assert', { type: 'textEquals', selector: '#say-48a1f7', expected: 'Logged', timeout: 1000 });
      flow.ended = await call('session_end', { export: 'both' });
      await exportBoth('fleet', { playwright: flow.id.slice(0, 8) });
    });
    return flow;
  }

  function orderTests(format: Format): void {
    let ended: string;
    const shop = { size: 'Large' };

    beforeAll(async () => {
      const terms = site.page('<button onclick="window.close()">Agree</button>');
      const url = site.route((_, response) =>
        response.setHeader('content-type', 'text/html').end(`<!doctype html><a href="${terms}" target="_blank">Terms</a>
        <label>Note <textarea></textarea></label><input aria-label="Ticket" value="${Math.random()}">
        <select aria-label="Size"><option>Small<option ${shop.size === 'Large' ? 'selected' : ''}>Large</select>`),
      );
      await call('session_start', { name: 'order' });
      const view = await call('browser_navigate', { url });
      await call('visual_baseline', { name: 'order', masks: [refOf(view, 'textbox', 'Ticket'), 'select'] });
      await call('visual_compare', { name: 'order', threshold: 0 });
      const opened = await call('browser_click', { selector: refOf(view, 'link', 'Terms') });
      await call('browser_tab_select', { tabId: captured(opened, /Popup: (t\d+)/) });
      await call('browser_click', { selector: 'Agree' });
      await call('browser_type', { selector: 'textarea', value: 'Ring twice' });
      await call('test_assert', { type: 'textEquals', selector: 'textarea', expected: 'Ring twice' });
      await call('test_assert', { type: 'textContains', selector: 'select', expected: 'Large', timeout: 500 });
      ended = await call('session_end');
      await exportBoth('order', { scenario: 'order', playwright: 'order' });
    });

    test('passes through a popup that closes itself, a textarea and a list', async () => {
      const { code, output } = await runExport('order', format, true);
      expect(code, output + ended).toBe(0);
    });

    test("keeps its baseline's masks, and fails only on the option that is not chosen", async () => {
      shop.size = 'Small';
      const { code, output } = await runExport('order', format);
      expect(code, output).toBe(1);
      expect(output).toMatch(/(Actual|Received string): .*Small/);
      expect(output).not.toContain('CHANGED');
    });
  }

  return { getAgent, site, call, run, useFleet, orderTests };
}
