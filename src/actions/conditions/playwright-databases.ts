/** Turns the IndexedDB of a Playwright `storageState` into the form of `page/storage/databases.ts`. */
import * as z from 'zod';
import { TabwrightError } from '../../errors.js';

const KeyPath = { keyPath: z.string().optional(), keyPathArray: z.array(z.string()).optional() };
const optional = z.unknown().optional();

export const PlaywrightDatabase = z.object({
  name: z.string(),
  version: z.int().min(1),
  stores: z.array(
    z.object({
      name: z.string(),
      autoIncrement: z.boolean().default(false),
      ...KeyPath,
      indexes: z
        .array(z.object({ name: z.string(), ...KeyPath, unique: z.boolean(), multiEntry: z.boolean() }))
        .default([]),
      records: z.array(z.object({ key: optional, keyEncoded: optional, value: optional, valueEncoded: optional })),
    }),
  ),
});

/** Playwright's form for what JSON cannot hold. Each value has one of these tags. */
interface Tagged {
  v?: string;
  d?: string;
  bi?: string;
  r?: { p: string; f: string };
  a?: unknown[];
  o?: { k: string; v: unknown }[];
  ta?: { b: string; k: string };
  ab?: { b: string };
}

/** Playwright's short names, each with the class and its bytes for an element. */
const TYPED_ARRAYS = new Map<string, [string, number]>([
  ['i8', ['Int8Array', 1]],
  ['ui8', ['Uint8Array', 1]],
  ['ui8c', ['Uint8ClampedArray', 1]],
  ['i16', ['Int16Array', 2]],
  ['ui16', ['Uint16Array', 2]],
  ['i32', ['Int32Array', 4]],
  ['ui32', ['Uint32Array', 4]],
  ['f32', ['Float32Array', 4]],
  ['f64', ['Float64Array', 8]],
  ['bi64', ['BigInt64Array', 8]],
  ['bui64', ['BigUint64Array', 8]],
]);

function listOf(items: unknown[]): unknown[] {
  return ['Array', items.length, ...items.flatMap((item, index) => [String(index), item])];
}

function fromPlain(value: unknown): unknown {
  if (Array.isArray(value)) return listOf(value.map(fromPlain));
  if (typeof value !== 'object' || value === null) return value ?? null;
  return ['Object', ...Object.entries(value).flatMap(([key, each]) => [key, fromPlain(each)])];
}

function fromTagged(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const { v, d, bi, r, a, o, ta, ab } = value as Tagged;
  if (v === 'null') return null;
  if (v) return v === 'undefined' ? [v] : ['number', v];
  if (d) return ['Date', Date.parse(d)];
  if (bi) return ['bigint', bi];
  if (r) return ['RegExp', r.p, r.f];
  if (Array.isArray(a)) return listOf(a.map(fromTagged));
  if (Array.isArray(o)) return ['Object', ...o.flatMap((entry) => [entry.k, fromTagged(entry.v)])];
  if (ab) return ['ArrayBuffer', ab.b];
  const [kind, bytes = 1] = TYPED_ARRAYS.get(ta?.k ?? '') ?? [];
  if (ta && kind) return [kind, ['ArrayBuffer', ta.b], 0, Buffer.byteLength(ta.b, 'base64') / bytes];
  throw new TabwrightError(
    'BAD_INPUT',
    `An IndexedDB record holds a kind of value that cannot be loaded ("${Object.keys(value)[0]}").`,
    'Sign in here, and save that state.',
  );
}

function converted(plain: unknown, tagged: unknown): unknown {
  return tagged === undefined ? fromPlain(plain) : fromTagged(tagged);
}

export function databasesFrom(databases: z.output<typeof PlaywrightDatabase>[]): unknown[] {
  return databases.map(({ name, version, stores }) => ({
    name,
    version,
    stores: stores.map((store) => ({
      name: store.name,
      keyPath: store.keyPathArray ?? store.keyPath ?? null,
      nextKey: store.autoIncrement ? 1 : undefined,
      indexes: store.indexes.map(({ keyPathArray, ...index }) => ({
        ...index,
        keyPath: keyPathArray ?? index.keyPath,
      })),
      records: store.records.map((record) => [
        converted(record.key, record.keyEncoded),
        converted(record.value, record.valueEncoded),
      ]),
    })),
  }));
}
