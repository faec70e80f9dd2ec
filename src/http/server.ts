import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import { Server as Listener, type Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import express, { Router } from 'express';
import { within } from '../async/waiting.js';
import { messageOf, TabwrightError } from '../errors.js';
import type { AccessSettings } from '../policy/address.js';
import { refuseUpgrade } from './access.js';
import { identifyCaller } from './caller.js';
import { type Mount, TOO_LATE } from './mount.js';

export interface ServerOptions {
  access: AccessSettings;
  mounts: Mount[];
}

export interface RunningServer {
  url: string;
  port: number;
  /** The time that the mounts' drains may add to `close`. */
  drainMs: number;
  /** Drains the mounts, stops listening, lets running calls finish, closes the mounts, and answers whoever is left. */
  close(): Promise<void>;
}

const DRAIN_MS = 5000;
const FLUSH_MS = 500;
/** How long an accepted connection has to finish its request, once all else is closed. */
const LATE_MS = 1000;
const LATE_UPGRADE = { status: 503, message: TOO_LATE };

export async function startServer({ access, mounts }: ServerOptions): Promise<RunningServer> {
  const responses = new Set<ServerResponse>();
  /** With the bytes that each had been sent before its handshake. */
  const upgraded = new Map<Socket, number>();
  const late = lateRoutes(mounts);
  const drains = mounts.flatMap(({ drain }) => drain ?? []);
  let closing: Promise<void> | undefined;
  let isListening = true;

  // In any other environment, Express answers an unhandled error with its stack.
  const app = express().disable('x-powered-by').disable('etag').set('env', 'production');
  app.use(async (request, response, next) => {
    // A client should not send its next request down a connection that is about to be cut.
    if (closing) response.set('Connection', 'close');
    if (!isListening) return late(request, response, next);
    responses.add(response);
    response.once('close', () => responses.delete(response));
    if (!access.apiKey) await identifyCaller(request);
    if (!request.socket.destroyed) next();
  });
  for (const { router } of mounts) app.use(router);
  app.use((_request, response) => void response.status(404).type('text').send('Not found'));

  const server = createServer(app).on('upgrade', async (request, socket, head) => {
    upgraded.set(request.socket, request.socket.bytesWritten);
    socket.once('close', () => upgraded.delete(request.socket));
    socket.on('error', () => socket.destroy());
    if (!access.apiKey) await identifyCaller(request);
    if (socket.destroyed) return;
    if (!isListening) refuseUpgrade(socket, LATE_UPGRADE);
    else if (!mounts.some((mount) => mount.upgrade?.(request, socket, head)))
      refuseUpgrade(socket, { status: 404, message: 'Not found' });
  });
  await bind(server, access);

  async function shutDown(): Promise<void> {
    for (const response of responses) if (!response.headersSent) response.setHeader('Connection', 'close');
    await Promise.all(drains.map((drain) => drain.run()));
    isListening = false;
    // HTTP's own `close` would also cut each kept-alive connection, even one whose next request waits to be read.
    const empty = new Promise((resolve) => Listener.prototype.close.call(server, resolve));
    // A GET may be a stream, which ends only when its mount closes.
    const calls = [...responses].filter(({ req }) => req.method !== 'GET');
    await ended(calls, DRAIN_MS);
    try {
      await Promise.all(mounts.map((mount) => mount.close()));
      await ended([...responses], FLUSH_MS);
      await releaseAnswered();
      await within(LATE_MS, empty);
    } finally {
      server.close().closeAllConnections();
      for (const socket of upgraded.keys()) socket.destroy();
    }
  }

  /** Leaves open only the connections that are new, or in the middle of a request. */
  async function releaseAnswered(): Promise<void> {
    // Between two turns of the event loop, all that has arrived is read.
    await nextTurn();
    await nextTurn();
    server.closeIdleConnections();
    for (const [socket, sentBefore] of upgraded) {
      if (socket.bytesWritten === sentBefore) refuseUpgrade(socket, LATE_UPGRADE);
      socket.destroySoon();
    }
  }

  const address = server.address();
  const port = typeof address === 'object' && address ? address.port : 0;
  const host = access.host.includes(':') ? `[${access.host}]` : access.host;
  return {
    url: `http://${host}:${port}`,
    port,
    drainMs: Math.max(0, ...drains.map(({ limitMs }) => limitMs)),
    close: () => (closing ??= shutDown()),
  };
}

function lateRoutes(mounts: Mount[]): Router {
  const routes = Router().use((request, response, next) => {
    response.status(503).set('Retry-After', '1');
    // Closing a socket with unread bytes resets it, and the client may then lose the answer.
    request.resume().once('end', next);
  });
  for (const [path, body] of mounts.flatMap(({ lateAnswers = {} }) => Object.entries(lateAnswers)))
    routes.use(path, (_request, response) => void response.json(body));
  return routes.use((_request, response) => void response.type('text').send(TOO_LATE));
}

async function bind(server: Server, { host, port }: AccessSettings): Promise<void> {
  try {
    await once(server.listen({ host, port }), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE')
      throw new TabwrightError('BAD_CONFIG', `Cannot listen on ${host}:${port}: ${messageOf(error)}`);
    throw new TabwrightError('BAD_CONFIG', `Port ${port} is in use on ${host}.`, 'Choose another with --port.');
  }
}

async function ended(responses: ServerResponse[], withinMs: number): Promise<void> {
  const closes = responses.map((response) => new Promise((resolve) => response.once('close', resolve)));
  await within(withinMs, Promise.all(closes));
}
