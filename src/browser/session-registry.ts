import type { Session } from './session.js';

export interface RegistryLimits {
  max?: number;
  /** Called when a session would pass `max`. It throws the face's own error, or closes a session to make room. */
  whenFull?(): void;
  /** The time without a call before a session closes. By default it stays open. */
  idleMs?: number;
}

export class SessionEntry<Key = string> {
  readonly createdAt = Date.now();
  lastUsedAt = this.createdAt;
  readonly #expiry: NodeJS.Timeout | undefined;
  #uses = 0;

  constructor(
    readonly key: Key,
    readonly session: Session,
    idleMs?: number,
  ) {
    if (idleMs !== undefined) this.#expiry = setTimeout(() => this.#expire(), idleMs).unref();
    session.journal.subscribe(({ kind }) => (kind === 'action' || kind === 'control') && this.touch());
    session.closed.addEventListener('abort', () => clearTimeout(this.#expiry));
  }

  /** Starts the idle time again. */
  touch(): void {
    this.lastUsedAt = Date.now();
    if (!this.session.closed.aborted) this.#expiry?.refresh();
  }

  /** The session does not expire while the work runs. */
  async use<Value>(work: () => Promise<Value>): Promise<Value> {
    this.#uses++;
    try {
      return await work();
    } finally {
      this.#uses--;
      this.touch();
    }
  }

  #expire(): void {
    const { session } = this;
    if (session.control.isAttended || session.calls || this.#uses) this.#expiry?.refresh();
    // A close fails only when the browser has gone, and the session's tabs with it.
    else session.close().catch(() => undefined);
  }
}

/** A face's open sessions: how many there may be, and when they expire. One that closes leaves by itself. */
export class SessionRegistry<Key = string> {
  readonly #entries = new Map<Key, SessionEntry<Key>>();

  constructor(private readonly limits: RegistryLimits = {}) {}

  find(key: Key): SessionEntry<Key> | undefined {
    return this.#entries.get(key);
  }

  /** Oldest first. */
  all(): SessionEntry<Key>[] {
    return [...this.#entries.values()];
  }

  open(key: Key, create: () => Session): SessionEntry<Key> {
    const { max = Infinity, whenFull, idleMs } = this.limits;
    if (this.#entries.size >= max) whenFull?.();
    const entry = new SessionEntry(key, create(), idleMs);
    this.#entries.set(key, entry);
    entry.session.closed.addEventListener('abort', () => this.#entries.delete(key));
    return entry;
  }

  async close(): Promise<void> {
    await Promise.all(this.all().map(({ session }) => session.close()));
  }
}
