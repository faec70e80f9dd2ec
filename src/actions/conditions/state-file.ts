/** The file of a saved sign-in: Playwright's `storageState`, with `sessionStorage` and `databases` for each origin. */
import * as z from 'zod';
import type { SignInState } from '../../browser/conditions/sign-in-state.js';
import { TabwrightError } from '../../errors.js';
import { readJson } from '../../files.js';
import { databasesFrom, PlaywrightDatabase } from './playwright-databases.js';

const MAX_BYTES = 50_000_000;
const MAX_ORIGINS = 100;

const Entries = z.array(z.object({ name: z.string(), value: z.string() })).default([]);

const Cookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string().min(1),
  path: z.string().default('/'),
  expires: z.number().default(-1),
  httpOnly: z.boolean().default(false),
  secure: z.boolean().default(false),
  sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
  partitionKey: z.string().optional(),
});

const Origin = z.object({
  origin: z.url({ protocol: /^https?$/ }).transform((address) => new URL(address).origin),
  localStorage: Entries,
  sessionStorage: Entries,
  databases: z.array(z.unknown()).optional(),
  indexedDB: z.array(PlaywrightDatabase).default([]),
});

const StateFile = z
  .object({ cookies: z.array(Cookie).max(5000).optional(), origins: z.array(Origin).max(MAX_ORIGINS).optional() })
  .refine(({ cookies, origins }) => cookies ?? origins, 'it has neither "cookies" nor "origins"');

export async function readStateFile(path: string): Promise<SignInState> {
  const parsed = StateFile.safeParse(await readJson(path, MAX_BYTES));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const cause = [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ');
    throw new TabwrightError('BAD_INPUT', `${path} is not a storage state: ${cause}.`);
  }
  const { cookies = [], origins = [] } = parsed.data;
  return {
    cookies,
    origins: origins.map(({ indexedDB, databases, ...rest }) => ({
      ...rest,
      databases: databases ?? databasesFrom(indexedDB),
    })),
  };
}
