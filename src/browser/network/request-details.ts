/** What the network log keeps of a request beyond its line. Whole bodies stay in the browser until they are asked for. */
import { isUtf8 } from 'node:buffer';
import type { Protocol } from 'devtools-protocol';
import type { Headers } from '../../policy/masking.js';
import type { RequestFacts } from '../../protocol/journal.js';
import { shorten } from '../../protocol/text.js';
import { type CdpSession, ignoreGone } from '../cdp.js';
import { callStack } from '../debug/call-stack.js';

export type Body = { text: string; isCut?: boolean } | { bytes: number };

export interface RequestDetail {
  /** The network's own record, which it keeps up to date. */
  facts: RequestFacts & { id: string };
  requestId: string;
  cdp: CdpSession;
  /** Epoch milliseconds. */
  at: number;
  stack: string;
  requestHeaders: Headers;
  responseHeaders: Headers;
  hasRequestBody?: boolean;
  isGraphql?: boolean;
  isRedirect?: boolean;
  /** The answer's size on the wire, once it has ended. */
  bytes?: number;
  timing?: Protocol.Network.ResourceTiming | undefined;
  /** The browser's reason for withholding the answer, such as a CORS error. */
  blockedBy?: string | undefined;
  /** The start of a failure's body, which outlives its document. It resolves once the request has ended. */
  failedBody?: Promise<Body | undefined>;
  /** A WebSocket's latest messages. */
  messages?: { isSent: boolean; body: Body }[];
  messageCount?: number;
}

type WireHeaders = Pick<RequestDetail, 'requestHeaders' | 'responseHeaders'>;

const REQUESTS_KEPT = 300;
const HEADERS_KEPT = 60;
const HEADER_CHARS = 4000;
const FAILED_BODY_CHARS = 4000;
const MESSAGES_KEPT = 40;
const MESSAGE_CHARS = 1000;
const ASSETS = ['script', 'stylesheet', 'image', 'font', 'media'];

export class RequestDetails {
  /** By our id, oldest first. */
  readonly #byId = new Map<string, RequestDetail>();
  /** By the browser's id, which the hops of a redirect share. */
  readonly #latest = new Map<string, RequestDetail>();
  /** Headers as they went over the wire, with cookies. The network may tell both before the page tells of its request. */
  readonly #early = new Map<string, Partial<WireHeaders>>();
  readonly #endings = new WeakMap<RequestDetail, () => void>();

  constructor(private readonly nextId: () => string) {}

  get(id: string): RequestDetail | undefined {
    return this.#byId.get(id);
  }

  of(requestId: string): RequestDetail | undefined {
    return this.#latest.get(requestId);
  }

  /** The XHR and fetch requests since a time, without the hops of redirects. */
  fetches(since: number): RequestDetail[] {
    return [...this.#latest.values()].filter(
      ({ at, facts }) => at >= since && /^(xhr|fetch)$/.test(facts.resourceType),
    );
  }

  sockets(): RequestDetail[] {
    return [...this.#byId.values()].filter(({ messages }) => messages);
  }

  clear(): void {
    for (const kept of [this.#byId, this.#latest, this.#early]) kept.clear();
  }

  add(cdp: CdpSession, facts: RequestDetail['facts'], event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, request, initiator, redirectResponse } = event;
    const earlier = redirectResponse && this.of(requestId);
    if (earlier) {
      earlier.isRedirect = true;
      earlier.responseHeaders = { ...bounded(redirectResponse.headers), ...earlier.responseHeaders };
    }
    this.#keep({
      facts,
      requestId,
      cdp,
      at: Date.now(),
      stack: ASSETS.includes(facts.resourceType) ? '' : callStack(initiator?.stack),
      requestHeaders: bounded(request.headers),
      responseHeaders: {},
      ...this.#early.get(requestId),
      hasRequestBody: request.hasPostData === true,
      isGraphql: /^(xhr|fetch)$/.test(facts.resourceType) && asksGraphql(request),
    });
    this.#early.delete(requestId);
  }

