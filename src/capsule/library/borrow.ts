/** Puts the engine on the caller's page for the length of a capture or a replay. */
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { loadPageScripts } from '../../browser/page-scripts.js';
import { Session } from '../../browser/session.js';
import { loadConfig } from '../../config.js';
import { TabwrightError } from '../../errors.js';
import { Policy } from '../../policy/policy.js';
import { CallerWatcher } from './caller-watcher.js';
import { linkTo } from './page.js';
import type { CapsulePage } from './types.js';

/** The page holds the mark, so that every copy of this package sees it. */
const BORROWED = Symbol.for('tabwright.borrowed');

export interface Loan<Run> {
  run: Run;
  caller: CallerWatcher;
  giveBack(): Promise<void>;
}

/** @param restore undoes what the run leaves on the page, once the engine has let go of it */
export async function borrow<Run>(
  page: CapsulePage,
  start: (session: Session) => Promise<Run>,
  restore: () => Promise<void>,
): Promise<Loan<Run>> {
  if (typeof page?.context !== 'function') throw new TabwrightError('BAD_INPUT', 'That is not a Playwright page.');
  if (BORROWED in page)
    throw new TabwrightError('BAD_INPUT', 'A capture or a replay is already running on this page.', 'Finish it first.');
  // The caller's own navigations are not rationed, so neither is their replay.
  const config = { ...loadConfig(process.env, process.cwd()), rateLimit: 0 };
  const policy = new Policy(config);
  let session: Session | undefined;
  Reflect.defineProperty(page, BORROWED, { configurable: true });
  let given: Promise<void> | undefined;
  const giveBack = (): Promise<void> => {
    given ??= Promise.resolve(session?.close())
      .then(restore)
      .finally(() => Reflect.deleteProperty(page, BORROWED));
    return given;
  };
  try {
    const { source, cdp, targetId } = await linkTo(page);
    const caller = new CallerWatcher(cdp, targetId);
    session = new Session({ id: randomUUID(), config, policy, source, scripts: loadPageScripts() });
    await session.connect();
    return { run: await start(session), caller, giveBack };
  } catch (error) {
    await giveBack();
    throw error;
  }
}

export const stepOptions = {
  stepBudgetMs: z.number().positive().max(3_600_000).optional(),
  screenshotMasks: z.array(z.string().min(1)).optional(),
};

export function parseOptions<Options>(schema: z.ZodType<Options>, given: unknown): Options {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => `${['options', ...path].join('.')}: ${message}`);
  throw new TabwrightError('BAD_INPUT', `${faults.join('; ')}.`);
}
