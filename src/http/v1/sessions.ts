import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Reply, RunOptions } from '../../actions/action.js';
import { runningCallsOf } from '../../actions/person/call-log.js';
import { tabSummaries } from '../../browser/person/observer.js';
import type { Session } from '../../browser/session.js';
import { type SessionEntry, SessionRegistry } from '../../browser/session-registry.js';
import { type Env, readVariables, whole } from '../../config.js';
import type { Engine, SessionOptions } from '../../engine.js';
import { TabwrightError } from '../../errors.js';
import { SESSION_NAME, SESSION_NAME_RULE } from '../../mcp/sessions.js';
import type { SessionSummary } from '../../protocol/viewer-shapes.js';
import { HttpError } from '../json-routes.js';

export interface SessionLimits {
  maxSessions: number;
  idleMs: number;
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

/** A server's named sessions. */
export class ServedSessions {
  readonly #owned: SessionRegistry;
  /** Those of other faces, which end them. */
  readonly #shown = new SessionRegistry();

  constructor(
    private readonly runtime: Engine,
    readonly limits: SessionLimits = loadSessionLimits({}),
  ) {
    const { maxSessions: max, idleMs } = limits;
    const whenFull = (): never => {
      const hint = 'Close one, or raise TABWRIGHT_MAX_SESSIONS.';
      throw new TabwrightError('LIMIT', `This server holds ${max} sessions at most.`, hint);
    };
    this.#owned = new SessionRegistry({ max, whenFull, idleMs });
  }

  list(): Promise<SessionSummary[]> {
    const entries = [...this.#shown.all(), ...this.#owned.all()].sort((a, b) => a.createdAt - b.createdAt);
    return Promise.all(entries.map(({ key }) => this.describe(key)));
  }

  async describe(id: string): Promise<SessionSummary> {
    const { session, createdAt, lastUsedAt } = this.#entry(id);
    const tabs = await tabSummaries(session);
    const { calls, control } = session;
    const times = { createdAt: new Date(createdAt).toISOString(), lastUsedAt: new Date(lastUsedAt).toISOString() };
    const { summary } = control;
    summary.request &&= session.redactor.text(summary.request);
    const running = [...session.state(runningCallsOf)];
    return { id, ...times, calls, running, tabs, control: summary };
  }

  has(id: string): boolean {
    return this.#find(id) !== undefined;
  }

  get(id: string): Session {
    return this.#entry(id).session;
  }

  open({ id = randomUUID(), ...options }: SessionOptions = {}): Session {
    if (this.has(id)) throw new HttpError(409, 'BAD_INPUT', `The session ${JSON.stringify(id)} is already open.`);
    const { session } = this.#owned.open(id, () => this.runtime.openSession({ id, ...options }));
    session.viewer = LISTED_HERE;
    return session;
  }

  /** Lists a session that another face owns. It counts against no limit here. */
  show(session: Session, { keepsViewer = false } = {}): void {
    if (!keepsViewer) session.viewer = LISTED_HERE;
    this.#shown.open(session.id, () => session);
  }

  /** Runs an action, in a new session if none has this name. A session does not expire during a call. */
  async run(id: string, action: string, input: unknown, options: RunOptions): Promise<Reply> {
    if (!this.has(id)) this.open({ id });
    const entry = this.#entry(id);
    return entry.use(() => this.runtime.run(entry.session, action, input, options));
  }

  close(): Promise<void> {
    return this.#owned.close();
  }

  #find(id: string): SessionEntry | undefined {
    return this.#owned.find(id) ?? this.#shown.find(id);
  }

  #entry(id: string): SessionEntry {
    const entry = this.#find(id);
    if (entry) return entry;
    throw new TabwrightError(
      'NO_SESSION',
      `There is no session ${JSON.stringify(id)}.`,
      'It was closed or has expired.',
    );
  }
}
