import type { Runner } from '../actions/run.js';
import type { Session } from '../browser/session.js';
import { SessionRegistry } from '../browser/session-registry.js';
import type { Source } from '../browser/source.js';
import { extensionSource } from '../browser/sources/extension.js';
import type { Transport } from '../browser/transport.js';
import { type ErrorCode, toTabwrightError } from '../errors.js';
import { quote } from '../protocol/text.js';
import { relayActions } from './actions/index.js';
import type { Address, ConnectedBrowsers } from './connected-browsers.js';
import type { Connection } from './connection.js';

export interface Command extends Address {
  action: string;
  params: unknown;
  /** Ties together the log lines of the nodes that a command passes. */
  requestId?: string | undefined;
}

/**
 * Plain data, so that it can cross between processes. With `limited`, `draining`, `absent`, `unsent` and
 * `unreachable` (of another node), nothing reached the browser. With `lost`, the node that had the command fell silent.
 */
export type Outcome =
  | { kind: 'done'; data: unknown }
  | { kind: 'failed'; code: ErrorCode; message: string }
  | { kind: 'limited'; cause: string; retryAfterSeconds: number }
  | { kind: 'draining' | 'absent' | 'unsent' | 'unreachable' | 'lost' };

/** Runs a command in a user's browser, wherever that is connected. */
export interface Dispatcher {
  run(command: Command, signal: AbortSignal): Promise<Outcome>;
}

const PREFIX = 'browserhand_';

interface Engine {
  runner: Runner;
  config: { timeoutMs: number };
  openSession(options: { source: Source }): Session;
}

/** Runs commands in the browsers of this process. A connection has a session only while it is in use. */
export class LocalDispatcher implements Dispatcher {
  readonly #sessions: SessionRegistry<Connection>;

  constructor(
    private readonly engine: Engine,
    private readonly browsers: ConnectedBrowsers,
    idleMs: number,
  ) {
    this.#sessions = new SessionRegistry({ idleMs });
  }

  async run({ action, params, ...address }: Command, signal: AbortSignal): Promise<Outcome> {
    const connection = this.browsers.find(address);
    if (!connection) return { kind: 'absent' };
    if (!connection.writable) return { kind: 'unsent' };
    const known = relayActions.map(({ name }) => name.slice(PREFIX.length));
    if (!known.includes(action))
      return {
        kind: 'failed',
        code: 'BAD_INPUT',
        message: `Unknown action ${quote(action)}. Use one of: ${known.join(', ')}.`,
      };
    const entry = this.#sessions.find(connection) ?? this.#sessions.open(connection, () => this.#open(connection));
    try {
      const { data } = await entry.use(() =>
        this.engine.runner.run(entry.session, PREFIX + action, params, { signal }),
      );
      return { kind: 'done', data };
    } catch (caught) {
      const { code, message } = toTabwrightError(caught);
      return { kind: 'failed', code: connection.closed.aborted ? 'DISCONNECTED' : code, message };
    }
  }

  #open(connection: Connection): Session {
    const source = extensionSource(async () => withDeadline(connection.openChannel(), this.engine.config.timeoutMs));
    const session = this.engine.openSession({ source });
    connection.closed.addEventListener('abort', () => session.close(), { signal: session.closed });
    return session;
  }
}

/** An action's own clock starts once it has a tab, so the requests that get it one need theirs. */
function withDeadline(channel: Transport, ms: number): Transport {
  const timers = new Map<number | undefined, NodeJS.Timeout>();
  const error = {
    message: `Timeout: extension did not respond within ${ms / 1000}s`,
    refusal: { code: 'TIMEOUT' as const },
  };
  const timed: Transport = {
    send(message) {
      const { id, sessionId } = message;
      if (id !== undefined && !sessionId)
        timers.set(id, setTimeout(() => channel.onmessage?.({ id, error }), ms).unref());
      channel.send(message);
    },
    close: () => channel.close(),
  };
  channel.onmessage = (message) => {
    clearTimeout(timers.get(message.id));
    timers.delete(message.id);
    timed.onmessage?.(message);
  };
  channel.onclose = () => timed.onclose?.();
  return timed;
}
