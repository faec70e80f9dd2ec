/** A checkout of Parse Dashboard: where its parts are, and its config file. */
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { TabwrightError } from '../../errors.js';
import { readJsonc } from '../../files/jsonc.js';

export interface Checkout {
  root: string;
  webpackConfig: string | undefined;
}

const SERVER = 'Parse-Dashboard';
const CONFIG = 'parse-dashboard-config.json';
/** The dashboard gets it in one variable, and Linux allows a variable 128 KB. */
const MAX_CONFIG_BYTES = 100_000;

const text = z.string().nullish();
const App = z.looseObject({ appId: text, masterKey: text, readOnlyMasterKey: text, appName: text });
const Config = z.looseObject({ apps: z.array(App).default([]), iconsFolder: text });
export type DashboardConfig = z.output<typeof Config>;

/** The checkout that holds `folder`. It is known by its layout, since a fork may have another name. */
export function findCheckout(folder: string): Checkout | undefined {
  if (!existsSync(join(folder, SERVER, 'app.js')) || !existsSync(join(folder, SERVER, 'index.js')))
    return dirname(folder) === folder ? undefined : findCheckout(dirname(folder));
  const names = ['webpack/build', 'webpack'].flatMap((stem) =>
    ['js', 'cjs', 'mjs'].map((end) => `${stem}.config.${end}`),
  );
  return { root: folder, webpackConfig: names.map((name) => join(folder, name)).find(existsSync) };
}

/** What is read only at a start. `public` is left out, since builds write there. */
export function startupFiles({ root, webpackConfig }: Checkout): string[] {
  const server = readdirSync(join(root, SERVER)).filter((name) => !/^(public$|\.)/.test(name));
  const others = [...new Set([...server, CONFIG])].map((name) => join(root, SERVER, name));
  return [...others, join(root, CONFIG), join(root, 'webpack'), ...(webpackConfig ? [webpackConfig] : [])];
}

export function configFileOf({ root }: Checkout): string | undefined {
  return [join(root, CONFIG), join(root, SERVER, CONFIG)].find(existsSync);
}

export async function readDashboardConfig(checkout: Checkout | undefined): Promise<DashboardConfig> {
  const path = checkout && configFileOf(checkout);
  if (!path) return { apps: [] };
  const { data, error } = Config.safeParse(await readJsonc(path, MAX_CONFIG_BYTES));
  if (data) return { ...data, iconsFolder: data.iconsFolder && resolve(dirname(path), data.iconsFolder) };
  const faults = error.issues.map((issue) => [issue.path.join('.'), issue.message].filter(Boolean).join(': '));
  throw new TabwrightError('BAD_CONFIG', `${path}: ${faults.join('; ')}.`);
}
