/** A browser hosted by Browserbase. Its session is created on first use, and billed until it is released. */
import * as z from 'zod';
import { type Config, type Env, readVariables } from '../../config.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { Redactor } from '../../policy/redactor.js';
import { CdpConnection, type Transport } from '../cdp.js';
import type { Source } from '../source.js';
import { abortable } from '../waiting.js';
import { ChromiumSource, type Connected } from './chromium.js';
import { socketTransport } from './transports.js';

interface Account {
  apiKey: string;
  projectId: string;
  baseURL: string | null;
}

export const Variables = z.object({
  BROWSERBASE_API_KEY: z.string().optional().describe('Required. No flag takes it. Errors show it as `[MASKED]`'),
  BROWSERBASE_PROJECT_ID: z.string().optional().describe('Required'),
  BROWSERBASE_BASE_URL: z.string().optional().describe("The API's address (default: https://api.browserbase.com)"),
});

const MASK = '[MASKED]';
const RELEASE_MS = 5000;

export function browserbaseSource(config: Config, env: Env): Source {
  const account = accountIn(env);
  const closing = new AbortController();
  const source = new ChromiumSource({
    // Browserbase's own features, such as its recording, follow the default context.
    isolated: false,
    borrowed: false,
    downloadDir: undefined,
    connect: () => connect(account, config, closing.signal),
  });
  return {
    open: (host) => source.open(host),
    close() {
      closing.abort(new Error('Tabwright is closing'));
      return source.close();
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
  return { apiKey, projectId, baseURL };
}

async function connect(
  { apiKey, projectId, baseURL }: Account,
  config: Config,
  closing: AbortSignal,
): Promise<Connected> {
  const redactor = new Redactor();
  redactor.add(apiKey, { shown: MASK });
  const masked = (error: unknown): string => redactor.text(messageOf(error)).replace(/\.$/, '');
  // With this value the SDK prints its headers and `connectUrl` to stdout, and it has no option against that.
  if (process.env.DEBUG === 'true') delete process.env.DEBUG;
  const { Browserbase } = await import('@browserbasehq/sdk');
  const { sessions } = new Browserbase({ apiKey, baseURL });

  // This call is never cut short: only its answer names the session to release.
  const { id, connectUrl } = await sessions
    .create({ projectId, browserSettings: { viewport: config.viewport } })
    .catch((error) => {
      const isRefused = error instanceof Browserbase.APIError && [401, 403].includes(error.status ?? 0);
      const hint = isRefused ? 'Check BROWSERBASE_API_KEY and BROWSERBASE_PROJECT_ID.' : undefined;
      throw new TabwrightError('LAUNCH_FAILED', `Browserbase gave no session: ${masked(error)}.`, hint);
    });
  let released: Promise<unknown> | undefined;
  const release = async (): Promise<void> => {
    released ??= sessions
      .update(id, { status: 'REQUEST_RELEASE', projectId }, { timeout: RELEASE_MS })
      .catch((error) => console.error(`tabwright: Browserbase session ${id} was not released: ${masked(error)}.`));
    await released;
  };

  try {
    redactor.add(connectUrl, { shown: MASK });
    closing.throwIfAborted();
    const connection = new CdpConnection(
      withoutUploads(await abortable(socketTransport(connectUrl), closing)),
      () => new TabwrightError('CRASHED', 'The Browserbase session has ended.', 'Navigate to start a new one.'),
    );
    return { connection, release: () => release().then(() => connection.close()) };
  } catch (error) {
    await release();
    throw new TabwrightError('LAUNCH_FAILED', `Browserbase session ${id} could not be reached: ${masked(error)}.`);
  }
}

/** An upload names a path, which the browser would look up on its own machine. */
function withoutUploads(transport: Transport): Transport {
  const { send } = transport;
  transport.send = (message) => {
    if (message.method !== 'DOM.setFileInputFiles') return send(message);
    const refusal = { code: 'BLOCKED', hint: 'Upload with a local browser.' } as const;
    const error = { message: 'A Browserbase browser cannot read files on this machine.', refusal };
    queueMicrotask(() => transport.onmessage?.({ id: message.id, sessionId: message.sessionId, error }));
  };
  return transport;
}
