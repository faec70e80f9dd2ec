import { randomInt } from 'node:crypto';
import express, { type Request, type RequestHandler, type Response } from 'express';
import * as z from 'zod';
import type { Dispatcher, Outcome } from '../../relay/dispatch.js';
import { Id, userOf } from '../../relay/identity.js';
import { checkAccess } from '../access.js';
import { hangUpOf } from '../json-routes.js';
import { badRequest, notConnected, type Refusal, type RelayParts } from './parts.js';

const MAX_BODY_MIB = 10;
const DENIALS = {
  host: 'Forbidden: invalid Host header',
  origin: 'Forbidden: cross-origin request rejected',
  key: 'Unauthorized',
};
const INVALID_JSON = { status: 400, message: 'Invalid JSON' };
const UNREACHABLE = {
  status: 503,
  message: 'The other relay nodes cannot be reached over NATS. The command did not run.',
};
const DRAINING = { status: 503, message: 'The relay node is shutting down. The command did not run.' };
export const LATE_COMMAND = { success: false, data: { error: DRAINING.message } };
const LOST = {
  error:
    'The relay node that had the command stopped answering, so its outcome is uncertain. Check the page before repeating it.',
  code: 'UNCERTAIN',
  uncertain: true,
};

const optionalId = z.preprocess((given) => (given === null || given === '' ? undefined : given), Id.optional());
const Named = z.object({ action: z.string().min(1) });
const Body = Named.extend({
  params: z.unknown().optional(),
  userId: optionalId,
  profileId: optionalId,
  id: z.union([z.string(), z.number()]).nullish(),
});

function parseBody(text: string): z.output<typeof Body> | Refusal {
  let given: unknown;
  try {
    given = JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which may hold a password.
    return INVALID_JSON;
  }
  if (!Named.safeParse(given).success) return { status: 400, message: 'Missing or invalid action' };
  const parsed = Body.safeParse(given);
  return parsed.success ? parsed.data : badRequest(parsed.error);
}

function newId(): string {
  const suffix = randomInt(36 ** 6).toString(36);
  return `cmd-${Date.now()}-${suffix.padStart(6, '0')}`;
}

function failureOf({ code, message }: Extract<Outcome, { kind: 'failed' }>): object {
  if (code === 'SENSITIVE_PAGE') return { error: 'sensitive_page' };
  if (code === 'DISCONNECTED') return { error: 'Extension disconnected', code, uncertain: true };
  return { error: message, code };
}

export function commandRoute({ access, settings, traffic }: RelayParts, dispatcher: Dispatcher): RequestHandler {
  const readText = express.text({ type: () => true, limit: MAX_BODY_MIB * 2 ** 20 });

  async function admit(request: Request, response: Response): Promise<z.output<typeof Body> | Refusal> {
    const denial = checkAccess(access, request);
    if (denial?.status !== 403 && !/^application\/json/i.test(request.get('content-type') ?? ''))
      return { status: 415, message: 'Content-Type must be application/json' };
    if (denial)
      return { status: denial.status, message: denial.cause === 'user' ? denial.message : DENIALS[denial.cause] };
    const error = await new Promise<{ status?: number } | undefined>((resolve) => readText(request, response, resolve));
    if (error?.status !== 413) return error ? INVALID_JSON : parseBody(request.body ?? '');
    // Clients know this body word for word.
    response.set('Tabwright-Limit', `A body is ${MAX_BODY_MIB} MiB at most.`);
    return { status: 413, message: 'Request body too large' };
  }

  return async (request, response) => {
    const refuse = ({ status, message }: Refusal): void =>
      void response.status(status).json({ success: false, data: { error: message } });
    const defer = (refusal: Refusal, seconds: number): void => {
      response.set('Retry-After', String(seconds));
      refuse(refusal);
    };
    const hangUp = hangUpOf(response);
    const body = await admit(request, response);
    if ('status' in body) return refuse(body);
    const { action, params, profileId } = body;
    const requestId = response.get('X-Request-Id');
    const command = { action, params: params ?? {}, userId: userOf(settings, body.userId), profileId, requestId };
    const envelope = { v: '1.1', id: body.id ?? newId() };
    const outcome = await traffic.follow(command, () => dispatcher.run(command, hangUp));
    if (outcome.kind === 'done') response.json({ ...envelope, success: true, data: outcome.data });
    else if (outcome.kind === 'failed') response.json({ ...envelope, success: false, data: failureOf(outcome) });
    else if (outcome.kind === 'lost') response.json({ ...envelope, success: false, data: LOST });
    else if (outcome.kind === 'unreachable') refuse(UNREACHABLE);
    else if (outcome.kind === 'draining') defer(DRAINING, 1);
    else if (outcome.kind === 'limited')
      defer({ status: 429, message: `${outcome.cause} The command did not run.` }, outcome.retryAfterSeconds);
    else if (outcome.kind === 'absent') refuse(notConnected(settings, command.userId));
    else refuse({ status: 502, message: 'Failed to send command to extension' });
  };
}
