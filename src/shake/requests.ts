/** What a request is for, as far as its address, headers and body tell. */
import type { CapsuleArchive, Exchange } from '../capsule/file/format.js';
import type { SentRequest } from '../capsule/file/request-key.js';
import { shorten } from '../protocol/text.js';

type Asked = Pick<SentRequest, 'method' | 'url' | 'body'>;

const TELEMETRY =
  /\b(analytics?|telemetry|beacons?|track|collect|metrics|rum|vitals|heartbeat|ping|impressions?|pageviews?|envelope|traces)\b/i;
const EVENT_PATH = /\b(events?|logs?|stats?|tracking|errors?)\b/i;
const EVENT_BODY = /"(events?|event_?(name|type))"\s*:/i;
const READING_PATH =
  /\/_?(search|query|filter|suggest\w*|autocomplete|lookup|validate|preview|list|get)(?![a-z])[^/]*\/?$/;
const SIGN_IN_PATH = /\b(log-?(in|out)|sign-?(in|out)|sessions?|token|auth\w*)\/?$/i;
const KEY_NAME = /idempoten|dedup|nonce|(request|mutation|operation|submission|transaction|client)[-_]?(id|key|token)/i;
const OWN_ID = /"(id|uuid|key|token)"\s*:\s*"[\da-f]{8}-[\da-f-]{27}"/i;
const ID_SEGMENT = /\/(\d+|[\da-f-]{16,})(?=[/ ]|$)/gi;
const GRAPHQL = /"query"\s*:\s*"(?:\s|\\n)*(query\b|mutation\b|\{)\s*(\w*)/;

const textOf = ({ body }: Asked): string => body?.toString('utf8', 0, 100_000) ?? '';
export const pathOf = ({ url }: Pick<Asked, 'url'>): string => URL.parse(url)?.pathname ?? url;

export function sentOf({ files }: CapsuleArchive, exchange: Exchange): SentRequest {
  return { ...exchange, body: files.get(exchange.postData ?? '') };
}

/** Such as `GET /api/books?q=a` or `POST /graphql (AddBook)`. */
export function requestName(request: Asked): string {
  const operation = GRAPHQL.exec(textOf(request))?.[2];
  const target = shorten(pathOf(request) + (URL.parse(request.url)?.search ?? ''), 200);
  return `${request.method} ${target}${operation ? ` (${operation})` : ''}`;
}

/** A request's name without its query and ids. The same code most likely sends all that share it. */
export function endpointOf(name: string): string {
  return name.replace(/\?\S*/, '').replace(ID_SEGMENT, '/:id');
}

export function isWrite(request: Asked): boolean {
  if (['GET', 'HEAD', 'OPTIONS'].includes(request.method)) return false;
  const operation = GRAPHQL.exec(textOf(request))?.[1];
  if (operation) return operation === 'mutation';
  return request.method !== 'POST' || !READING_PATH.test(pathOf(request));
}

/** Whether it is named or shaped like analytics. A page that shows its answer proves otherwise. */
export function looksLikeTelemetry(request: Asked): boolean {
  const path = pathOf(request);
  return TELEMETRY.test(request.url.replace(/\?.*/s, '')) || EVENT_PATH.test(path) || EVENT_BODY.test(textOf(request));
}

/** Whether a back end can be expected to do no harm on getting it twice. */
export function isSafeToRepeat(request: SentRequest): boolean {
  if (request.method !== 'POST' || !isWrite(request) || SIGN_IN_PATH.test(pathOf(request))) return true;
  const text = textOf(request);
  const fields = `${request.url}&${text}`.match(/[\w-]{1,60}(?="\s*:|=)/g) ?? [];
  return [...Object.keys(request.headers), ...fields].some((name) => KEY_NAME.test(name)) || OWN_ID.test(text);
}

/** Whether a write whose answer the page ignores still carries out what the user asked for. */
export function carriesIntent(request: Asked, typed: string[], target: string): boolean {
  if (!isWrite(request) || looksLikeTelemetry(request)) return false;
  if (request.method !== 'POST') return true;
  const text = textOf(request);
  const forms = (value: string): string[] => [
    JSON.stringify(value).slice(1, -1),
    new URLSearchParams({ '': value }).toString().slice(1),
  ];
  if (typed.some((value) => value.length > 2 && forms(value).some((form) => text.includes(form)))) return true;
  const path = pathOf(request).toLowerCase();
  return (target.toLowerCase().match(/\p{L}{4,}/gu) ?? []).some((word) => path.includes(word));
}
