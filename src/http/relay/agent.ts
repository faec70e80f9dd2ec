/** For an agent that runs its own engine, and borrows only the link to a browser. */
import type { IncomingMessage } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import type { RequestHandler } from 'express';
import type { WebSocket } from 'ws';
import * as z from 'zod';
import type { Transport } from '../../browser/transport.js';
import { whole } from '../../config.js';
import type { Address } from '../../relay/connected-browsers.js';
import { MAX_FRAME_BYTES, readCdpMessage } from '../../relay/frames.js';
import { Id, userOf } from '../../relay/identity.js';
import { checkAccess } from '../access.js';
import { badRequest, type Door, notConnected, queryOf, type Refusal, type RelayParts } from './parts.js';

const Query = z.object({ userId: Id.optional(), profileId: Id.optional(), wait: whole(0, 15_000).default(0) });
const GOING_AWAY = 1001;
/** By then, each extension that was looking for a local relay has tried again. */
const ALL_FOUND_MS = 2000;

/** Admits an agent, and waits as long as it asks for its browser. */
async function arrive(
  { access, settings, browsers }: RelayParts,
  request: IncomingMessage,
): Promise<Address | Refusal> {
  const denial = checkAccess(access, request);
  if (denial) return denial;
  const query = Query.safeParse(queryOf(request.url));
  if (!query.success) return badRequest(query.error);
  const address = { userId: userOf(settings, query.data.userId), profileId: query.data.profileId };
  await browsers.waitFor(address, query.data.wait);
  return address;
}

function pipe(socket: WebSocket, channel: Transport): void {
  channel.onmessage = (message) =>
    socket.bufferedAmount > MAX_FRAME_BYTES ? socket.terminate() : socket.send(JSON.stringify(message));
  channel.onclose = () => socket.close(GOING_AWAY);
  socket.on('close', () => channel.close());
  socket.on('message', (data) => {
    const message = readCdpMessage(data);
    try {
      if (message) channel.send(message);
    } catch {
      // JSON can nest deeper than it can be written out again.
      socket.terminate();
    }
  });
}

export function agentDoor(parts: RelayParts): Door {
  return async (request) => {
    const address = await arrive(parts, request);
    if ('status' in address) return address;
    const connection = parts.browsers.find(address);
    if (!connection) return notConnected(parts.settings, address.userId);
    return (socket) => pipe(socket, connection.openChannel());
  };
}

/** A caller who will wait is not told of one profile by a new relay that a second has yet to find. */
export function profilesRoute(parts: RelayParts): RequestHandler {
  const allFound = delay(ALL_FOUND_MS, undefined, { ref: false });
  return async (request, response) => {
    const address = await arrive(parts, request);
    if (Number(queryOf(request.url).wait) >= ALL_FOUND_MS) await allFound;
    if ('status' in address) response.status(address.status).json({ error: address.message });
    else response.json({ profiles: parts.browsers.of(address.userId).map(({ profileId }) => ({ profileId })) });
  };
}

export function tokenRoute(parts: RelayParts): RequestHandler {
  return async (request, response) => {
    const address = await arrive(parts, request);
    if ('status' in address) return void response.status(address.status).json({ error: address.message });
    if (parts.settings.jwt) return void response.status(409).json({ error: 'This relay takes only JWTs.' });
    response.set('Cache-Control', 'no-store').json({ token: await parts.userIds.tokenFor(address.userId) });
  };
}
