import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { captured, type Input, refOf, testAgent, textOf, useAgent } from '../support/mcp.js';
import { lateImage, RESTLESS_PAGE } from '../support/restless-page.js';
import { BRIEFLY, useStage } from '../support/stage.js';

const agent = useAgent(() => ({ env: { BROWSER_VIEWPORT_WIDTH: '600', BROWSER_VIEWPORT_HEIGHT: '600' } }));
const { site, open, call, fail, evaluate, done } = useStage(agent);
const baseline = (input?: Input) => call('visual_baseline', { name: 'page', ...input });
const compare = (input?: Input) => call('visual_compare', { name: 'page', ...input });
const button = (colour: string, top = 40) =>
  `<button style="position:absolute;left:40px;top:${top}px;width:200px;height:100px;border:0;color:${colour};background:${colour}">Buy</button>`;

test('a change is named by region and element, with the diff image', async () => {
  await open(button('navy'));
  expect(await baseline()).toContain('Baseline saved: page');
  await open(button('yellow'));
  const result = await agent().raw('visual_compare', { name: 'page' });
  expect(textOf(result)).toContain('CHANGED\nDiff: 5.56% (20000/360000 pixels)\nRegion 200x100 at 40,40: button "Buy"');
  expect(result.isError).toBeFalsy();
  expect(result.content.map(({ type }) => type)).toContain('image');
  expect(existsSync(captured(textOf(result), /Diff image: (.*)/))).toBe(true);
  expect(await compare({ threshold: 6 })).toContain('MATCH');
});

test('a full-page baseline names a change below the fold', async () => {
  await open(button('navy', 2200));
  await baseline({ fullPage: true });
  await open(button('yellow', 2200));
  expect(await compare()).toMatch(/Region 200x100 at 40,2200: button "Buy".*showing \d+x2000 at 0,300/s);
});

test('a change of size is a change at any threshold', async () => {
  await open('<p style="height:50px;width:50px"></p>');
  await baseline({ selector: 'p' });
  await open('<p style="height:51px;width:50px"></p>');
  expect(await compare({ threshold: 100 })).toMatch(/CHANGED.*Size changed: 50x50 to 50x51/s);
});

test('remembered masks hide a change inside a frame', async () => {
  const framed = (colour: string) => `<iframe style="margin:70px" src="${site.page(button(colour))}"></iframe>`;
  await open(framed('navy'));
  expect(await baseline({ masks: ['button', '#none'] })).toContain('The mask "#none" matches nothing');
  await open(framed('yellow'));
  expect(await compare({ threshold: 0 })).toContain('MATCH');
});

test('animations and the caret are stilled, and run on afterwards', async () => {
  await open(RESTLESS_PAGE);
  expect(await baseline()).not.toContain('keeps changing');
  expect(await compare({ threshold: 0 })).toContain('MATCH');
  expect(await evaluate('document.getAnimations().map((each) => each.playState)')).toEqual(Array(3).fill('running'));
  expect(await evaluate('getComputedStyle(spinner).rotate')).toMatch(/deg/);
  expect(await done()).toEqual([]);
});

test('a late background image is waited for', async () => {
  await open('<p style="height:150px"></p>');
  await evaluate(`document.querySelector('p').style.background = 'url(${lateImage(site, 900)})'`);
  await baseline();
  await open(`<p style="height:150px;background:url(${lateImage(site, 0)})"></p>`);
  await evaluate(
    'new Promise((resolve) => document.readyState === "complete" ? resolve(1) : onload = () => resolve(1))',
  );
  expect(await compare({ threshold: 0 })).toContain('MATCH');
});

test('an image that never comes fails the call by name', async () => {
  const { url, release } = site.held();
  await open('<h1>Shop</h1>');
  await evaluate(`document.body.innerHTML = '<img src="${url}">'`);
  expect(await fail('visual_baseline', { name: 'never', ...BRIEFLY })).toContain(`"${url}" was still loading`);
  release();
});

