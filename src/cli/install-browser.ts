import { downloadBrowser } from '../browser/sources/download.js';
import { TabwrightError } from '../errors.js';

/** Downloads Playwright's Chromium. Progress goes to stderr. Returns the exit code. */
export async function installBrowser(): Promise<number> {
  try {
    const executable = await downloadBrowser((line) => console.error(line));
    console.log(`Chromium is installed at ${executable}`);
    return 0;
  } catch (error) {
    if (!(error instanceof TabwrightError)) throw error;
    console.error(error.message);
    return 1;
  }
}
