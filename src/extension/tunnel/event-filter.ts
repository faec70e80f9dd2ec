/** The CDP events that reach a relay, and the fields that each keeps. Headers, cookies and bodies never do. */

import type { Rules } from '../rules.js';
import type { Params } from './command-filter.js';

/** These say that frames and documents came and went, which a relay needs in order to leave a barred page. */
const STRUCTURE = new Set(
  [
    'Page.frameAttached Page.frameDetached Page.frameNavigated Page.navigatedWithinDocument Page.frameStoppedLoading',
    'Page.frameRequestedNavigation Page.frameStartedNavigating Page.javascriptDialogClosed Inspector.targetCrashed',
    'Runtime.executionContextCreated Runtime.executionContextDestroyed Runtime.executionContextsCleared',
    'Target.attachedToTarget Target.detachedFromTarget Fetch.requestPaused Network.loadingFinished Network.loadingFailed',
    'Tabwright.reattached',
  ].flatMap((names) => names.split(' ')),
);
const CONTENT = new Set(
  [
    'Page.javascriptDialogOpening Page.fileChooserOpened Page.windowOpen Input.dragIntercepted',
    'Runtime.consoleAPICalled Runtime.exceptionThrown Network.requestWillBeSent Network.responseReceived',
  ].flatMap((names) => names.split(' ')),
);
const EXCHANGE_FIELDS = ['url', 'method', 'status', 'statusText'];
const DROPPED_FIELDS = /^(title|userTypedURL|initiator|documentURL|responseHeaders|stackTrace|files)$/;

export function narrowEvent(method: string, params: Params, isBarred: boolean, rules: Rules): Params | undefined {
  if (!STRUCTURE.has(method) && (isBarred || !CONTENT.has(method))) return undefined;
  return scrub(params, rules) as Params;
}

/** Copies a message without titles and headers, and with barred addresses cut to their path. */
export function scrub(value: unknown, rules: Rules, key = ''): unknown {
  if (typeof value === 'string') return /url$/i.test(key) ? rules.shown(value) : value;
  if (Array.isArray(value)) return value.map((each) => scrub(each, rules));
  if (!value || typeof value !== 'object') return value;
  const { url, urlFragment } = value as Params;
  const isBarred = typeof url === 'string' && rules.barOf(url + (urlFragment ?? '')) !== undefined;
  const isExchange = /^(request|response|redirectResponse)$/.test(key);
  const isKept = (name: string): boolean =>
    isExchange
      ? EXCHANGE_FIELDS.includes(name)
      : !DROPPED_FIELDS.test(name) && !(isBarred && /^(urlFragment|name)$/.test(name));
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, each]) => (isKept(name) ? [[name, scrub(each, rules, name)]] : [])),
  );
}
