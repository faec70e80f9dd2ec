/** What makes two requests the same. */
import type { Protocol } from 'devtools-protocol';
import { sha256 } from './format.js';

export interface SentRequest {
  method: string;
  url: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: Buffer | undefined;
  resourceType: string;
}

const BOUNDARY = /; ?boundary=(.+)$/;

export function lowerCased(headers: [name: string, value: string][]): Record<string, string> {
  const joined = new Map<string, string>();
  for (const [name, value] of headers) {
    const earlier = joined.get(name.toLowerCase());
    joined.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return Object.fromEntries(joined);
}

export function requestIn({ request, resourceType }: Protocol.Fetch.RequestPausedEvent): SentRequest {
  const headers = lowerCased(Object.entries(request.headers));
  const parts = request.postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'));
  let body = parts && Buffer.concat(parts);
  // The browser draws a form's boundary at random, out of the page's reach.
  const boundary = BOUNDARY.exec(headers['content-type'] ?? '')?.[1];
  if (boundary) {
    headers['content-type'] = String(headers['content-type']).replace(boundary, 'boundary');
    body &&= Buffer.from(body.toString('latin1').replaceAll(boundary, 'boundary'), 'latin1');
  }
  const isPreflight = request.method === 'OPTIONS' && 'access-control-request-method' in headers;
  return {
    method: request.method,
    url: request.url,
    headers,
    body,
    resourceType: isPreflight ? 'Preflight' : resourceType,
  };
}

/** Whether a script waits for the answer, which is then given at a logged moment. */
export function isScripted({ resourceType }: Pick<SentRequest, 'resourceType'>): boolean {
  return resourceType === 'XHR' || resourceType === 'Fetch';
}

/** Everything but the URL and the body. Only a script chooses `accept`; the browser's own changes with its version. */
export function headOf({ method, headers, resourceType }: Omit<SentRequest, 'body'>): string {
  const names = [...(isScripted({ resourceType }) ? ['accept'] : []), 'content-type', 'range'];
  return [method, ...names.filter((name) => name in headers).map((name) => `${name}:${headers[name]}`)].join('\n');
}

export function sortedUrl(url: string): string {
  const [path = '', query] = url.split(/\?(.*)/s);
  return query ? `${path}?${query.split('&').sort().join('&')}` : path;
}

export function requestHashOf(asked: Omit<SentRequest, 'body'>, bodyHash = ''): string {
  return sha256([headOf(asked), sortedUrl(asked.url), bodyHash].join('\n'));
}

export function requestHash(asked: SentRequest): string {
  return requestHashOf(asked, asked.body && sha256(asked.body));
}

export function withoutQuery(url: string): string {
  return url.replace(/\?.*/s, '');
}
