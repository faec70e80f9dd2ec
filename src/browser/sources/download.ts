import { createWriteStream, existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, interceptors, request } from 'undici';
import { openPromise } from 'yauzl';
import { messageOf, TabwrightError } from '../../errors.js';
import { type DownloadPlace, downloadPlace } from './download-place.js';

const FILE_KIND = 0o170000;
const LINK = 0o120000;

type OnProgress = (line: string) => void;

async function save(url: string, path: string, onProgress: OnProgress): Promise<void> {
  const agent = new EnvHttpProxyAgent();
  try {
    const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: 5 }));
    const { statusCode, headers, body } = await request(url, { dispatcher });
    if (statusCode !== 200) {
      await body.dump();
      throw new Error(`${url} answered ${statusCode}`);
    }
    const size = Number(headers['content-length']);
    async function* reported(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
      let received = 0;
      const tenths = (): number => Math.floor((received / size) * 10);
      for await (const chunk of chunks) {
        const before = tenths();
        received += chunk.length;
        if (tenths() > before) onProgress(`${tenths() * 10}% of ${Math.round(size / 1e6)} MB`);
        yield chunk;
      }
    }
    await pipeline(body, reported, createWriteStream(path));
  } finally {
    await agent.destroy();
  }
}

/** yauzl refuses names that lead out of the folder. Links come last, so that nothing is written through one. */
async function unzip(archive: string, folder: string): Promise<void> {
  const zip = await openPromise(archive);
  const links = new Map<string, string>();
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName.endsWith('/')) continue;
    const path = join(folder, entry.fileName);
    const mode = entry.externalFileAttributes >>> 16;
    await mkdir(dirname(path), { recursive: true });
    const content = await zip.openReadStreamPromise(entry);
    if ((mode & FILE_KIND) === LINK) links.set(path, await text(content));
    else await pipeline(content, createWriteStream(path, { mode: mode & 0o777 || 0o644 }));
  }
  for (const [path, target] of links) await symlink(target, path);
}

/** It is unpacked apart and then renamed, so that a kill or a second process never leaves half a browser. */
async function install({ url, folder, executable }: DownloadPlace, onProgress: OnProgress): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const staging = await mkdtemp(`${folder}-download-`);
  const unpacked = join(staging, 'unpacked');
  try {
    onProgress(`Downloading Chromium from ${url}`);
    await save(url, join(staging, 'chrome.zip'), onProgress);
    await unzip(join(staging, 'chrome.zip'), unpacked);
    await chmod(join(unpacked, relative(folder, executable)), 0o755);
    // Without this mark, Playwright would download it again.
    await writeFile(join(unpacked, 'INSTALLATION_COMPLETE'), '');
    if (existsSync(executable)) return;
    await rm(folder, { recursive: true, force: true });
    await rename(unpacked, folder);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Downloads Chromium, unless it is already there, and returns its path. Writes nothing to stdout. */
export async function downloadBrowser(onProgress: OnProgress): Promise<string> {
  const place = downloadPlace();
  try {
    if (!place) throw new Error(`there is no build for ${process.platform} on ${process.arch}`);
    if (!existsSync(place.executable)) await install(place, onProgress);
    return place.executable;
  } catch (error) {
    throw new TabwrightError(
      'NO_BROWSER',
      `Chromium could not be downloaded: ${messageOf(error)}`,
      'Install Chrome, Chromium or Edge, or set BROWSER_EXECUTABLE. Behind a proxy, set HTTPS_PROXY or PLAYWRIGHT_DOWNLOAD_HOST.',
    );
  }
}
