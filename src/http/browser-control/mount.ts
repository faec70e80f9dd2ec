import type { IncomingMessage } from 'node:http';
import { Router } from 'express';
import { WebSocketServer } from 'ws';
import * as z from 'zod';
import type { Session } from '../../browser/session.js';
import { type Env, readVariables, whole } from '../../config.js';
import type { AccessSettings } from '../../policy/address.js';
import type { Runtime } from '../../runtime.js';
import { parseServers } from '../../stack/parse/parse-servers.js';
import { Readiness } from '../../stack/readiness.js';
import type { Servers } from '../../stack/servers.js';
import { checkAccess, type Denial, refuseUpgrade } from '../access.js';
import { type Mount, TOO_LATE } from '../mount.js';
import { PREFIX } from './locks.js';
import { routes } from './routes.js';
import { ControlSessions } from './sessions.js';
import { stream } from './stream.js';

export interface BrowserControlParts {
  runtime: Runtime;
  access: AccessSettings;
  readiness?: Readiness | undefined;
  servers?: Servers | undefined;
  /** By default, the process's environment. */
  env?: Env | undefined;
  /** The project whose Parse packages `startServers` uses. */
  cwd?: string | undefined;
  /** How long a session may be left idle. */
  idleMs?: number | undefined;
  /** Where the viewer finds its sessions. */
  listing?: { show(session: Session): void } | undefined;
}

export const Variables = z.object({
  BROWSER_SLOW_MO: whole(0, 60_000).default(0).describe('Milliseconds before each call of a session'),
});
const STREAM = new RegExp(`^${PREFIX}/stream(?:/([^?]*))?(?:\\?|$)`);
/** A close frame's reason holds 123 bytes. */
const SHOWN_ID_CHARS = 50;
const FAREWELL_MS = 1000;

/** An app that holds the middleware may listen on every interface, where a Host header proves nothing. */
function checkPeer({ apiKey }: AccessSettings, { socket }: IncomingMessage): Denial | undefined {
  if (apiKey || /^(::1$|(::ffff:)?127\.)/.test(socket.remoteAddress ?? '')) return undefined;
  return { status: 403, cause: 'key', message: 'Forbidden: callers from other machines need TABWRIGHT_API_KEY.' };
}

/** The caller checks `isBrowserControlEnabled` first. */
export function browserControlMount(parts: BrowserControlParts): Mount {
  const { runtime, access, env = process.env, cwd = process.cwd(), readiness = new Readiness(), idleMs } = parts;
  const servers = parts.servers ?? parseServers({ readiness, env, cwd });
  const sessions = new ControlSessions(
    runtime,
    { slowMo: readVariables(Variables, env).BROWSER_SLOW_MO, idleMs },
    (session) => parts.listing?.show(session),
  );
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 64 * 1024 });
  const deny = (request: IncomingMessage): Denial | undefined =>
    checkPeer(access, request) ?? checkAccess(access, request);

  const router = Router().use(
    PREFIX,
    (request, response, next) => {
      const denial = deny(request);
      if (denial) return void response.status(denial.status).json({ error: denial.message, code: 'BLOCKED' });
      // Only a request tells which port an app's server took, and one comes before any session.
      if (request.socket.localPort) runtime.policy.protect(request.socket.localPort, PREFIX);
      next();
    },
    routes(sessions, readiness, servers),
  );

  return {
    router,
    upgrade(request, socket, head) {
      const match = STREAM.exec(request.url ?? '');
      if (!match) return false;
      const denial = deny(request);
      if (denial) refuseUpgrade(socket, denial);
      else {
        sockets.handleUpgrade(request, socket, head, (client) => {
          client.on('error', () => client.terminate());
          const id = match[1] ?? '';
          const control = sessions.find(id);
          if (control) stream(client, control);
          else client.close(1008, `Invalid session ID: ${id.slice(0, SHOWN_ID_CHARS)}`);
        });
      }
      return true;
    },
    lateAnswers: { [PREFIX]: { error: TOO_LATE, code: 'CANCELLED' } },
    async close() {
      for (const client of sockets.clients) {
        client.close(1000, 'Server shutting down');
        setTimeout(() => client.terminate(), FAREWELL_MS).unref();
      }
      await Promise.all([sessions.close(), servers.stop()]);
    },
  };
}
