import type { Session, SessionViewer } from '../../browser/session.js';
import type { Engine } from '../../engine.js';
import { openInBrowser } from './open-in-browser.js';

/** A viewer of one session, which starts when its agent first asks for help and ends with the session. */
export function viewerOnDemand(runtime: Engine, session: Session): () => Promise<SessionViewer> {
  let origin: string | undefined;
  const start = async (): Promise<string> => {
    const server = await (await import('./start.js')).startViewer({ runtime, session, isOnDemand: true });
    if (session.closed.aborted) void server.close();
    session.closed.addEventListener('abort', () => void server.close());
    return server.url;
  };
  return async () => {
    const isNew = origin === undefined;
    origin ??= await start();
    const url = `${origin}/#/sessions/${session.id}`;
    return { url, isNew, open: () => openInBrowser(url) };
  };
}
