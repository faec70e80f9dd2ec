import { STORAGE_GLOBAL, type StorageApi, type StorageEntry } from '../protocol/capsule/storage.js';
import { readDatabases, writeDatabases } from './storage/databases.js';

function entriesOf(storage: Storage): StorageEntry[] {
  // A key such as `length` or `getItem` is not among the object's own properties.
  const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  return names.map((name) => ({ name, value: storage.getItem(name) ?? '' }));
}

function fill(storage: Storage, entries: StorageEntry[]): void {
  storage.clear();
  for (const { name, value } of entries) storage.setItem(name, value);
}

async function otherStores(): Promise<string[]> {
  if (!isSecureContext) return [];
  const probes = {
    CacheStorage: async () => (await caches.keys()).length > 0,
    'service workers': async () => (await navigator.serviceWorker.getRegistrations()).length > 0,
    'private file system': async () => !(await (await navigator.storage.getDirectory()).keys().next()).done,
  };
  // A SecurityError means that the app cannot use that store either.
  const held = await Promise.all(Object.values(probes).map((probe) => probe().catch(() => false)));
  return Object.keys(probes)
    .filter((_, index) => held[index])
    .map((kind) => `the ${kind}`);
}

const api: StorageApi = {
  embed(urls) {
    for (const src of urls) document.documentElement.append(Object.assign(document.createElement('iframe'), { src }));
  },
  async read(room) {
    const [{ databases, lacks }, others] = await Promise.all([readDatabases(room), otherStores()]);
    return {
      local: entriesOf(localStorage),
      session: entriesOf(sessionStorage),
      databases,
      lacks: [...lacks, ...others],
    };
  },
  async write({ local, session, databases }) {
    fill(localStorage, local);
    fill(sessionStorage, session);
    await writeDatabases(databases);
  },
};

Object.assign(globalThis, { [STORAGE_GLOBAL]: api });
