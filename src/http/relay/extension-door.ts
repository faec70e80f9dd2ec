/** Decides whose browser is behind an extension's handshake. */
import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import * as z from 'zod';
import { TabwrightError } from '../../errors.js';
import { TOKEN_PROTOCOL_PREFIX } from '../../protocol/relay.js';
import { Connection } from '../../relay/connection.js';
import { Id, type Identity, type JwtVerifier, userOf } from '../../relay/identity.js';
import { UNNAMED_PROFILE } from '../../relay/user-ids.js';
import { checkHost, checkOrigin, checkUser, isSameSecret } from '../access.js';
import { identifyCaller } from '../caller.js';
import { badRequest, type Door, queryOf, type RelayParts } from './parts.js';

const Query = z.object({ token: z.string().optional(), userId: Id.optional(), profileId: Id.default(UNNAMED_PROFILE) });
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-forwarded-proto', 'x-real-ip'];

function protocolToken({ headers }: IncomingMessage): string | undefined {
  const offered = headers['sec-websocket-protocol']?.split(/\s*,\s*/);
  const carrier = offered?.find((protocol) => protocol.startsWith(TOKEN_PROTOCOL_PREFIX));
  return carrier && Buffer.from(carrier.slice(TOKEN_PROTOCOL_PREFIX.length), 'base64url').toString();
}

function extensionIdOf({ headers }: IncomingMessage): string | undefined {
  return /^chrome-extension:\/\/([a-p]{32})$/.exec(headers.origin ?? '')?.[1];
}

const CLAIM_HINTS: Record<string, string> = { aud: ', see TABWRIGHT_JWT_AUDIENCE', iss: ', see TABWRIGHT_JWT_ISSUER' };
const TAKEN = "the id is another browser's; give this one a token from /agent/token";

function jwtFault(error: Error & { code?: string; claim?: string }): string {
  if (error instanceof TabwrightError) return error.message;
  const { code, name, claim } = error;
  return `bad JWT (${code ?? name}${claim ? `: ${claim}${CLAIM_HINTS[claim] ?? ''}` : ''})`;
}

export function extensionDoor(
  { access, settings, browsers, traffic, userIds }: RelayParts,
  verify?: JwtVerifier,
): Door {
  /** Any program can send an Origin, so it counts only from the server's own OS user. */
  async function isOwnExtension(request: IncomingMessage, token: string): Promise<boolean> {
    const id = extensionIdOf(request);
    const isLocal = !access.exposed && !PROXY_HEADERS.some((name) => name in request.headers);
    if (!isLocal || id === undefined || id !== (settings.extensionId ?? id)) return false;
    await identifyCaller(request);
    return !checkUser(request, token);
  }

  /** Resolves to who the browser is, or to why it is refused. */
  async function identify(request: IncomingMessage, query: z.output<typeof Query>): Promise<Identity | string> {
    const token = protocolToken(request) ?? query.token ?? '';
    if (verify) {
      const identity = await verify(token).catch(jwtFault);
      if (typeof identity === 'string') return identity;
      return (query.userId ?? identity.userId) === identity.userId ? identity : "another user's JWT";
    }
    const userId = userOf(settings, query.userId);
    if (isSameSecret(token, settings.token)) {
      const isFree = settings.mode === 'single' || (await userIds.claim(userId, query.profileId));
      return isFree ? { userId, isSelfNamed: true } : TAKEN;
    }
    const named = userIds.namedBy(token);
    if (named && isSameSecret(token, await userIds.tokenFor(named))) {
      if ((query.userId ?? named) !== named) return "another user's token";
      await userIds.reserve(named);
      return { userId: userOf(settings, named) };
    }
    return (await isOwnExtension(request, token)) ? { userId } : 'wrong or missing token';
  }

  return async (request) => {
    const denial = checkHost(access, request) ?? (extensionIdOf(request) ? undefined : checkOrigin(request));
    if (denial) return denial;
    const query = Query.safeParse(queryOf(request.url));
    if (!query.success) return badRequest(query.error);
    const identity = await identify(request, query.data);
    if (typeof identity === 'string') {
      traffic.note('system', `Refused an extension: ${identity}`);
      return { status: 401, message: 'Unauthorized' };
    }
    return (socket: WebSocket) => {
      const connection = new Connection(socket, identity, query.data.profileId);
      browsers.add(connection);
      traffic.note('system', `Extension connected for ${identity.userId}`);
      connection.closed.addEventListener('abort', () =>
        traffic.note('system', `Extension disconnected for ${identity.userId}`),
      );
    };
  };
}
