import { existsSync } from 'node:fs';
import { chmod, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readSignIn, type SignInState, writeSignIn } from '../../browser/conditions/sign-in-state.js';
import { goTo } from '../../browser/navigation.js';
import type { Session } from '../../browser/session.js';
import { TabwrightError } from '../../errors.js';
import { savedLines, saveFile } from '../../files/data-directory.js';
import { fileName } from '../../files/names.js';
import { readableFile } from '../../files/roots.js';
import { counted, quote } from '../../protocol/text.js';
import { type ActionContext, defineAction } from '../action.js';
import { usableTab } from '../navigating/navigation.js';
import { literal } from '../playwright.js';
import { arrival, changeLines } from '../wording/report.js';
import { maskCredentialsOf } from './credentials.js';
import { refuseInPersonsBrowser } from './own-browser.js';
import { readStateFile } from './state-file.js';

const name = z.string().trim().min(1).max(1000).optional();
export const PATH = /[\\/]|\.json$/;
/** Where Playwright's guide has projects keep their states. */
const AUTH_FOLDERS = ['.auth', 'playwright/.auth', 'tests/.auth', 'e2e/.auth'];

async function stateFile({ config }: Session, given: string): Promise<string> {
  const folder = join(config.dataDir, 'states');
  const saved = join(folder, fileName(given, '.json'));
  if (existsSync(saved)) return saved;
  if (PATH.test(given)) {
    const { project, named } = config.fileRoots;
    const authFolders = project.flatMap((root) => AUTH_FOLDERS.map((each) => join(root, each)));
    const fileRoots = { ...config.fileRoots, named: [...named, ...authFolders] };
    return readableFile(given, { ...config, fileRoots }, ['states']);
  }
  const names = existsSync(folder) ? (await readdir(folder)).filter((file) => file.endsWith('.json')) : [];
  const hint = names.length ? `Saved: ${names.slice(0, 20).join(', ')}.` : 'Sign in, then save one.';
  throw new TabwrightError('NOT_FOUND', `There is no saved state ${quote(given)}.`, hint);
}

function contents({ cookies, origins }: SignInState): string {
  const storage = origins.length ? `the storage of ${origins.map(({ origin }) => origin).join(', ')}` : 'no storage';
  return `${counted(cookies.length, 'cookie')} and ${storage}`;
}

async function save(context: ActionContext, given: string): Promise<{ lines: string[]; path: string }> {
  const { session } = context;
  const { state, lacks } = await readSignIn(await context.turn());
  maskCredentialsOf(session, state);
  const file = await saveFile(session.config.dataDir, 'states', fileName(given, '.json'), JSON.stringify(state));
  await chmod(file.path, 0o600);
  const lines = [`State ${quote(given)} holds ${contents(state)}.`, ...lacks.map((what) => `Not saved: ${what}`)];
  return { lines: [...lines, ...savedLines(file)], path: file.path };
}

/** Splits off what cannot take effect, which the reply must name. */
function usable({ policy }: Session, { cookies, origins }: SignInState): { state: SignInState; lacks: string[] } {
  const lacks: string[] = [];
  const keeps = (what: string, fault: string | undefined): boolean => {
    if (fault) lacks.push(`${what} (${fault})`);
    return !fault;
  };
  const live = cookies.filter(({ name, expires }) =>
    keeps(`the cookie ${quote(name)}`, expires > 0 && expires * 1000 < Date.now() ? 'it has expired' : undefined),
  );
  const allowed = origins.filter(({ origin }) => keeps(`the storage of ${origin}`, policy.refusal(origin)));
  return { state: { cookies: live, origins: allowed }, lacks };
}

/** The open page is left first and opened again afterwards, since it would write its old sign-in back. */
async function replace(context: ActionContext, state: SignInState): Promise<{ refused: string[]; view: string[] }> {
  const tab = await usableTab(context);
  if (tab.target.borrowed)
    throw new TabwrightError(
      'BLOCKED',
      "That would erase the cookies and stored work of the person's own tabs, which this browser shares.",
      'Use a browser that Tabwright starts.',
    );
  const { url } = tab;
  const hasPage = url.startsWith('http');
  if (hasPage) await goTo(await context.turn(tab), 'about:blank');
  const refused = (await writeSignIn(await context.turn(tab), state)).map((cookie) => cookie.name);
  const outcome = hasPage && (await goTo(await context.turn(tab), url));
  return { refused, view: outcome ? [...arrival(outcome, 'Reopened'), ...changeLines(outcome)] : [] };
}

async function load(context: ActionContext, given: string): Promise<{ lines: string[]; path: string }> {
  const { session } = context;
  const path = await stateFile(session, given);
  const { state, lacks } = usable(session, await readStateFile(path));
  maskCredentialsOf(session, state);
  const { refused, view } = await replace(context, state);
  const cookies = state.cookies.filter((cookie) => !refused.includes(cookie.name));
  lacks.push(...refused.map((each) => `the cookie ${quote(each)} (the browser refused it)`));
  const gaps = lacks.length ? [`Not loaded: ${lacks.slice(0, 10).join('; ')}${lacks.length > 10 ? '; …' : ''}`] : [];
  return { lines: [`Loaded state ${quote(given)}: ${contents({ ...state, cookies })}.`, ...gaps, ...view], path };
}

function savedPathCode(given: string): string {
  return `(process.env.BROWSER_SESSIONS_DIR ?? ".browser-sessions") + ${literal(`/states/${fileName(given, '.json')}`)}`;
}

export const state = defineAction({
  name: 'browser_state',
  description: 'Save or load a sign-in by name.',
  manual: {
    about: 'Cookies, storage and IndexedDB: see [sign-ins](../guides/debugging.md#sign-ins).',
    save: 'A name for the present state',
    load: "A saved name, or the path of a Playwright `storageState` file. It replaces the session's state",
    clear: 'Sign out of everything',
  },
  input: z
    .strictObject({ save: name, load: name, clear: z.boolean().optional() })
    .refine(
      ({ save, load, clear }) => [save, load, clear].filter(Boolean).length === 1,
      'Give one of save, load, clear',
    ),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: { none: 'A sign-in was saved or replaced. A capsule holds only the one that it starts with.' },
    playwright({ save, load }) {
      if (save) return `await context.storageState({ path: ${savedPathCode(save)}, indexedDB: true });`;
      const source = load && (PATH.test(load) ? literal(load) : savedPathCode(load));
      return [
        `await context.setStorageState(${source ?? '{ cookies: [], origins: [] }'});`,
        'if (page.url().startsWith("http")) await page.reload();',
      ];
    },
  },
  async run(context, input): Promise<{ lines: string[]; path?: string }> {
    refuseInPersonsBrowser(context.session, 'copy or replace sign-ins');
    if (input.save) return save(context, input.save);
    if (input.load) return load(context, input.load);
    const { view } = await replace(context, { cookies: [], origins: [] });
    return { lines: ["Cleared the cookies and storage of this session's sites.", ...view] };
  },
  render: ({ lines }) => lines.join('\n'),
});
