/** A Playwright page as a source of one tab. */
import { CdpConnection, type CdpSession } from '../../browser/cdp.js';
import type { Source } from '../../browser/source.js';
import type { Transport } from '../../browser/transport.js';
import { messageOf, TabwrightError } from '../../errors.js';
import type { CapsulePage } from './types.js';

interface DriverSession {
  send(method: string, params?: object): Promise<unknown>;
  on(event: string, listener: (params: { sessionId: string; message: string }) => void): unknown;
  detach(): Promise<void>;
}

export interface PageLink {
  source: Source;
  targetId: string;
  cdp: CdpSession;
}

/**
 * Playwright's session passes on no message of a child session. So it only carries a second session to the same tab,
 * wrapped in `sendMessageToTarget`, inside which frames and workers attach as they do on any connection.
 */
export async function linkTo(page: CapsulePage): Promise<PageLink> {
  const { driver, targetId, sessionId } = await attach(page).catch((error) => {
    const reason = `The page cannot be reached over CDP: ${messageOf(error)}`;
    throw new TabwrightError('BAD_INPUT', reason, 'Give an open Playwright page of Chromium.');
  });
  const lose = (): void => transport.onclose?.();
  const transport: Transport = {
    send: (message) =>
      void driver.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify(message) }).catch(lose),
    close: () => undefined,
  };
  driver.on('Target.receivedMessageFromTarget', ({ message }) => transport.onmessage?.(JSON.parse(message)));
  driver.on('Target.detachedFromTarget', lose);
  page.on('close', lose);
  const connection = new CdpConnection(transport, () => new TabwrightError('NO_TAB', 'The page has closed.'));
  const cdp = connection.root;
  const close = async (): Promise<void> => {
    page.off('close', lose);
    connection.close();
    // It fails if the page has closed, which has ended both sessions.
    await driver.detach().catch(() => undefined);
  };
  const source: Source = {
    async open(host) {
      const leaveAlone = async (): Promise<void> => undefined;
      const target = { id: targetId, cdp, url: page.url(), isPopup: false, borrowed: true };
      host.onTab({ ...target, activate: leaveAlone, close: leaveAlone });
      const openTab = (): Promise<string> =>
        Promise.reject(new TabwrightError('NO_TAB', 'The page has closed or crashed.'));
      return { openTab, close };
    },
    close,
  };
  return { source, targetId, cdp };
}

async function attach(page: CapsulePage): Promise<{ driver: DriverSession; targetId: string; sessionId: string }> {
  const driver = (await page.context().newCDPSession(page as never)) as DriverSession;
  const { targetId } = ((await driver.send('Target.getTargetInfo')) as { targetInfo: { targetId: string } }).targetInfo;
  const attached = await driver.send('Target.attachToTarget', { targetId, flatten: false });
  return { driver, targetId, sessionId: (attached as { sessionId: string }).sessionId };
}
