/** The entry of the extension's service worker. Chrome wakes it only for listeners that are added at once. */
import { POPUP_PORT } from '../protocol/extension.js';
import type { Params } from './tunnel/command-filter.js';
import { Worker } from './worker.js';

const started = Worker.start();
const then = (act: (worker: Worker) => unknown): void => void started.then(act).catch(console.warn);

// If Chrome ends the worker all the same, the alarm starts it again, and with it the link.
void chrome.alarms.create('wake', { periodInMinutes: 0.5 });
chrome.alarms.onAlarm.addListener(() => then((worker) => worker.changed()));
chrome.runtime.onStartup.addListener(() => then((worker) => worker.changed()));

chrome.debugger.onEvent.addListener((source, method, params) =>
  then(({ channels }) => channels.event(source, method, (params ?? {}) as Params)),
);
chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) =>
  then((worker) => {
    // "Cancel" on Chrome's own bar about debugging means Stop.
    return reason === 'canceled_by_user' ? worker.stop(true) : worker.channels.detached(tabId);
  }),
);
chrome.downloads.onCreated.addListener((item) => then(({ downloads }) => downloads.created(item)));
chrome.downloads.onChanged.addListener(({ id, state }) => state && then(({ downloads }) => downloads.changed(id)));

chrome.tabs.onRemoved.addListener((tabId) =>
  then(({ channels }) => channels.holderOf(tabId) && channels.release(tabId)),
);
chrome.tabs.onRemoved.addListener((tabId) => then((worker) => worker.forgetTab(tabId)));
chrome.tabs.onUpdated.addListener((_, { title, url }) => (title || url) && then((worker) => worker.changed()));
chrome.tabs.onActivated.addListener(({ tabId, windowId }) => then(({ popups }) => popups.cameToFront(tabId, windowId)));
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) =>
  then(({ channels, popups, spaces }) =>
    spaces.book.byTab(sourceTabId)
      ? spaces.watch.popup(sourceTabId, tabId, () => channels.withholdPopup(sourceTabId))
      : popups.opened(sourceTabId, tabId, url),
  ),
);

chrome.tabs.onRemoved.addListener((tabId) => then(({ spaces }) => spaces.watch.closed(tabId)));
chrome.tabs.onAttached.addListener((tabId, { newWindowId }) =>
  then(({ spaces }) => spaces.watch.moved(tabId, newWindowId)),
);
chrome.windows.onFocusChanged.addListener((windowId) => then(({ spaces }) => spaces.watch.focused(windowId)));

// Signing in or out of the platform connects or disconnects.
chrome.cookies.onChanged.addListener(({ cookie, cause }) =>
  then(({ settings: { cloud }, link }) => {
    const isToken =
      !cloud.token &&
      cookie.name === cloud.tokenCookieName &&
      URL.parse(cloud.tokenCookieUrl)?.hostname.endsWith(cookie.domain.replace(/^\./, ''));
    return isToken && cause !== 'overwrite' && link.tokenMayHaveChanged();
  }),
);

chrome.runtime.onConnect.addListener((port) => {
  if (port.name !== POPUP_PORT || port.sender?.origin !== location.origin) return;
  then((worker) => worker.serve(port));
  port.onMessage.addListener((request) => then((worker) => worker.answer(port, request)));
});
