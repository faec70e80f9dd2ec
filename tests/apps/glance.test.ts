/** Scenarios as Glance's users write them, run by glance-mcp from npm and by `tabwright test`. */
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchOptions } from '../support/browser.js';
import { runNode } from '../support/exports.js';
import { makeFolder, putFile, removeFolder } from '../support/folders.js';
import { type Agent, BIN, startAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { CASES, serveShop } from './glance-cases.js';

const site = useSite();
const cwd = makeFolder();
let glance: Agent;
let ours: { name: string; status: string; steps: { status: string }[] }[];

/** Glance has no setting for a browser's path, so Playwright is given one before Glance loads. */
async function startGlance(): Promise<Agent> {
  const entry = join(import.meta.dirname, 'node_modules/glance-mcp/bin/glance-mcp.mjs');
  const preload = putFile(
    cwd,
    'browser.cjs',
    `const { chromium } = require(${JSON.stringify(createRequire(pathToFileURL(entry)).resolve('playwright-core'))});
    const launch = chromium.launch.bind(chromium);
    chromium.launch = (options) => launch({ ...options, ...${JSON.stringify(await launchOptions())} });`,
  );
  const env = { BROWSER_HEADLESS: 'true', BROWSER_SESSIONS_DIR: join(cwd, 'glance') };
  return startAgent({ command: [process.execPath, '--require', preload, entry], env, cwd });
}

beforeAll(async () => {
  serveShop(site);
  const files = CASES.map(({ scenario }, index) =>
    putFile(cwd, `${index}.json`, JSON.stringify({ ...scenario, baseUrl: site.origin })),
  );
  const { output } = await runNode(cwd, [BIN, 'test', ...files, '--first-match', '--no-capsule']);
  expect(output).toContain('Report: ');
  ours = JSON.parse(readFileSync(join(cwd, '.browser-sessions/reports/report.json'), 'utf8')).scenarios;
  glance = await startGlance();
}, 240_000);

afterAll(async () => {
  await glance?.close();
  await removeFolder(cwd);
});

test.each(CASES)('$scenario.name', { timeout: 60_000 }, async ({ scenario, verdict, glanceIsWrong }) => {
  const reply = await glance.call('test_scenario_run', { ...scenario, baseUrl: site.origin });
  const own = ours.find(({ name }) => name === scenario.name);
  expect(own?.status, JSON.stringify(own, null, 2)).toBe(verdict);
  const theirs = /^Status: (\w+)/m.exec(reply)?.[1]?.toLowerCase();
  expect(theirs === verdict, reply).toBe(!glanceIsWrong);
  if (glanceIsWrong) return;
  const steps = [...reply.matchAll(/^ {2}\[(PASS|FAIL|SKIP)\]/gm)].map(([, status = '']) => status.toLowerCase());
  expect(own?.steps.map(({ status }) => status)).toEqual(steps);
});

test("Glance's own session.json opens", async () => {
  await glance.call('session_start', { name: 'Old run' });
  await glance.call('session_end');
  const [id = ''] = readdirSync(join(cwd, 'glance/sessions'));
  const agent = await startAgent({ cwd, env: { BROWSER_SESSIONS_DIR: join(cwd, 'glance') } });
  const listed = await agent.call('session_list').finally(() => agent.close());
  expect(listed).toContain('Old run');
  expect(listed).toContain(id.slice(0, 8));
  expect(listed).not.toContain('is not a recording');
});
