/** The SDK's way to the engine, which loads and connects with the first call. */
import type { Env } from '../config.js';
import { type ErrorCode, toTabwrightError } from '../errors.js';
import type { StopReason } from '../protocol/spaces.js';
import type { Answers, SpacesClient } from '../spaces/client.js';
import { spaceErrorCode } from '../spaces/page/error-code.js';
import type { Identity } from '../spaces/profile.js';
import { stopReasonOf } from '../spaces/refusal.js';
import type { RequestName } from '../spaces/requests.js';
import { BrowserError } from './error.js';

export type Call = <Name extends RequestName>(
  name: Name,
  fields: object,
  signal?: AbortSignal,
) => Promise<Answers[Name]>;

/** For the refusals that come from the engine or a rule of the extension's, and not from the space. */
const REASONS: Partial<Record<ErrorCode, StopReason>> = {
  BLOCKED: 'protected-page',
  LIMIT: 'limit',
  RATE_LIMITED: 'limit',
  SITE_NOT_GRANTED: 'protected-page',
  STOPPED: 'stopped',
};

function translated(cause: unknown): BrowserError {
  const error = toTabwrightError(cause);
  const code = spaceErrorCode(error);
  const reason = code === 'SPACE_STOPPED' ? (stopReasonOf(error) ?? REASONS[error.code] ?? 'bad-input') : undefined;
  return new BrowserError(code, error.message, reason, { cause });
}

export function openLine(env: Env, identity: Identity): { call: Call; close(): void } {
  let client: Promise<SpacesClient> | undefined;
  let closed = false;
  const start = async (): Promise<SpacesClient> => {
    const [{ Runtime }, spaces] = await Promise.all([import('../runtime.js'), import('../spaces/client.js')]);
    return new spaces.SpacesClient(new Runtime({ env }), identity);
  };
  return {
    async call(name, fields, signal) {
      if (closed) throw new BrowserError('ABORTED', 'The browser is closed. Create another.');
      client ??= start();
      return client
        .then((started) => started.call(name, fields, signal))
        .catch((error) => Promise.reject(translated(error)));
    },
    close() {
      closed = true;
      // A client that failed to start has nothing to close, and its caller was told.
      client?.then((started) => started.close()).catch(() => undefined);
    },
  };
}
