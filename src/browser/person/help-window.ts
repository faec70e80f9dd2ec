/** Shows an agent's request for help in the browser itself, where a person can see that browser. */

import { abortable, pause } from '../../async/waiting.js';
import { HELP_WORDS } from '../../protocol/viewer.js';
import { type CdpSession, ignoreGone } from '../cdp.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';

const CHECK_MS = 200;
const SIZE = { width: 500, height: 340 };
const PAGE = `<!doctype html><html lang="en"><title>${HELP_WORDS.heading}</title>
<body style="font: 15px/1.5 system-ui; margin: 20px; overflow-wrap: anywhere">
<h1 style="font-size: 18px">${HELP_WORDS.heading}</h1><p id="message" style="white-space: pre-wrap"></p>
<p>${HELP_WORDS.advice}</p><button style="font: inherit" onclick="window.close()">${HELP_WORDS.button}</button>`;

export async function hasWindow({ source }: Session, { cdp, target }: Tab): Promise<boolean> {
  if (target.number !== undefined) return true;
  if (source.isRemote) return false;
  const { userAgent } = await cdp.connection.root.send('Browser.getVersion');
  return !userAgent.includes('Headless');
}

/**
 * The message has a window of its own, which outlasts navigations and which no page can cover or answer.
 * Resolves once the person has closed it. An abort closes it too.
 */
export async function showHelpWindow(session: Session, tab: Tab, message: string, signal: AbortSignal): Promise<void> {
  const { root } = tab.cdp.connection;
  const tabId = tab.target.number;
  if (tabId !== undefined) {
    signal.addEventListener('abort', () => void root.send('Tabwright.hideHelp').catch(ignoreGone));
    await abortable(root.send('Tabwright.showHelp', { tabId, message }), signal);
    return;
  }
  showFileChoosers(session, signal);
  await tab.target.activate();
  // A context of its own keeps the window out of every session's tabs.
  const context = await root.send('Target.createBrowserContext', { disposeOnDetach: true });
  try {
    const url = `data:text/html,${encodeURIComponent(pageWith(message))}`;
    const { targetId } = await root.send('Target.createTarget', { url, newWindow: true, ...SIZE, ...context });
    const isOpen = async (): Promise<boolean> =>
      (await root.send('Target.getTargets', {})).targetInfos.some((each) => each.targetId === targetId);
    while (await isOpen()) await pause(CHECK_MS, signal);
  } finally {
    root.send('Target.disposeBrowserContext', context).catch(ignoreGone);
  }
}

function pageWith(message: string): string {
  return `${PAGE}<script>message.textContent = ${JSON.stringify(message).replaceAll('<', '\\u003c')}</script>`;
}

/** A launched browser hides its file choosers, since an agent cannot use them. */
function showFileChoosers(session: Session, until: AbortSignal): void {
  const shown = new Set<CdpSession>();
  const intercept = (cdp: CdpSession, enabled: boolean): void =>
    void cdp.send('Page.setInterceptFileChooserDialog', { enabled }).catch(ignoreGone);
  const showAll = (): void => {
    for (const cdp of session.tabs.flatMap(({ target, processes }) => (target.borrowed ? [] : [...processes]))) {
      if (!shown.has(cdp)) intercept(cdp, false);
      shown.add(cdp);
    }
  };
  const unwatch = session.changes.watch(showAll);
  showAll();
  until.addEventListener('abort', () => {
    unwatch();
    for (const cdp of shown) intercept(cdp, true);
  });
}
