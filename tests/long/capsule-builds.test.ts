import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import type { CapsuleArchive } from '../../src/capsule/file/format.js';
import { DBAR } from '../../src/index.js';
import { withReplays } from '../apps/replays.js';
import { useRoundTrips } from '../capsule/round-trip.js';
import { launchOptions } from '../support/browser.js';
import { useSite } from '../support/site.js';

const site = useSite();
const next = useSite();
const { capture } = useRoundTrips();

const SQUARE = (colour: string) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><rect width="20" height="20" fill="${colour}"/></svg>`;
const SVG = { 'content-type': 'image/svg+xml' };
const COUNTER = `<button onclick="this.after(localStorage.n = Number(localStorage.n ?? 0) + 1)">Add</button>`;

/** A capsule of two steps, each with the other's picture, as if another machine had drawn them. */
async function drawnElsewhere(path: string): Promise<CapsuleArchive> {
  const archive = await capture([
    { action: 'browser_navigate', url: site.page(COUNTER, path) },
    { action: 'browser_click', selector: 'Add' },
  ]);
  const { steps } = archive.manifest;
  const pictures = steps.map(({ artifacts, observables }) => [artifacts.screenshot, observables.screenshotHash]);
  for (const step of steps) [step.artifacts.screenshot, step.observables.screenshotHash] = pictures[1 - step.index];
  return archive;
}

test('with other fonts, pixels are compared with an offline replay', async () => {
  const archive = await drawnElsewhere('/fonts');
  await withReplays(async (replay) => {
    expect(await replay(archive)).toMatch(/^FAIL 0 of 2.*screenshot_mismatch/s);
    archive.manifest.environment.fonts = 'other';
    next.page(COUNTER, '/fonts');
    expect(await replay(archive, next.origin)).toMatch(/^PASS/);
    next.page(`<body style="color: #111">${COUNTER}`, '/fonts');
    expect(await replay(archive, next.origin)).toMatch(/^FAIL 1 of 2.*Redrawn/s);
  });
});

test('pixels count in the library, by an offline replay where the browser differs', async () => {
  const archive = await drawnElsewhere('/library');
  const browser = await chromium.launch(await launchOptions());
  onTestFinished(() => browser.close());
  const replay = async () => DBAR.replay(await browser.newPage(), archive);
  archive.manifest.environment.browserBuild = 'Chrome/1.0 (Linux)';
  expect((await replay()).divergences).toEqual([]);

  const page = await browser.newPage();
  const own = await DBAR.capture(page);
  await page.goto(site.page(COUNTER));
  await own.step();
  const blank = await own.finish();
  const [step] = blank.manifest.steps;
  blank.files.set(step.artifacts.screenshot, archive.files.get(archive.manifest.steps[0].artifacts.screenshot));
  step.observables.screenshotHash = archive.manifest.steps[0].observables.screenshotHash;
  expect(await DBAR.replay(await browser.newPage(), blank)).toMatchObject({
    success: false,
    divergences: [{ type: 'screenshot_mismatch' }],
  });
});

test("a build's own files come from it, and the back end's from the capsule", async () => {
  const app = (headers: string) => `<img src="/logo.svg"><p id=out></p><script>
    fetch('/words.json').then((r) => r.json()).then((word) => out.append(word));
    fetch('/api/me.json', { headers: ${headers} }).then((r) => r.json()).then(({ id }) =>
      out.after(Object.assign(new Image(), { src: '/avatars/' + id + '.svg' })));</script>`;
  const STATIC = { 'content-type': 'application/json', 'last-modified': new Date().toUTCString() };
  const TENANT = "{ 'x-tenant': 'north' }";
  site.file(SQUARE('red'), SVG, '/logo.svg');
  site.file(SQUARE('blue'), SVG, '/avatars/7.svg');
  site.file('"Hello"', STATIC, '/words.json');
  site.file('{"id":7}', { 'content-type': 'application/json' }, '/api/me.json');
  const archive = await capture([{ action: 'browser_navigate', url: site.page(app(TENANT), '/files') }]);

  await withReplays(async (replay) => {
    next.page(app('{}'), '/files');
    next.file('"Hi"', STATIC, '/words.json');
    expect(await replay(archive, next.origin)).toMatch(
      /logo\.svg 404.*without its header x-tenant.*"Hello" → text "Hi"/s,
    );
    next.page(app(TENANT), '/files');
    next.file('"Hello"', STATIC, '/words.json');
    next.file(SQUARE('red'), SVG, '/logo.svg');
    expect(await replay(archive, next.origin)).toMatch(/^PASS/);
  });
  expect(next.hits('/api/me.json')).toBe(0);
});
