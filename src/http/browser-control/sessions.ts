import { randomInt } from 'node:crypto';
import * as z from 'zod';
import type { Action, Reply } from '../../actions/action.js';
import { pause } from '../../async/waiting.js';
import type { Session } from '../../browser/session.js';
import type { SessionOptions } from '../../engine.js';
import { messageOf, TabwrightError } from '../../errors.js';
import type { Runtime } from '../../runtime.js';

const MAX_SESSIONS = 5;
const IDLE_MS = 30 * 60_000;
const CRASHED_MS = 5000;
const ID_LETTERS = 9;

export const SessionSettings = z.object({
  headless: z.boolean().optional(),
  width: z.int().min(100).max(10_000).optional(),
  height: z.int().min(100).max(10_000).optional(),
  slowMo: z.number().min(0).max(60_000).optional(),
});

/** A session with one page, which ends by itself when it is left idle or has crashed. */
export class ControlSession {
  readonly session: Session;
  readonly createdAt = Date.now();
  lastActivity = this.createdAt;
  crashed = false;
  readonly #expiry: NodeJS.Timeout;
  #running = 0;

  constructor(
    private readonly runtime: Runtime,
    options: SessionOptions,
    private readonly slowMo: number,
    idleMs: number,
  ) {
    const letters = Array.from({ length: ID_LETTERS }, () => randomInt(36).toString(36)).join('');
    const session = runtime.openSession({ ...options, id: `sess_${this.createdAt}_${letters}`, rateLimit: 0 });
    this.session = session;
    this.#expiry = setTimeout(() => {
      if (session.control.isAttended) this.touch();
      else if (!this.#running && !session.calls) void session.close();
    }, idleMs).unref();
    session.closed.addEventListener('abort', () => clearTimeout(this.#expiry));
    session.journal.subscribe((entry) => {
      if (entry.kind === 'control' || entry.kind === 'action') this.touch();
      const isPage = entry.kind === 'tab' && entry.tab === session.active?.id;
      const isLost = (entry.kind === 'session' || isPage) && 'change' in entry && entry.change === 'crashed';
      if (!isLost || this.crashed || session.closed.aborted) return;
      this.crashed = true;
      setTimeout(() => void session.close(), CRASHED_MS).unref();
    });
  }

  touch(): void {
    this.lastActivity = Date.now();
    if (!this.session.closed.aborted) this.#expiry.refresh();
  }

  async run<Data>(action: Action<z.ZodObject, Data>, input: object, signal: AbortSignal): Promise<Reply<Data>> {
    this.#running++;
    try {
      if (this.slowMo && this.session.control.isAgents) await pause(this.slowMo, signal);
      return (await this.runtime.runner.run(this.session, action, input, { firstMatch: true, signal })) as Reply<Data>;
    } finally {
      this.#running--;
      this.touch();
    }
  }

  describe(): object {
    const { session, createdAt, lastActivity, crashed } = this;
    const pageUrl = session.redactor.text(session.active?.url ?? 'unknown');
    return { sessionId: session.id, pageUrl, createdAt, lastActivity, uptime: Date.now() - createdAt, crashed };
  }
}

export class ControlSessions {
  readonly #byId = new Map<string, ControlSession>();

  constructor(
    private readonly runtime: Runtime,
    private readonly defaults: { slowMo: number; idleMs?: number | undefined },
    private readonly onOpen?: (session: Session) => void,
  ) {}

  /** The place is taken before the first wait, so starts at the same moment cannot pass the cap. */
  async start({ headless, width, height, slowMo }: z.output<typeof SessionSettings>): Promise<ControlSession> {
    if (this.#byId.size >= MAX_SESSIONS)
      throw new TabwrightError('LIMIT', `Maximum number of sessions (${MAX_SESSIONS}) reached`);
    const { runtime, defaults } = this;
    const viewport = {
      width: width ?? runtime.config.viewport.width,
      height: height ?? runtime.config.viewport.height,
    };
    const started = new ControlSession(
      runtime,
      { headless, viewport },
      slowMo || defaults.slowMo,
      defaults.idleMs ?? IDLE_MS,
    );
    const { session } = started;
    this.#byId.set(session.id, started);
    session.closed.addEventListener('abort', () => this.#byId.delete(session.id));
    this.onOpen?.(session);
    try {
      await session.openTab();
      session.closed.throwIfAborted();
      started.touch();
      return started;
    } catch (error) {
      await session.close();
      throw new TabwrightError('LAUNCH_FAILED', `Failed to create browser session: ${messageOf(error)}`);
    }
  }

  all(): ControlSession[] {
    return [...this.#byId.values()];
  }

  find(id: string): ControlSession | undefined {
    return this.#byId.get(id);
  }

  /** A working session, whose idle time starts again. */
  use(id: string): ControlSession {
    const found = this.find(id);
    if (!found) throw new TabwrightError('NO_SESSION', `Session ${id} not found or expired`);
    if (found.crashed) throw new TabwrightError('CRASHED', `Session ${id} has crashed`);
    found.touch();
    return found;
  }

  async closeAll(): Promise<void> {
    await Promise.all(this.all().map(({ session }) => session.close()));
  }
}
