import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Capture } from '../../src/capsule/capture/capture.js';
import type { CapsuleArchive, InitialState } from '../../src/capsule/file/format.js';
import { Replay } from '../../src/capsule/replay/replay.js';
import type { EngineOptions } from '../../src/engine.js';
import { Runtime } from '../../src/runtime.js';
import { makeFolder, removeFolder, testFolder } from '../support/folders.js';
import { serverEnv } from '../support/mcp.js';
import { Site, useSite } from '../support/site.js';

const site = useSite();
const cwd = makeFolder();
const runtime = new Runtime({ cwd, env: serverEnv() });
afterAll(() => runtime.close().then(() => removeFolder(cwd)));

type Session = ReturnType<typeof runtime.openSession>;

function testSession(options?: EngineOptions): Session {
  const own = options && new Runtime({ cwd, env: serverEnv(), ...options });
  const session = (own ?? runtime).openSession();
  onTestFinished(() => (own ?? session).close());
  return session;
}

const IDB = `const answer = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result); request.onerror = () => reject(request.error); });
const open = (name, version, upgrade) => answer(Object.assign(indexedDB.open(name, version), { onupgradeneeded: (e) => upgrade(e.target.result) }));`;

/** A page that says "Ready" once its script has run to the end. */
const scripted = (on: Site, script: string, html = '') =>
  on.page(`<body>${html}<script type="module">${IDB}\n${script}\ndocument.body.append('Ready');</script>`);

async function visit(session: Session, url?: string) {
  if (url) await runtime.run(session, 'browser_navigate', { url });
  await runtime.run(session, 'browser_wait', { text: 'Ready' });
}

async function capture(session: Session, url?: string) {
  const running = await Capture.start(session, { url });
  await visit(session);
  await running.step();
  return running.finish();
}

async function replay(session: Session, archive: CapsuleArchive) {
  const running = await Replay.start(session, archive, { compareScreenshots: true });
  await running.step();
  return running.finish();
}

const SET_UP = `
document.cookie = 'theme=dark; max-age=3600'; document.cookie = 'cart=3'; document.cookie = 'seen=yes';
localStorage.setItem('length', 'naïve \\ud83d'); sessionStorage.setItem('draft', 'Dear Ada');
const buffer = new Uint8Array([1, 2, 3, 255]).buffer;
const rich = { when: new Date(86400000), map: new Map([[1n, new Set([NaN])]]), zero: -0, buffer, view: new Uint16Array(buffer, 2, 1),
  blob: new Blob(['clay'], { type: 'text/plain' }), file: new File(['glaze'], 'g.txt', { lastModified: 7 }), holes: [, undefined], tags: ['a', 'b'] };
rich.self = rich;
(await open('shop', 7, (db) => {
  const pots = db.createObjectStore('pots', { keyPath: 'meta.id', autoIncrement: true });
  pots.createIndex('tags', 'tags', { multiEntry: true, unique: true });
  pots.add(rich); pots.add({}); pots.add({}); pots.delete(IDBKeyRange.lowerBound(2));
  const log = db.createObjectStore('log');
  for (let n = 0; n < 250; n++) log.add(n, [new Date(n), 'x']);
})).close();`;

const SHOW = `
const db = await open('shop');
const store = (name) => db.transaction(name, 'readwrite').objectStore(name);
const pot = await answer(store('pots').index('tags').get('b'));
const [[big, set]] = pot.map;
document.querySelector('pre').textContent = [document.cookie, escape(localStorage.getItem('length')), localStorage.length, sessionStorage.draft,
  'v' + db.version, pot.when.toISOString(), typeof big, [...set, 1 / pot.zero], new Uint8Array(pot.buffer), pot.view[0], pot.view.buffer === pot.buffer,
  pot.blob.type, await pot.blob.text(), pot.file.name, pot.file.lastModified, await pot.file.text(), Object.keys(pot.holes), pot.self === pot,
  'next ' + await answer(store('pots').add({})), await answer(store('log').count()), await answer(store('log').get([new Date(249), 'x']))].join('|');
db.close();
localStorage.visited = sessionStorage.draft = document.cookie = 'changed=1';`;

let archive: CapsuleArchive;
let frameOrigin: string;
const withState = (change: Partial<InitialState>): CapsuleArchive => ({
  ...archive,
  manifest: { ...archive.manifest, initialState: { ...archive.manifest.initialState, ...change } },
});
const domOf = ({ manifest, files }: CapsuleArchive) =>
  String(files.get(manifest.steps[0]?.artifacts.domSnapshot ?? ''));

beforeAll(async () => {
  const app = new Site();
  await app.start();
  const frame = (script: string) =>
    `<iframe src="${app.named(app.page(`<body><script>${script}</script>`))}"></iframe>`;
  const loaded = `await new Promise((resolve) => document.readyState === 'complete' ? resolve() : addEventListener('load', resolve));`;
  frameOrigin = new URL(app.named(app.origin)).origin;
  const session = runtime.openSession();
  await visit(session, scripted(app, SET_UP + loaded, frame(`localStorage.chat = 'open'; sessionStorage.unread = 2`)));
  const shown = frame(`document.body.append('chat ', localStorage.chat, sessionStorage.unread)`);
  archive = await capture(session, scripted(app, SHOW + loaded, `<pre></pre>${shown}`));
  await Promise.all([session.close(), app.close()]);
});

