/**
 * Reaches the storage of some origins without asking their servers. The tab shows an empty page of the first, with a
 * frame for each of the others: a frame's storage is kept apart for each site that embeds it.
 */

import { within } from '../../async/waiting.js';
import { ignoreGone } from '../../browser/cdp.js';
import { EMPTY_PAGE } from '../../browser/conditions/scratch-page.js';
import { describeException } from '../../browser/console.js';
import type { Frame } from '../../browser/frames.js';
import type { Tap } from '../../browser/network/request-gate.js';
import { loadPageScript } from '../../browser/page-scripts.js';
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { STORAGE_GLOBAL, type StorageApi } from '../../protocol/capsule/storage.js';
import { shorten } from '../../protocol/text.js';

const PATH = '/.tabwright-state';
const LOAD_MS = 10_000;
const ANSWER_MS = 30_000;

/** The page could not do it. The message is the cause alone. */
export class StorageFault extends Error {}

export type CallStorage = <Method extends keyof StorageApi>(
  origin: string,
  method: Method,
  ...args: Parameters<StorageApi[Method]>
) => Promise<Awaited<ReturnType<StorageApi[Method]>>>;

export async function onStubPage(
  turn: TabCall,
  origins: string[],
  work: (call: CallStorage) => Promise<void>,
): Promise<void> {
  const { session, tab } = turn;
  const urls = origins.map((origin) => origin + PATH);
  const [[top], [url, ...embedded]] = [origins, urls];
  if (!top || !url) return;
  const script = loadPageScript('storage');
  const before = tab.document;
  const frameOf = (origin: string): Frame | undefined =>
    tab.document === before
      ? undefined
      : tab.frames.all().find((frame) => frame.url === origin + PATH && frame.world && !frame.navigation);

  const call: CallStorage = async (origin, method, ...args) => {
    await turn.until(() => frameOf(origin) !== undefined, LOAD_MS);
    const frame = frameOf(origin);
    if (!frame?.world || frame.origin !== origin) throw new StorageFault('the browser opens no page of it');
    const { cdp, world } = frame;
    await turn.sendTo(cdp, 'Runtime.evaluate', { expression: script, uniqueContextId: world.uniqueId });
    const sent = turn.sendTo(cdp, 'Runtime.callFunctionOn', {
      functionDeclaration: `(...args) => ${STORAGE_GLOBAL}.${method}(...args)`,
      arguments: args.map((value) => ({ value })),
      uniqueContextId: world.uniqueId,
      awaitPromise: true,
      returnByValue: true,
    });
    const answer = await within(ANSWER_MS, sent);
    if (!answer) throw new StorageFault(`no answer in ${ANSWER_MS} ms; another tab may hold a database open`);
    if (!answer.exceptionDetails) return answer.result.value;
    throw new StorageFault(shorten(describeException(answer.exceptionDetails).split('\n')[0] ?? '', 200));
  };

  try {
    await Promise.all([
      session.gate.tap(stubbing(urls)),
      turn.send('Network.setBypassServiceWorker', { bypass: true }),
    ]);
    const { errorText } = await turn.send('Page.navigate', { url });
    if (errorText) throw new TabwrightError('NAVIGATION_FAILED', `${top} cannot be opened: ${errorText}.`);
    if (embedded.length) await call(top, 'embed', embedded);
    await work(call);
  } finally {
    // A tab behind a dialog answers later.
    tab.cdp.send('Network.setBypassServiceWorker', { bypass: false }).catch(ignoreGone);
    await within(tab.dialog ? 0 : LOAD_MS, session.gate.tap(undefined));
  }
}

/** Any other request is from another tab, or from the page that is being left. */
function stubbing(urls: string[]): Tap {
  return (cdp, { requestId, request }) => {
    const sent = urls.includes(request.url)
      ? cdp.send('Fetch.fulfillRequest', { requestId, ...EMPTY_PAGE })
      : cdp.send('Fetch.continueRequest', { requestId });
    sent.catch(ignoreGone);
  };
}
