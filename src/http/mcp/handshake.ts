import { randomUUID } from 'node:crypto';
import { isInitializeRequest, type Tool, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { TabwrightError } from '../../errors.js';
import { createMcpServer } from '../../mcp/server.js';
import type { ServedSessions } from '../v1/sessions.js';
import { sessionId } from './session-id.js';

/** Many clients leave without a word, so the one heard from longest ago makes room. */
const MAX_CLIENTS = 1000;

/** Clients of the revisions before 2026-07-28. Each begins with a handshake, and gets a session of its own. */
export class HandshakeClients {
  /** The one heard from last is last. */
  readonly #transports = new Map<string, WebStandardStreamableHTTPServerTransport>();

  constructor(
    private readonly tools: Tool[],
    private readonly sessions: ServedSessions,
  ) {}

  async answer(request: Request, parsedBody: unknown, named: string | undefined): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    if (id) return this.#known(id).handleRequest(request, { parsedBody });
    if (!isInitializeRequest(parsedBody))
      throw new TabwrightError('BAD_INPUT', 'The Mcp-Session-Id header is missing.', 'Send initialize first.');
    return (await this.#connect(named)).handleRequest(request, { parsedBody });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#transports.values()].map((transport) => transport.close()));
  }

  #known(id: string): WebStandardStreamableHTTPServerTransport {
    const transport = this.#transports.get(id);
    if (!transport) throw new TabwrightError('NO_SESSION', 'This MCP session has ended.', 'Send initialize again.');
    this.#transports.delete(id);
    this.#transports.set(id, transport);
    return transport;
  }

  async #connect(named: string | undefined): Promise<WebStandardStreamableHTTPServerTransport> {
    const own = `mcp-${randomUUID()}`;
    const ownIds = new Set<string>();
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: async (id) => {
        this.#transports.set(id, transport);
        if (this.#transports.size > MAX_CLIENTS) await this.#transports.values().next().value?.close();
      },
      onsessionclosed: async () => {
        const open = [...ownIds].filter((id) => this.sessions.has(id)).map((id) => this.sessions.get(id));
        // One that a person is using is left to expire.
        await Promise.all(open.filter(({ control }) => !control.isAttended).map((session) => session.close()));
      },
    });
    const server = createMcpServer(this.tools, (name, input, options, session) => {
      const id = sessionId(named ?? own, session);
      if (!named) ownIds.add(id);
      return this.sessions.run(id, name, input, options);
    });
    server.onclose = () => void this.#transports.delete(transport.sessionId ?? '');
    await server.connect(transport);
    return transport;
  }
}
