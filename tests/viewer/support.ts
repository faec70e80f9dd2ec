import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchOptions } from '../support/browser.js';

/** A person's browser for the enclosing suite. Each call opens a window of its own for the current test. */
export function useViewer() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch(await launchOptions());
  });
  afterAll(() => browser?.close());

  return async (url: string, options: BrowserContextOptions = {}) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
    onTestFinished(() => context.close());
    context.setDefaultTimeout(15_000);
    const page = await context.newPage();
    /** Console errors, which include breaches of the content security policy, and uncaught exceptions. */
    const errors: string[] = [];
    page.on('console', (message) => {
      if (message.type() === 'error') errors.push(message.text());
    });
    page.on('pageerror', (error) => errors.push(String(error)));
    await page.goto(url);
    return { page, errors };
  };
}

export const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
export const shows = (page: Page, text: string) => page.getByText(text).first().waitFor();

export async function takeControl(page: Page) {
  await press(page, 'Take control');
  await page.getByRole('textbox', { name: /^The page/ }).waitFor();
}

/** Clicks a point of the agent's page, through its picture. */
export async function clickAt(page: Page, x: number, y: number) {
  await page.getByRole('textbox', { name: /^The page/ }).waitFor();
  const { left, top, scale } = await page.locator('canvas').evaluate((canvas: HTMLCanvasElement) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    return { left, top, scale: width / canvas.width };
  });
  await page.mouse.click(left + x * scale, top + y * scale);
}

/** Lays fields out in rows of 40 px. A date field's icon is then at x = 188. */
export const ROWS = `<style>body, form { margin: 0 } input, button, select, a { display: block; box-sizing: border-box;
  width: 200px; height: 40px; margin: 0 }</style>`;

/** No serious or critical axe-core finding, in light and in dark. */
export async function expectAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate('Boolean(window.axe)'))) await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    // The two schemes differ in nothing but colour.
    const options = {
      resultTypes: ['violations'],
      ...(colorScheme === 'dark' && { runOnly: ['color-contrast', 'link-in-text-block'] }),
    };
    const { violations } = await page.evaluate<axe.AxeResults>(`axe.run(${JSON.stringify(options)})`);
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
    expect(findings, colorScheme).toEqual([]);
  }
}
