/** One Chrome profile, as one agent reaches it: a channel, and the engine's session for the tabs handed over on it. */
import type { Action, ActionContext, Reply } from '../actions/action.js';
import type { Runner } from '../actions/run.js';
import { within } from '../async/waiting.js';
import type { Session } from '../browser/session.js';
import type { Source } from '../browser/source.js';
import { type SpacesContext, spacesSource, UNCERTAIN } from '../browser/sources/extension.js';
import type { Tab } from '../browser/tab.js';
import type { Transport } from '../browser/transport.js';
import type { Env } from '../config.js';
import { hasCode, TabwrightError } from '../errors.js';
import type { Policy } from '../policy/policy.js';
import type { SpaceAction, SpaceCalls, SpaceRequest } from '../protocol/spaces.js';
import { notRunning, refusal, stopReasonOf } from './refusal.js';

/** The part of the runtime that spaces use. */
export interface Engine {
  readonly env: Env;
  readonly policy: Policy;
  readonly runner: Runner;
  openSession(options: { source: Source }): Session;
}

export interface Identity {
  client: string;
  sessionId: string;
}

export interface PageAddress {
  spaceId: string;
  pageLabel: string;
}

const ANSWER_MS = 35_000;

export class Profile {
  readonly #session: Session;

  constructor(
    private readonly engine: Engine,
    private readonly identity: Identity,
    openChannel: () => Promise<Transport>,
  ) {
    this.#session = engine.openSession({ source: spacesSource(openChannel) });
  }

  /** Goes straight to the extension, whatever page operation is running. */
  async ask<Name extends SpaceAction>(action: Name, fields: SpaceCalls[Name][0]): Promise<SpaceCalls[Name][1]> {
    const context = (await this.#session.connect()) as SpacesContext;
    const answer = await within(ANSWER_MS, context.ask({ ...fields, ...this.identity, action } as SpaceRequest));
    if (!answer) throw new TabwrightError('TIMEOUT', `The extension did not answer within ${ANSWER_MS} ms.`, UNCERTAIN);
    return answer as SpaceCalls[Name][1];
  }

  /** Runs an operation on one page, and on no other whatever becomes of it. */
  async operate(page: PageAddress, operation: Action, input: unknown, signal: AbortSignal): Promise<Reply> {
    const taken = new AbortController();
    let refused: unknown;
    let unwatch = (): void => undefined;
    const run = async (context: ActionContext, parsed: Record<string, unknown>): Promise<unknown> => {
      const tab = await this.#tabOf(page).catch((error) => {
        // The runner rewords errors, which loses the extension's reason.
        refused = error;
        throw error;
      });
      context.signal.throwIfAborted();
      // The session would fall back on another of its tabs, and a later step must not land there.
      unwatch = this.#session.changes.watch(() => tab.state === 'closed' && taken.abort(lossOf(tab)));
      if (!operation.immediate) await this.#session.select(tab);
      return operation.run({ ...context, turn: (other) => context.turn(other ?? tab) }, parsed);
    };
    try {
      const options = { signal: AbortSignal.any([signal, taken.signal]) };
      return await this.engine.runner.run(this.#session, { ...operation, run }, input, options);
    } catch (error) {
      if (refused) throw refused;
      const cause = taken.signal.aborted ? taken.signal.reason : error;
      if (!hasCode(cause, 'SPACE_STOPPED', 'NO_TAB', 'STOPPED')) throw cause;
      const stopped = notRunning(await this.ask('status', { spaceId: page.spaceId }), UNCERTAIN);
      if (stopped) throw stopped;
      // The person may have given control back already, or the page alone was closed or released.
      throw cause.code === 'SPACE_STOPPED'
        ? refusal(stopReasonOf(cause) ?? 'unknown-page', cause.reason, UNCERTAIN)
        : cause;
    } finally {
      unwatch();
    }
  }

  close(): Promise<void> {
    return this.#session.close();
  }

  async #tabOf(page: PageAddress): Promise<Tab> {
    const { tabId } = await this.ask('use-page', page);
    const tab = this.#session.tabs.find(({ target }) => target.number === tabId);
    await tab?.ready;
    if (tab && tab.state !== 'closed') return tab;
    const stopped = notRunning(await this.ask('status', { spaceId: page.spaceId }));
    throw stopped ?? new TabwrightError('NO_TAB', `The page ${page.pageLabel} has gone.`);
  }
}

function lossOf({ cdp }: Tab): TabwrightError {
  if (cdp.connection.root.closed) return cdp.connection.loss();
  return cdp.withdrawal ?? new TabwrightError('NO_TAB', 'The page has closed.', UNCERTAIN);
}
