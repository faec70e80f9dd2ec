/** Our engine and Playwright's, side by side in one page. */
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchOptions } from '../../support/browser.js';
import { seeded } from '../../support/properties.js';
import { useSite } from '../../support/site.js';
import * as generated from './generated.js';

const SELECTORS_A_PAGE = 50;
const [{ text: engine }] = buildSync({
  stdin: {
    resolveDir: fileURLToPath(new URL('../../../src/page', import.meta.url)),
    contents: `import { Dom } from './dom.ts'; import { Snapshotter } from './see/snapshotter.ts';
      import { Selectors } from './selectors/selectors.ts'; import { roleAndName } from './selectors/aria-names.ts';
      const dom = new Dom();
      const elements = dom.descendants(document);
      elements.forEach((element, index) => { element.order = index; });
      // What a closed details holds is laid out only when it is first measured, which moves things.
      for (const element of elements) element.getBoundingClientRect();
      window.find = (selector) => {
        try { return new Selectors(dom, new Snapshotter(dom)).all(selector).map(({ order }) => order); }
        catch (error) { if (error.code === 'BAD_INPUT') return 'refused'; throw error; }
      };
      window.named = () => elements.map((element) => ({ order: element.order, ...roleAndName(dom, element) }));`,
  },
  bundle: true,
  write: false,
}).outputFiles;

const site = useSite();
let browser: Browser;
let page: Page;

beforeAll(async () => {
  browser = await chromium.launch(await launchOptions());
  page = await browser.newPage();
});
afterAll(() => browser?.close());

async function open(html: string) {
  await page.goto(site.page(html));
  await page.evaluate(engine);
}

const ours = (selectors: string[]) => page.evaluate((all) => all.map((each) => window.find(each)), selectors);
const theirs = (locator: Locator) =>
  locator.evaluateAll((elements) => elements.map(({ order }) => order)).catch(() => 'refused');

function pages(count: number) {
  const { seed, numRuns: numPages } = seeded(count);
  return fc.sample(generated.page, { seed, numRuns: numPages, unbiased: true }).map((html, index) => ({
    html,
    sample: <Value>(from: fc.Arbitrary<Value>, numRuns: number) =>
      fc.sample(from, { seed: seed * numPages + index, numRuns, unbiased: true }),
  }));
}

test('generated selectors find the same elements in the same order', async () => {
  const tally = { selectors: 0, matching: 0 };
  for (const { html, sample } of pages(4)) {
    await open(html);
    const selectors = sample(generated.selector, SELECTORS_A_PAGE);
    const found = await ours(selectors);
    const expected = await Promise.all(selectors.map((each) => theirs(page.locator(each))));
    for (const [at, selector] of selectors.entries()) expect.soft(found[at], selector).toEqual(expected[at]);
    expect(found).not.toContain('refused');
    tally.selectors += selectors.length;
    tally.matching += found.filter((each) => each.length).length;
  }
  expect(tally.matching / tally.selectors).toBeGreaterThan(0.25);
});

test('a damaged selector is refused, or means the same', async () => {
  for (const { html, sample } of pages(1)) {
    await open(html);
    const selectors = sample(generated.damaged, SELECTORS_A_PAGE);
    for (const [at, found] of (await ours(selectors)).entries())
      if (found !== 'refused') expect.soft(found, selectors[at]).toEqual(await theirs(page.locator(selectors[at])));
  }
});

test('label=, placeholder=, alt= and title= mean what the getBy methods do', async () => {
  for (const { html, sample } of pages(1)) {
    await open(html);
    for (const { ours: selector, method, value, exact } of sample(generated.byMethod, 12))
      expect.soft(await ours([selector]), selector).toEqual([await theirs(page[method](value, { exact }))]);
  }
});

test('getByRole finds each element by the role and name that we compute', async () => {
  for (const { html } of pages(1)) {
    await open(html);
    const named = (await page.evaluate(() => window.named())).filter(({ role }) => role);
    expect(named.length).toBeGreaterThan(0);
    const found = await Promise.all(named.map(({ role, name }) => theirs(page.getByRole(role, { name, exact: true }))));
    for (const [at, { order, role, name }] of named.entries())
      expect.soft(found[at], `${role} "${name}"`).toContain(order);
  }
});
