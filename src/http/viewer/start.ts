import type { Session } from '../../browser/session.js';
import type { Engine } from '../../engine.js';
import { loadAccess } from '../../policy/address.js';
import type { Mount } from '../mount.js';
import { type RunningServer, startServer } from '../server.js';
import { v1Mount } from '../v1/index.js';
import { ServedSessions } from '../v1/sessions.js';
import { viewerPageMount } from './page.js';

export interface ViewerOptions {
  runtime: Engine;
  /** A session to show. It stays its owner's to run and to close. */
  session?: Session | undefined;
  /** Set if the session's own `viewer` starts it. */
  isOnDemand?: boolean;
  /** By default, a free one. */
  port?: number | undefined;
  /** These come ahead of `/v1`. */
  mounts?: Mount[] | undefined;
}

/** Serves the viewer on loopback, with the part of `/v1` that it needs, out of reach of the runtime's browsers. */
export async function startViewer(options: ViewerOptions): Promise<RunningServer> {
  const { runtime, session, isOnDemand, port = 0, mounts = [] } = options;
  const access = loadAccess({ ...runtime.env, TABWRIGHT_ALLOWED_HOSTS: undefined }, { host: '127.0.0.1', port });
  const sessions = new ServedSessions(runtime);
  if (session) sessions.show(session, { keepsViewer: true });
  const v1 = v1Mount({ runtime, access, sessions, viewerOnly: true });
  const server = await startServer({ access, mounts: [viewerPageMount(access), ...mounts, v1] });
  await runtime.protect(server.port);
  if (session && !isOnDemand) session.viewer = async () => ({ url: `${server.url}/#/sessions/${session.id}` });
  return server;
}