test('reading the starting state leaves it as it was', () => {
  expect(domOf(archive)).toContain(
    'theme=dark; cart=3; seen=yes|na%EFve%20%uD83D|1|Dear Ada|v7|1970-01-02T00:00:00.000Z|bigint|NaN,-Infinity|1,2,3,255|65283|true|text/plain|clay|g.txt|7|glaze|1|true|next 4|250|249',
  );
  expect(domOf(archive)).toContain('chat open2');
  expect(archive.manifest.warnings).toEqual([]);
});

test('cookies and storage replay with the server off, in a fresh session and again in the same one', async () => {
  const session = testSession();
  expect(await replay(session, archive)).toMatchObject({ replaySuccessRate: 1, divergences: [] });
  expect(await replay(session, archive)).toMatchObject({ replaySuccessRate: 1, divergences: [] });
});

test('a cookie that has expired since still applies', async () => {
  const cookies = archive.manifest.initialState.cookies.map((cookie) => ({ ...cookie, expires: 1000 }));
  expect(await replay(testSession(), withState({ cookies }))).toMatchObject({ divergences: [] });
});

test.each<[string, Partial<InitialState>, RegExp]>([
  ['a file origin', { localStorage: [{ origin: 'file:///', entries: [] }] }, /no web origin/],
  [
    'too many origins',
    { localStorage: Array.from({ length: 21 }, (_, n) => ({ origin: `http://s${n}.localhost`, entries: [] })) },
    /20 origins/,
  ],
  [
    'a cookie that no browser takes',
    {
      cookies: [
        { name: 'a;b', value: '', domain: 'localhost', path: '/', expires: -1, httpOnly: false, secure: false },
      ],
    },
    /cookie "a;b"/,
  ],
])('a capsule with %s is refused', async (_, change, message) => {
  await expect(Replay.start(testSession(), withState(change))).rejects.toThrow(message);
});

test('a database value names no constructor but those of data', async () => {
  const indexedDB = archive.manifest.initialState.indexedDB.map(({ origin, databases }) => ({
    origin,
    databases: databases.replace('Uint16Array', 'Function'),
  }));
  await expect(Replay.start(testSession(), withState({ indexedDB }))).rejects.toThrow('"Function" is no kind of value');
});

test('nothing is restored for an origin that the URL rules refuse', async () => {
  const session = testSession({ env: serverEnv({ BROWSER_DENY: 'localhost' }) });
  const cookie = {
    name: 'id',
    value: '1',
    domain: 'localhost',
    path: '/',
    expires: -1,
    httpOnly: false,
    secure: false,
  };
  await (await Replay.start(session, withState({ cookies: [cookie] }))).finish();
  expect(await session.active?.cdp.send('Network.getAllCookies')).toEqual({ cookies: [] });
  expect(JSON.stringify(session.journal.since(0, 'request'))).not.toContain(frameOrigin);
});

test('what cannot be kept is named, and no server or service worker is asked for the state', async () => {
  const session = testSession();
  const worker = site.script(`onfetch = (event) => event.respondWith(fetch(event.request))`);
  const script = `const key = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt']);
    (await open('keys', 1, (db) => { const store = db.createObjectStore('s'); store.add({ key }, 1); store.add('kept', 2); })).close();
    (await open('films', 1, (db) => db.createObjectStore('s').add(new Blob([new Uint8Array(21e6)]), 1))).close();
    await caches.open('shell');
    await navigator.serviceWorker.register('${worker}'); await navigator.serviceWorker.ready;`;
  await visit(session, scripted(site, script));
  const url = scripted(site, '');
  site.requests.length = 0;
  const { initialState, warnings } = (await capture(session, url)).manifest;
  expect(initialState.unsupportedState.toSorted()).toEqual(
    [
      'the CacheStorage',
      'the IndexedDB database "films" (past the size limit)',
      'the records with a CryptoKey in the IndexedDB database "keys"',
      'the service workers',
    ].map((what) => `${what} of ${site.origin}`),
  );
  expect(warnings).toContain(`The starting state lacks the CacheStorage of ${site.origin}.`);
  expect(initialState.indexedDB[0]?.databases).toContain('kept');
  expect(site.requests.map((path) => site.origin + path).filter((asked) => asked !== worker)).toEqual([url]);
});

test('a session that has opened nothing loads only the start URL', async () => {
  const session = testSession();
  const url = scripted(site, '');
  await capture(session, url);
  expect(session.journal.since(0, 'request').map((request) => request.url)).toEqual([url]);
});

test("a profile gives the start URL's state before anything is opened, and no other site's cookies", async () => {
  const profile = testFolder();
  const earlier = new Runtime({ cwd, env: serverEnv(), profile });
  onTestFinished(() => earlier.close());
  const first = earlier.openSession();
  const signIn = scripted(
    site,
    `document.cookie = 'host=' + location.hostname + '; max-age=3600'; localStorage.user = 'Ada'`,
  );
  await visit(first, site.named(signIn));
  await visit(first, signIn);
  await earlier.close();
  const { initialState } = (await capture(testSession({ profile }), scripted(site, ''))).manifest;
  expect(initialState.cookies.map(({ value }) => value)).toEqual(['127.0.0.1']);
  expect(initialState.localStorage).toEqual([{ origin: site.origin, entries: [{ name: 'user', value: 'Ada' }] }]);
});
