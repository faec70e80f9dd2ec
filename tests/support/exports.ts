import { existsSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import { launchOptions } from './browser.js';
import { putFile } from './folders.js';
import { BIN, serverEnv } from './mcp.js';

const PLAYWRIGHT = createRequire(import.meta.url).resolve('@playwright/test/cli');

export const FORMATS = ['scenario', 'playwright'] as const;
export type Format = (typeof FORMATS)[number];

/** Runs Node in `cwd`, as a shell there would. */
export async function runNode(cwd: string, args: string[], env?: Record<string, string>) {
  const options = { cwd, env: serverEnv(env), extendEnv: false, reject: false, all: true };
  const { exitCode, all } = await execa(process.execPath, args, options);
  return { code: exitCode, output: String(all) };
}

/** Runs exported tests, given by their paths within `cwd`, under the runner that each format is for. */
export async function runExported(
  cwd: string,
  format: Format,
  files: string[],
  { env = {}, args = [] }: { env?: Record<string, string> | undefined; args?: string[] } = {},
) {
  if (format === 'scenario') return runNode(cwd, [BIN, 'test', '--no-capsule', ...files, ...args], env);
  if (!existsSync(join(cwd, 'node_modules')))
    symlinkSync(join(PLAYWRIGHT, '../../..'), join(cwd, 'node_modules'), 'junction');
  const launch = {
    ...(await launchOptions()),
    ...(env.BROWSER_EXECUTABLE && { executablePath: env.BROWSER_EXECUTABLE }),
  };
  const config = {
    testIgnore: '**/.browser-sessions/**',
    workers: 1,
    reporter: 'list',
    use: { launchOptions: launch },
  };
  putFile(cwd, 'playwright.config.mjs', `export default ${JSON.stringify(config)}`);
  return runNode(cwd, [PLAYWRIGHT, 'test', ...files, ...args], env);
}
