import { errorText } from '../../actions/wording/error-text.js';
import type { Session } from '../../browser/session.js';
import { SessionRegistry } from '../../browser/session-registry.js';
import { TabwrightError, toTabwrightError } from '../../errors.js';
import type { Runtime } from '../../runtime.js';
import type { ChosenBrowsers } from './chosen-browsers.js';
import { readManifest } from './manifest.js';
import { type Answer, type BrowserChoice, failure, type Request } from './wire.js';

const MAX_SESSIONS = 16;

/** The background server's sessions, each opened by the first command that names it. */
export class ShellSessions {
  readonly #sessions = new SessionRegistry({ max: MAX_SESSIONS, whenFull: () => this.#refuse() });
  /** Advice names commands, not tools. */
  readonly #actionNames = Object.fromEntries(
    readManifest().commands.flatMap(({ action, words }) => (action ? [[action, `tabwright ${words[0]}`]] : [])),
  );

  constructor(
    private readonly runtime: Runtime,
    private readonly browsers: ChosenBrowsers,
  ) {}

  async run(request: Extract<Request, { kind: 'run' }>, signal: AbortSignal): Promise<Answer> {
    const { session: name, action: actionName, input, browser } = request;
    const { runner } = this.runtime;
    const action = runner.actions.find(actionName);
    try {
      const options = { signal, actionNames: this.#actionNames };
      const { data, text, verdict } = await runner.run(this.#named(name, browser), action, input, options);
      return { ok: verdict?.pass ?? true, text, data };
    } catch (caught) {
      const error = toTabwrightError(caught);
      return failure(error, errorText(actionName, error));
    }
  }

  async close(name: string): Promise<Answer> {
    const session = this.#sessions.find(name)?.session;
    await session?.close();
    return { ok: session !== undefined, text: '' };
  }

  /** A session keeps its browser, so that only its first command needs the flag. */
  #named(name: string, browser: BrowserChoice | undefined): Session {
    const known = this.#sessions.find(name)?.session;
    const source = browser && this.browsers.source(browser);
    if (known && (!source || source === known.source)) return known;
    if (known?.tabs.length || known?.calls) {
      const reason = `The session ${JSON.stringify(name)} has pages open in another browser than --${browser?.flag} names.`;
      throw new TabwrightError(
        'BAD_INPUT',
        reason,
        `Run \`tabwright stop --session ${name}\`, or give another --session.`,
      );
    }
    void known?.close();
    return this.#sessions.open(name, () => this.runtime.openSession({ source })).session;
  }

  #refuse(): never {
    const names = this.#sessions.all().map(({ key }) => key);
    const reason = `${MAX_SESSIONS} sessions are open: ${names.join(', ')}.`;
    throw new TabwrightError('LIMIT', reason, 'End one with `tabwright stop --session NAME`.');
  }
}
