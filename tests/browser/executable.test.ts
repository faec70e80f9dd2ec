import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { zipSync } from 'fflate';
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { channelPaths } from '../../src/browser/sources/channels.js';
import { downloadBrowser } from '../../src/browser/sources/download.js';
import { findBrowser } from '../../src/browser/sources/executable.js';

const home = mkdtempSync(join(tmpdir(), 'tabwright-executable-'));
const bin = join(home, 'bin');
const downloads = join(home, 'downloads');
// Browsers outside PATH cannot be hidden from the search.
const searchIsIsolated =
  process.platform === 'linux' && !['/opt/google/chrome', '/opt/microsoft/msedge'].some(existsSync);

beforeEach(() => {
  rmSync(home, { recursive: true, force: true });
  vi.stubEnv('PATH', bin);
  vi.stubEnv('PLAYWRIGHT_BROWSERS_PATH', downloads);
});

afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true, force: true });
});

function program(path: string, mode = 0o755): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '#!/bin/sh\n', { mode });
  return path;
}

async function downloadPath(): Promise<string> {
  return (await import('playwright-core')).chromium.executablePath();
}

async function serveDownloads(status: number, body: Uint8Array): Promise<void> {
  const server = createServer((_request, response) => {
    response.writeHead(status, { 'content-length': body.length }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  vi.stubEnv('PLAYWRIGHT_DOWNLOAD_HOST', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv('PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST', undefined);
  for (const name of ['no_proxy', 'npm_config_no_proxy']) vi.stubEnv(name, '127.0.0.1');
}

const failure = (code: string, text: string) => ({ code, message: expect.stringContaining(text) });

describe('a named browser', () => {
  test('the executable wins over the channel', async () => {
    const executable = program(join(home, 'my browser'));
    expect(await findBrowser({ executable, channel: 'chrome' })).toBe(executable);
  });

  test('the executable may be a command on PATH', async () => {
    const path = program(join(bin, 'brave'));
    expect(await findBrowser({ executable: 'brave' })).toBe(path);
  });

  test('an executable that is missing, a directory or not runnable names the variable', async () => {
    program(join(bin, 'chromium'));
    for (const executable of [join(home, 'missing'), bin, program(join(home, 'plain'), 0o644)]) {
      await expect(findBrowser({ executable })).rejects.toMatchObject(failure('BAD_CONFIG', 'BROWSER_EXECUTABLE'));
    }
  });

  test('an unknown channel names the variable', async () => {
    await expect(findBrowser({ channel: 'firefox' })).rejects.toMatchObject(failure('BAD_CONFIG', 'BROWSER_CHANNEL'));
  });
});

describe.runIf(searchIsIsolated)('the search', () => {
  test('prefers Chrome, then Chromium, then Edge, then the download', async () => {
    expect(await findBrowser({})).toBeUndefined();
    const installed = ['microsoft-edge', 'chromium', 'google-chrome'].map((name) => join(bin, name));
    for (const path of [await downloadPath(), ...installed]) {
      program(path);
      expect(await findBrowser({})).toBe(path);
    }
  });

  test('a channel picks its own browser and never another', async () => {
    program(join(bin, 'google-chrome'));
    await expect(findBrowser({ channel: 'msedge' })).rejects.toMatchObject(failure('NO_BROWSER', 'BROWSER_CHANNEL'));
    const edge = program(join(bin, 'microsoft-edge'));
    expect(await findBrowser({ channel: 'msedge' })).toBe(edge);
  });
});

test('the usual places on macOS and Windows are searched', () => {
  expect(channelPaths('chrome', { platform: 'darwin', env: {} })).toEqual([
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ]);
  expect(channelPaths('msedge', { platform: 'win32', env: { PROGRAMFILES: 'C:\\Program Files' } })).toEqual([
    'C:\\Program Files\\Microsoft\\Edge\\Application\\msedge.exe',
  ]);
});

describe('the download', () => {
  test('reports progress and returns the browser', async () => {
    const expected = await downloadPath();
    const inArchive = relative(downloads, expected).split(/[\\/]/).slice(1).join('/');
    await serveDownloads(200, zipSync({ [inArchive]: Buffer.from('#!/bin/sh\n') }));
    const lines: string[] = [];

    expect(await downloadBrowser((line) => lines.push(line))).toBe(expected);
    expect(lines.join('\n')).toContain('100%');
  });

  test('says why it failed', async () => {
    await serveDownloads(404, Buffer.from('gone'));
    await expect(downloadBrowser(() => {})).rejects.toMatchObject(failure('NO_BROWSER', '404'));
  });
});
