import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { toTabwrightError } from '../../errors.js';
import type { AccessSettings } from '../../policy/address.js';
import { PROOF_PATH } from '../../protocol/pairing.js';
import { RELAY_PROTOCOL } from '../../protocol/relay.js';
import { shorten } from '../../protocol/text.js';
import { ConnectedBrowsers } from '../../relay/connected-browsers.js';
import { LocalDispatcher } from '../../relay/dispatch.js';
import { Drain } from '../../relay/drain.js';
import { MAX_FRAME_BYTES } from '../../relay/frames.js';
import { jwtVerifier } from '../../relay/identity.js';
import { LimitedDispatcher } from '../../relay/limits.js';
import type { RelaySettings } from '../../relay/settings.js';
import { UserIds } from '../../relay/user-ids.js';
import type { Runtime } from '../../runtime.js';
import { UserKey } from '../../user/key.js';
import { checkAccess, refuseUpgrade } from '../access.js';
import type { Mount } from '../mount.js';
import { agentDoor, profilesRoute, tokenRoute } from './agent.js';
import { commandRoute, LATE_COMMAND } from './command.js';
import { extensionDoor } from './extension-door.js';
import type { Holds } from './holds.js';
import { createLog, Monitor } from './monitor.js';
import type { Door } from './parts.js';
import { LEAVING, probeRoutes } from './probes.js';
import { proofRoute } from './proof.js';
import { statusRoutes } from './status.js';
import { Traffic } from './traffic.js';

export interface RelayOptions {
  runtime: Runtime;
  access: AccessSettings;
  settings: RelaySettings;
  holds: Holds;
}

const OTHER_DIALECTS = /^\/(v1|mcp|browser-control|agent)(\/|$)/;
const TRY_AGAIN_LATER = 1013;
const DRAINING = { status: 503, message: 'The relay node is shutting down.' };
/** By default a drain outlasts a command's timeout by this much. */
const DRAIN_MARGIN_MS = 15_000;

/** Goes last among a server's mounts, since an extension may connect at any path that the others leave. */
export async function relayMount({ runtime, settings, holds, ...options }: RelayOptions): Promise<Mount> {
  const apiKey = options.access.apiKey ?? (settings.requireAuth ? settings.token : undefined);
  const access = { ...options.access, apiKey };
  const browsers = new ConnectedBrowsers();
  const traffic = new Traffic();
  const log = settings.logLevel ? await createLog(settings.logLevel) : undefined;
  const monitor = new Monitor(log);
  const drain = new Drain(browsers);
  const drainMs = settings.drainMs ?? runtime.config.timeoutMs + DRAIN_MARGIN_MS;
  const engine = new LocalDispatcher(runtime, browsers, settings.idleMs);
  const local = monitor.ofBrowsers(drain.ofBrowsers(new LimitedDispatcher(engine, browsers, settings.limits)));
  const onLink = (fault?: string): void => {
    const news = fault ? `NATS is down: ${fault}` : 'NATS is up';
    traffic.note('system', news);
    log?.[fault ? 'error' : 'info'](news);
  };
  const cluster =
    settings.nats &&
    (await (
      await import('../../relay/cluster/index.js')
    ).joinCluster({ settings: settings.nats, browsers, local, onLink }));
  const userKey = new UserKey();
  const userIds = new UserIds({
    dataDir: runtime.config.dataDir,
    secret: async () => options.access.apiKey ?? userKey.secret(),
    browsers,
    presence: cluster?.presence,
  });
  const parts = { access, settings, browsers, userIds, traffic, cluster };
  const forExtension = extensionDoor(parts, settings.jwt && (await jwtVerifier(settings.jwt)));
  const doors = new Map<string, Door>([
    ['/agent', agentDoor(parts)],
    ['/agent/hold', async (request) => checkAccess(access, request) ?? ((socket) => holds.add(socket))],
  ]);
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_FRAME_BYTES,
    // The default is to echo the first one offered, which could be the token.
    handleProtocols: (offered) => offered.has(RELAY_PROTOCOL) && RELAY_PROTOCOL,
  });

  async function enter(door: Door, request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    stream.on('error', () => stream.destroy());
    const answer = await door(request);
    const verdict = drain.hasBegun ? DRAINING : answer;
    if (typeof verdict !== 'function') {
      monitor.refused('socket', verdict.status);
      return refuseUpgrade(stream, verdict);
    }
    sockets.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => socket.terminate());
      try {
        verdict(socket);
      } catch (error) {
        // The browser has gone, or has no channel left. A reason has 123 bytes at most.
        socket.close(TRY_AGAIN_LATER, shorten(toTabwrightError(error).reason, 40));
      }
    });
  }

  async function empty(): Promise<void> {
    log?.info({ limitMs: drainMs }, 'draining');
    const [isEmpty] = await Promise.all([drain.run(drainMs), delay(settings.drainNoticeMs)]);
    if (isEmpty) log?.info('drained');
    else log?.warn('commands were cut short at TABWRIGHT_DRAIN_MS');
  }

  return {
    router: statusRoutes(parts)
      .use(probeRoutes(parts, drain), await monitor.routes(parts))
      .post('/command', commandRoute(parts, monitor.ofCallers(cluster ? drain.ofCallers(cluster.dispatcher) : local)))
      .get('/agent/profiles', profilesRoute(parts))
      .get('/agent/token', tokenRoute(parts))
      .get(PROOF_PATH, proofRoute(parts, userKey))
      .options(/.*/, (_request, response) => void response.status(204).end()),
    upgrade(request, stream, head) {
      const [path = ''] = (request.url ?? '').split('?');
      const door = doors.get(path) ?? (OTHER_DIALECTS.test(path) ? undefined : forExtension);
      if (door) enter(door, request, stream, head).catch(() => stream.destroy());
      return door !== undefined;
    },
    drain: cluster && { limitMs: Math.max(drainMs, settings.drainNoticeMs), run: empty },
    lateAnswers: { '/command': LATE_COMMAND, '/readyz': LEAVING },
    async close() {
      browsers.close();
      sockets.close();
      await cluster?.dispatcher.answered();
      await cluster?.bus.close();
    },
  };
}
