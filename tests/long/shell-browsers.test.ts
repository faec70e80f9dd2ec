import { execFile } from 'node:child_process';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { makeFolder, removeFolder } from '../support/folders.js';
import { BIN, serverEnv } from '../support/mcp.js';
import { unusedPort } from '../support/own-chrome.js';
import { startPerson } from '../support/person.js';
import { testChromium } from '../support/processes.js';
import { useSite } from '../support/site.js';

const site = useSite();
const cwd = makeFolder();
const port = await unusedPort();

function run(...args: string[]) {
  const env = serverEnv({ TMPDIR: cwd, TEMP: cwd, TABWRIGHT_PORT: String(port) });
  return new Promise<{ code: unknown; text: string }>((resolve) => {
    execFile(process.execPath, [BIN, ...args], { cwd, env }, (error, out, err) =>
      resolve({ code: error?.code ?? 0, text: out + err }),
    );
  });
}

afterAll(async () => {
  await run('stop');
  await removeFolder(cwd);
});

const showsCookies = () => site.page('<body><script>document.write("Cookies: " + document.cookie)</script>');

test("--extension uses the person's Chrome, and the session stays there", async () => {
  const person = await startPerson({ preset: { localPort: port } });
  onTestFinished(() => person.close());
  await (await person.open(site.page('In<script>document.cookie = "person=Ada"</script>'))).shows('In');
  const input = JSON.stringify({ url: showsCookies() });
  expect((await run('call', 'navigate', input, '--extension')).text).toContain('person=Ada');
  expect((await run('open', showsCookies())).text).toContain('person=Ada');
  expect(await run('snapshot', '--profile', 'other')).toEqual({
    code: 2,
    text: expect.stringContaining('another browser'),
  });
  await run('stop');
});

test('--cdp uses a running browser, after a wrong address too', async () => {
  const url = site.page('<body><script>document.write(navigator.userAgent)</script>');
  const wrong = await run('open', url, '--cdp', site.origin);
  expect(wrong.code).toBe(2);
  expect(wrong.text).toContain('chrome://inspect');
  const cdp = await testChromium(['--user-agent=Already-Running']);
  expect((await run('open', url, '--cdp', cdp)).text).toContain('Already-Running');
  await run('stop');
});

test('--profile keeps a cookie for the next server', async () => {
  await run('open', site.page('<script>document.cookie = "kept=1; max-age=3600"</script>'), '--profile', 'mine');
  await run('stop');
  expect((await run('open', showsCookies(), '--profile', './mine')).text).toContain('kept=1');
});

test('two flags that each choose the browser are refused', async () => {
  const { code, text } = await run('snapshot', '--extension', '--profile', 'mine');
  expect([code, text]).toEqual([2, expect.stringContaining('--extension and --profile each choose')]);
});
