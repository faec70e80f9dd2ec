import { TabwrightError } from '../../errors.js';
import type { SpaceRequest } from '../../protocol/spaces.js';
import { CdpConnection, CdpError, type CdpSession, ignoreGone } from '../cdp.js';
import type { Context, ContextHost, Source } from '../source.js';
import type { Transport } from '../transport.js';

export const UNCERTAIN =
  'What was under way may or may not have happened: its outcome is uncertain, and it is not sent again.';

function disconnected(): TabwrightError {
  return new TabwrightError('DISCONNECTED', 'Extension disconnected.', UNCERTAIN);
}

/** The files stay in the person's folder. A path that an extension names is only reported, and never opened. */
function followDownloads(cdp: CdpSession, targetId: string, host: ContextHost): void {
  const running = new Map<number, ReturnType<ContextHost['onDownload']>>();
  cdp.on('Tabwright.downloadBegan', ({ id, name }) => running.set(id, host.onDownload(targetId, name)));
  cdp.on('Tabwright.downloadEnded', ({ id, isSaved, name, path }) => {
    running.get(id)?.(isSaved ? { keep: 'leave', name, path } : undefined);
    running.delete(id);
  });
  cdp.onClose(() => {
    // The browser goes on with these. If the whole link is lost, the host has stopped counting them.
    if (!cdp.connection.root.closed) for (const done of running.values()) done?.({ keep: 'leave' });
  });
}

/** Hands the host each tab that the extension hands over on a channel. */
function followChannel(transport: Transport, host: ContextHost): CdpConnection {
  const connection = new CdpConnection(transport, disconnected);
  const { root } = connection;
  root.onClose(() => host.onLost({ tabsSurvive: true }));
  root.on('Tabwright.tabHandedOver', ({ sessionId, targetId, tabId, url, isPopup, isPersons }) => {
    followDownloads(root.child(sessionId), targetId, host);
    host.onTab({
      id: targetId,
      number: tabId,
      cdp: root.child(sessionId),
      url,
      isPopup,
      isPersons,
      borrowed: true,
      // The person's focus is theirs; the agent's tabs work from behind.
      activate: () => Promise.resolve(),
      close: async () => void (await root.send('Tabwright.closeTab', { tabId })),
    });
  });
  return connection;
}

/**
 * A person's own Chrome, through the extension.
 * @param openChannel opens a new channel to the browser, or fails with `NO_EXTENSION`
 */
export function extensionSource(openChannel: () => Promise<Transport>): Source {
  return {
    isPersonal: true,
    async open(host: ContextHost): Promise<Context> {
      const connection = followChannel(await openChannel(), host);
      const { root } = connection;
      await root.send('Tabwright.adoptTabs').catch((error) => {
        const cause = root.closed ? disconnected() : error;
        connection.close();
        throw cause;
      });
      return {
        openTab: async () => {
          const opened = await root
            .send('Tabwright.openTab')
            .catch((error) => Promise.reject(root.closed ? disconnected() : error));
          return opened.targetId;
        },
        label: async (label) => void (await root.send('Tabwright.labelTabs', { label }).catch(ignoreGone)),
        close: async () => connection.close(),
      };
    },
    close: () => Promise.resolve(),
  };
}

export interface SpacesContext extends Context {
  ask(request: SpaceRequest): Promise<unknown>;
}

/** The same Chrome, where the agent has only the pages of its task spaces. */
export function spacesSource(openChannel: () => Promise<Transport>): Source {
  return {
    async open(host: ContextHost): Promise<SpacesContext> {
      const { root } = followChannel(await openChannel(), host);
      return {
        ask: (request) =>
          root
            .send('Tabwright.spaces', request)
            .catch((error) => Promise.reject(error instanceof CdpError && root.closed ? disconnected() : error)),
        openTab: () => Promise.reject(new TabwrightError('NO_TAB', 'The page cannot be used.', 'Open a new page.')),
        close: async () => root.connection.close(),
      };
    },
    close: () => Promise.resolve(),
  };
}
