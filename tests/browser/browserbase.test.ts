import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testAgent } from '../support/mcp.js';
import { testChromium, testProcess } from '../support/processes.js';
import { useSite } from '../support/site.js';
import { testBrowserbase } from './browserbase-stand-in.js';

const site = useSite();
const args = ['--browserbase'];
const SOON = { timeout: 20_000 };

test('mcp drives the hosted browser, names no local path to it, and releases each session', async () => {
  const hosted = await testBrowserbase({ chromium: await testChromium(['--user-agent=Hosted']) });
  const agent = await testAgent({ args, env: hosted.env });
  expect(hosted.statuses()).toEqual([]);
  const report = site.file('a,b', { 'content-disposition': 'attachment; filename=report.csv' });
  const url = site.page(`<input type="file"><a href="${report}">Report</a>
    <button onclick="this.after(navigator.userAgent)">Identify</button>`);
  await agent.call('browser_navigate', { url });
  expect(await agent.call('browser_click', { selector: 'Identify' })).toContain('Hosted');

  writeFileSync(join(agent.cwd, 'notes.txt'), 'private');
  expect(await agent.call('browser_upload', { selector: 'input', paths: ['notes.txt'] })).toMatch(/^Uploaded [^;]*$/m);
  // A cold browser may announce its first download after the reply.
  await expect
    .poll(() => agent.call('browser_click', { selector: 'Report' }), SOON)
    .toContain('Download not saved: "report.csv"');
  expect(hosted.sent.filter((message) => message.includes(agent.cwd))).toEqual([]);

  hosted.dropLinks();
  await expect.poll(hosted.statuses, SOON).toEqual(['COMPLETED']);
  await agent.call('browser_navigate', { url });
  await agent.close();
  expect(hosted.statuses()).toEqual(['COMPLETED', 'COMPLETED']);
});

test.each(['refuses', 'has a bad URL'] as const)('a session whose endpoint %s is released', async (connect) => {
  const hosted = await testBrowserbase({ connect });
  const agent = await testAgent({ args, env: hosted.env });
  const error = await agent.fail('browser_navigate', { url: site.page('') });
  expect(error).toContain('session-1 could not be reached');
  expect(error).not.toContain('k3y');
  expect(hosted.statuses()).toEqual(['COMPLETED']);
});

test('Ctrl+C releases a session that is still connecting', async () => {
  const hosted = await testBrowserbase({ connect: 'hangs' });
  const server = testProcess({ args, env: hosted.env });
  await server.initialize();
  void server.call('browser_navigate', { url: site.page('') });
  await expect.poll(() => hosted.links.size, SOON).toBe(1);
  server.child.kill('SIGINT');
  await server.exited;
  expect(hosted.statuses()).toEqual(['COMPLETED']);
});

test('a refused key is masked in each form that the answer repeats', async () => {
  const { env } = await testBrowserbase();
  const agent = await testAgent({ args, env: { ...env, BROWSERBASE_API_KEY: 'wrong+k3y' } });
  expect(await agent.fail('browser_navigate', { url: site.page('') })).toContain(
    '401 Unknown key [MASKED] (apiKey=[MASKED]). Check BROWSERBASE_API_KEY',
  );
});

test("a failed release is told, and the key is in no output even with the SDK's DEBUG", async () => {
  const { env } = await testBrowserbase({ connect: 'refuses', refusesRelease: true });
  const server = testProcess({ args, env: { ...env, DEBUG: 'true' } });
  await server.initialize();
  await server.call('browser_navigate', { url: site.page('') });
  server.child.stdin.end();
  await server.exited;
  expect(server.stderr.join()).toContain('session-1 was not released: 400 Bad request from [MASKED]');
  expect([...server.stdout, ...server.stderr].join()).not.toContain('k3y');
});

test.each([
  ['a missing variable', [], { BROWSERBASE_PROJECT_ID: ' ' }, 'needs BROWSERBASE_PROJECT_ID'],
  ['a second source', ['--profile', 'p'], {}, '--browserbase chooses the browser'],
])('%s is refused at the start', async (_, more, change, message) => {
  const { env } = await testBrowserbase();
  const server = testProcess({ args: [...args, ...more], env: { ...env, ...change } });
  expect(await server.exited).toBe(2);
  expect(server.stderr.join()).toContain(message);
});

test.each([
  [{}, false],
  [{ BROWSERBASE_RECORD: 'true' }, true],
])('with %o, recording is %s, and a busy API is asked again', async (setting, isOn) => {
  const hosted = await testBrowserbase({ connect: 'refuses', failures: [429] });
  const agent = await testAgent({ args, env: { ...hosted.env, ...setting } });
  await agent.fail('browser_navigate', { url: site.page('') });
  expect(hosted.created).toMatchObject([{ browserSettings: { recordSession: isOn, logSession: isOn } }]);
});

test("a session that a 504 hid is released, no second one is asked for, and others' are left alone", async () => {
  const hosted = await testBrowserbase({ failures: [504, 504] });
  hosted.created.push({ id: 'theirs', userMetadata: { tabwright: 'another' } });
  const agent = await testAgent({ args, env: hosted.env });
  expect(await agent.fail('browser_navigate', { url: site.page('') })).toContain('504');
  expect(hosted.statuses()).toEqual(['COMPLETED']);
});
