/** The rules by which a session answers, delays or fails requests itself. */
import type { Protocol } from 'devtools-protocol';
import { glob } from '../../policy/url-pattern.js';

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

export interface Route {
  url: string;
  method: string | undefined;
  /** Without one, the request goes on to its server after the delay. */
  answer: Answer | 'abort' | undefined;
  delayMs: number;
  times: number | undefined;
  hits: number;
}

/**
 * A pattern as a glob. One that starts with `/` is a whole path on any origin, one with a scheme or a `*` in front is a
 * whole URL, and any other is a part of a URL. A query may follow either way.
 */
export function routeGlob(pattern: string): string {
  const encoded = pattern.toWellFormed().replace(/[^!-~]+/g, encodeURI);
  if (/^https?:\/\/[^/*]+$/i.test(encoded)) return `${encoded}/`;
  return /^([/*]|https?:\/\/)/i.test(encoded) ? encoded : `*${encoded}*`;
}

function matches({ url: pattern, method }: Route, url: URL, asked: string): boolean {
  if (method && method !== asked) return false;
  const shape = routeGlob(pattern);
  const subject = (shape.startsWith('/') ? '' : url.origin) + url.pathname;
  return glob(shape).test(subject) || glob(shape).test(subject + url.search);
}

export function headerOf({ headers }: Protocol.Network.Request, name: string): string | undefined {
  return Object.entries(headers).find(([each]) => each.toLowerCase() === name)?.[1];
}

/** A mock of another origin's API must be readable, as the real one is. */
function corsHeaders(request: Protocol.Network.Request): Record<string, string> {
  const origin = headerOf(request, 'origin');
  if (!origin || origin === URL.parse(request.url)?.origin) return {};
  return { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' };
}

export function phraseOf(status: number): string {
  // Importing it would cost every server 2 MB.
  return process.getBuiltinModule('node:http').STATUS_CODES[status] ?? 'Unknown';
}

export class Routes {
  /** Oldest first. The newest that matches applies. */
  list: Route[] = [];

  /** The route for a request, which counts as used. */
  take(request: Protocol.Network.Request): Route | undefined {
    const route = this.#find(request.url, request.method);
    if (!route) return undefined;
    route.hits++;
    if (typeof route.answer !== 'object') return route;
    const headers = { 'cache-control': 'no-store', ...corsHeaders(request), ...route.answer.headers };
    return { ...route, answer: { ...route.answer, headers } };
  }

  /** The browser asks before it sends some requests to another origin, and the mocked server may not exist. */
  preflightAnswer(request: Protocol.Network.Request): Answer | undefined {
    const method = request.method === 'OPTIONS' && headerOf(request, 'access-control-request-method');
    if (!method || !this.#find(request.url, method)?.answer) return undefined;
    const headers = {
      ...corsHeaders(request),
      'access-control-allow-methods': method,
      'access-control-allow-headers': headerOf(request, 'access-control-request-headers') ?? '',
      'access-control-max-age': '0',
    };
    return { status: 204, headers, body: Buffer.alloc(0) };
  }

  #find(address: string, method: string): Route | undefined {
    const url = URL.parse(address);
    if (!url?.protocol.startsWith('http')) return undefined;
    return this.list.findLast((route) => route.hits !== route.times && matches(route, url, method));
  }
}