test('a strict page sees no violation and keeps its scroll position', async () => {
  const headers = { 'content-type': 'text/html', 'content-security-policy': "default-src 'none'" };
  await call('browser_navigate', { url: site.file(`<input autofocus>${'<br>'.repeat(99)}<h1>End</h1>`, headers) });
  await evaluate(
    'window.done = []; document.onsecuritypolicyviolation = (event) => done.push(event.violatedDirective); 0',
  );
  await baseline({ selector: 'h1', masks: ['input'] });
  expect(await evaluate('[scrollY, done]')).toEqual([0, []]);
});

test('a ref is not carried into another session', async () => {
  await baseline({ selector: refOf(await open(button('navy')), 'button', 'Buy') });
  const other = await testAgent({ cwd: agent().cwd });
  expect(await other.fail('visual_compare', { name: 'page' })).toContain('[STALE_REF]');
});

test('a name stays inside the folder of baselines', async () => {
  await open('Hi');
  expect(await baseline({ name: '../a b' })).toContain(join('baselines', '_._a_b.'));
});

test('a missing baseline is an error', async () => {
  expect(await fail('visual_compare', { name: 'absent' })).toContain('No baseline found for "absent"');
});

test.each(['png', 'json'])('a damaged %s file is named', async (extension) => {
  await open('Hi');
  const path = captured(await baseline(), /Saved: (.*)png/) + extension;
  writeFileSync(path, '{"version":2}');
  expect(await fail('visual_compare', { name: 'page' })).toContain(`${path} cannot be read`);
});

test.each([
  ['a digit', '<p>Total: 10.00', '<p>Total: 18.00'],
  ['a point', '<p>Total: 10.00', '<p>Total: 10,00'],
  ['pale words', '<p style="color:#eee">Draft', '<p style="color:#eee">Final'],
  ['a shade of text', '<p style="color:#333">Total due today', '<p style="color:#444">Total due today'],
  ['a shade of background', '<body style="background:#fff">', '<body style="background:#f8f8f8">'],
])('by default %s is a change, which a threshold may allow', async (name, before, after) => {
  await open(before);
  await baseline({ name });
  await open(before);
  expect(await compare({ name })).toContain('MATCH');
  await open(after);
  expect(await compare({ name })).toContain('CHANGED');
  expect(await compare({ name, threshold: 1 })).toContain('MATCH');
});

test('rounding and a few faint specks are noise', async () => {
  await open('<body style="background:#808080">');
  await baseline({ name: 'noise' });
  await open('<body style="background:#827f80"><div style="width:3px;height:3px;background:#909090"></div>');
  expect(await compare({ name: 'noise' })).toContain('MATCH');
});

test('an update keeps the options, whatever masks its step has', async () => {
  const name = 'kept';
  await open(`${button('navy', 900)}<h1>Shop</h1>`);
  const path = captured(await baseline({ name, fullPage: true, masks: ['button'] }), /Saved: (.*)png/);
  const options = () => JSON.parse(readFileSync(`${path}json`, 'utf8')).capture;
  await open(`${button('red', 900)}<h1>Store</h1>`);
  for (const given of [{}, { masks: ['h1'] }]) {
    const steps = [{ action: 'visual_compare', name, ...given }];
    expect(await call('test_scenario_run', { name, steps, updateBaselines: true })).toContain('Status: PASS');
    expect(options()).toEqual({ fullPage: true, masks: ['button'] });
    expect(await compare({ name })).toContain('MATCH');
  }
  expect(await baseline({ name })).toMatch(/It replaced .*\nOptions kept: fullPage; masks "button"/);
  expect(options()).toEqual({ fullPage: true, masks: ['button'] });
  expect(await compare({ name, masks: [] })).toContain('Not compared: where "button" was');
  await open(`${button('red', 900)}<h1>Gone</h1>`);
  expect(await compare({ name })).toContain('CHANGED');
  expect(await baseline({ name, fullPage: false })).toContain('Options replaced: fullPage');
  expect(options()).toEqual({ fullPage: false });
});
