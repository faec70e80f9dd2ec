import { randomInt } from 'node:crypto';
import * as z from 'zod';
import type { Action, Reply } from '../../actions/action.js';
import { pause } from '../../async/waiting.js';
import type { Session } from '../../browser/session.js';
import { type SessionEntry, SessionRegistry } from '../../browser/session-registry.js';
import { messageOf, TabwrightError } from '../../errors.js';
import type { Runtime } from '../../runtime.js';
import type { Run } from './page-routes.js';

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

export const controlState = (): { slowMo: number; crashed: boolean } => ({ slowMo: 0, crashed: false });

export function describeSession({ session, createdAt, lastUsedAt }: SessionEntry): object {
  const pageUrl = session.redactor.text(session.active?.url ?? 'unknown');
  const { crashed } = session.state(controlState);
  return {
    sessionId: session.id,
    pageUrl,
    createdAt,
    lastActivity: lastUsedAt,
    uptime: Date.now() - createdAt,
    crashed,
  };
}

/** A session has one page, so it ends soon after that crashes. */
function endOnCrash(session: Session): void {
  const state = session.state(controlState);
  session.journal.subscribe((entry) => {
    const isPage = entry.kind === 'tab' && entry.tab === session.active?.id;
    const isLost = (entry.kind === 'session' || isPage) && 'change' in entry && entry.change === 'crashed';
    if (!isLost || state.crashed || session.closed.aborted) return;
    state.crashed = true;
    setTimeout(() => void session.close(), CRASHED_MS).unref();
  });
}

function refuseAnother(): never {
  throw new TabwrightError('LIMIT', `Maximum number of sessions (${MAX_SESSIONS}) reached`);
}

/** The shared registry, with this dialect's ids, limits and messages. */
export class ControlSessions extends SessionRegistry {
  constructor(
    private readonly runtime: Runtime,
    private readonly defaults: { slowMo: number; idleMs?: number | undefined },
    private readonly onOpen?: (session: Session) => void,
  ) {
    super({ max: MAX_SESSIONS, whenFull: refuseAnother, idleMs: defaults.idleMs ?? IDLE_MS });
  }

  async start({ headless, width, height, slowMo }: z.output<typeof SessionSettings>): Promise<Session> {
    const { runtime, defaults } = this;
    const viewport = {
      width: width ?? runtime.config.viewport.width,
      height: height ?? runtime.config.viewport.height,
    };
    const letters = Array.from({ length: ID_LETTERS }, () => randomInt(36).toString(36)).join('');
    const id = `sess_${Date.now()}_${letters}`;
    const entry = this.open(id, () => runtime.openSession({ headless, viewport, id, rateLimit: 0 }));
    const { session } = entry;
    session.state(controlState).slowMo = slowMo || defaults.slowMo;
    endOnCrash(session);
    this.onOpen?.(session);
    try {
      await entry.use(() => session.openTab());
      session.closed.throwIfAborted();
      return session;
    } catch (error) {
      await session.close();
      throw new TabwrightError('LAUNCH_FAILED', `Failed to create browser session: ${messageOf(error)}`);
    }
  }

  /** A working session, whose idle time starts again. */
  use(id: string): SessionEntry {
    const found = this.find(id);
    if (!found) throw new TabwrightError('NO_SESSION', `Session ${id} not found or expired`);
    if (found.session.state(controlState).crashed) throw new TabwrightError('CRASHED', `Session ${id} has crashed`);
    found.touch();
    return found;
  }

  runnerFor(id: string, signal: AbortSignal): Run {
    const entry = this.use(id);
    const { session } = entry;
    const { slowMo } = session.state(controlState);
    return <Data>(action: Action<z.ZodObject, Data>, input: object) =>
      entry.use(async () => {
        if (slowMo && session.control.isAgents) await pause(slowMo, signal);
        return (await this.runtime.runner.run(session, action, input, { firstMatch: true, signal })) as Reply<Data>;
      });
  }
}
