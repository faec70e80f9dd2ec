import type { CdpSession } from './cdp.js';

export interface Emulation {
  screen?: { width: number; height: number; deviceScaleFactor: number; mobile: boolean };
  userAgent?: string;
  colorScheme?: 'light' | 'dark';
  offline?: boolean;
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
  await Promise.all([
    isTop && screen && cdp.send('Emulation.setDeviceMetricsOverride', screen),
    isTop && screen && cdp.send('Emulation.setTouchEmulationEnabled', { enabled: screen.mobile }),
    (userAgent !== undefined || locale) &&
      cdp.send('Emulation.setUserAgentOverride', { userAgent: userAgent ?? '', acceptLanguage: locale }),
    colorScheme &&
      cdp.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: colorScheme }] }),
    offline !== undefined &&
      cdp.send('Network.emulateNetworkConditions', {
        offline,
        latency: 0,
        downloadThroughput: -1,
        uploadThroughput: -1,
      }),
    geolocation &&
      cdp.send('Emulation.setGeolocationOverride', { ...geolocation, accuracy: geolocation.accuracy ?? 0 }),
    isTop && permissions && permit(cdp, permissions),
    // Tabs that share a process share these two, and Chromium refuses to set them a second time.
    locale && cdp.send('Emulation.setLocaleOverride', { locale }).catch(unlessAlreadySet),
    timezone && cdp.send('Emulation.setTimezoneOverride', { timezoneId: timezone }).catch(unlessAlreadySet),
  ]);
}

function unlessAlreadySet(error: Error): void {
  if (!error.message.includes('already in effect')) throw error;
}
