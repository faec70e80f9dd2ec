/** Tabwright downloads the Chromium that Playwright would, to the same place, so that either can use the other's. */
import { dirname, join, resolve } from 'node:path';
import { cacheDir } from '../../config.js';
import { playwrightData } from '../playwright-data.js';

const MAC_PROGRAM = 'Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing';
/** Each system's name in Chrome for Testing, and the program in its archive. */
const BUILDS = new Map([
  ['linux x64', ['linux64', 'chrome']],
  ['linux arm64', ['linux-arm64', 'chrome']],
  ['darwin x64', ['mac-x64', MAC_PROGRAM]],
  ['darwin arm64', ['mac-arm64', MAC_PROGRAM]],
  ['win32 x64', ['win64', 'chrome.exe']],
  ['win32 arm64', ['win64', 'chrome.exe']],
]);

export interface DownloadPlace {
  url: string;
  folder: string;
  executable: string;
}

/** Undefined on a system for which there is no build. */
export function downloadPlace(): DownloadPlace | undefined {
  const { env, platform, arch } = process;
  const [build, program] = BUILDS.get(`${platform} ${arch}`) ?? [];
  if (!build || !program) return undefined;
  const { revision, browserVersion } = playwrightData().chromium;
  const host = env.PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST || env.PLAYWRIGHT_DOWNLOAD_HOST || 'https://cdn.playwright.dev';
  // To Playwright, 0 means its own package's folder.
  const named = env.PLAYWRIGHT_BROWSERS_PATH === '0' ? undefined : env.PLAYWRIGHT_BROWSERS_PATH;
  const folder = resolve(named || join(dirname(cacheDir(env)), 'ms-playwright'), `chromium-${revision}`);
  return {
    url: `${host}/builds/cft/${browserVersion}/${build}/chrome-${build}.zip`,
    folder,
    executable: join(folder, `chrome-${build}`, program),
  };
}
