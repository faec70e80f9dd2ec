/** What differs on macOS and Windows, as far as it can be tried from any system. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newAddress } from '../src/cli/shell/registry.js';
import { cacheDir } from '../src/config.js';
import { suggestedName } from '../src/files/names.js';
import { onceFree } from '../src/files.js';
import { shellWord } from '../src/http/saved/shell-word.js';
import { testFolder } from './support/folders.js';

test.each([
  ['CON', 'CON_'],
  ['nul.tar.gz', 'nul_.tar.gz'],
  ['C:\\Users\\com1.png', 'com1_.png'],
  ['console.png', 'console.png'],
  ['12:30 <a|b>?.txt', '12_30__a_b__.txt'],
  ['report.', 'report_'],
  [`${'語'.repeat(200)}.txt`, `${'語'.repeat(33)}.txt`],
])('the file name %s becomes one that Windows can hold', (given, safe) => {
  expect(suggestedName(given, 1)).toBe(safe);
});

test.each([
  ['win32', 'EPERM', true],
  ['win32', 'EBUSY', true],
  ['win32', 'ENOENT', false],
  ['linux', 'EPERM', false],
] as const)('on %s, a move that met %s is tried again: %s', async (platform, code, again) => {
  const move = vi.fn(() => Promise.resolve()).mockRejectedValueOnce({ code });
  const [{ status }] = await Promise.allSettled([onceFree(move, platform)]);
  expect([status, move.mock.calls.length]).toEqual(again ? ['fulfilled', 2] : ['rejected', 1]);
});

test.each([
  ['linux', join(homedir(), '.cache')],
  ['darwin', join(homedir(), 'Library/Caches')],
  ['win32', 'C:\\Local'],
] as const)('on %s, the cache is where the system keeps caches', (platform, folder) => {
  expect(cacheDir({ LOCALAPPDATA: 'C:\\Local' }, platform)).toBe(join(folder, 'tabwright'));
});

test("the shell's server has a named pipe on Windows, and a socket whose path macOS can hold", () => {
  expect(newAddress('win32')).toMatch(/^\\\\\.\\pipe\\tabwright-[\da-f]{32}$/);
  vi.stubEnv('TMPDIR', join(testFolder(), 'deep'.repeat(30)));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(Buffer.byteLength(newAddress('darwin'))).toBeLessThan(104);
});

test.each([
  ['linux', "my app's $run.capsule", "'my app'\\''s $run.capsule'"],
  ['win32', "my app's $run.capsule", "'my app''s $run.capsule'"],
  ['win32', 'app’s', "'app’’s'"],
  ['win32', 'C:\\runs\\a.capsule', 'C:\\runs\\a.capsule'],
] as const)('on %s, %s stays one word of a command', (platform, word, quoted) => {
  expect(shellWord(word, platform)).toBe(quoted);
});
