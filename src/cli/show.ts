import { spawn } from 'node:child_process';
import { identify } from '../http/saved/identify.js';
import { OPENED_ID, SavedStore } from '../http/saved/store.js';
import { startServer } from '../http/server.js';
import { v1Mount } from '../http/v1/index.js';
import { viewerPageMount } from '../http/viewer/page.js';
import { loadAccess } from '../policy/address.js';
import { createRuntime } from '../runtime.js';
import { exitAfter } from './lifetime.js';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer.exe' };

function openInBrowser(url: string): void {
  // Detached, so that Ctrl+C does not end a browser that this starts.
  spawn(OPENERS[process.platform] ?? 'xdg-open', [url], { stdio: 'ignore', detached: true })
    .on('error', () => console.error('No browser could be opened. Open the address yourself.'))
    .unref();
}

export async function show(file: string, { open }: { open: boolean }): Promise<void> {
  const runtime = createRuntime();
  const opened = await identify(file);
  // A damaged file is told here, rather than on a page.
  await new SavedStore(runtime.config.dataDir, opened).read(opened.kind, OPENED_ID);
  const access = loadAccess(process.env, { host: '127.0.0.1', port: 0 });
  const mounts = [viewerPageMount(access), v1Mount({ runtime, access, opened, viewerOnly: true })];
  const server = await startServer({ access, mounts });
  exitAfter(() => server.close().finally(() => runtime.close()));
  const url = `${server.url}/#/saved/${opened.kind}/${OPENED_ID}`;
  console.log(url);
  console.error('Press Ctrl+C to stop.');
  if (open && process.stdout.isTTY) openInBrowser(url);
}