  watch(cdp: CdpSession): void {
    cdp.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) => {
      const detail = this.of(requestId);
      const isRedirected = detail?.responseHeaders.location !== undefined;
      if (detail && !isRedirected) detail.requestHeaders = bounded(headers);
      else this.#keepEarly(requestId, { requestHeaders: bounded(headers) });
    });
    cdp.on('Network.responseReceivedExtraInfo', ({ requestId, headers }) => {
      const detail = this.of(requestId);
      if (detail && !this.#early.has(requestId)) Object.assign(detail.responseHeaders, bounded(headers));
      else this.#keepEarly(requestId, { responseHeaders: bounded(headers) });
    });
    cdp.on('Network.responseReceived', ({ requestId, response }) => {
      const detail = this.of(requestId);
      if (!detail) return;
      detail.responseHeaders = { ...bounded(response.headers), ...detail.responseHeaders };
      detail.timing = response.timing;
      if (response.status < 400 || ASSETS.includes(detail.facts.resourceType)) return;
      const ended = new Promise<void>((resolve) => this.#endings.set(detail, resolve));
      detail.failedBody = ended.then(() => responseBody(detail)).then((body) => body && cut(body, FAILED_BODY_CHARS));
    });
    cdp.on('Network.loadingFinished', ({ requestId, encodedDataLength }) => {
      Object.assign(this.of(requestId) ?? {}, { bytes: encodedDataLength });
      this.#end(requestId);
    });
    cdp.on('Network.loadingFailed', ({ requestId, corsErrorStatus, blockedReason }) => {
      const blockedBy = corsErrorStatus ? `CORS (${corsErrorStatus.corsError})` : blockedReason;
      if (blockedBy !== 'inspector') Object.assign(this.of(requestId) ?? {}, { blockedBy });
      this.#end(requestId);
    });
    this.#watchSockets(cdp);
  }

  #keepEarly(requestId: string, headers: Partial<WireHeaders>): void {
    this.#early.set(requestId, { ...this.#early.get(requestId), ...headers });
    if (this.#early.size > REQUESTS_KEPT) this.#early.delete(this.#early.keys().next().value ?? '');
  }

  #end(requestId: string): void {
    const detail = this.of(requestId);
    if (detail) this.#endings.get(detail)?.();
  }

  #watchSockets(cdp: CdpSession): void {
    cdp.on('Network.webSocketCreated', ({ requestId, url, initiator }) => {
      const facts = { id: this.nextId(), method: 'GET', url: shorten(url, 2000), resourceType: 'websocket' };
      const stack = callStack(initiator?.stack);
      this.#keep({
        facts,
        requestId,
        cdp,
        at: Date.now(),
        stack,
        requestHeaders: {},
        responseHeaders: {},
        messages: [],
      });
    });
    cdp.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) => {
      const detail = this.of(requestId);
      if (!detail) return;
      detail.facts.status = response.status;
      detail.requestHeaders = bounded(response.requestHeaders);
      detail.responseHeaders = bounded(response.headers);
    });
    cdp.on('Network.webSocketFrameError', ({ requestId, errorMessage }) => {
      Object.assign(this.of(requestId)?.facts ?? {}, { failure: shorten(errorMessage, 200) || 'no connection' });
    });
    cdp.on('Network.webSocketClosed', ({ requestId }) => {
      Object.assign(this.of(requestId)?.facts ?? {}, { statusText: '(closed)' });
    });
    const note = (isSent: boolean, { requestId, response }: Protocol.Network.WebSocketFrameSentEvent): void => {
      const detail = this.of(requestId);
      if (!detail?.messages) return;
      const body = cut(decoded(response.payloadData, response.opcode !== 1), MESSAGE_CHARS);
      detail.messageCount = (detail.messageCount ?? 0) + 1;
      if (detail.messages.push({ isSent, body }) > MESSAGES_KEPT) detail.messages.shift();
    };
    cdp.on('Network.webSocketFrameSent', (event) => note(true, event));
    cdp.on('Network.webSocketFrameReceived', (event) => note(false, event));
  }

  /** A dev server's hundreds of modules must not push out the calls to an API. */
  #keep(detail: RequestDetail): void {
    this.#byId.set(detail.facts.id, detail);
    this.#latest.set(detail.requestId, detail);
    if (this.#byId.size <= REQUESTS_KEPT) return;
    const older = [...this.#byId.values()].slice(0, -REQUESTS_KEPT / 6);
    const dropped = older.find(({ facts }) => ASSETS.includes(facts.resourceType)) ?? older[0] ?? detail;
    this.#byId.delete(dropped.facts.id);
    if (this.of(dropped.requestId) === dropped) this.#latest.delete(dropped.requestId);
  }
}

/** The extension gives no headers. */
function bounded(headers: Headers = {}): Headers {
  const entries = Object.entries(headers).filter(([name]) => !name.startsWith(':'));
  return Object.fromEntries(
    entries.slice(0, HEADERS_KEPT).map(([name, value]) => [name.toLowerCase(), shorten(value, HEADER_CHARS)]),
  );
}

function asksGraphql({ url, postData = '' }: Protocol.Network.Request): boolean {
  const operation = /"query"\s*:\s*"(\s|\\n)*(query\b|mutation\b|fragment\b|[{#])|"persistedQuery"/;
  return /graphql|\bgql\b|[?&]query=(query|%7B|\{)/i.test(url) || operation.test(postData.slice(0, 20_000));
}

function decoded(data: string, isBase64: boolean): Body {
  if (!isBase64) return { text: data };
  const bytes = Buffer.from(data, 'base64');
  return isUtf8(bytes) && !bytes.includes(0) ? { text: bytes.toString() } : { bytes: bytes.length };
}

function cut(body: Body, chars: number): Body {
  return 'text' in body && body.text.length > chars ? { text: shorten(body.text, chars), isCut: true } : body;
}

/** Undefined if the browser does not have it: the request has not ended, or its document has gone. */
export async function responseBody({ cdp, requestId, isRedirect }: RequestDetail): Promise<Body | undefined> {
  if (isRedirect) return { text: '' };
  const answer = await cdp.send('Network.getResponseBody', { requestId }).catch(ignoreGone);
  return answer && decoded(answer.body, answer.base64Encoded);
}

export async function requestBody({ cdp, requestId }: RequestDetail): Promise<Body | undefined> {
  const answer = await cdp.send('Network.getRequestPostData', { requestId }).catch(ignoreGone);
  return answer && decoded(answer.postData, answer.base64Encoded);
}

/** GraphQL answers 200 even when it fails. Resolves to whether this answer has errors, and keeps them if so. */
export async function hasGraphqlErrors(detail: RequestDetail): Promise<boolean> {
  const body = await responseBody(detail);
  if (!body || !('text' in body) || !body.text.includes('"errors"')) return false;
  try {
    const errors = [JSON.parse(body.text)].flat().flatMap((each) => (Array.isArray(each?.errors) ? each.errors : []));
    if (errors.length)
      detail.failedBody = Promise.resolve(cut({ text: JSON.stringify({ errors }) }, FAILED_BODY_CHARS));
    return errors.length > 0;
  } catch {
    // What is not JSON is no GraphQL answer.
    return false;
  }
}
