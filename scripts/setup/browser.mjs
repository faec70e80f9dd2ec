import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root, run } from './command.mjs';

// Compiles the product's own search, so that set-up and Tabwright agree on whether there is a browser.
async function loadSearch() {
  const { build } = await import('esbuild');
  // It finds the package by the package's own name, which does not resolve from within node_modules.
  const outfile = join(root, 'dist', `executable-${process.pid}.mjs`);
  const entryPoints = [join(root, 'src', 'browser', 'sources', 'executable.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
  try {
    return await import(pathToFileURL(outfile).href);
  } finally {
    await rm(outfile);
  }
}

/** The path of the browser that Tabwright would launch, if there is one. */
export async function findBrowser() {
  const { BROWSER_EXECUTABLE: executable, BROWSER_CHANNEL: channel } = process.env;
  return (await loadSearch()).findBrowser({ executable, channel });
}

// Ubuntu's package of that name is only a stub for a snap, which does not run in containers.
const isUbuntu = existsSync('/etc/os-release') && /^ID="?ubuntu/m.test(readFileSync('/etc/os-release', 'utf8'));

/** @type {import('./programs.mjs').Program} */
export const browser = {
  name: 'Chrome, Chromium or Edge',
  apt: isUbuntu ? [] : ['chromium', 'fonts-liberation'],
  isPresent: async () => (await findBrowser()) !== undefined,
  fallback: () => run(process.execPath, ['dist/bin.js', 'install-browser']),
};
