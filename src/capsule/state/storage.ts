/** The cookies and storage that a run starts from. Both calls may leave the tab on an empty page of another origin. */
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import type { InitialState } from '../file/format.js';
import { readCookies, restoreCookies } from './cookies.js';
import { onStubPage, StorageFault } from './stub-page.js';

export const MAX_ORIGINS = 20;
const MAX_COOKIES = 5000;
/** For all origins together, as JSON. */
const MAX_DATABASE_CHARACTERS = 20_000_000;
const NO_DATABASES = '[]';

function webOrigin(address: string): string | undefined {
  const url = URL.parse(address);
  return url && /^https?:$/.test(url.protocol) ? url.origin : undefined;
}

function allowedOrigins({ session }: TabCall, addresses: string[]): string[] {
  const origins = addresses.flatMap((address) => webOrigin(address) ?? []);
  return [...new Set(origins)].filter((origin) => !session.policy.refusal(origin));
}

/** Whether the tab's cookies and storage must still be empty. */
function isUntouched({ session, tab }: TabCall): boolean {
  // An action can load a saved state without opening a page.
  if (session.journal.since(0, 'action').length) return false;
  return tab.target.isolated === true && session.tabsOpened === 1 && tab.document === 0;
}

export async function readState(turn: TabCall, url: string): Promise<InitialState> {
  const state: InitialState = {
    url,
    cookies: [],
    localStorage: [],
    sessionStorage: [],
    indexedDB: [],
    unsupportedState: [],
  };
  if (isUntouched(turn)) return state;
  await turn.guard(turn.tab.ready);
  const addresses = [url, ...turn.tab.frames.all().map(({ origin }) => origin)];
  const origins = allowedOrigins(turn, addresses);
  const lacks = state.unsupportedState;
  // A rule may allow a page and not the rest of its origin.
  for (const origin of new Set(addresses.map(webOrigin)))
    if (origin && !origins.includes(origin)) lacks.push(`the storage of ${origin} (refused by the URL rules)`);
  for (const origin of origins.splice(MAX_ORIGINS))
    lacks.push(`the storage of ${origin} (past ${MAX_ORIGINS} origins)`);

  await onStubPage(turn, origins, async (call) => {
    let room = MAX_DATABASE_CHARACTERS;
    for (const origin of origins) {
      try {
        const { local, session, databases, lacks: left } = await call(origin, 'read', room);
        room -= databases.length;
        // Even an empty list is kept: it has a replay clear that origin.
        state.localStorage.push({ origin, entries: local });
        if (session.length) state.sessionStorage.push({ origin, entries: session });
        if (databases !== NO_DATABASES) state.indexedDB.push({ origin, databases });
        lacks.push(...left.map((what) => `${what} of ${origin}`));
      } catch (error) {
        if (!(error instanceof StorageFault)) throw error;
        lacks.push(`the storage of ${origin} (${error.message})`);
      }
    }
  });
  const jar = await readCookies(turn, origins);
  state.cookies = jar.cookies.slice(0, MAX_COOKIES);
  lacks.push(...jar.lacks, ...(jar.cookies.length > MAX_COOKIES ? [`the cookies past ${MAX_COOKIES}`] : []));
  return state;
}

/** Origins that the URL rules refuse are passed over, since no page of theirs can load. */
export async function restoreState(turn: TabCall, state: InitialState): Promise<void> {
  const named = [...state.localStorage, ...state.sessionStorage, ...state.indexedDB].map(({ origin }) => origin);
  const stray = named.find((origin) => webOrigin(origin) !== origin);
  if (stray !== undefined)
    throw new TabwrightError('BAD_INPUT', `The capsule has storage for ${quote(stray)}, which is no web origin.`);
  if (new Set(named).size > MAX_ORIGINS || state.cookies.length > MAX_COOKIES)
    throw new TabwrightError(
      'LIMIT',
      `A capsule starts with ${MAX_ORIGINS} origins and ${MAX_COOKIES} cookies at most.`,
    );
  if (isUntouched(turn) && !named.length && !state.cookies.length) return;

  await turn.guard(turn.tab.ready);
  const origins = allowedOrigins(turn, [state.url, ...named]);
  await onStubPage(turn, origins, async (call) => {
    for (const origin of origins) {
      const isOwn = (each: { origin: string }): boolean => each.origin === origin;
      await call(origin, 'write', {
        local: state.localStorage.find(isOwn)?.entries ?? [],
        session: state.sessionStorage.find(isOwn)?.entries ?? [],
        databases: state.indexedDB.find(isOwn)?.databases ?? NO_DATABASES,
      }).catch((error) => {
        if (!(error instanceof StorageFault)) throw error;
        throw new TabwrightError(
          'BAD_INPUT',
          `The capsule's storage for ${origin} cannot be restored: ${error.message}`,
        );
      });
    }
  });
  await restoreCookies(turn, origins, state.cookies);
}
