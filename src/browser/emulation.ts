import type { CdpSession } from './cdp.js';

/** Milliseconds of latency, and bytes a second. */
export const NETWORKS = {
  none: { latency: 0, downloadThroughput: -1, uploadThroughput: -1 },
  'slow-3g': { latency: 2000, downloadThroughput: 50_000, uploadThroughput: 50_000 },
  'slow-4g': { latency: 562.5, downloadThroughput: 180_000, uploadThroughput: 84_375 },
  'fast-4g': { latency: 165, downloadThroughput: 1_012_500, uploadThroughput: 168_750 },
};

export interface Emulation {
  screen?: { width: number; height: number; deviceScaleFactor: number; mobile: boolean };
  userAgent?: string;
  colorScheme?: 'light' | 'dark';
  reducedMotion?: boolean;
  offline?: boolean;
  network?: keyof typeof NETWORKS;
  /** How many times slower. */
  cpu?: number;
  locale?: string;
  timezone?: string;
  geolocation?: { latitude: number; longitude: number; accuracy?: number | undefined };
  permissions?: Permissions;
}

export interface Permissions {
  /** By the names of the Permissions API. One that was taken back is `prompt` again. */
  settings: Record<string, 'granted' | 'prompt'>;
  /** Without one they hold for every site. */
  origin: string | undefined;
}

/** These belong to the browser's context, and last as long as the connection that set them. */
async function permit(cdp: CdpSession, { settings, origin }: Permissions): Promise<void> {
  const { root } = cdp.connection;
  const [{ targetInfo }, { browserContextIds }] = await Promise.all([
    cdp.send('Target.getTargetInfo', {}),
    root.send('Target.getBrowserContexts'),
  ]);
  const browserContextId = browserContextIds.find((id) => id === targetInfo.browserContextId);
  for (const [name, setting] of Object.entries(settings))
    await root.send('Browser.setPermission', { permission: { name }, setting, origin, browserContextId });
}

/** Sends only what is set. An out-of-process frame takes everything but the screen. */
export async function emulate(cdp: CdpSession, emulation: Emulation, isTop: boolean): Promise<void> {
  const { screen, userAgent, colorScheme, offline, locale, timezone, geolocation, permissions } = emulation;
  const { reducedMotion, network, cpu } = emulation;
  const features = [
    ...(colorScheme ? [{ name: 'prefers-color-scheme', value: colorScheme }] : []),
    ...(reducedMotion === undefined
      ? []
      : [{ name: 'prefers-reduced-motion', value: reducedMotion ? 'reduce' : 'no-preference' }]),
  ];
  await Promise.all([
    isTop && screen && cdp.send('Emulation.setDeviceMetricsOverride', screen),
    isTop && screen && cdp.send('Emulation.setTouchEmulationEnabled', { enabled: screen.mobile }),
    (userAgent !== undefined || locale) &&
      cdp.send('Emulation.setUserAgentOverride', { userAgent: userAgent ?? '', acceptLanguage: locale }),
    features.length > 0 && cdp.send('Emulation.setEmulatedMedia', { features }),
    (offline !== undefined || network) &&
      cdp.send('Network.emulateNetworkConditions', { offline: offline ?? false, ...NETWORKS[network ?? 'none'] }),
    cpu && cdp.send('Emulation.setCPUThrottlingRate', { rate: cpu }),
    geolocation &&
      cdp.send('Emulation.setGeolocationOverride', { ...geolocation, accuracy: geolocation.accuracy ?? 0 }),
    isTop && permissions && permit(cdp, permissions),
    // Tabs that share a process share these two, and Chromium refuses to set them a second time.
    locale && cdp.send('Emulation.setLocaleOverride', { locale }).catch(unlessAlreadySet),
    timezone && cdp.send('Emulation.setTimezoneOverride', { timezoneId: timezone }).catch(unlessAlreadySet),
  ]);
}

/** For an exported test, since Playwright can throttle only by sending these itself. */
export function throttlingCommands({ network, cpu }: Pick<Emulation, 'network' | 'cpu'>): [string, object][] {
  const commands: [string, object][] = [];
  if (network) commands.push(['Network.emulateNetworkConditions', { offline: false, ...NETWORKS[network] }]);
  if (cpu) commands.push(['Emulation.setCPUThrottlingRate', { rate: cpu }]);
  return commands;
}

function unlessAlreadySet(error: Error): void {
  if (!error.message.includes('already in effect')) throw error;
}
