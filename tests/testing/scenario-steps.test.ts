import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { ScenarioResult } from '../../src/protocol/saved-work/scenario-result.js';
import { type Agent, captured, testAgent, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const agent = useAgent();

async function run(html: string, steps: object[], input = {}, by: Agent = agent()) {
  const all = [{ action: 'navigate', url: site.page(html) }, ...steps];
  const reply = await by.call('test_scenario_run', { name: 'Steps', steps: all, ...input });
  const result: ScenarioResult = JSON.parse(readFileSync(captured(reply, /Saved: (.*)/), 'utf8'));
  return { ...result, reply, notes: result.steps.flatMap(({ notes = [] }) => notes) };
}
const click = (selector: string) => ({ action: 'click', selector });
const shows = (expected: string) => ({ action: 'waitForText', expected, timeout: 5000 });
const done = () => agent().evaluate('window.done');

describe('a dialog that no step answers', () => {
  test('is dismissed and reported, with those that follow from it', async () => {
    const html = `<button onclick="fetch('/save'); alert('Saved'); did(confirm('More?')); this.after('End')">Go</button>`;
    const sent = { action: 'assert', type: 'requestSent', expected: '/save' };
    const { status, steps } = await run(html, [click('button'), shows('End'), sent]);
    expect(status).toBe('pass');
    expect(steps[1]?.notes).toEqual([
      'Dismissed a dialog (alert) that no step answers: "Saved"',
      'Dismissed a dialog (confirm) that no step answers: "More?"',
    ]);
    expect(await done()).toEqual([false]);
  });

  test('is dismissed when it opens as the page loads, or while a step waits', async () => {
    const html = `<body><script>alert('Hi'); setTimeout(() => { alert('Late'); document.body.append('End') }, 1500)</script>`;
    const { status, notes } = await run(html, [shows('End')]);
    expect({ status, count: notes.length }).toEqual({ status: 'pass', count: 2 });
  });

  test('does not include one that is answered after a pause', async () => {
    const steps = [click('button'), { action: 'sleep', ms: 1 }, { action: 'dialog' }];
    expect(await run(`<button onclick="did(confirm('?'))">Go</button>`, steps)).toMatchObject({
      status: 'pass',
      notes: [],
    });
    expect(await done()).toEqual([true]);
  });

  test('does not keep the page from being left', async () => {
    const html = '<button onclick="onbeforeunload = (event) => event.preventDefault()">Edit</button>';
    const leave = { action: 'navigate', url: site.page('Elsewhere') };
    const { status, notes } = await run(html, [click('button'), leave, shows('Elsewhere')]);
    expect({ status, notes }).toEqual({ status: 'pass', notes: [expect.stringMatching(/^Accepted/)] });
  });
});

test("a field that Glance's schema allows is passed over and named", async () => {
  const steps = [
    { ...click('p'), description: 'Why', value: '', expected: 'Saved' },
    { action: 'assert', type: 'urlContains', expected: '/p', selector: 'body' },
  ];
  expect(await run('<p>x</p>', steps, { description: 'All of it' })).toMatchObject({
    status: 'pass',
    notes: ['Not used by this step: expected', 'Not used by this step: selector'],
  });
});

test('several matches are an error that gives a working selector for each', async () => {
  const rows = ['Tea', 'Rye'].map((name) => `<li>${name} <button class="add" onclick="did('${name}')">Add</button>`);
  const html = `<ul>${rows.join('')}</ul>`;
  const error = String((await run(html, [click('.add')])).steps[1]?.error);
  expect(error).toMatch(/^2 elements match ".add".*--first-match/s);
  expect(error).not.toMatch(/ref/);
  const selectors = [...error.matchAll(/^ {2}(".*") for /gm)].map(([, written = '']) => JSON.parse(written));
  await run(html, selectors.toReversed().map(click));
  expect(await done()).toEqual(['Rye', 'Tea']);
  await run(html, [click('.add')], { firstMatch: true });
  expect(await done()).toEqual(['Tea']);
});

test('a failure has its requests and errors, and steps are named by what they do', async () => {
  const held = site.held();
  const html = `<input><button onclick="fetch('/lost', { method: 'POST' }); fetch('${site.page('')}'); null.x">Go</button>`;
  const { steps, reply } = await run(html, [
    { action: 'type', selector: 'input', value: 'Ada' },
    { action: 'press', key: 'Tab' },
    click('button'),
    { action: 'evaluate', script: `void fetch('${held.url}')` },
    { ...click('#none'), timeout: 300 },
    { action: 'type', selector: '#password', value: 'wren-4711' },
  ]);
  held.release();
  expect(steps.slice(1).map(({ stepName }) => stepName)).toEqual([
    'Type a value in "input"',
    'Press Tab',
    'Click "button"',
    'Run a script',
    'Click "#none"',
    'Type a value in "#password"',
  ]);
  expect(steps[5]).toMatchObject({
    error: 'Nothing matches "#none".',
    url: expect.stringContaining(site.origin),
    consoleErrors: [expect.stringContaining('TypeError')],
    failedRequests: [{ method: 'POST', status: 404 }],
    requests: [{ url: held.url }],
  });
  expect(reply).toMatch(/Failed request: POST \S+\/lost 404/);
});

test('{{unique}} is one value within a run, and another in the next', async () => {
  const steps = [
    { action: 'type', selector: 'input', value: 'ada-{{unique}}' },
    { action: 'assert', type: 'valueEquals', selector: 'input', expected: 'ada-{{unique}}' },
  ];
  const first = await run('<input>', steps);
  const second = await run('<input>', steps);
  expect([first.status, second.status]).toEqual(['pass', 'pass']);
  expect(second.unique).not.toBe(first.unique);
  expect(await agent().evaluate('document.querySelector("input").value')).toBe(`ada-${second.unique}`);
});

test('a page that hangs on a blocked script is told with what was blocked and how to allow it', async () => {
  const script = site.named(site.script('document.body.append("Ready")'), 'cdn.localhost');
  const html = `<body>Loading<script src="${script}"></script>`;
  const restricted = await testAgent({ env: { BROWSER_SECURITY_PROFILE: 'restricted' } });
  const { reply } = await run(html, [{ ...shows('Ready'), timeout: 100 }], {}, restricted);
  expect(reply).toMatch(new RegExp(`Blocked request: ${script} .*add it to BROWSER_ALLOW`));
  expect(reply).not.toContain('snapshot');
});
