/** Keeps one user from taking a node's time. Every command for a user's browser passes here, whichever node took it. */
import type { ConnectedBrowsers } from './connected-browsers.js';
import type { Connection } from './connection.js';
import type { Command, Dispatcher, Outcome } from './dispatch.js';
import type { UserLimits } from './settings.js';

interface Usage {
  /** A token bucket that holds a minute's commands. */
  tokens: number;
  filledAt: number;
  unanswered: number;
}

const MINUTE_MS = 60_000;

export class LimitedDispatcher implements Dispatcher {
  /** A user's sockets share one entry. It is made by the first command, and goes with them. */
  readonly #usages = new WeakMap<Connection, Usage>();

  constructor(
    private readonly inner: Dispatcher,
    private readonly browsers: ConnectedBrowsers,
    private readonly limits: UserLimits,
  ) {}

  async run(command: Command, signal: AbortSignal): Promise<Outcome> {
    if (!this.browsers.find(command)) return { kind: 'absent' };
    const usage = this.#usageOf(command.userId);
    const refusal = this.#admit(usage);
    if (refusal) return refusal;
    usage.unanswered++;
    return this.inner.run(command, signal).finally(() => usage.unanswered--);
  }

  #usageOf(userId: string): Usage {
    const connections = this.browsers.of(userId);
    const known = connections.map((each) => this.#usages.get(each)).find(Boolean);
    const usage = known ?? { tokens: this.limits.perMinute, filledAt: performance.now(), unanswered: 0 };
    for (const each of connections) this.#usages.set(each, usage);
    return usage;
  }

  #admit(usage: Usage): Outcome | undefined {
    const { perMinute, queue } = this.limits;
    if (queue && usage.unanswered >= queue)
      return limited(`The user has ${queue} commands running or waiting (TABWRIGHT_USER_QUEUE_LIMIT).`, 1000);
    if (!perMinute) return undefined;
    const [now, msPerToken] = [performance.now(), MINUTE_MS / perMinute];
    usage.tokens = Math.min(perMinute, usage.tokens + (now - usage.filledAt) / msPerToken);
    usage.filledAt = now;
    if (usage.tokens < 1) {
      const cause = `The user is past ${perMinute} commands a minute (TABWRIGHT_USER_RATE_LIMIT).`;
      return limited(cause, (1 - usage.tokens) * msPerToken);
    }
    usage.tokens--;
    return undefined;
  }
}

function limited(cause: string, waitMs: number): Outcome {
  return { kind: 'limited', cause, retryAfterSeconds: Math.ceil(waitMs / 1000) };
}
