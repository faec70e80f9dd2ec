import { spawn } from 'node:child_process';
import { mkdir, mkdtemp, readdir, readlink, rm, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Config } from '../../config.js';
import { TabwrightError } from '../../errors.js';
import type { Policy } from '../../policy/policy.js';
import { CdpConnection, ignoreGone } from '../cdp.js';
import type { Source } from '../source.js';
import { ChromiumSource, type Connected } from './chromium.js';
import { findBrowser } from './executable.js';
import { launchRemedy } from './remedies.js';
import { pipeTransport } from './transports.js';

/** A server. `host` may hold `*`; without `port`, any will do. */
export interface Reachable {
  host: string;
  port?: number;
}

export interface LaunchOptions {
  headless: boolean;
  /** A folder in which the browser keeps its sign-ins. Without one, nothing outlives a session. */
  profileDir?: string | undefined;
  /** If given, the browser can connect to these and to nothing else. */
  reachable?: Reachable[] | undefined;
}

const PROFILE_PREFIX = 'tabwright-profile-';
const START_MS = 60_000;
const EXIT_MS = 5000;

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
  'AutofillServerCommunication',
  'BackForwardCache',
  // It holds every task after an input until the next frame. Settling waits for that frame where it can matter.
  'DeferRendererTasksAfterInput',
  'DialMediaRouteProvider',
  'HttpsUpgrades',
  'LensOverlay',
  'MediaRouter',
  'OptimizationHints',
  'PaintHolding',
  'Prerender2',
  // A renderer kept in reserve slows the first page, and a later site's starts while its request is under way.
  'SpareRendererForSitePerProcess',
  'Translate',
  ...WEB_UI_FEATURES,
];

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
  '--password-store=basic',
  '--use-mock-keychain',
];

/** Without a display, Chromium would tell pages that there is no mouse, and they would drop their hover styles. */
const HEADLESS_FLAGS = [
  '--headless',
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

export function launchedSource(config: Config, policy: Policy, options: LaunchOptions): Source {
  return new ChromiumSource({
    isolated: !options.profileDir,
    borrowed: false,
    get downloadDir() {
      return join(config.dataDir, 'downloads');
    },
    connect: async (onProgress) =>
      launch(
        (await findBrowser(config)) ?? (await (await import('./download.js')).downloadBrowser(onProgress)),
        config,
        policy,
        options,
      ),
  });
}

async function launch(executable: string, config: Config, policy: Policy, options: LaunchOptions): Promise<Connected> {
  const { profileDir } = options;
  if (profileDir) await mkdir(profileDir, { recursive: true });
  const userDataDir = profileDir ?? (await mkdtemp(join(tmpdir(), `${PROFILE_PREFIX}${process.pid}-`)));
  const gate = policy.restrictsUrls ? await (await import('./socket-gate.js')).openSocketGate(policy) : undefined;
  // A replayed page has no address, so it would count as public and be refused the live servers on loopback.
  const disabled = [...UNWANTED_FEATURES, ...(options.reachable ? ['LocalNetworkAccessChecks'] : [])];
  const flags = [
    ...FLAGS,
    `--disable-features=${disabled.join(',')}`,
    ...(options.headless ? HEADLESS_FLAGS : []),
    // Elsewhere it keeps one page's `pushState` loop from hanging every session. A replay runs faster than life.
    ...(options.reachable ? ['--disable-ipc-flooding-protection'] : []),
    ...(config.sandbox ? [] : ['--no-sandbox']),
    ...(policy.ignoresTlsErrors ? ['--ignore-certificate-errors'] : []),
    ...(gate?.flags ?? (options.reachable ? ['--no-proxy-server'] : [])),
    ...(options.reachable ? confinedTo(options.reachable) : []),
    `--user-data-dir=${userDataDir}`,
  ];
  const child = spawn(executable, flags, { stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] });
  let output = '';
  let remedy: string | undefined;
  const note = (text: unknown): void => {
    // Read as it comes, since a stack trace may push the cause out of what is kept.
    remedy ??= launchRemedy(`${output}${text}`);
    output = `${output}${text}`.slice(-1500);
  };
  child.stderr?.on('data', note);
  child.on('error', note);
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  const connection = new CdpConnection(pipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable));

  let released: Promise<void> | undefined;
  const release = async (): Promise<void> => {
    const force = setTimeout(() => child.kill('SIGKILL'), EXIT_MS);
    connection.root.send('Browser.close').catch(ignoreGone);
    await exited;
    clearTimeout(force);
    gate?.close();
    if (!profileDir) await removeProfile(userDataDir);
  };
  const connected = { connection, release: () => (released ??= release()) };

  const impatience = setTimeout(() => connection.close(), START_MS);
  const started = await connection.root.send('Browser.getVersion').catch(ignoreGone);
  clearTimeout(impatience);
  if (started) {
    void removeOrphanedProfiles();
    return connected;
  }
  await connected.release();
  const hint = profileDir
    ? `Close any other browser that uses the profile ${profileDir}, or run \`tabwright doctor\`.`
    : 'Check that this browser starts by itself, or choose another with BROWSER_EXECUTABLE.';
  throw new TabwrightError('LAUNCH_FAILED', `${executable} did not start:\n${output.trim()}`, remedy ?? hint);
}

/** A helper process may still be writing to it, or it is another user's; a later launch sweeps up what stays. */
async function removeProfile(path: string): Promise<void> {
  await removeSingleton(path).catch(() => undefined);
  await rm(path, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
}

/** A browser that was killed leaves its socket in a temporary folder of its own. Rejects if there is none. */
async function removeSingleton(profile: string): Promise<void> {
  const folder = dirname(await readlink(join(profile, 'SingletonSocket')));
  for (const name of ['SingletonSocket', 'SingletonCookie']) await rm(join(folder, name), { force: true });
  await rmdir(folder);
}

/** A server that was killed outright could not remove its browser's profile. */
async function removeOrphanedProfiles(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const pid = name.startsWith(PROFILE_PREFIX) && Number.parseInt(name.slice(PROFILE_PREFIX.length), 10);
    if (pid && !isRunning(pid)) await removeProfile(join(tmpdir(), name));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
