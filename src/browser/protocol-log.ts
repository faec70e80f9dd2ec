/** With `NODE_DEBUG=tabwright:protocol`, each message to and from the browser is written to stderr. */
import { debuglog } from 'node:util';
import type { CdpMessage } from '../protocol/relay.js';

const log = debuglog('tabwright:protocol');

/** Fields whose values are the protocol's own words and ids, which neither a page nor a caller chooses. */
const OWN_WORDS =
  /^(method|type|subtype|button|state|reason|resourceType|errorText|errorReason|blockedReason|(session|target|frame|loader|request|object|browserContext|parent|parentFrame)Id)$/;
/** What a script was given or returned, whose keys and numbers may be the page's too. */
const PAGE_VALUES = /^(value|arguments|args|headers|requestHeaders|responseHeaders|preview)$/;

/** A secret can be in any text, in any encoding, or spread over key presses. So only what cannot hold one is kept. */
function masked(key: string, value: unknown): unknown {
  if (PAGE_VALUES.test(key)) return `<${JSON.stringify(value)?.length ?? 0} characters>`;
  if (/KeyCode$|^(key|code|text|unmodifiedText|modifiers)$/.test(key)) return '••••';
  if (typeof value !== 'string' || OWN_WORDS.test(key)) return value;
  const url = /url$/i.test(key) ? URL.parse(value) : null;
  return url ? `${url.protocol}//${url.host}/…` : `<${value.length} characters>`;
}

export function logMessage(direction: 'SEND' | 'RECV', message: CdpMessage): void {
  if (log.enabled) log('%s %s', direction, JSON.stringify(message, masked));
}
