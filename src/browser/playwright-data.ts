import { readFileSync } from 'node:fs';
import { packageFile } from '../package.js';

interface Device {
  userAgent: string;
  viewport: { width: number; height: number };
  deviceScaleFactor: number;
  isMobile: boolean;
}

/** What the build copies from the pinned Playwright. */
interface PlaywrightData {
  chromium: { revision: string; browserVersion: string };
  devices: Record<string, Device>;
}

export function playwrightData(): PlaywrightData {
  return JSON.parse(readFileSync(packageFile('dist', 'playwright.json'), 'utf8'));
}
