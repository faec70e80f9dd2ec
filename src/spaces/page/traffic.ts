import * as z from 'zod';
import { reload } from '../../actions/navigating/navigation.js';
import { resubmit } from '../../actions/navigating/resubmit.js';
import { CdpError } from '../../browser/cdp.js';
import type { Exchange } from '../../browser/network/network.js';
import { retryOnNavigation } from '../../browser/reading/snapshots.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode, TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import { ask, cut, operation, perform } from './operation.js';
import { resultOf } from './reading.js';

const maxBody = z.int().min(1).max(10_000_000);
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

export const fetch = operation('fetch', {
  description: 'Make a request from the page, with its cookies.',
  input: z.strictObject({
    url: z.string().min(1).max(100_000),
    init: z.record(z.string(), z.unknown()).optional(),
    maxBody: maxBody.default(200_000),
    binary: z.boolean().optional(),
  }),
  effect: 'act',
  async run(context, { url, init = {}, maxBody, binary }) {
    const { session } = context;
    const address = session.policy.openable(URL.parse(url, (await session.currentTab()).url)?.href ?? url);
    const call = JSON.stringify([address, init, binary ? maxBody : bytesFor(maxBody)]);
    const answer = await resultOf(context, `(${fetchInPage})(...${call})`).catch((error) => {
      if (!hasCode(error, 'SCRIPT_ERROR')) throw error;
      throw new TabwrightError(
        'NAVIGATION_FAILED',
        `The request gave no response. ${error.reason}`,
        'Check the address, and that its server allows this origin.',
      );
    });
    const { base64, whole, ...facts } = Fetched.parse(answer);
    const bytes = Buffer.from(base64, 'base64');
    if (binary && !whole)
      throw new TabwrightError(
        'LIMIT',
        `The request was made, but its body passes ${maxBody} bytes.`,
        'Raise maxBody.',
      );
    if (binary)
      return {
        ...facts,
        bytes: bytes.length,
        base64,
        truncated: false,
        text: `${facts.status}\n\n(${bytes.length} bytes)`,
      };
    const { text: body, truncated } = cut(context, decoded(bytes, facts.ct), maxBody);
    return { ...facts, bytes: bytes.length, body, truncated: truncated || !whole, text: `${facts.status}\n\n${body}` };
  },
});

async function bodyOf(turn: TabCall, { cdp, requestId, url }: Exchange): Promise<string> {
  try {
    const { body, base64Encoded } = await turn.sendTo(cdp, 'Network.getResponseBody', { requestId });
    return base64Encoded ? Buffer.from(body, 'base64').toString() : body;
  } catch (error) {
    if (!(error instanceof CdpError)) throw error;
    throw new TabwrightError(
      'NOT_FOUND',
      `The browser holds no body for ${quote(url)}.`,
      'Use fetch to ask for it again.',
    );
  }
}

export const network = operation('network', {
  description: "The page's XHR and fetch requests, or the body of one.",
  input: z.strictObject({
    match: z.string().default(''),
    body: z.string().min(1).optional(),
    index: z.int().min(0).default(0),
    reload: z.boolean().optional(),
    resubmit,
    maxBody: maxBody.default(120_000),
  }),
  effect: 'act',
  async run(context, { match, body: wanted, index, maxBody, ...input }) {
    if (input.reload) await perform(context, reload, { resubmit: input.resubmit });
    return ask(context, async (turn) => {
      const { frames, network } = turn.tab;
      // The log is kept here, so it takes a call to the page to learn that the page is closed to the agent.
      await retryOnNavigation(turn, () => turn.call(frames.main, 'pixelRatio'));
      const exchanges = [...network.exchanges.values()].filter(
        ({ url }) => url.includes(match) && url.includes(wanted ?? ''),
      );
      const requests = exchanges.map(({ status = 0, method, bytes, url }) => ({ status, method, bytes, url }));
      if (!wanted) {
        const rows = requests.map(
          ({ status, method, bytes, url }) => `${status} ${method} ${(bytes / 1024).toFixed(1)}KB ${url}`,
        );
        const text = rows.join('\n') || 'No requests recorded. Pass reload: true to see those of a fresh load.';
        return { text, requests, truncated: false };
      }
      const exchange = exchanges.at(-1 - index);
      if (!exchange)
        throw new TabwrightError(
          'NOT_FOUND',
          `${exchanges.length} requests match ${quote(wanted)}, so none has index ${index}.`,
        );
      const { text: body, truncated } = cut(context, await bodyOf(turn, exchange), maxBody);
      return { text: `${exchange.status} ${exchange.url}\n\n${body}`, requests, body, truncated };
    });
  },
});
