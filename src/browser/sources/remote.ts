import { join } from 'node:path';
import type { Config } from '../../config.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { CdpConnection } from '../cdp.js';
import type { Source } from '../source.js';
import { ChromiumSource } from './chromium.js';
import { socketTransport } from './transports.js';

/** A browser that is already running, by its `http://host:port` or its `ws://` endpoint. */
export function remoteSource(config: Config, address: string): Source {
  const url = URL.parse(address.includes('://') ? address : `http://${address}`);
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) {
    throw new TabwrightError('BAD_CONFIG', '--cdp takes a URL such as http://127.0.0.1:9222.');
  }
  return new ChromiumSource({
    isolated: false,
    borrowed: true,
    remote: true,
    get downloadDir() {
      return join(config.dataDir, 'downloads');
    },
    async connect() {
      try {
        const connection = new CdpConnection(await socketTransport(await endpointOf(url)));
        return { connection, release: async () => connection.close() };
      } catch (error) {
        // Only the origin is named, since the query of a hosted browser's URL holds its key.
        const reason = `No browser answers at ${url.origin} (--cdp): ${messageOf((error as Error).cause ?? error)}.`;
        throw new TabwrightError('LAUNCH_FAILED', reason, 'Start Chrome with --remote-debugging-port.');
      }
    },
  });
}

async function endpointOf(url: URL): Promise<string> {
  if (url.protocol.startsWith('ws')) return url.href;
  const response = await fetch(new URL(`/json/version${url.search}`, url), { signal: AbortSignal.timeout(10_000) });
  return ((await response.json()) as { webSocketDebuggerUrl: string }).webSocketDebuggerUrl;
}
