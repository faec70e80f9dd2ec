/** The `session` field of every tool, by which agents that share a server keep apart. */
import type { Tool } from '@modelcontextprotocol/server';
import type { Reply } from '../actions/action.js';
import type { Session } from '../browser/session.js';
import { SessionRegistry } from '../browser/session-registry.js';
import { TabwrightError } from '../errors.js';

const MAX_SESSIONS = 20;
export const SESSION_NAME = /^\w[\w.-]{0,63}$/;
export const SESSION_NAME_RULE =
  'a session name is 1 to 64 letters, digits, "_", "." or "-", not starting with "." or "-"';

export function withSession(tool: Tool): Tool {
  const properties = { ...tool.inputSchema.properties, session: { type: 'string' } };
  return { ...tool, inputSchema: { ...tool.inputSchema, properties } };
}

/** Takes the name out of a call's arguments. Models send an empty one or null for none. */
export function splitSession(given: Record<string, unknown> = {}): { session?: string; input: object } {
  const { session, ...input } = given;
  const name = typeof session === 'object' ? session && JSON.stringify(session) : String(session ?? '').trim();
  if (!name) return { input };
  if (!SESSION_NAME.test(name)) throw new TabwrightError('BAD_INPUT', `session: ${SESSION_NAME_RULE}.`);
  return { session: name, input };
}

/** The sessions of one client beside its first. Each opens when it is first named. */
export class NamedSessions {
  readonly #sessions = new SessionRegistry({ max: MAX_SESSIONS, whenFull: () => this.#closeUnused() });
  /** Those whose agents know whether their cookies are their own. */
  readonly #told = new WeakSet<Session>();

  async run(name: string, open: () => Session, call: (session: Session) => Promise<Reply>): Promise<Reply> {
    const { session } = this.#sessions.find(name) ?? this.#sessions.open(name, open);
    const reply = await call(session);
    if (!session.active || session.active.target.isolated || this.#told.has(session)) return reply;
    this.#told.add(session);
    return { ...reply, text: `${reply.text}\nThis browser has one profile, so its sessions share their cookies.` };
  }

  #closeUnused(): void {
    const unused = this.#sessions.all().find(({ session }) => !session.tabs.length && !session.calls);
    if (!unused)
      throw new TabwrightError('LIMIT', `A server has ${MAX_SESSIONS} named sessions at most.`, "Close one's tabs.");
    void unused.session.close();
  }
}
