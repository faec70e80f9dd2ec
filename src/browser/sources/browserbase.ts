/** A browser hosted by Browserbase. Its session is created on first use, and billed until it is released. */
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Browserbase } from '@browserbasehq/sdk';
import * as z from 'zod';
import { abortable } from '../../async/waiting.js';
import { type Config, type Env, flag, readVariables } from '../../config.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { Redactor } from '../../policy/redactor.js';
import { CdpConnection } from '../cdp.js';
import type { Source } from '../source.js';
import type { Transport } from '../transport.js';
import { ChromiumSource, type Connected } from './chromium.js';
import { socketTransport } from './transports.js';

interface Account {
  apiKey: string;
  projectId: string;
  baseURL: string | null;
  records: boolean;
}

export const Variables = z.object({
  BROWSERBASE_API_KEY: z.string().optional().describe('Required. No flag takes it. Errors show it as `[MASKED]`'),
  BROWSERBASE_PROJECT_ID: z.string().optional().describe('Required'),
  BROWSERBASE_BASE_URL: z.string().optional().describe("The API's address (default: https://api.browserbase.com)"),
  BROWSERBASE_RECORD: flag.default(false).describe('Lets Browserbase keep a recording and logs of the session'),
});

const MASK = '[MASKED]';
const RELEASE_MS = 5000;
const BUSY_RETRIES_MS = [500, 1000];

export function browserbaseSource(config: Config, env: Env): Source {
  const closing = new AbortController();
  const sessions = new HostedSessions(accountIn(env));
  const source = new ChromiumSource({
    // Browserbase's own features, such as its recording, follow the default context.
    isolated: false,
    borrowed: false,
    downloadDir: undefined,
    connect: () => connect(sessions, config, closing.signal),
  });
  return {
    isRemote: true,
    open: (host) => source.open(host),
    async close() {
      closing.abort(new Error('Tabwright is closing'));
      await source.close();
      await sessions.releaseUnanswered();
    },
  };
}

function accountIn(env: Env): Account {
  const variables = readVariables(Variables, env);
  const names = ['BROWSERBASE_API_KEY', 'BROWSERBASE_PROJECT_ID'] as const;
  const [apiKey, projectId] = names.map((name) => variables[name]);
  if (!apiKey || !projectId) {
    const missing = names.filter((name) => !variables[name]).join(' and ');
    throw new TabwrightError('BAD_CONFIG', `--browserbase needs ${missing} in the environment.`);
  }
  const baseURL = variables.BROWSERBASE_BASE_URL ?? null;
  if (baseURL && !/^https?:$/.test(URL.parse(baseURL)?.protocol ?? ''))
    throw new TabwrightError('BAD_CONFIG', 'BROWSERBASE_BASE_URL is not an http or https URL.');
  return { apiKey, projectId, baseURL, records: variables.BROWSERBASE_RECORD };
}

/** Browserbase's sessions API. No error that comes from it shows the key. */
class HostedSessions {
  readonly #redactor = new Redactor();
  /** The tags of requests that failed in a way that may still have made a session. */
  readonly #unanswered = new Set<string>();
  #client: Browserbase | undefined;

  constructor(private readonly account: Account) {
    this.#redactor.add(account.apiKey, { shown: MASK });
  }

  masked(error: unknown): string {
    return this.#redactor.text(messageOf(error)).replace(/\.$/, '');
  }

  /** It is never cut short, and is repeated only after a plain refusal: each request may start a session that is billed. */
  async create(viewport: Config['viewport'], retriesMs = BUSY_RETRIES_MS): Promise<{ id: string; connectUrl: string }> {
    const { projectId, records } = this.account;
    const tag = randomUUID();
    const browserSettings = { viewport, recordSession: records, logSession: records };
    const api = await this.#api();
    try {
      const session = await api.create(
        { projectId, browserSettings, userMetadata: { tabwright: tag } },
        { maxRetries: 0 },
      );
      this.#redactor.add(session.connectUrl, { shown: MASK });
      return session;
    } catch (error) {
      const { status = 500 } = error as { status?: number };
      const [waitMs, ...later] = retriesMs;
      if (status === 429 && waitMs) return delay(waitMs).then(() => this.create(viewport, later));
      if (status >= 500 || status === 408) this.#unanswered.add(tag);
      await this.releaseUnanswered();
      const hint = [401, 403].includes(status) ? 'Check BROWSERBASE_API_KEY and BROWSERBASE_PROJECT_ID.' : undefined;
      throw new TabwrightError('LAUNCH_FAILED', `Browserbase gave no session: ${this.masked(error)}.`, hint);
    }
  }

  async release(id: string): Promise<void> {
    await (await this.#api())
      .update(id, { status: 'REQUEST_RELEASE', projectId: this.account.projectId }, { timeout: RELEASE_MS })
      .catch((error) => console.error(`tabwright: Browserbase session ${id} was not released: ${this.masked(error)}.`));
  }

  /** A tag whose session is not found is kept, since the session may yet appear. */
  async releaseUnanswered(): Promise<void> {
    for (const tag of this.#unanswered) {
      try {
        const query = { q: `user_metadata['tabwright']:'${tag}'` };
        const listed = await (await this.#api()).list(query, { timeout: RELEASE_MS, maxRetries: 0 });
        const session = listed.find(({ userMetadata }) => userMetadata?.tabwright === tag);
        if (session && this.#unanswered.delete(tag)) await this.release(session.id);
      } catch (error) {
        console.error(`tabwright: Browserbase may still run a session tagged ${tag}: ${this.masked(error)}.`);
      }
    }
  }

  async #api(): Promise<Browserbase['sessions']> {
    // With this value the SDK prints its headers and `connectUrl` to stdout, and it has no option against that.
    if (process.env.DEBUG === 'true') delete process.env.DEBUG;
    const { apiKey, baseURL } = this.account;
    this.#client ??= new (await import('@browserbasehq/sdk')).Browserbase({ apiKey, baseURL });
    return this.#client.sessions;
  }
}

async function connect(sessions: HostedSessions, config: Config, closing: AbortSignal): Promise<Connected> {
  const { id, connectUrl } = await sessions.create(config.viewport);
  let released: Promise<void> | undefined;
  const release = (): Promise<void> => (released ??= sessions.release(id));
  try {
    closing.throwIfAborted();
    const connection = new CdpConnection(
      withoutUploads(await abortable(socketTransport(connectUrl), closing)),
      () => new TabwrightError('CRASHED', 'The Browserbase session has ended.', 'Navigate to start a new one.'),
    );
    return { connection, release: () => release().then(() => connection.close()) };
  } catch (error) {
    await release();
    const reason = `Browserbase session ${id} could not be reached: ${sessions.masked(error)}.`;
    throw new TabwrightError('LAUNCH_FAILED', reason);
  }
}

/** An upload names a path, which the browser would look up on its own machine. */
function withoutUploads(transport: Transport): Transport {
  const { send } = transport;
  transport.send = (message) => {
    if (message.method !== 'DOM.setFileInputFiles') return send(message);
    const refusal = { code: 'BLOCKED', hint: 'Give files of 100 MB in all, and no folder.' } as const;
    const error = { message: 'A Browserbase browser cannot read files on this machine.', refusal };
    queueMicrotask(() => transport.onmessage?.({ id: message.id, sessionId: message.sessionId, error }));
  };
  return transport;
}
