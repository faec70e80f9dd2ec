import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { within } from '../../async/waiting.js';
import type { Config, Env } from '../../config.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { CdpConnection, ignoreGone } from '../cdp.js';
import type { Source } from '../source.js';
import { CHANNELS, channelDataDir } from './channels.js';
import { ChromiumSource } from './chromium.js';
import { socketTransport } from './transports.js';

/** Long enough for a person to press Allow, and short of the minute after which MCP clients give up. */
const APPROVAL_MS = 50_000;
const ANSWER_MS = 10_000;
const HOW_TO_START =
  'In Chrome 144 or later, turn on chrome://inspect/#remote-debugging and give --cdp auto. Or start Chrome with ' +
  '--remote-debugging-port=9222 and a --user-data-dir of its own: it ignores the port on the default profile.';

interface Place {
  env: Env;
  cwd: string;
}

/** A browser that is already running: at an `http://host:port` or `ws://` address, on a profile folder, or `auto`. */
export function remoteSource(config: Config, address: string, place: Place): Source {
  const folders = profileFolders(address, place);
  const url = folders ? undefined : parseAddress(address);
  return new ChromiumSource({
    isolated: false,
    borrowed: true,
    remote: true,
    sharesDisk: !url || /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname),
    get downloadDir() {
      return join(config.dataDir, 'downloads');
    },
    async connect(onProgress) {
      onProgress('Connecting to the browser. If it asks whether to allow remote debugging, press Allow.');
      const connection = await (url ? connectTo(url) : connectToFirst(folders ?? [], address));
      return { connection, release: async () => connection.close() };
    },
  });
}

function profileFolders(address: string, { env, cwd }: Place): string[] | undefined {
  if (address === 'auto')
    return CHANNELS.flatMap((channel) => channelDataDir(channel, { platform: process.platform, env }) || []);
  return /^([./\\]|[a-z]:[/\\])/i.test(address) ? [resolve(cwd, address)] : undefined;
}

function parseAddress(address: string): URL {
  const withHost = /^\d+$/.test(address) ? `127.0.0.1:${address}` : address;
  const url = URL.parse(withHost.includes('://') ? withHost : `http://${withHost}`);
  if (url && /^(http|ws)s?:$/.test(url.protocol)) return url;
  throw new TabwrightError('BAD_CONFIG', '--cdp takes a URL such as http://127.0.0.1:9222, a profile folder, or auto.');
}

/** A browser writes its endpoint into its profile folder, and may leave the file behind when it ends. */
async function connectToFirst(folders: string[], address: string): Promise<CdpConnection> {
  for (const folder of folders) {
    // Most of these browsers are not installed, or have never been debugged.
    const text = await readFile(join(folder, 'DevToolsActivePort'), 'utf8').catch(() => '');
    const [, port, path] = /^(\d+)\s+(\/\S+)/.exec(text) ?? [];
    const url = port && URL.parse(`ws://127.0.0.1:${port}${path}`);
    if (!url) continue;
    try {
      return await open(url.href);
    } catch (error) {
      const refusal = unapproved(error, url);
      if (refusal) throw refusal;
    }
  }
  throw new TabwrightError('LAUNCH_FAILED', `No browser with debugging on was found (--cdp ${address}).`, HOW_TO_START);
}

async function connectTo(url: URL): Promise<CdpConnection> {
  try {
    return await open(await endpointOf(url));
  } catch (error) {
    // Only the origin is named, since the query of a hosted browser's URL holds its key.
    const reason = `No browser answers at ${url.origin} (--cdp): ${messageOf((error as Error).cause ?? error)}.`;
    throw unapproved(error, url) ?? new TabwrightError('LAUNCH_FAILED', reason, HOW_TO_START);
  }
}

async function open(endpoint: string): Promise<CdpConnection> {
  const connection = new CdpConnection(await socketTransport(endpoint, undefined, APPROVAL_MS));
  // Many a web server takes any socket, and then closes it or says nothing.
  if (await within(ANSWER_MS, connection.root.send('Browser.getVersion').catch(ignoreGone))) return connection;
  connection.close();
  throw new Error('its socket does not speak CDP');
}

/** With debugging turned on at chrome://inspect, Chrome holds each handshake until the person answers its question. */
function unapproved(error: unknown, { origin }: URL): TabwrightError | undefined {
  const message = messageOf(error);
  const hint = 'If Chrome asks whether to allow remote debugging, the person must press Allow. Then try again.';
  if (/response: 403/.test(message))
    return new TabwrightError('LAUNCH_FAILED', `The browser at ${origin} refused the connection (--cdp).`, hint);
  if (!/handshake has timed out/.test(message)) return undefined;
  const reason = `The browser at ${origin} did not accept the connection within ${APPROVAL_MS / 1000} s (--cdp).`;
  return new TabwrightError('LAUNCH_FAILED', reason, hint);
}

async function endpointOf(url: URL): Promise<string> {
  if (url.protocol.startsWith('ws')) return url.href;
  const response = await fetch(new URL(`/json/version${url.search}`, url), { signal: AbortSignal.timeout(ANSWER_MS) });
  // With debugging turned on at chrome://inspect, Chrome serves nothing but this socket.
  if (response.status === 404) return `${url.origin.replace('http', 'ws')}/devtools/browser${url.search}`;
  // Whatever is not JSON names no endpoint either.
  const version = (await response.json().catch(() => null)) as { webSocketDebuggerUrl?: string } | null;
  if (version?.webSocketDebuggerUrl) return version.webSocketDebuggerUrl;
  throw new Error(`its answer (${response.status}) names no debugging endpoint`);
}
