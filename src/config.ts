import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import * as z from 'zod';
import { TabwrightError } from './errors.js';
import { defaultDataDir } from './files/data-directory.js';
import { type FileRoots, projectRoots } from './files/roots.js';

export type Env = Record<string, string | undefined>;

export interface Config {
  headless: boolean;
  sandbox: boolean;
  executable: string | undefined;
  channel: string | undefined;
  viewport: { width: number; height: number };
  timeoutMs: number;
  securityProfile: 'local-dev' | 'restricted' | 'open';
  /** Navigations a minute; 0 is no limit, and undefined the profile's own. */
  rateLimit: number | undefined;
  allow: string[];
  deny: string[];
  ignoreTlsErrors: string[];
  dataDir: string;
  screenshotOnAction: 'manual' | 'always' | 'on-change';
  fileRoots: FileRoots;
  secrets: Map<string, { value: string; origins: string[] }>;
}

export const flag = z.stringbool({ error: 'expected true or false' });
export const whole = (min: number, max: number): z.ZodType<number, string> => {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number().min(min, error).max(max, error));
};
export const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));

export const Variables = z.object({
  BROWSER_HEADLESS: flag.default(true).describe('False shows the browser'),
  BROWSER_NO_SANDBOX: flag
    .default(false)
    .describe("Turns Chromium's sandbox off. It is also off for root, for whom it cannot start"),
  BROWSER_EXECUTABLE: z.string().optional().describe('The browser to launch'),
  BROWSER_CHANNEL: z.string().optional().describe('`chrome`, `msedge` and the like'),
  BROWSER_VIEWPORT_WIDTH: whole(100, 10_000).default(1280).describe('In pixels'),
  BROWSER_VIEWPORT_HEIGHT: whole(100, 10_000).default(720).describe('In pixels'),
  BROWSER_TIMEOUT: whole(1, 3_600_000).default(30_000).describe("Each call's deadline, in milliseconds"),
  BROWSER_SECURITY_PROFILE: z
    .enum(['local-dev', 'restricted', 'open'])
    .default('local-dev')
    .describe('A set of [URL rules](../operating/security.md#url-rules)'),
  BROWSER_RATE_LIMIT: whole(0, 1_000_000)
    .optional()
    .describe("Navigations a minute; 0 is no limit (default: the profile's)"),
  BROWSER_ALLOW: list.default([]).describe('URL patterns to allow, separated by commas'),
  BROWSER_DENY: list.default([]).describe('URL patterns to refuse, separated by commas'),
  BROWSER_IGNORE_TLS_ERRORS: list
    .default([])
    .describe(
      'Hosts whose [bad certificates](../operating/security.md#certificates) a launched browser accepts, with commas',
    ),
  BROWSER_SESSIONS_DIR: z
    .string()
    .optional()
    .describe(
      "The [data directory](../operating/install.md#the-data-directory). If the default cannot be written, the user's cache directory (default: .browser-sessions)",
    ),
  BROWSER_SCREENSHOT_ON_ACTION: z
    .enum(['manual', 'always', 'on-change'])
    .default('manual')
    .describe(
      '`always` saves the viewport to `screenshots/` after each successful action that can change the page, and the reply gives the path. `on-change` skips a picture that is the same as the last one saved',
    ),
  BROWSER_FILE_ROOTS: z
    .string()
    .default('')
    .describe('More [folders and files to upload from](../operating/security.md#file-roots), separated as in `PATH`'),
});

/** Reads variables by a schema. A blank one counts as unset, and a bad one is an error that names it. */
export function readVariables<Schema extends z.ZodType>(schema: Schema, env: Env): z.output<Schema> {
  const given = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const parsed = schema.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => {
    const name = String(path[0]);
    return `${name}=${JSON.stringify(env[name])} is not valid: ${message}.`;
  });
  throw new TabwrightError('BAD_CONFIG', faults.join(' '));
}

export function loadConfig(env: Env, cwd: string): Config {
  const variables = readVariables(Variables, env);
  return {
    headless: variables.BROWSER_HEADLESS,
    // Chromium refuses to start its sandbox as root.
    sandbox: !variables.BROWSER_NO_SANDBOX && process.getuid?.() !== 0,
    executable: variables.BROWSER_EXECUTABLE,
    channel: variables.BROWSER_CHANNEL,
    viewport: { width: variables.BROWSER_VIEWPORT_WIDTH, height: variables.BROWSER_VIEWPORT_HEIGHT },
    timeoutMs: variables.BROWSER_TIMEOUT,
    securityProfile: variables.BROWSER_SECURITY_PROFILE,
    rateLimit: variables.BROWSER_RATE_LIMIT,
    allow: variables.BROWSER_ALLOW,
    deny: variables.BROWSER_DENY,
    ignoreTlsErrors: variables.BROWSER_IGNORE_TLS_ERRORS,
    screenshotOnAction: variables.BROWSER_SCREENSHOT_ON_ACTION,
    ...filePlaces(env, cwd),
    secrets: secretsIn(env),
  };
}

function secretsIn(env: Env): Config['secrets'] {
  const secrets: Config['secrets'] = new Map();
  for (const [variable, value] of Object.entries(env)) {
    const name = /^BROWSER_SECRET_(\w+)$/.exec(variable)?.[1];
    if (!name || !value || name.endsWith('_ORIGINS')) continue;
    secrets.set(name, { value, origins: list.parse(env[`${variable}_ORIGINS`] ?? '') });
  }
  return secrets;
}

/** @param clientRoots the folders that an MCP client works in */
export function filePlaces(env: Env, cwd: string, clientRoots?: string[]): Pick<Config, 'dataDir' | 'fileRoots'> {
  const variables = readVariables(Variables, env);
  const named = variables.BROWSER_FILE_ROOTS.split(delimiter).filter(Boolean);
  const { base, project } = projectRoots(cwd, clientRoots);
  const dataDir = variables.BROWSER_SESSIONS_DIR ?? defaultDataDir(base, cwd, join(cacheDir(env), 'sessions'));
  return {
    dataDir: resolve(cwd, dataDir),
    fileRoots: { base, project, named: named.map((root) => resolve(cwd, root)) },
  };
}

export function cacheDir(env: Env, platform = process.platform): string {
  const byPlatform: Env = { darwin: join(homedir(), 'Library', 'Caches'), win32: env.LOCALAPPDATA };
  return join(env.XDG_CACHE_HOME || byPlatform[platform] || join(homedir(), '.cache'), 'tabwright');
}
