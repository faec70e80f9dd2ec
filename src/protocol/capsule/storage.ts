/** What `page/storage.ts` offers, in an empty page of the origin whose storage is wanted. */
export const STORAGE_GLOBAL = '__tabwrightStorage';

export interface StorageEntry {
  name: string;
  value: string;
}

export interface OriginStorage {
  local: StorageEntry[];
  session: StorageEntry[];
  /** JSON. */
  databases: string;
}

export interface StorageApi {
  /** Adds a frame for each URL. */
  embed(urls: string[]): void;
  /** `room` is how many characters `databases` may take. `lacks` names what was left out. */
  read(room: number): Promise<OriginStorage & { lacks: string[] }>;
  /** Replaces all that the origin holds. */
  write(storage: OriginStorage): Promise<void>;
}
