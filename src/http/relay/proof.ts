import type { RequestHandler } from 'express';
import type { UserKey } from '../../user/key.js';
import { checkHost, checkUser } from '../access.js';
import { callerOf, identifyCaller } from '../caller.js';
import { queryOf, type RelayParts } from './parts.js';

/** Another user's extension gets no proof, so it never pairs with this relay by itself. A proof opens nothing here. */
export function proofRoute({ access }: RelayParts, key: UserKey): RequestHandler {
  return async (request, response) => {
    await identifyCaller(request);
    const denial = checkHost(access, request) ?? (callerOf(request).user === 'other' ? checkUser(request) : undefined);
    if (denial) return void response.status(denial.status).json({ error: denial.message });
    const { challenge = '' } = queryOf(request.url);
    response.json(await key.prove(challenge, request.socket.localPort ?? 0));
  };
}
