import { identify } from '../http/saved/identify.js';
import { OPENED_ID, SavedStore } from '../http/saved/store.js';
import { startServer } from '../http/server.js';
import { v1Mount } from '../http/v1/index.js';
import { openInBrowser } from '../http/viewer/open-in-browser.js';
import { viewerPageMount } from '../http/viewer/page.js';
import { loadAccess } from '../policy/address.js';
import { Runtime } from '../runtime.js';
import { exitAfter } from './lifetime.js';

/** Without a path, it shows the data directory that the other commands use here. */
export async function show(path: string | undefined, { open }: { open: boolean }): Promise<void> {
  const found = path === undefined ? undefined : await identify(path);
  const opened = found && 'kind' in found ? found : undefined;
  const place = found && 'dataDir' in found ? { BROWSER_SESSIONS_DIR: found.dataDir } : {};
  const runtime = new Runtime({ env: { ...process.env, ...place } });
  // A damaged file is told here, rather than on a page.
  const item = opened && (await new SavedStore(runtime.config.dataDir, opened).read(opened.kind, OPENED_ID));
  for (const file of item?.damagedFiles ?? []) console.error(`Damaged, and not shown: ${file}`);
  const access = loadAccess(process.env, { host: '127.0.0.1', port: 0 });
  const mounts = [viewerPageMount(access), v1Mount({ runtime, access, opened, viewerOnly: true })];
  const server = await startServer({ access, mounts });
  exitAfter(() => server.close().finally(() => runtime.close()));
  const url = `${server.url}/#/saved${opened ? `/${opened.kind}/${OPENED_ID}` : ''}`;
  console.log(url);
  console.error('Press Ctrl+C to stop.');
  if (open && process.stdout.isTTY && !(await openInBrowser(url)))
    console.error('No browser could be opened. Open the address yourself.');
}
