// The same flows under `tabwright test` and Playwright Test, and as a folder of capsules. Each time is a whole command's.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Figures } from './figures.mjs';
import { flows } from './flows.mjs';
import { tabwright } from './products.mjs';

const PLAYWRIGHT = createRequire(import.meta.url).resolve('@playwright/test/cli');

function writeFlows(folder, all, browser, baseUrl) {
  const put = (path, text) => writeFileSync(join(folder, path), text);
  for (const each of ['scenarios', 'specs']) mkdirSync(join(folder, each));
  symlinkSync(fileURLToPath(new URL('../node_modules', import.meta.url)), join(folder, 'node_modules'), 'junction');
  for (const { name, steps } of all)
    put(`scenarios/${name}.json`, JSON.stringify({ name, baseUrl, steps: steps.map(({ scenario }) => scenario) }));
  // One file, which is the quickest way for Playwright Test to load them.
  const tests = all.map(
    ({ name, steps }) =>
      `test('${name}', async ({ page }) => {\n${steps.map(({ code }) => `  await ${code};\n`).join('')}});\n`,
  );
  put('specs/flows.spec.mjs', `import { expect, test } from '@playwright/test';\n${tests.join('')}`);
  const use = { baseURL: baseUrl, launchOptions: { executablePath: browser } };
  put(
    'playwright.config.mjs',
    `export default ${JSON.stringify({ testDir: 'specs', workers: 1, reporter: 'list', use })}`,
  );
}

export async function suiteCost(browser, site, rounds, count) {
  const all = flows(count);
  const edits = JSON.stringify(all.flatMap(({ edit }) => edit ?? []));
  const folder = mkdtempSync(join(tmpdir(), 'tabwright-suite-'));
  const { args, env } = tabwright.launch(browser);
  const [bin] = args;
  const node = (...words) =>
    promisify(execFile)(process.execPath, words, { cwd: folder, env: { ...process.env, ...env } });

  /** A command that fails ends the benchmark, and so does one whose edits the server did not get. */
  async function seconds(words, expectedEdits) {
    site.takeEdits();
    const startedAt = performance.now();
    await node(...words);
    const taken = (performance.now() - startedAt) / 1000;
    const got = JSON.stringify(site.takeEdits());
    if (got !== expectedEdits) throw new Error(`${words.join(' ')} made the edits ${got}, and not ${expectedEdits}.`);
    return taken;
  }

  const row = `${count} flows with one worker, s`;
  const runners = new Figures('Median', ['tabwright test', 'Playwright Test']);
  const replays = new Figures('Median', ['tabwright replay FOLDER', 'tabwright test']);
  const byDefault = `${count} flows with each command's default workers, s`;
  const replay =
    (name, ...flags) =>
    async () =>
      replays.add(name, 'tabwright replay FOLDER', await seconds([bin, 'replay', 'capsules', ...flags], '[]'));
  const measures = [
    async () => {
      const taken = await seconds([bin, 'test', '--no-capsule'], edits);
      runners.add(row, 'tabwright test', taken);
      for (const name of [row, byDefault]) replays.add(name, 'tabwright test', taken);
    },
    async () => runners.add(row, 'Playwright Test', await seconds([PLAYWRIGHT, 'test'], edits)),
    replay(row, '--workers', '1'),
    replay(byDefault),
  ];
  try {
    writeFlows(folder, all, browser, site.origin);
    for (const { name } of all)
      await node(bin, 'capture', '--scenario', `scenarios/${name}.json`, '-o', `capsules/${name}.capsule`);
    for (let round = 0; round < rounds; round++) {
      console.error(`Suite, round ${round + 1} of ${rounds}`);
      for (const measure of round % 2 ? measures.toReversed() : measures) await measure();
    }
    return [runners, replays];
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
