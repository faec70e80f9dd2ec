/** The command line of a launched browser. */
import type { LaunchOptions, Reachable } from './launch.js';

/** The browser's own web UI starts a process that only slows the first page. */
export const WEB_UI_FEATURES = [
  'InitialWebUI',
  'PreloadTopChromeWebUI',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxFullPopup',
  'WebUIOmniboxPopup',
  'WebUIReloadButton',
];

/** Not `RenderDocument`: navigation is quicker without it, but a new page then starts with the old one's pointer over it. */
export const UNWANTED_FEATURES = [
  // These three call Google at the start.
  'AimEnabled',
  'NetworkTimeServiceQuerying',
  'PreconnectToSearch',
  'AutofillServerCommunication',
  // It aborts a preflighted redirect while requests are intercepted.
  'AvoidCorsURLLoaderRestartOnRedirect',
  'BackForwardCache',
  // It holds every task after an input until the next frame. Settling waits for that frame where it can matter.
  'DeferRendererTasksAfterInput',
  'DialMediaRouteProvider',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'LensOverlay',
  'MediaRouter',
  'msForceBrowserSignIn',
  'OptimizationHints',
  'PaintHolding',
  'Prerender2',
  // A renderer kept in reserve slows the first page, and a later site's starts while its request is under way.
  'SpareRendererForSitePerProcess',
  'Translate',
  ...WEB_UI_FEATURES,
];

/** Port 1 is on Chromium's list of unsafe ports. */
const NOWHERE = 'https://127.0.0.1:1/';

const FLAGS = [
  '--remote-debugging-pipe',
  '--no-startup-window',
  '--no-first-run',
  '--no-default-browser-check',
  '--allow-pre-commit-input',
  '--disable-background-networking',
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-breakpad',
  '--disable-client-side-phishing-detection',
  '--disable-component-extensions-with-background-pages',
  '--disable-component-update',
  '--disable-default-apps',
  '--disable-extensions',
  '--disable-field-trial-config',
  '--disable-hang-monitor',
  '--disable-partial-raster',
  '--disable-popup-blocking',
  '--disable-prompt-on-repost',
  '--disable-quic',
  '--disable-renderer-backgrounding',
  '--disable-search-engine-choice-screen',
  '--disable-smooth-scrolling',
  '--disable-sync',
  // Screenshots then wait for one frame instead of three.
  '--enable-features=CDPScreenshotNewSurface',
  '--force-color-profile=srgb',
  '--metrics-recording-only',
  // A container's /dev/shm is often 64 MB, and a page that outgrows it crashes.
  '--disable-dev-shm-usage',
  // On Windows, an elevated Chrome and any Edge may start again as a new process, which has lost the debugging pipe.
  '--do-not-de-elevate',
  '--edge-skip-compat-layer-relaunch',
  '--disable-edgeupdater',
  '--disable-updater-scheduler',
  '--no-service-autorun',
  // No switch stops these services, so they are given an address that the browser refuses to connect to.
  `--component-updater=url-source=${NOWHERE}`,
  `--gaia-config-contents=${JSON.stringify({ urls: { list_accounts_url: { url: NOWHERE } } })}`,
  `--gcm-checkin-url=${NOWHERE}`,
];

/** Without a display, Chromium would tell pages that there is no mouse, and they would drop their hover styles. */
const HEADLESS_FLAGS = [
  '--headless',
  // A canvas is otherwise encoded only in idle time, which on a busy machine comes later than any reply waits.
  '--enable-blink-features=NoIdleEncodingForWebTests',
  // The browser's own tabs and toolbar are still drawn, for nobody. Pages' animations are not affected.
  '--animation-duration-scale=0',
  '--hide-scrollbars',
  '--mute-audio',
  '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
];

/** Preconnects, DNS prefetches and sockets pass no request gate, but each must resolve its host, even an IP address. */
function confinedTo(servers: Reachable[]): string[] {
  const spared = servers.map(({ host, port }) =>
    port ? `MAP ${host}:${port} ${host}:${port}` : `EXCLUDE ${host.replace(/^\[|\]$/g, '')}`,
  );
  return [
    `--host-resolver-rules=${[...spared, 'MAP * ~NOTFOUND'].join(',')}`,
    // WebRTC's UDP needs no resolver. Chrome and its headless shell each know one of these names.
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  ];
}

export function flagsFor({ headless, reachable }: LaunchOptions): string[] {
  // A replayed page has no address, so it would count as public and be refused the live servers on loopback.
  const disabled = [...UNWANTED_FEATURES, ...(reachable ? ['LocalNetworkAccessChecks'] : [])];
  return [
    ...FLAGS,
    `--disable-features=${disabled.join(',')}`,
    ...(headless ? HEADLESS_FLAGS : []),
    // Elsewhere it keeps one page's `pushState` loop from hanging every session. A replay runs faster than life.
    ...(reachable ? ['--disable-ipc-flooding-protection', ...confinedTo(reachable)] : []),
  ];
}
