/** Words for all that a session emulates. */
import type { Session } from '../../browser/session.js';
import { quote } from '../../protocol/text.js';

export function settingsInForce({ emulation, gate }: Session): string[] {
  const { screen, userAgent, colorScheme, reducedMotion, offline, network, cpu = 1, locale, timezone } = emulation;
  const { geolocation, permissions } = emulation;
  const granted = Object.entries(permissions?.settings ?? {}).filter(([, setting]) => setting === 'granted');
  const settings = [
    screen && `viewport ${screen.width}x${screen.height}`,
    screen && screen.deviceScaleFactor !== 1 && `pixel ratio ${screen.deviceScaleFactor}`,
    screen?.mobile && 'mobile with touch',
    userAgent && `userAgent ${quote(userAgent, 200)}`,
    colorScheme && `colorScheme ${colorScheme}`,
    reducedMotion && 'reducedMotion',
    offline && 'offline',
    network && network !== 'none' && `network ${network}`,
    cpu > 1 && `cpu ${cpu}× slower`,
    locale && `locale ${locale}`,
    timezone && `timezone ${timezone}`,
    geolocation && `geolocation ${geolocation.latitude},${geolocation.longitude}`,
    granted.length > 0 && `permissions ${granted.map(([name]) => name).join(' ')}`,
    ...[...gate.headers].map(([origin, values]) => `headers ${Object.keys(values).join(' ')} for ${origin}`),
    ...[...gate.auth.credentials.keys()].map((origin) => `httpCredentials for ${origin}`),
  ];
  return settings.filter((setting) => typeof setting === 'string' && setting !== '') as string[];
}
