import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startDemoApp } from '../../demo/app.mjs';
import type { ScenarioResult } from '../../src/protocol/saved-work/scenario-result.js';
import { captured, type Input, useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const agent = useAgent();
const { site, call, fail, open, click, evaluate } = useStage(agent);
const run = (steps: Input[]) => call('test_scenario_run', { name: 'A run', baseUrl: site.origin, steps });
const savedBy = (reply: string): string => readFileSync(captured(reply, /Saved: (.*)/), 'utf8');

async function demoUrl(): Promise<string> {
  const app = await startDemoApp();
  onTestFinished(() => app.close());
  return app.url;
}

describe('assertions', () => {
  const html = '<h1 class="big red" lang="en"> Hello there </h1><p hidden>x</p><p>y</p><button disabled>Go</button>';
  const h1 = { selector: 'h1' };

  test.each<[string, Input, Input]>([
    ['exists', { selector: 'p' }, { selector: 'table' }],
    ['notExists', { selector: 'table' }, { selector: 'p' }],
    ['textContains', { ...h1, expected: 'Hello' }, { ...h1, expected: 'hello' }],
    ['textEquals', { ...h1, expected: 'Hello there ' }, { ...h1, expected: 'Hello' }],
    ['hasAttribute', { ...h1, attribute: 'lang', expected: 'en' }, { ...h1, attribute: 'lang', expected: 'e' }],
    ['hasClass', { ...h1, expected: 'red' }, { ...h1, expected: 're' }],
    ['isVisible', h1, { selector: 'p' }],
    ['isEnabled', h1, { selector: 'button' }],
    ['urlContains', { expected: '/facts' }, { expected: '/other' }],
    ['urlEquals', { expected: '/facts' }, { expected: '/fact' }],
    ['countEquals', { selector: 'p', expected: '2' }, { selector: 'p', expected: 1 }],
  ])('%s passes on what is so and fails on what is not', async (type, right, wrong) => {
    site.page(html, '/facts');
    const reply = await run([
      { action: 'navigate', url: '/facts' },
      { action: 'assert', type, ...wrong, timeout: 0 },
      { action: 'assert', type, ...right },
    ]);
    expect(reply).toMatch(/Status: FAIL.*\[FAIL\] 2\..*Actual: .*\[PASS\] 3\./s);
  });

  test.each([
    'console.error("boom")',
    'throw new Error("boom")',
    'Promise.reject(new Error("boom"))',
    'console.error("boom"); for (let i = 0; i < 600; i++) console.log(i)',
  ])('consoleNoErrors passes until the page does %s', async (script) => {
    const reply = await run([
      { action: 'console_messages', clear: true },
      { action: 'navigate', url: site.page(`<button onclick='${script}'>Go</button>`) },
      { action: 'assert', type: 'consoleNoErrors' },
      { action: 'click', selector: 'button' },
      { action: 'assert', type: 'consoleNoErrors' },
    ]);
    expect(reply).toMatch(/\[PASS\] 3\..*\[FAIL\] 5\..*Actual: .*boom/s);
  });

  test('an assertion waits for the page', async () => {
    await open('<p>wait</p><script>setTimeout(() => document.querySelector("p").append("ed"), 1200)</script>');
    const reply = await call('test_assert', { type: 'textEquals', selector: 'p', expected: 'waited' });
    expect(reply).toBe('[PASS] "p" should have the text "waited"\nActual: "waited"');
  });
});

describe('scenarios', () => {
  test('the login scenario passes on the demo app and keeps its password to itself', async () => {
    const steps = [
      { name: 'Go to login', action: 'navigate', url: `${await demoUrl()}/login` },
      { name: 'Enter email', action: 'type', selector: "input[type='email']", value: 'user@test.com' },
      { name: 'Enter password', action: 'type', selector: "input[type='password']", value: 'password123' },
      { name: 'Click submit', action: 'click', selector: "button[type='submit']" },
      { name: 'Wait for redirect', action: 'sleep', ms: 2000 },
      { name: 'Verify dashboard', action: 'assert', type: 'urlContains', expected: '/dashboard' },
      { name: 'Screenshot result', action: 'screenshot', screenshotName: 'post-login' },
    ];
    const reply = await call('test_scenario_run', { name: 'Login Flow', steps });
    expect(reply).toContain('Steps: 7 passed, 0 failed, 0 skipped / 7 total');
    expect(savedBy(reply)).toMatch(/Login-Flow-\d+.+6-post-login\.png/);
    expect(reply + savedBy(reply)).not.toContain('password123');
  });

  test('every kind of step runs', async () => {
    const next = site.page('<h1>Next</h1>');
    const reply = await run([
      { action: 'navigate', url: site.page(`<select><option>a<option>b</select><a href="${next}">On</a>`) },
      { action: 'select', selector: 'select', value: 'b' },
      { action: 'hover', selector: 'a' },
      { action: 'scroll', pixels: '10' },
      { action: 'evaluate', script: 'document.querySelector("a").focus()' },
      { action: 'press', key: 'Enter' },
      { action: 'waitForNavigation' },
      { action: 'waitForNetworkIdle' },
      { action: 'waitForSelector', selector: 'h1' },
      { action: 'waitForText', expected: 'Next' },
      { action: 'waitForNavigation', timeout: 50 },
    ]);
    expect(reply).toMatch(/10 passed, 1 failed.*\[FAIL\] 11\./s);
  });

  test('a failed action skips the rest and leaves evidence', async () => {
    const reply = await run([
      { action: 'navigate', url: site.page('<img src="/lost.png"><script>console.error("oops")</script>') },
      { action: 'click', selector: '#none', timeout: 50 },
      { action: 'press', key: 'a' },
    ]);
    const { steps }: ScenarioResult = JSON.parse(savedBy(reply));
    expect(steps.map(({ status }) => status)).toEqual(['pass', 'fail', 'skip']);
    expect(steps[1]).toMatchObject({
      consoleErrors: [expect.stringMatching(/^oops \(.+:\d+\)$/)],
      failedRequests: [{ status: 404 }],
    });
    expect(readFileSync(steps[1]?.screenshotPath ?? '').toString('latin1', 1, 4)).toBe('PNG');
  });

  test('an assertion that fails inside a batch fails the scenario', async () => {
    await open('<p>x</p>');
    const actions = [{ action: 'test_assert', type: 'notExists', selector: 'p', timeout: 0 }];
    expect(await run([{ action: 'batch', actions }])).toContain('Status: FAIL');
  });

  test.each([
    [{ action: 'assert', type: 'textEquals', selector: 'p' }, 'step 2: expected'],
    [{ action: 'type', selector: 'p', value: '{{secret:PIN}}' }, 'BROWSER_SECRET_PIN'],
  ])('the mistake in %j is named before the first step', async (step, named) => {
    const url = site.page('');
    expect(await fail('test_scenario_run', { name: 'x', steps: [{ action: 'navigate', url }, step] })).toContain(named);
    expect(site.hits(url)).toBe(0);
  });

  test('a run reports its progress while it goes', async () => {
    const { url, release } = site.held();
    const steps = [
      { action: 'sleep', ms: 0 },
      { action: 'navigate', url },
    ];
    const told: number[] = [];
    const done = agent().client.callTool(
      { name: 'test_scenario_run', arguments: { name: 'Slow', steps } },
      { onprogress: ({ progress }) => void told.push(progress) },
    );
    await expect.poll(() => call('test_scenario_status')).toContain('Progress: 1/2 steps');
    release('ok');
    await done;
    expect(told.length).toBeGreaterThanOrEqual(2);
    expect(await call('test_scenario_status')).toBe('No scenario is running.');
  });
});

describe('forms', () => {
  test('a form is filled past a field that fails', async () => {
    await open(`<form><input name=t><select name=s><option>a<option>b</select><input type=checkbox name=c>
      <input type=checkbox name=d checked><input type=radio name=r value=1><input type=radio name=r value=2></form>`);
    const fields = [
      { selector: '#none', value: 'x' },
      { selector: '[name=t]', value: 'hi' },
      { selector: 'select', value: 'b', type: 'select' },
      { selector: '[name=c]', value: 'true', type: 'checkbox' },
      { selector: '[name=d]', value: 'false', type: 'checkbox' },
      { selector: '[name=r]', value: '2', type: 'radio' },
    ];
    expect(await call('test_fill_form', { fields, timeout: 500 })).toMatch(/^Filled 5\/6 fields\.\nFailed: "#none"/);
    expect(await evaluate('String(new URLSearchParams(new FormData(document.forms[0])))')).toBe('t=hi&s=b&c=on&r=2');
  });

  test.each([
    ['SUCCESS', { passwordValue: 'password123' }],
    ['SUCCESS', { passwordValue: 'password123', waitForUrl: '**/dashboard' }],
    ['FAILED', { passwordValue: 'not-the-one', timeout: 700 }],
  ])('signing in is %s with %j', async (outcome, input) => {
    const reply = await call('test_auth_flow', {
      url: `${await demoUrl()}/login`,
      usernameSelector: '[type=email]',
      usernameValue: 'user@test.com',
      passwordSelector: '[type=password]',
      submitSelector: 'button',
      ...input,
    });
    expect(reply).toContain(`Auth Flow: ${outcome}\nFinal URL: `);
  });
});

describe('watching', () => {
  test('events are grouped, and a dialog is left for the agent', async () => {
    const events = ['network:response', 'console:warn', 'navigation', 'dialog'];
    await call('test_watch_events', { events, urlPattern: '/api' });
    await open(`<script>fetch('/api'); console.warn('hm')</script><button onclick="did(confirm('Sure?'))">Go</button>`);
    await click('button');
    await call('browser_dialog', { accept: true });
    const reply = await call('test_stop_watch');
    expect(reply).toContain('Captured 4 events.');
    expect(reply).toContain('dialog (1)\n  confirm "Sure?"');
    expect(await evaluate('window.done')).toEqual([true]);
  });

  test('mutations are seen in the open page and in the next', async () => {
    await open('<button id=a onclick="this.title = 1">Go</button>');
    await call('test_watch_events', { events: ['dom:mutation'] });
    await click('button');
    await open('<button id=b onclick="this.title = 1">Go</button>');
    await click('button');
    expect(await call('test_stop_watch')).toMatch(/button#a: attribute title.*button#b: attribute title/s);
  });
});

test('a password that reads like a verdict leaves the verdicts alone', async () => {
  await open('<input type=password>');
  const reply = await run([{ action: 'type', selector: 'input', value: 'pass' }]);
  expect(JSON.parse(savedBy(reply))).toMatchObject({ status: 'pass', steps: [{ status: 'pass' }] });
});
