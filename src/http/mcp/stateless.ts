/** From revision 2026-07-28 on, nothing in a request says which agent sent it, so the tools carry a handle. */
import { randomBytes } from 'node:crypto';
import type { Server, Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { parseLeniently } from '../../actions/input.js';
import { hasCode, TabwrightError, toTabwrightError } from '../../errors.js';
import { createMcpServer, type RunTool } from '../../mcp/server.js';
import type { ServedSessions } from '../v1/sessions.js';
import { sessionId } from './session-id.js';

const Handle = z.looseObject({ browserSession: z.string().optional() });

export function withHandle(tool: Tool): Tool {
  const browserSession = { description: 'From your first reply', type: 'string' };
  const properties = { ...tool.inputSchema.properties, browserSession };
  return { ...tool, inputSchema: { ...tool.inputSchema, properties } };
}

/**
 * Only the server makes handles: two agents that chose their own would choose the same. A `session` without a handle
 * means the server's session of that name, as one in the URL does.
 */
export function statelessServer(toolsWithHandle: Tool[], sessions: ServedSessions): Server {
  const run: RunTool = async (name, given, options, named) => {
    const { browserSession, ...input } = parseLeniently(Handle, given ?? {});
    if (browserSession) {
      if (browserSession.startsWith('mcp-') && sessions.has(browserSession))
        return sessions.run(sessionId(browserSession, named), name, input, options);
      const reason = `There is no browserSession ${JSON.stringify(browserSession)}.`;
      throw new TabwrightError('NO_SESSION', reason, 'Leave it out to get a new one.');
    }
    if (named) return sessions.run(named, name, input, options);
    const session = sessions.open({ id: `mcp-${randomBytes(6).toString('hex')}` });
    const note = `Pass browserSession="${session.id}" in every later call.`;
    try {
      const reply = await sessions.run(session.id, name, input, options);
      return { ...reply, text: `${reply.text}\n${note}` };
    } catch (caught) {
      const { code, reason, message } = toTabwrightError(caught);
      if (session.tabs.length > 0 && !options.signal?.aborted) throw new TabwrightError(code, message, note);
      await session.close();
      if (!hasCode(caught, 'NO_TAB')) throw caught;
      throw new TabwrightError(code, reason, 'Pass the browserSession of your first reply, or call browser_navigate.');
    }
  };
  return createMcpServer(toolsWithHandle, run);
}
