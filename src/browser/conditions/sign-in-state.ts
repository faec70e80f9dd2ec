/** Reads and replaces what keeps a session signed in: its cookies, and the storage of the sites that it has opened. */
import { TabwrightError } from '../../errors.js';
import { type OriginStorage, STORAGE_GLOBAL, type StorageEntry } from '../../protocol/capsule/storage.js';
import { AGENT_WORLD } from '../../protocol/page.js';
import { ignoreGone } from '../cdp.js';
import { loadPageScript } from '../page-scripts.js';
import type { Session } from '../session.js';
import type { TabCall } from '../tab-call.js';
import { type Cookie, cookiesOf, deleteCookies, plainCookie, setCookie } from './cookies.js';
import { onScratchPage } from './scratch-page.js';

export interface StateCookie extends Cookie {
  /** The top-level site of a partitioned cookie. */
  partitionKey?: string | undefined;
}

export interface OriginState {
  origin: string;
  localStorage: StorageEntry[];
  sessionStorage: StorageEntry[];
  /** IndexedDB, as `page/storage/databases.ts` encodes it. */
  databases: unknown[];
}

export interface SignInState {
  cookies: StateCookie[];
  origins: OriginState[];
}

const MAX_DATABASE_CHARACTERS = 20_000_000;
const STORES = 'local_storage,indexeddb,cache_storage,service_workers,file_systems';

/** For each session, what takes back the `sessionStorage` that waits for its site to be opened. */
const waitingStorage = (): (() => void)[] => [];

function visitedOrigins({ journal, tabs, policy }: Session): string[] {
  // Where a person led a tab is not journaled.
  for (const { url } of tabs) journal.noteOrigin(url);
  return [...journal.origins].filter((origin) => !policy.refusal(origin));
}

/** It belongs to a tab, so only the open page's can be read. */
async function sessionStorageOf(turn: TabCall, origin: string): Promise<StorageEntry[]> {
  if (turn.tab.frames.main.origin !== origin) return [];
  const storageId = { securityOrigin: origin, isLocalStorage: false };
  const { entries } = await turn.send('DOMStorage.getDOMStorageItems', { storageId });
  return entries.map(([name = '', value = '']) => ({ name, value }));
}

/** `lacks` names what could not be kept. */
export async function readSignIn(turn: TabCall): Promise<{ state: SignInState; lacks: string[] }> {
  const visited = visitedOrigins(turn.session);
  const origins: OriginState[] = [];
  const lacks: string[] = [];
  await onScratchPage(turn.session, turn.signal, async (page) => {
    const script = loadPageScript('storage');
    let room = MAX_DATABASE_CHARACTERS;
    for (const origin of visited) {
      await page.open(origin);
      const read = await page.evaluate<OriginStorage & { lacks: string[] }>(
        `${script};${STORAGE_GLOBAL}.read(${room})`,
      );
      room -= read.databases.length;
      lacks.push(...read.lacks.map((what) => `${what} of ${origin}`));
      const sessionStorage = await sessionStorageOf(turn, origin);
      const databases: unknown[] = JSON.parse(read.databases);
      if (read.local.length + sessionStorage.length + databases.length > 0)
        origins.push({ origin, localStorage: read.local, sessionStorage, databases });
    }
  });
  const cookies = (await cookiesOf(turn, visited)).map((cookie) => ({
    ...plainCookie(cookie),
    partitionKey: cookie.partitionKey?.topLevelSite,
  }));
  return { state: { cookies, origins }, lacks };
}

function restoreCookie(turn: TabCall, { partitionKey, expires, ...cookie }: StateCookie): Promise<boolean> {
  const partition = partitionKey && { partitionKey: { topLevelSite: partitionKey, hasCrossSiteAncestor: true } };
  return setCookie(turn, { ...cookie, ...(expires > 0 && { expires }), ...partition });
}

/** Replaces the tab's `sessionStorage` for an origin as its next page there starts. */
async function fillSessionStorage(turn: TabCall, origin: string, entries: StorageEntry[]): Promise<void> {
  const { cdp } = turn.tab;
  const source = `if (self === top && origin === ${JSON.stringify(origin)}) {
    sessionStorage.clear();
    for (const { name, value } of ${JSON.stringify(entries)}) sessionStorage.setItem(name, value);
  }`;
  const script = await turn.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: AGENT_WORLD });
  const stopListening = cdp.on('Page.frameNavigated', ({ frame }) => {
    if (!frame.parentId && frame.securityOrigin === origin) withdraw();
  });
  const withdraw = (): void => {
    stopListening();
    cdp.send('Page.removeScriptToEvaluateOnNewDocument', script).catch(ignoreGone);
  };
  turn.session.state(waitingStorage).push(withdraw);
}

/** Call it on a blank page. Resolves to the cookies that the browser would not take. */
export async function writeSignIn(turn: TabCall, state: SignInState): Promise<StateCookie[]> {
  const { session } = turn;
  for (const { origin } of state.origins) session.journal.noteOrigin(origin);
  const origins = visitedOrigins(session);
  await deleteCookies(turn, await cookiesOf(turn, origins));
  for (const withdraw of session.state(waitingStorage).splice(0)) withdraw();
  for (const origin of origins) {
    await turn.send('Storage.clearDataForOrigin', { origin, storageTypes: STORES });
    await fillSessionStorage(turn, origin, state.origins.find((each) => each.origin === origin)?.sessionStorage ?? []);
  }
  if (state.origins.length) await writeStorage(turn, state.origins);
  const refused: StateCookie[] = [];
  for (const cookie of state.cookies) if (!(await restoreCookie(turn, cookie))) refused.push(cookie);
  return refused;
}

function writeStorage({ session, signal }: TabCall, origins: OriginState[]): Promise<void> {
  const script = loadPageScript('storage');
  return onScratchPage(session, signal, async (page) => {
    for (const { origin, localStorage, databases } of origins) {
      const storage: OriginStorage = { local: localStorage, session: [], databases: JSON.stringify(databases) };
      await page.open(origin);
      await page.evaluate(`${script};${STORAGE_GLOBAL}.write(${JSON.stringify(storage)})`).catch((error) => {
        if (!(error instanceof TabwrightError)) throw error;
        throw new TabwrightError(error.code, `The storage of ${origin} was not loaded. ${error.reason}`);
      });
    }
  });
}
