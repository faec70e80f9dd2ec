import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Reply, RunOptions } from '../../actions/action.js';
import { runningCallsOf } from '../../actions/person/call-log.js';
import { tabSummaries } from '../../browser/person/observer.js';
import type { Session } from '../../browser/session.js';
import { type Env, readVariables, whole } from '../../config.js';
import type { Engine, SessionOptions } from '../../engine.js';
import { TabwrightError } from '../../errors.js';
import { SESSION_NAME, SESSION_NAME_RULE } from '../../mcp/sessions.js';
import type { SessionSummary } from '../../protocol/viewer.js';
import { HttpError } from '../json-routes.js';

export interface SessionLimits {
  maxSessions: number;
  idleMs: number;
}

interface Entry {
  session: Session;
  createdAt: Date;
  lastUsedAt: Date;
  /** A session that is only shown here has none: its owner ends it. */
  expiry: NodeJS.Timeout | undefined;
}

export const SessionName = z.string().regex(SESSION_NAME, SESSION_NAME_RULE);

export const Variables = z.object({
  TABWRIGHT_MAX_SESSIONS: whole(1, 1000).default(20).describe('Sessions, over `/v1` and `/mcp` together'),
  TABWRIGHT_SESSION_IDLE_MS: whole(1, 2 ** 31 - 1)
    .default(30 * 60_000)
    .describe('The time without a call before such a session closes'),
});

export function loadSessionLimits(env: Env): SessionLimits {
  const variables = readVariables(Variables, env);
  return { maxSessions: variables.TABWRIGHT_MAX_SESSIONS, idleMs: variables.TABWRIGHT_SESSION_IDLE_MS };
}

/** Whoever started the server knows its address, which a proxy may change. */
const LISTED_HERE: Session['viewer'] = async () => ({});

function touch(entry: Entry): void {
  entry.lastUsedAt = new Date();
  if (!entry.session.closed.aborted) entry.expiry?.refresh();
}

/** Owns a server's named sessions: how many there are, and when they expire. */
export class SessionRegistry {
  readonly #entries = new Map<string, Entry>();

  constructor(
    private readonly runtime: Engine,
    readonly limits: SessionLimits = loadSessionLimits({}),
  ) {}

  list(): Promise<SessionSummary[]> {
    return Promise.all([...this.#entries.keys()].map((id) => this.describe(id)));
  }

  async describe(id: string): Promise<SessionSummary> {
    const { session, createdAt, lastUsedAt } = this.#entry(id);
    const tabs = await tabSummaries(session);
    const { calls, control } = session;
    const times = { createdAt: createdAt.toISOString(), lastUsedAt: lastUsedAt.toISOString() };
    const { summary } = control;
    summary.request &&= session.redactor.text(summary.request);
    const running = [...session.state(runningCallsOf)];
    return { id, ...times, calls, running, tabs, control: summary };
  }

  has(id: string): boolean {
    return this.#entries.has(id);
  }

  get(id: string): Session {
    return this.#entry(id).session;
  }

  open({ id = randomUUID(), ...options }: SessionOptions = {}): Session {
    const { maxSessions, idleMs } = this.limits;
    if (this.has(id)) throw new HttpError(409, 'BAD_INPUT', `The session ${JSON.stringify(id)} is already open.`);
    if (this.#owned().length >= maxSessions) {
      const hint = 'Close one, or raise TABWRIGHT_MAX_SESSIONS.';
      throw new TabwrightError('LIMIT', `This server holds ${maxSessions} sessions at most.`, hint);
    }
    const session = this.runtime.openSession({ id, ...options });
    const expiry = setTimeout(() => {
      if (session.control.isAttended) expiry.refresh();
      // A close fails only when the browser has gone, and the session's tabs with it.
      else if (session.calls === 0) session.close().catch(() => undefined);
    }, idleMs).unref();
    session.viewer = LISTED_HERE;
    this.#add(session, expiry);
    return session;
  }

  /** Lists a session that another face owns. It counts against no limit here. */
  show(session: Session, { keepsViewer = false } = {}): void {
    if (!keepsViewer) session.viewer = LISTED_HERE;
    this.#add(session, undefined);
  }

  /** Runs an action, in a new session if none has this name. A session does not expire during a call. */
  async run(id: string, action: string, input: unknown, options: RunOptions): Promise<Reply> {
    if (!this.has(id)) this.open({ id });
    const entry = this.#entry(id);
    try {
      return await this.runtime.run(entry.session, action, input, options);
    } finally {
      touch(entry);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#owned().map(({ session }) => session.close()));
  }

  #owned(): Entry[] {
    return [...this.#entries.values()].filter(({ expiry }) => expiry);
  }

  #add(session: Session, expiry: Entry['expiry']): void {
    const entry: Entry = { session, expiry, createdAt: new Date(), lastUsedAt: new Date() };
    this.#entries.set(session.id, entry);
    session.journal.subscribe(({ kind }) => (kind === 'action' || kind === 'control') && touch(entry));
    session.closed.addEventListener('abort', () => {
      clearTimeout(expiry);
      this.#entries.delete(session.id);
    });
  }

  #entry(id: string): Entry {
    const entry = this.#entries.get(id);
    if (entry) return entry;
    throw new TabwrightError(
      'NO_SESSION',
      `There is no session ${JSON.stringify(id)}.`,
      'It was closed or has expired.',
    );
  }
}
