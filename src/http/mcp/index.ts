import { createMcpHandler, isLegacyRequest, type Tool } from '@modelcontextprotocol/server';
import { Router } from 'express';
import * as z from 'zod';
import { parseLeniently } from '../../actions/input.js';
import { createMcpServer } from '../../mcp/server.js';
import type { AccessSettings } from '../../policy/address.js';
import { admit, answerErrors, hangUpOf } from '../json-routes.js';
import { type Mount, TOO_LATE } from '../mount.js';
import { type ServedSessions, SessionName } from '../v1/sessions.js';
import { HandshakeClients } from './handshake.js';
import { sessionId } from './session-id.js';
import { statelessServer, withHandle } from './stateless.js';
import { sendWebResponse, toWebRequest } from './web.js';

export interface McpMountOptions {
  tools: Tool[];
  access: AccessSettings;
  sessions: ServedSessions;
}

const Query = z.strictObject({ session: SessionName.optional() });
const SERVER_ERROR = -32_000;

function errorBody(message: string): object {
  return { jsonrpc: '2.0', id: null, error: { code: SERVER_ERROR, message } };
}

/** The session that the URL names, for a client that means to share one. */
function namedBy({ url }: Request): string | undefined {
  return parseLeniently(Query, Object.fromEntries(new URL(url).searchParams)).session;
}

/** MCP over Streamable HTTP. */
export function mcpMount({ tools, access, sessions }: McpMountOptions): Mount {
  const toolsWithHandle = tools.map(withHandle);
  const handshakes = new HandshakeClients(tools, sessions);
  const stateless = createMcpHandler(
    ({ requestInfo }) => {
      const named = requestInfo && namedBy(requestInfo);
      return named
        ? createMcpServer(tools, (name, input, options, session) =>
            sessions.run(sessionId(named, session), name, input, options),
          )
        : statelessServer(toolsWithHandle, sessions);
    },
    { legacy: 'reject' },
  );

  const routes = Router().all('/', async (incoming, response) => {
    const request = toWebRequest(incoming, hangUpOf(response));
    const named = namedBy(request);
    const parsedBody: unknown = incoming.body;
    const answer = (await isLegacyRequest(request, parsedBody))
      ? handshakes.answer(request, parsedBody, named)
      : stateless.fetch(request, { parsedBody });
    await sendWebResponse(await answer, response);
  });
  const errors = answerErrors(({ message }) => errorBody(message));
  return {
    router: Router().use('/mcp', admit(access), routes, errors),
    lateAnswers: { '/mcp': errorBody(TOO_LATE) },
    close: async () => void (await Promise.all([handshakes.close(), stateless.close()])),
  };
}
