/** Sends a request on with other headers or later, or answers it in place of its server. */
import { setTimeout as delay } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../cdp.js';
import { type Answer, phraseOf } from './routes.js';

type Paused = Protocol.Fetch.RequestPausedEvent;
type Continue = Protocol.Fetch.ContinueRequestRequest;

export interface Detour {
  delayMs?: number;
  /** Without one, the request goes to its server. */
  answer?: Answer | 'abort' | Promise<Answer> | undefined;
  /** Added to the request's own. */
  headers?: Record<string, string> | undefined;
}

function entriesOf(headers: Record<string, string>): Protocol.Fetch.HeaderEntry[] {
  return Object.entries(headers).map(([name, value]) => ({ name, value }));
}

/** Chromium applies these to one hop, so a redirect does not carry them to another origin. */
function mergedHeaders({ request }: Paused, added: Record<string, string>): Protocol.Fetch.HeaderEntry[] {
  const names = Object.keys(added).map((name) => name.toLowerCase());
  return [...entriesOf(request.headers).filter(({ name }) => !names.includes(name.toLowerCase())), ...entriesOf(added)];
}

function deliver(cdp: CdpSession, requestId: string, answer: Answer | 'abort'): Promise<unknown> {
  if (answer === 'abort') return cdp.send('Fetch.failRequest', { requestId, errorReason: 'Failed' });
  return cdp.send('Fetch.fulfillRequest', {
    requestId,
    responseCode: answer.status,
    responsePhrase: phraseOf(answer.status),
    responseHeaders: entriesOf(answer.headers),
    body: answer.body.toString('base64'),
  });
}

function responseStage(paused: Paused, answer: Answer | 'abort'): Paused {
  if (answer === 'abort') return { ...paused, responseErrorReason: 'Failed' };
  return {
    ...paused,
    responseStatusCode: answer.status,
    responseStatusText: phraseOf(answer.status),
    responseHeaders: entriesOf(answer.headers),
  };
}

/**
 * The CDP session as the handler of one paused request sees it: continuing the request takes the detour. A handler
 * that asks to see the response gets the detour's answer as it would a server's, so a capture stores both alike.
 *
 * @param choose is called once, when the request would leave the browser
 */
export function withDetour(
  cdp: CdpSession,
  paused: Paused,
  choose: () => Detour,
  onResponse: (cdp: CdpSession, paused: Paused) => void,
): CdpSession {
  const { requestId } = paused;
  let hasLeft = false;
  let held: Answer | 'abort' | undefined;
  const leave = async (params: Continue): Promise<unknown> => {
    hasLeft = true;
    const { delayMs, answer, headers } = choose();
    if (delayMs) await delay(delayMs, undefined, { ref: false });
    if (!answer)
      return cdp.send('Fetch.continueRequest', { ...params, headers: headers && mergedHeaders(paused, headers) });
    held = await answer;
    if (params.interceptResponse) return onResponse(view, responseStage(paused, held));
    return deliver(cdp, requestId, held);
  };
  const send = async (method: string, params?: Continue): Promise<unknown> => {
    const isOwn = params?.requestId === requestId;
    if (isOwn && method === 'Fetch.continueRequest' && !hasLeft) return leave(params);
    if (isOwn && method === 'Fetch.continueRequest' && held) return deliver(cdp, requestId, held);
    if (isOwn && method === 'Fetch.getResponseBody' && typeof held === 'object')
      return { body: held.body.toString('base64'), base64Encoded: true };
    return Reflect.apply(cdp.send, cdp, [method, params]);
  };
  const view = new Proxy(cdp, {
    get(target, key) {
      const member = Reflect.get(target, key);
      if (key === 'send') return send;
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
  return view;
}
