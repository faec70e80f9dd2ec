/** Which OS user is calling. The system is asked once for each connection, before the access checks need the answer. */
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { UserKey } from '../user/key.js';
import { type PeerUser, peerUser } from '../user/peer.js';

export interface Caller {
  user: PeerUser;
  /** What a caller that is not known as our own user may send instead. */
  userKey?: string;
}

const CALLER = Symbol('caller');
type Identified = Socket & { [CALLER]?: Caller };

export async function identifyCaller(request: IncomingMessage): Promise<void> {
  const socket: Identified = request.socket;
  if (socket[CALLER]) return;
  const user = await peerUser(socket);
  socket[CALLER] = user === 'own' ? { user } : { user, userKey: await new UserKey().secret() };
}

/** A connection that nobody has identified counts as unknown, and no key opens it. */
export function callerOf({ socket }: IncomingMessage): Caller {
  return (socket as Identified)[CALLER] ?? { user: 'unknown' };
}
