/** Asks an MCP client which folders it works in. */
import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Root,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';

const ANSWER_MS = 3000;

function localPaths(roots: Root[]): string[] {
  return roots.flatMap(({ uri }) => {
    try {
      return [fileURLToPath(uri)];
    } catch {
      // It is on another machine, or is no file.
      return [];
    }
  });
}

export class ClientRoots {
  #known: Promise<void> | undefined;

  constructor(
    private readonly server: Server,
    private readonly onRoots: (paths: string[]) => void,
  ) {
    server.setNotificationHandler('notifications/roots/list_changed', () => {
      this.#known = undefined;
    });
  }

  /** Where the protocol has a server ask by its reply to a call, resolves to that reply. */
  async learn({ envelope, inputResponses }: ServerContext['mcpReq']): Promise<InputRequiredResult | undefined> {
    const declared = (envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
    if (!this.#known && declared?.roots) {
      if (!inputResponses) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
      const answer = inputResponse(inputResponses, 'roots');
      if (answer.kind === 'roots') this.onRoots(localPaths(answer.roots));
      this.#known = Promise.resolve();
    }
    if (!declared && this.server.getClientCapabilities()?.roots) this.#known ??= this.#request();
    await this.#known;
    return undefined;
  }

  async #request(): Promise<void> {
    // A client that does not answer is served like one without roots.
    const answer = await this.server.listRoots(undefined, { timeout: ANSWER_MS }).catch(() => undefined);
    if (answer) this.onRoots(localPaths(answer.roots));
  }
}
