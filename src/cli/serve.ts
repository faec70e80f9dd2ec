import * as z from 'zod';
import type { Source } from '../browser/source.js';
import { readVariables, whole } from '../config.js';
import { TabwrightError } from '../errors.js';
import { isBrowserControlEnabled } from '../http/browser-control/locks.js';
import { mcpMount } from '../http/mcp/index.js';
import { Holds } from '../http/relay/holds.js';
import { relayMount } from '../http/relay/index.js';
import { startServer } from '../http/server.js';
import { v1Mount } from '../http/v1/index.js';
import { loadSessionLimits, ServedSessions } from '../http/v1/sessions.js';
import { viewerPageMount } from '../http/viewer/page.js';
import { toolsIn } from '../mcp/catalogue.js';
import { loadAccess } from '../policy/address.js';
import { loadRelaySettings } from '../relay/settings.js';
import { Runtime } from '../runtime.js';
import { exitAfter } from './lifetime.js';
import { readServeConfig } from './serve-config.js';

export interface ServeOptions {
  port?: string;
  host?: string;
  allowLaunch?: boolean;
  cdp?: string;
  profile?: string;
  config?: string;
  whileHeld?: boolean;
}

const Flags = z.object({ '--port': whole(0, 65_535).optional(), '--host': z.string().optional() });

function refusingSource(): Source {
  const reason = 'A server that others can reach launches no browser.';
  return {
    open: () => Promise.reject(new TabwrightError('BLOCKED', reason, 'Start it with --allow-launch or --cdp.')),
    close: () => Promise.resolve(),
  };
}

export async function serve({ port, host, allowLaunch, cdp, profile, config, whileHeld }: ServeOptions): Promise<void> {
  const { env } = process;
  const flags = readVariables(Flags, { '--port': port, '--host': host });
  const access = loadAccess(env, { port: flags['--port'], host: flags['--host'] });
  const mayLaunch = !access.exposed || Boolean(allowLaunch);
  const runtime = new Runtime({ cdp, profile, mayLaunch, source: mayLaunch || cdp ? undefined : refusingSource() });
  const sessions = new ServedSessions(runtime, loadSessionLimits(env));
  const mounts = [
    viewerPageMount(access),
    v1Mount({ runtime, access, sessions }),
    mcpMount({ tools: toolsIn('browser,testing'), access, sessions }),
  ];
  if (isBrowserControlEnabled(env, await readServeConfig(config))) {
    const { browserControlMount } = await import('../http/browser-control/mount.js');
    mounts.push(browserControlMount({ runtime, access, listing: sessions }));
  }
  const settings = loadRelaySettings(env);
  const holds = new Holds();
  mounts.push(await relayMount({ runtime, access, settings, holds }));
  // The engine trusts the shape of a browser's answers, and one user's odd answer must not end the others' sessions.
  process.on('unhandledRejection', (error) =>
    console.error(`tabwright: a background task failed with ${error instanceof Error ? error.name : 'an error'}.`),
  );

  const server = await startServer({ access, mounts });
  runtime.policy.protect(server.port);
  const exit = exitAfter(() => server.close().finally(() => runtime.close()), 0, server.drainMs);
  if (whileHeld) holds.onRelease(exit);
  console.log(`Listening on ${server.url}`);
  console.log(`Viewer: ${server.url}/`);
  if (settings.isTokenGenerated)
    console.log(`Relay token: ${settings.token} (set BROWSERHAND_TOKEN to keep one out of this output)`);
}
