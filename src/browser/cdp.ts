import { EventEmitter } from 'node:events';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { TabwrightError } from '../errors.js';
import type { CdpMessage, ExtensionCommands, ExtensionEvents } from '../protocol/relay.js';
import { logMessage } from './protocol-log.js';
import { Declined, type Transport } from './transport.js';

export type Commands = ProtocolMapping.Commands & ExtensionCommands;
/** `Tabwright.mocked` is the request gate's word that a route has taken a request. */
type Events = ProtocolMapping.Events & ExtensionEvents & { 'Tabwright.mocked': [{ requestId?: string }] };

/** The browser refused a command, or its target went away before answering; then its cause words that for a caller. */
export class CdpError extends Error {}

/** For commands that fail only if their target has gone or is closed to us, which the next call then reports. */
export function ignoreGone(error: unknown): undefined {
  if (error instanceof CdpError || error instanceof Declined) return undefined;
  throw error;
}

/** One target's end of a connection: the browser, a tab, an out-of-process frame or a worker. */
export class CdpSession {
  closed = false;
  /** Why the extension took the target away, if it said. */
  withdrawal: TabwrightError | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  readonly #children = new Set<CdpSession>();

  constructor(
    readonly connection: CdpConnection,
    readonly id: string | undefined,
  ) {}

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    if (this.closed) return Promise.reject(this.#gone());
    return new Promise((resolve, reject) => {
      this.#waiting.set(this.connection.post({ sessionId: this.id, method, params }), { resolve, reject });
    });
  }

  /** Returns the function that stops listening. */
  on<Event extends keyof Events>(event: Event, listener: (...args: Events[Event]) => void): () => void {
    this.#events.on(event, listener as () => void);
    return () => this.#events.off(event, listener as () => void);
  }

  onClose(listener: () => void): void {
    this.#events.once('close', listener);
  }

  child(id: string): CdpSession {
    const child = this.connection.session(id);
    this.#children.add(child);
    child.onClose(() => this.#children.delete(child));
    return child;
  }

  receive({ id, method, params, result, error }: CdpMessage): void {
    if (id === undefined) return void (method?.includes('.') && this.#events.emit(method, params));
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error?.refusal) waiting?.reject(new Declined(error.message, error.refusal));
    else if (error) waiting?.reject(new CdpError(error.message));
    else waiting?.resolve(result as never);
  }

  end(why?: CdpMessage['error']): void {
    if (this.closed) return;
    if (why?.refusal) this.withdrawal = new Declined(why.message, why.refusal);
    this.closed = true;
    this.#events.emit('close');
    for (const child of this.#children) child.end();
    for (const { reject } of this.#waiting.values()) reject(this.#gone());
    this.#waiting.clear();
  }

  #gone(): CdpError {
    const cause = this.connection.root.closed
      ? this.connection.loss()
      : (this.withdrawal ??
        new TabwrightError('NO_TAB', 'The tab or frame has closed.', 'List the tabs, or navigate.'));
    return new CdpError('The target has closed.', { cause });
  }
}

export class CdpConnection {
  readonly root: CdpSession = new CdpSession(this, undefined);
  readonly #sessions = new Map<string, CdpSession>();
  #lastId = 0;

  /** @param loss the error for calls that the connection's end cuts short */
  constructor(
    private readonly transport: Transport,
    readonly loss: () => TabwrightError = () =>
      new TabwrightError('CRASHED', 'The browser crashed.', 'Navigate to start again.'),
  ) {
    transport.onmessage = (message) => {
      logMessage('RECV', message);
      (message.sessionId ? this.#sessions.get(message.sessionId) : this.root)?.receive(message);
      if (message.method !== 'Target.detachedFromTarget') return;
      this.#sessions.get((message.params as { sessionId: string }).sessionId)?.end(message.error);
    };
    transport.onclose = () => this.root.end();
  }

  post(message: CdpMessage): number {
    const id = ++this.#lastId;
    const numbered = { id, ...message };
    logMessage('SEND', numbered);
    this.transport.send(numbered);
    return id;
  }

  session(id: string): CdpSession {
    const known = this.#sessions.get(id);
    if (known) return known;
    const session = new CdpSession(this, id);
    this.#sessions.set(id, session);
    session.onClose(() => this.#sessions.delete(id));
    return session;
  }

  close(): void {
    this.transport.close();
    this.root.end();
  }
}
