/** An empty page of any origin, in a tab that the agent never sees. No server is asked for it. */

import { abortable } from '../../async/waiting.js';
import { TabwrightError } from '../../errors.js';
import { shorten } from '../../protocol/text.js';
import { type CdpSession, ignoreGone } from '../cdp.js';
import { describeException } from '../console.js';
import type { Session } from '../session.js';

/** The icon spares a request for one. */
export const EMPTY_PAGE = {
  responseCode: 200,
  responseHeaders: [{ name: 'content-type', value: 'text/html' }],
  body: Buffer.from('<!doctype html><link rel="icon" href="data:,">').toString('base64'),
};

export class ScratchPage {
  constructor(private readonly cdp: CdpSession) {}

  async open(origin: string): Promise<void> {
    const { errorText } = await this.cdp.send('Page.navigate', { url: `${origin}/.tabwright-state` });
    if (errorText) throw new TabwrightError('NAVIGATION_FAILED', `${origin} cannot be opened: ${errorText}.`);
  }

  async evaluate<Value>(expression: string): Promise<Value> {
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.cdp.send('Runtime.evaluate', options);
    if (!exceptionDetails) return result.value;
    const [cause = ''] = describeException(exceptionDetails).split('\n');
    throw new TabwrightError('VALUE_REJECTED', `The browser refused: ${shorten(cause, 200)}`);
  }
}

export async function onScratchPage<Value>(
  session: Session,
  signal: AbortSignal,
  work: (page: ScratchPage) => Promise<Value>,
): Promise<Value> {
  const target = await (await session.connect()).openUnlistedTab?.();
  if (!target) throw new TabwrightError('BLOCKED', 'This browser gives no tab to work in unseen.');
  const { cdp } = target;
  cdp.on('Fetch.requestPaused', ({ requestId }) => {
    cdp.send('Fetch.fulfillRequest', { requestId, ...EMPTY_PAGE }).catch(ignoreGone);
  });
  try {
    const ready = Promise.all([
      cdp.send('Fetch.enable', {}),
      cdp.send('Network.enable', {}),
      cdp.send('Network.setBypassServiceWorker', { bypass: true }),
      cdp.send('Runtime.runIfWaitingForDebugger'),
    ]);
    await abortable(ready, signal);
    return await abortable(work(new ScratchPage(cdp)), signal);
  } finally {
    await target.close();
  }
}
