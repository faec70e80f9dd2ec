/** A tab's CDP session can be reached without an import, but not used without the name of a command or an event. */
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = join(import.meta.dirname, '..', 'src');
const FILES = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));
/** `protocol/relay.ts` declares the extension's own commands. */
const SPEAKS_CDP = /^((browser|capsule|extension)[/\\]|protocol[/\\]relay\.ts)/;

const load = createRequire(import.meta.url);
const CDP_NAMES = new Set(
  ['browser', 'js']
    .flatMap((part) => load(`devtools-protocol/json/${part}_protocol.json`).domains)
    .flatMap(({ domain, commands = [], events = [] }) =>
      [...commands, ...events].map(({ name }) => `${domain}.${name}`),
    ),
);

function cdpIn(file: string): string[] {
  const words = readFileSync(join(SOURCE, file), 'utf8').match(/(?<=['"])[A-Z]\w+\.\w+(?=['"])|\bnet::\w*/g) ?? [];
  return words.filter((word) => CDP_NAMES.has(word) || /^(Tabwright\.|net::)/.test(word));
}

test("only browser/, capsule/ and extension/ name CDP's commands, events and network errors", () => {
  expect(cdpIn('browser/navigation.ts')).toEqual(expect.arrayContaining(['Page.navigate', 'net::ERR_ABORTED']));
  const others = FILES.filter((file) => !SPEAKS_CDP.test(file));
  expect(others.flatMap((file) => cdpIn(file).map((word) => `${file}: ${word}`))).toEqual([]);
});

test('zod is imported as a namespace, since its `z` export keeps every translation in the bundle', () => {
  const importsZ = (file: string) => /^import \{.*\bz\b.*\} from 'zod/m.test(readFileSync(join(SOURCE, file), 'utf8'));
  expect(FILES.filter(importsZ)).toEqual([]);
});
