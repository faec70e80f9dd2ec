import { errorText } from '../../actions/error-text.js';
import type { Session } from '../../browser/session.js';
import { TabwrightError, toTabwrightError } from '../../errors.js';
import type { Runtime } from '../../runtime.js';
import { type Answer, failure } from './wire.js';

const MAX_SESSIONS = 16;

/** The background server's sessions, each opened by the first command that names it. */
export class NamedSessions {
  readonly #sessions = new Map<string, Session>();

  constructor(private readonly runtime: Runtime) {}

  async run(name: string, actionName: string, input: unknown, signal: AbortSignal): Promise<Answer> {
    const { runner } = this.runtime;
    const action = runner.actions.find(actionName);
    try {
      const { data, text, verdict } = await runner.run(this.#named(name), action, input, { signal });
      return { ok: verdict?.pass ?? true, text, data };
    } catch (caught) {
      const error = toTabwrightError(caught);
      return failure(error, errorText(actionName, error));
    }
  }

  async close(name: string): Promise<Answer> {
    const session = this.#sessions.get(name);
    await session?.close();
    return { ok: session !== undefined, text: '' };
  }

  #named(name: string): Session {
    const known = this.#sessions.get(name);
    if (known) return known;
    if (this.#sessions.size >= MAX_SESSIONS) {
      const reason = `${MAX_SESSIONS} sessions are open: ${[...this.#sessions.keys()].join(', ')}.`;
      throw new TabwrightError('LIMIT', reason, 'End one with `tabwright stop --session NAME`.');
    }
    const session = this.runtime.openSession();
    this.#sessions.set(name, session);
    session.closed.addEventListener('abort', () => this.#sessions.delete(name));
    return session;
  }
}
