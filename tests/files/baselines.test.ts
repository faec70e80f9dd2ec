import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, test, vi } from 'vitest';
import { folded } from '../../src/files/names.js';
import { SavedStore } from '../../src/http/saved/store.js';
import { findBaseline, loadBaseline, saveBaseline } from '../../src/testing/visual/baselines.js';
import { testFolder } from '../support/folders.js';

const disk = vi.hoisted(() => ({ writesLeft: Infinity }));
vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  const full = () => Promise.reject(Object.assign(new Error('no space left'), { code: 'ENOSPC' }));
  return { ...real, writeFile: (...args) => (disk.writesLeft-- > 0 ? real.writeFile(...args) : full()) };
});

/** A baseline whose picture's width and whose mask both tell which it is. */
const save = (folder, name, width) =>
  saveBaseline(folder, PNG.sync.write(new PNG({ width, height: 1 })), {
    name,
    capture: { masks: [`#m${width}`] },
    maskBoxes: [],
  });
const marks = async (folder, name) => {
  const { png, capture } = await loadBaseline(folder, name);
  return [PNG.sync.read(png).width, ...capture.masks];
};
const sidecarOf = (path) => path.replace(/png$/, 'json');

function released() {
  const folder = testFolder();
  cpSync(new URL('../released/files', import.meta.url), folder, { recursive: true });
  return folder;
}

test.each([
  ['a b', 'a_b'],
  ['ログイン', '商品一覧'],
  ['ログイン', '____'],
  ['Home', 'home'],
])('the released baseline %s opens, and outlives saving %s', async (name, other) => {
  const folder = released();
  expect(await marks(folder, name)).toEqual([100, '#ad']);
  expect(await findBaseline(folder, other)).toBeUndefined();
  expect((await save(folder, other, 7)).replaced).toBe(false);
  expect([await marks(folder, name), await marks(folder, other)]).toEqual([
    [100, '#ad'],
    [7, '#m7'],
  ]);
  const files = readdirSync(join(folder, 'baselines'));
  expect(new Set(files.map(folded)).size).toBe(8);
});

test('a released comparison is listed and accepted, even once its baseline has made room', async () => {
  const folder = released();
  await save(folder, 'home', 7);
  const store = new SavedStore(folder);
  const [{ id, title }] = (await store.list('diffs', { offset: 0, limit: 9 })).entries;
  await store.accept(id);
  const { png, capture } = await loadBaseline(folder, title);
  expect(png).toEqual(readFileSync(join(folder, 'diffs', id.replace('-diff-', '-current-'))));
  expect([title, capture]).toEqual(['Home', { masks: ['#ad'] }]);
});

test('a released baseline is replaced where it is', async () => {
  const folder = released();
  expect(await save(folder, 'a b', 7)).toEqual({ path: join(folder, 'baselines', 'a_b.png'), replaced: true });
  expect(await marks(folder, 'a b')).toEqual([7, '#m7']);
});

test.each([
  ['the earlier sidecar', (path, earlier) => writeFileSync(path, earlier)],
  ['no sidecar', (path) => rmSync(path)],
])('a kill that leaves the new picture with %s is made good', async (_, undo) => {
  const folder = testFolder();
  const sidecar = sidecarOf((await save(folder, 'home', 1)).path);
  const earlier = readFileSync(sidecar);
  await save(folder, 'home', 2);
  undo(sidecar, earlier);
  expect(await marks(folder, 'home')).toEqual([2, '#m2']);
  expect(readFileSync(sidecar, 'utf8')).toContain('#m2');
});

test('a disk that fills between the two files changes neither', async () => {
  const folder = testFolder();
  await save(folder, 'home', 1);
  disk.writesLeft = 1;
  const failure = await save(folder, 'home', 2).catch((error) => error);
  disk.writesLeft = Infinity;
  expect(failure.code).toBe('ENOSPC');
  expect(await marks(folder, 'home')).toEqual([1, '#m1']);
  expect(readdirSync(join(folder, 'baselines'))).toEqual(['home.json', 'home.png']);
});

test('many writers leave the two files in step, and only one of them made the baseline', async () => {
  for (let round = 0; round < 10; round++) {
    const folder = testFolder();
    const saved = await Promise.all([1, 2, 3, 4, 5, 6].map((width) => save(folder, 'home', width)));
    const { width } = PNG.sync.read(readFileSync(saved[0].path));
    expect(readFileSync(sidecarOf(saved[0].path), 'utf8')).toContain(`#m${width}`);
    expect(saved.filter(({ replaced }) => !replaced)).toHaveLength(1);
  }
});

test('a sidecar that a person edited holds, however it was saved', async () => {
  const folder = testFolder();
  const sidecar = sidecarOf((await save(folder, 'home', 1)).path);
  const edited = `\ufeff${readFileSync(sidecar, 'utf8').replace('#m1', '#clock').replaceAll('\n', '\r\n')}`;
  for (const encoding of ['utf8', 'utf16le']) {
    writeFileSync(sidecar, edited, encoding);
    expect(await marks(folder, 'home')).toEqual([1, '#clock']);
  }
});
