import * as z from 'zod';
import type { ActionContext } from '../../actions/action.js';
import { reload } from '../../actions/navigating/navigation.js';
import { checkReadable, cut } from '../../actions/translation.js';
import { responseBody } from '../../browser/network/request-details.js';
import { hasCode, TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import { ask, perform } from './calls.js';
import type { Parsed } from './inputs.js';
import { resultOf } from './reading.js';
import type { FetchResult, NetworkResult, NetworkRow } from './types.js';

const REQUESTS_LISTED = 200;
const Fetched = z.object({
  status: z.number(),
  url: z.string(),
  ct: z.string(),
  base64: z.string(),
  whole: z.boolean(),
});
/** Room for UTF-8, and for a secret that straddles the cut to be recognised. */
const bytesFor = (chars: number): number => chars * 4 + 4096;

/** Runs in the page, so it may use nothing from around it. It stops reading past `most` bytes. */
async function fetchInPage(url: string, init: object, most: number): Promise<z.output<typeof Fetched>> {
  const response = await globalThis.fetch(url, init);
  const reader = response.body?.getReader();
  let bytes = '';
  while (reader && bytes.length <= most) {
    const { value } = await reader.read();
    if (!value) break;
    for (let at = 0; at < value.length; at += 8192) bytes += String.fromCharCode(...value.subarray(at, at + 8192));
  }
  await reader?.cancel();
  const ct = response.headers.get('content-type') ?? '';
  return { status: response.status, url: response.url, ct, base64: btoa(bytes), whole: bytes.length <= most };
}

function decoded(bytes: Buffer, contentType: string): string {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]).decode(bytes);
  } catch {
    // Browsers, too, ignore a charset that they do not know.
    return bytes.toString();
  }
}

export async function fetch(context: ActionContext, input: Parsed<'fetch'>): Promise<FetchResult> {
  const { session } = context;
  const { url, init = {}, maxBody, binary } = input;
  const address = session.policy.openable(URL.parse(url, (await session.currentTab()).url)?.href ?? url);
  const call = JSON.stringify([address, init, binary ? maxBody : bytesFor(maxBody)]);
  const answer = await resultOf(context, `(${fetchInPage})(...${call})`).catch((error) => {
    if (!hasCode(error, 'SCRIPT_ERROR')) throw error;
    const hint = 'Check the address, and that its server allows this origin.';
    throw new TabwrightError('NAVIGATION_FAILED', `The request gave no response. ${error.reason}`, hint);
  });
  const { base64, whole, ...facts } = Fetched.parse(answer);
  const content = Buffer.from(base64, 'base64');
  const bytes = content.length;
  if (binary && !whole)
    throw new TabwrightError('LIMIT', `The request was made, but its body passes ${maxBody} bytes.`, 'Raise maxBody.');
  if (binary) return { ...facts, bytes, base64, truncated: false, text: `${facts.status}\n\n(${bytes} bytes)` };
  const { text: body, truncated } = cut(context, decoded(content, facts.ct), maxBody);
  return { ...facts, bytes, body, truncated: truncated || !whole, text: `${facts.status}\n\n${body}` };
}

function rowOf({ status, method, bytes, url }: NetworkRow): string {
  return `${status} ${method} ${(bytes / 1024).toFixed(1)}KB ${url}`;
}

export async function network(context: ActionContext, input: Parsed<'network'>): Promise<NetworkResult> {
  const { match, body: wanted = '', index, maxBody, resubmit } = input;
  if (input.reload) await perform(context, reload, { resubmit });
  const { details, documentAt } = (await ask(context, checkReadable)).network;
  const latest = details.fetches(documentAt).slice(-REQUESTS_LISTED);
  const found = latest.filter(({ facts: { url } }) => url.includes(match) && url.includes(wanted));
  const requests = found.map(({ facts: { status = 0, method, url }, bytes = 0 }) => ({ status, method, bytes, url }));
  const none = 'No requests recorded. Pass reload: true to see those of a fresh load.';
  if (!wanted) return { text: requests.map(rowOf).join('\n') || none, requests, truncated: false };
  const exchange = found.at(-1 - index);
  if (!exchange)
    throw new TabwrightError(
      'NOT_FOUND',
      `${found.length} requests match ${quote(wanted)}, so none has index ${index}.`,
    );
  const { status, url } = exchange.facts;
  const held = await ask(context, (turn) => turn.guard(responseBody(exchange)));
  if (!held || 'bytes' in held)
    throw new TabwrightError('NOT_FOUND', `The browser holds no text for ${quote(url)}.`, 'Use fetch.');
  const { text: body, truncated } = cut(context, held.text, maxBody);
  return { text: `${status} ${url}\n\n${body}`, requests, body, truncated };
}
