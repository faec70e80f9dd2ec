import { findBrowser } from '../../src/browser/sources/executable.js';
import { UNWANTED_FEATURES, WEB_UI_FEATURES } from '../../src/browser/sources/flags.js';

/** Chromium otherwise loads its toolbar's pages for each window, which nobody sees without a display. */
export const NO_WEB_UI = `--disable-features=${WEB_UI_FEATURES.join(',')}`;

export async function browserPath(): Promise<string> {
  return String(await findBrowser({ executable: process.env.BROWSER_EXECUTABLE }));
}

/** For a browser that Playwright starts. Only the last list of features counts, so this one stands in for its own. */
export async function launchOptions(...args: string[]) {
  return {
    executablePath: await browserPath(),
    args: ['--disable-background-networking', `--disable-features=${UNWANTED_FEATURES.join(',')}`, ...args],
  };
}
