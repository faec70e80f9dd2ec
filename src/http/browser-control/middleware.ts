import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Env } from '../../config.js';
import { loadAccess } from '../../policy/address.js';
import { Runtime } from '../../runtime.js';
import { followVite, type ViteServer } from '../../stack/bundlers/vite.js';
import { followWebpack, type WebpackCompiler } from '../../stack/bundlers/webpack.js';
import { Readiness } from '../../stack/readiness.js';
import { refuseUpgrade } from '../access.js';
import { identifyCaller } from '../caller.js';
import type { Mount } from '../mount.js';
import { isBrowserControlEnabled, PREFIX } from './locks.js';

export interface BrowserControlOptions {
  /** Opts in, as `PARSE_DASHBOARD_BROWSER_CONTROL=true` does. */
  browserControl?: boolean | undefined;
  webpack?: WebpackCompiler | undefined;
  vite?: ViteServer | undefined;
  /** The settings, by their variable names. By default, the process's environment. */
  env?: Env | undefined;
  cwd?: string | undefined;
}

export interface BrowserControl {
  (request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void): void;
  /** Ends every session, stream and browser. It also happens when the app's server closes. */
  close(): Promise<void>;
}

interface Loaded {
  mount: Mount;
  handle(request: IncomingMessage, response: ServerResponse): void;
}

const OURS = new RegExp(`^${PREFIX}([/?]|$)`, 'i');

/** `/browser-control` and its stream, for an Express or Connect app. While a lock holds, it passes every request on. */
export function browserControl(options: BrowserControlOptions = {}): BrowserControl {
  const { env = process.env, cwd, webpack, vite } = options;
  if (!isBrowserControlEnabled(env, options)) {
    const pass = (_request: unknown, _response: unknown, next: () => void): void => next();
    return Object.assign(pass, { close: () => Promise.resolve() });
  }
  const access = loadAccess(env);
  const runtime = new Runtime({ env, cwd });
  const readiness = new Readiness();
  if (webpack) followWebpack(readiness, webpack);
  if (vite) followVite(readiness, vite);

  const attached = new WeakSet<Server>();
  let loading: Promise<Loaded> | undefined;
  const load = async (): Promise<Loaded> => {
    const [{ default: express }, { browserControlMount }] = await Promise.all([
      import('express'),
      import('./mount.js'),
    ]);
    const mount = browserControlMount({ runtime, access, readiness, env, cwd });
    return { mount, handle: express().disable('x-powered-by').use(mount.router) };
  };
  const close = async (): Promise<void> => {
    // A failure to load was already given to the request that met it.
    await loading?.then(
      ({ mount }) => mount.close(),
      () => undefined,
    );
    await runtime.close();
  };

  /** Middleware is not shown upgrades, so the stream listens on the server that a request came through. */
  const attach = (server: Server | undefined, mount: Mount): void => {
    if (!server || attached.has(server)) return;
    attached.add(server);
    server.once('close', () => void close());
    server.on('upgrade', async (request: IncomingMessage, socket: Duplex, head: Buffer) => {
      if (OURS.test(request.url ?? '')) {
        socket.on('error', () => socket.destroy());
        await identifyCaller(request);
      }
      if (mount.upgrade?.(request, socket, head) || server.listenerCount('upgrade') > 1) return;
      refuseUpgrade(socket, { status: 404, message: 'There is no WebSocket here.' });
    });
  };

  const middleware = (request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void): void => {
    if (!OURS.test(request.url ?? '')) return next();
    loading ??= load();
    loading
      .then(async ({ mount, handle }) => {
        attach((request.socket as { server?: Server }).server, mount);
        await identifyCaller(request);
        handle(request, response);
      })
      .catch(next);
  };
  return Object.assign(middleware, { close });
}
