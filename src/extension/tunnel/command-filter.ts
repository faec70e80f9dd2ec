/** The CDP commands that a relay may send, and the parameters that each may carry. Everything else is refused. */
import { Refusal } from '../refusal.js';
import type { Rules } from '../rules.js';

export type Params = Record<string, unknown>;

export interface CommandScope {
  rules: Rules;
  remote: boolean;
  /** The address of the tab's top document. */
  url: string;
  scripts: { agent: string; tracker: string };
  /** The address of a request whose response has been seen. */
  responseUrl(requestId: unknown): string | undefined;
}

interface Permit {
  params: string[];
  /** Allowed on a barred page too, because it only sets a tab up or leaves the page. */
  anywhere?: boolean;
  /** Checks or replaces parameters. Null means that the command succeeds without being sent. */
  narrow?(params: Params, scope: CommandScope): Params | null;
}

const on = (params = '', narrow?: Permit['narrow']): Permit => ({ params: params.split(' '), narrow });
const anywhere = (params = '', narrow?: Permit['narrow']): Permit => ({ ...on(params, narrow), anywhere: true });
const refuse = (what: string): Refusal => new Refusal('BLOCKED', `The extension does not allow ${what}.`);
const SCRIPT = 'awaitPromise returnByValue userGesture objectGroup uniqueContextId';
const [CONTROL_OR_META, SHIFT] = [6, 8];

const PERMITS = new Map<string, Permit>(
  Object.entries({
    'Page.enable': anywhere(),
    'Runtime.enable': anywhere(),
    'Network.enable': anywhere('maxPostDataSize'),
    'Page.getFrameTree': anywhere(),
    'Page.getNavigationHistory': anywhere(),
    'Page.navigateToHistoryEntry': anywhere('entryId'),
    'Page.stopLoading': anywhere(),
    'Page.setInterceptFileChooserDialog': anywhere('enabled'),
    'Runtime.getIsolateId': anywhere(),
    'Runtime.runIfWaitingForDebugger': anywhere(),
    'Runtime.releaseObject': anywhere('objectId'),
    'Runtime.releaseObjectGroup': anywhere('objectGroup'),
    'Emulation.setFocusEmulationEnabled': anywhere('enabled'),
    'Emulation.setDeviceMetricsOverride': anywhere('width height deviceScaleFactor mobile'),
    'Emulation.setTouchEmulationEnabled': anywhere('enabled'),
    'Emulation.setUserAgentOverride': anywhere('userAgent acceptLanguage'),
    'Emulation.setEmulatedMedia': anywhere('features'),
    'Emulation.setLocaleOverride': anywhere('locale'),
    'Emulation.setTimezoneOverride': anywhere('timezoneId'),
    'Network.emulateNetworkConditions': anywhere('offline latency downloadThroughput uploadThroughput'),
    'Fetch.enable': anywhere('patterns'),
    'Fetch.continueRequest': anywhere('requestId'),
    'Fetch.failRequest': anywhere('requestId errorReason'),
    'Input.setInterceptDrags': anywhere('enabled'),
    'Target.setAutoAttach': anywhere('autoAttach waitForDebuggerOnStart flatten filter', (params) => ({
      ...params,
      flatten: true,
      filter: [{ type: 'iframe' }, { type: 'worker' }],
    })),
    // These would run in every later page, barred or not, so only the extension's own copies do. A relay of another
    // version puts its agent into each allowed page by `Runtime.evaluate` instead.
    'Page.addScriptToEvaluateOnNewDocument': anywhere('source worldName', (params, { scripts }) => {
      if (!params.worldName) return { source: scripts.tracker };
      return params.source === scripts.agent ? params : null;
    }),
    'Page.navigate': anywhere('url', (params, { rules }) => {
      const url = params.url === 'about:blank' ? params.url : URL.parse(String(params.url))?.href;
      if (!url || !/^(https?:|about:blank$)/.test(url)) throw refuse('addresses other than http and https');
      const bar = rules.ungranted(url);
      if (bar) throw rules.refuse(bar);
      return { url };
    }),

    'Page.reload': on(),
    'Page.createIsolatedWorld': on('frameId worldName'),
    'Page.handleJavaScriptDialog': on('accept promptText'),
    'Page.getLayoutMetrics': on(),
    'Page.captureScreenshot': on('format quality clip captureBeyondViewport optimizeForSpeed'),
    'Page.printToPDF': on('printBackground landscape'),
    'Runtime.evaluate': on(`expression replMode contextId ${SCRIPT}`),
    'Runtime.callFunctionOn': on(`functionDeclaration arguments objectId ${SCRIPT}`),
    'Runtime.getProperties': on('objectId ownProperties'),
    'Runtime.terminateExecution': on(),
    'DOM.describeNode': on('objectId'),
    'DOM.getFrameOwner': on('frameId'),
    'DOM.resolveNode': on('backendNodeId executionContextId'),
    'DOM.setFileInputFiles': on('files backendNodeId', (params, { remote }) => {
      if (remote) throw refuse("a remote relay to name a file on the person's disk");
      return params;
    }),
    'Input.insertText': on('text'),
    'Input.dispatchMouseEvent': on(
      'type x y modifiers button buttons clickCount force deltaX deltaY',
      (params, { remote }) => {
        if (remote && params.button === 'middle')
          throw refuse('a remote relay the middle button, which pastes on Linux');
        return params;
      },
    ),
    'Input.dispatchKeyEvent': on(
      'type key code text windowsVirtualKeyCode modifiers commands',
      (params, { remote }) => {
        const [held, key] = [Number(params.modifiers), params.windowsVirtualKeyCode];
        const pastes =
          (held & CONTROL_OR_META && key === 86) ||
          (held & SHIFT && key === 45) ||
          /paste|yank/i.test(`${params.commands} ${params.key}`);
        if (remote && pastes) throw refuse("a remote relay to paste the person's clipboard");
        return params;
      },
    ),
    'Input.dispatchDragEvent': on('type x y data', (params) => {
      const { items, dragOperationsMask } = params.data as Params;
      return { ...params, data: { items, dragOperationsMask } };
    }),
    'Network.getCookies': on('urls', (params, scope) => ({ urls: [ownUrl([params.urls].flat(), scope)] })),
    'Network.setCookie': on('name value url', (params, scope) => ({
      ...params,
      url: ownUrl([params.url], scope),
      path: '/',
    })),
    'Network.deleteCookies': on('name url', (params, scope) => ({ ...params, url: ownUrl([params.url], scope) })),
    'Network.getResponseBody': on('requestId', (params, { rules, responseUrl }) => {
      const url = responseUrl(params.requestId);
      if (!url || rules.barOf(url)) throw refuse('reading that response');
      return params;
    }),
  }),
);

function ownUrl(asked: unknown[], { url }: CommandScope): string {
  const origin = URL.parse(url)?.origin;
  if (asked.some((each) => each !== undefined && URL.parse(String(each))?.origin !== origin))
    throw refuse("cookies other than the tab's own");
  return url;
}

export function isAllowedAnywhere(method: string): boolean {
  const permit = PERMITS.get(method);
  if (!permit) throw refuse(`the method ${method}`);
  return permit.anywhere === true;
}

export function narrowCommand(method: string, given: Params, scope: CommandScope): Params | null {
  const permit = PERMITS.get(method);
  const stray = Object.keys(given).find((name) => !permit?.params.includes(name));
  if (!permit || stray) throw refuse(`${method} with ${stray}`);
  return permit.narrow ? permit.narrow(given, scope) : given;
}
