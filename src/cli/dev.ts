import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { readVariables, whole } from '../config.js';
import { messageOf, TabwrightError } from '../errors.js';
import { isBrowserControlEnabled, PREFIX } from '../http/browser-control/locks.js';
import { browserControlMount } from '../http/browser-control/mount.js';
import { proxyMount } from '../http/proxy.js';
import { startServer } from '../http/server.js';
import { v1Mount } from '../http/v1/index.js';
import { loadSessionLimits, ServedSessions } from '../http/v1/sessions.js';
import { viewerPageMount } from '../http/viewer/page.js';
import { loadAccess } from '../policy/address.js';
import { Runtime } from '../runtime.js';
import { CONFIG_FILE, type DevConfig, readDevConfig } from '../stack/config-file.js';
import { parseServers } from '../stack/parse/parse-servers.js';
import { LOOPBACK, requireFreePort } from '../stack/probes.js';
import { Readiness } from '../stack/readiness.js';
import { Supervisor } from '../stack/supervisor.js';
import { exitAfter } from './lifetime.js';

export interface DevOptions {
  config?: string;
  preset?: 'parse';
  port?: string;
  headed?: boolean;
}

const OWN_PART = 'tabwright dev';
const FIRST_BUILD_MS = 120_000;

export const Ports = z.object({
  '--port': whole(0, 65_535).optional(),
  PORT: whole(0, 65_535)
    .default(4040)
    .describe('The port of the proxy and `/browser-control`. Processes do not inherit it'),
  TABWRIGHT_PORT: whole(0, 65_535).default(0).describe('The port of `/v1` and the viewer; 0 is any free one'),
});

async function loadDevConfig(given: string | undefined): Promise<DevConfig> {
  if (given !== undefined || existsSync(CONFIG_FILE)) return readDevConfig(resolve(given ?? CONFIG_FILE));
  return { app: undefined, processes: [] };
}

export async function dev({ config: file, preset, port, headed }: DevOptions): Promise<void> {
  // PORT is this command's own, so no process may inherit it.
  const env = { ...process.env, PORT: undefined, ...(headed && { BROWSER_HEADLESS: 'false' }) };
  const ports = readVariables(Ports, { ...process.env, '--port': port });
  const access = loadAccess(env, { host: LOOPBACK, port: ports['--port'] ?? ports.PORT });
  if (access.exposed)
    throw new TabwrightError('BAD_CONFIG', 'tabwright dev serves only this machine.', 'Unset TABWRIGHT_ALLOWED_HOSTS.');
  const config = await loadDevConfig(file);
  if (config.app === access.port)
    throw new TabwrightError('BAD_CONFIG', `The app and the proxy both want port ${access.port}.`, 'Give --port.');
  if (access.port) await requireFreePort(access.port, 'tabwright dev', 'PORT');

  const log = (line: string): void => console.log(line);
  const readiness = new Readiness();
  const runtime = new Runtime({ env });
  const fail = (error: unknown): void => {
    if (isEnding) return;
    console.error(`tabwright: ${messageOf(error)}`);
    farewell = messageOf(error);
    exit(1);
  };
  let isEnding = false;
  let farewell = 'It is shutting down.';
  const asApp = preset && { frontPort: () => front.port, onFailure: fail };
  const servers = parseServers({ readiness, env, cwd: process.cwd(), log, ...asApp });
  const hasControl = isBrowserControlEnabled(env, { browserControl: true });
  const sessions = new ServedSessions(runtime, loadSessionLimits(env));
  const mounts = [
    ...(hasControl ? [browserControlMount({ runtime, access, readiness, servers, env, listing: sessions })] : []),
    proxyMount({ access, target: () => (preset ? servers.dashboardPort : config.app) }),
  ];
  const apiAccess = { ...access, port: ports.TABWRIGHT_PORT };

  readiness.set(OWN_PART, { status: 'starting' });
  const api = await startServer({
    access: apiAccess,
    mounts: [viewerPageMount(apiAccess), v1Mount({ runtime, access: apiAccess, sessions })],
  });
  const front = await startServer({ access, mounts }).catch(async (error: unknown) => {
    await api.close();
    throw error;
  });
  runtime.policy.protect(api.port);
  runtime.policy.protect(front.port, PREFIX);

  const supervisor = new Supervisor({ readiness, env, log, onFailure: fail });
  const exit = exitAfter(async () => {
    isEnding = true;
    // Stopped processes leave the report, which must not then read as ready.
    readiness.set(OWN_PART, { status: 'failed', output: farewell });
    await Promise.allSettled([supervisor.stop(), servers.stop(), front.close(), api.close()]);
    await runtime.close();
  });
  const url = `http://localhost:${front.port}`;
  if (hasControl) log(`Browser Control: ${url}${PREFIX}`);
  log(`API: ${api.url}/v1`);
  log(`Viewer: ${api.url}/`);
  try {
    if (preset) await servers.start({});
    await supervisor.run(config.processes);
    readiness.remove(OWN_PART);
    const { ready } = await readiness.wait(FIRST_BUILD_MS);
    log(ready ? `Ready: ${url}/` : `Started, but not ready: ${url}${PREFIX}/ready says why.`);
  } catch (error) {
    fail(error);
  }
}
