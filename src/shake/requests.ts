/** What a request is for, as far as its address, headers and body tell. */
import { type CapsuleArchive, type Exchange, REDACTED } from '../capsule/file/format.js';
import { requestHash, type SentRequest } from '../capsule/file/request-key.js';
import { shorten } from '../protocol/text.js';

type Asked = Pick<SentRequest, 'method' | 'url' | 'body'>;

const TELEMETRY =
  /\b(analytics?|telemetry|beacons?|track|collect|metrics|rum|vitals|heartbeat|ping|impressions?|pageviews?|envelope|traces)\b/i;
const EVENT_PATH = /\b(events?|logs?|stats?|tracking|errors?)\b/i;
const EVENT_BODY = /"(events?|event_?(name|type))"\s*:/i;
const READING =
  /^(get|fetch|load|find|read|index|count|check|query|queries|filter|suggest\w*|autocomplete|lookup|validate|preview|render|markup|markdown|list|\w*search)$/;
const SETTING = /^(set|update|edit|rename|settings|preferences|config)$/;
const WRITING = /^(add|create|new|save|send|submit|insert|delete|remove|mark|toggle|in|out)$/;
const PAGING_FIELD = /^(q|filters?|per_?page|page_?size|offset|cursor|sort(_?by)?|order_?by)$/i;
/** Where one address serves many operations, such a field names the one that is meant. */
const OPERATION_FIELDS = ['operationName', 'call', 'action', 'method', 'op', 'cmd'].map(
  (name) => new RegExp(`(?:[?&]${name}=|"${name}"\\s*:\\s*")([a-zA-Z][\\w./-]{1,60})(?=[&"]|$)`),
);
/** The time in a query, which is there to get past caches. */
const STAMP = /(?<=\?.*)\b(1\d\d)\d{10}\b/g;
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

const queryAndBody = (request: Asked): string => `${URL.parse(request.url)?.search}&${textOf(request)}`;
const fieldsIn = (text: string): string[] => text.match(/[\w-]{1,60}(?="\s*:|=)/g) ?? [];

function operationOf(request: Asked): string | undefined {
  const text = queryAndBody(request);
  return GRAPHQL.exec(text)?.[2] || OPERATION_FIELDS.map((field) => field.exec(text)?.[1]).find(Boolean);
}

/** The words that say what a request does: its operation's, or else those of the last part of its path. */
function wordsOf(request: Asked): string[] {
  const name = operationOf(request) ?? /[^/]*(?=\/?$)/.exec(pathOf(request))?.[0] ?? '';
  return name.split(/[\W_]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
}

/** Such as `GET /api/books?q=a` or `POST /graphql (AddBook)`. */
export function requestName(request: Asked): string {
  const operation = operationOf(request);
  const target = shorten(pathOf(request) + (URL.parse(request.url)?.search ?? ''), 200);
  return `${request.method} ${target}${operation ? ` (${operation})` : ''}`;
}

/** The address with a wildcard for the time in its query, since a changed run asks at other times. */
export function atAnyTime(url: string): string {
  return url.replace(STAMP, `$1${REDACTED}`);
}

/** Equal for requests that differ only in when they were sent. */
export function keyOf(request: SentRequest): string {
  return requestHash({ ...request, url: atAnyTime(request.url) });
}

/** A request's name without its query and ids. The same code most likely sends all that share it. */
export function endpointOf(name: string): string {
  return name.replace(/\?\S*/, '').replace(ID_SEGMENT, '/:id');
}

export function isWrite(request: Asked): boolean {
  if (['GET', 'HEAD', 'OPTIONS'].includes(request.method)) return false;
  const operation = GRAPHQL.exec(textOf(request))?.[1];
  if (operation) return operation === 'mutation';
  const words = wordsOf(request);
  if (request.method !== 'POST' || words.some((word) => WRITING.test(word) || SETTING.test(word))) return true;
  // In a path, a word such as `playlist` names a thing. As an operation it asks for one.
  const isListing = operationOf(request)?.endsWith('list');
  const isPaged = fieldsIn(textOf(request)).some((name) => PAGING_FIELD.test(name));
  return !(isListing || isPaged || words.some((word) => READING.test(word)));
}

/** Whether it is named or shaped like analytics. A page that shows its answer proves otherwise. */
export function looksLikeTelemetry(request: Asked): boolean {
  const path = pathOf(request);
  return TELEMETRY.test(request.url.replace(/\?.*/s, '')) || EVENT_PATH.test(path) || EVENT_BODY.test(textOf(request));
}

/** Whether it gives something that exists a value, as `POST /issues/7/title` with the field `title` does. */
function setsValue(request: Asked): boolean {
  const property = /\/:id\/([\w-]+)\/?$/.exec(endpointOf(pathOf(request)))?.[1];
  return wordsOf(request).some((word) => SETTING.test(word)) || fieldsIn(textOf(request)).includes(property ?? '');
}

/** Whether a back end can be expected to do no harm on getting it twice. */
export function isSafeToRepeat(request: SentRequest, status: number | undefined): boolean {
  if (request.method !== 'POST' || SIGN_IN_PATH.test(pathOf(request))) return true;
  if (status !== 201 && (!isWrite(request) || setsValue(request))) return true;
  const names = [...Object.keys(request.headers), ...fieldsIn(queryAndBody(request))];
  return names.some((name) => KEY_NAME.test(name)) || OWN_ID.test(textOf(request));
}

export function holdsTyped(request: Asked, typed: string[]): boolean {
  const text = textOf(request);
  const forms = (value: string): string[] => [
    JSON.stringify(value).slice(1, -1),
    new URLSearchParams({ '': value }).toString().slice(1),
  ];
  return typed.some((value) => value.length > 2 && forms(value).some((form) => text.includes(form)));
}

export function isNamedAfter(request: Asked, selector: string): boolean {
  const path = pathOf(request).toLowerCase();
  return (selector.toLowerCase().match(/\p{L}{4,}/gu) ?? []).some((word) => path.includes(word));
}
