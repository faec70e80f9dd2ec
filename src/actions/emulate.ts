import * as z from 'zod';
import { type Emulation, type Permissions, throttlingCommands } from '../browser/emulation.js';
import { playwrightData } from '../browser/playwright-data.js';
import type { Session } from '../browser/session.js';
import { beginTracking, settle } from '../browser/settling/settle.js';
import type { Tab } from '../browser/tab.js';
import { TabwrightError } from '../errors.js';
import { defineAction } from './action.js';
import { ExtraHeaders, headersByOrigin, headersCode, keptHeaders, sentHeaders } from './conditions/headers.js';
import { settingsInForce } from './conditions/in-force.js';
import { refuseInPersonsBrowser } from './conditions/own-browser.js';
import { credentialsFor, HttpCredentials, keptCredentials } from './navigating/http-credentials.js';
import { literal } from './playwright.js';
import { type Report, renderEffect } from './wording/report.js';

const side = z.int().min(100).max(10_000).optional();

const PERMISSIONS = [
  'geolocation',
  'notifications',
  'camera',
  'microphone',
  'clipboard-read',
  'clipboard-write',
  'midi',
] as const;

function isAccepted(attempt: () => unknown): boolean {
  try {
    return Boolean(attempt());
  } catch {
    // Intl throws a RangeError for a name that it does not know.
    return false;
  }
}

function deviceNamed(name: string): Emulation {
  const { devices } = playwrightData();
  const names = Object.keys(devices);
  const device = devices[names.find((each) => each.toLowerCase() === name.trim().toLowerCase()) ?? ''];
  if (!device) {
    const family = name.trim().split(' ')[0]?.toLowerCase() ?? '';
    const alike = names.filter((each) => each.toLowerCase().includes(family) && !each.endsWith('landscape')).slice(-6);
    const hint = `Try ${(alike.length ? alike : ['iPhone 15', 'Pixel 7', 'Desktop Chrome']).join(', ')}.`;
    throw new TabwrightError('BAD_INPUT', `There is no device ${JSON.stringify(name)}.`, hint);
  }
  const { viewport, deviceScaleFactor, isMobile, userAgent } = device;
  return { screen: { ...viewport, deviceScaleFactor, mobile: isMobile }, userAgent };
}

/** A list is all that is granted from now on. A location adds its own permission to that. */
function permissionsOf(session: Session, tab: Tab, listed: string[] | undefined, hasLocation: boolean): Permissions {
  if (session.source.isPersonal)
    throw new TabwrightError('BLOCKED', "A person's own browser asks them for permissions.", 'Ask them to answer it.');
  // A shared profile has other sites open, which must not be given anything.
  const origin = tab.target.borrowed ? URL.parse(tab.url)?.origin : undefined;
  if (tab.target.borrowed && !origin?.startsWith('http'))
    throw new TabwrightError(
      'BAD_INPUT',
      'In a shared browser, permissions go to the open site only.',
      'Navigate first.',
    );
  const settings = { ...session.emulation.permissions?.settings };
  for (const name of listed ? Object.keys(settings) : []) settings[name] = 'prompt';
  for (const name of [...(listed ?? []), ...(hasLocation ? ['geolocation'] : [])]) settings[name] = 'granted';
  return { settings, origin };
}

/** As DevTools writes it, such as "Slow 3G". Its "Fast 3G" is now called "Slow 4G". */
function networkNamed(given: unknown): unknown {
  if (typeof given !== 'string') return given;
  const name = given.toLowerCase().replace(/^\s*(slow|fast)[\s_-]*/, '$1-');
  return { '3g': 'slow-3g', 'fast-3g': 'slow-4g', '4g': 'fast-4g', 'no throttling': 'none' }[name] ?? name;
}

/** Playwright has no words of its own for these. */
function cdpCode([method, params]: [string, object]): string {
  return `await (await context.newCDPSession(page)).send(${literal(method)}, ${literal(params)});`;
}

export const emulate = defineAction({
  name: 'browser_emulate',
  description: 'Set the viewport, a device such as "iPhone 15", and more. headers: {origin:{name:value}}.',
  manual: {
    about: 'It applies to all tabs, and its reply tells all that is in force.',
    width: "The viewport's, in pixels",
    height: "The viewport's, in pixels",
    device: "A name from Playwright's list",
    colorScheme: 'What `prefers-color-scheme` matches',
    offline: 'Cut the network off',
    network: 'Slow it down; `none` ends that',
    cpu: 'How many times slower; 1 ends that',
    reducedMotion: 'Whether `prefers-reduced-motion` matches',
    userAgent: "Empty for the browser's own",
    headers: 'All the [extra request headers](../guides/debugging.md#emulation), by origin',
    locale: 'Such as `de-DE`',
    timezone: 'Such as `Europe/Berlin`',
    geolocation: '`latitude`, `longitude` and `accuracy` in metres. It also grants that permission',
    permissions: 'All that pages are granted from now on',
    httpCredentials: '`username`, `password` and `origin`, to [answer a 401](tools.md#passwords-and-permissions)',
  },
  input: z
    .strictObject({
      width: side,
      height: side,
      device: z.string().optional(),
      colorScheme: z.enum(['light', 'dark']).optional(),
      reducedMotion: z
        .preprocess((given) => ({ reduce: true, 'no-preference': false })[String(given)] ?? given, z.boolean())
        .optional(),
      offline: z.boolean().optional(),
      network: z.preprocess(networkNamed, z.enum(['none', 'slow-3g', 'slow-4g', 'fast-4g'])).optional(),
      cpu: z.number().min(1).max(20).optional(),
      userAgent: z
        .string()
        .regex(/^[ -~]{0,1000}$/, 'expected at most 1,000 ASCII characters on one line')
        .optional(),
      headers: ExtraHeaders.optional(),
      locale: z
        .string()
        .refine((name) => isAccepted(() => new Intl.Locale(name)), 'expected a locale such as de-DE')
        .optional(),
      timezone: z
        .string()
        .refine(
          (timeZone) => isAccepted(() => new Intl.DateTimeFormat('en', { timeZone })),
          'expected a time zone such as Europe/Paris',
        )
        .optional(),
      geolocation: z
        .strictObject({
          latitude: z.number().min(-90).max(90),
          longitude: z.number().min(-180).max(180),
          accuracy: z.number().min(0).optional().meta({ unlisted: true }),
        })
        .optional(),
      permissions: z.array(z.enum(PERMISSIONS)).optional(),
      httpCredentials: HttpCredentials.optional(),
    })
    .refine((input) => Object.keys(input).length > 0, 'Give at least one setting'),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ width, height, device, colorScheme, offline, locale, timezone, ...access }, code) {
      const { geolocation, permissions, httpCredentials, reducedMotion, network, cpu, userAgent, headers } = access;
      const motion = reducedMotion === undefined ? undefined : reducedMotion ? 'reduce' : 'no-preference';
      if (httpCredentials) {
        const { username, password, origin } = httpCredentials;
        code.use(
          `httpCredentials: { username: ${code.text(username)}, password: ${code.text(password)}, origin: ${literal(origin)} }`,
        );
      }
      const granted = [...(permissions ?? []), ...(geolocation ? ['geolocation'] : [])];
      if (device) code.use(`...devices[${literal(device)}], defaultBrowserType: "chromium"`);
      if (userAgent) code.use(`userAgent: ${literal(userAgent)}`);
      if (locale) code.use(`locale: ${literal(locale)}`);
      if (timezone) code.use(`timezoneId: ${literal(timezone)}`);
      return [
        ...(width || height
          ? [`await page.setViewportSize({ ...page.viewportSize(), ...${literal({ width, height })} });`]
          : []),
        ...(permissions ? ['await context.clearPermissions();'] : []),
        ...(granted.length ? [`await context.grantPermissions(${literal(granted)});`] : []),
        ...(geolocation ? [`await context.setGeolocation(${literal(geolocation)});`] : []),
        ...(colorScheme || motion
          ? [`await page.emulateMedia(${literal({ colorScheme, reducedMotion: motion })});`]
          : []),
        ...throttlingCommands({ network, cpu }).map(cdpCode),
        ...(headers ? [headersCode(headers, code)] : []),
        ...(offline === undefined ? [] : [`await context.setOffline(${offline});`]),
      ];
    },
  },
  async run(context, input): Promise<Report> {
    const { session } = context;
    const { width, height, device, permissions, httpCredentials, headers, ...rest } = input;
    const kept = httpCredentials && keptCredentials(session, httpCredentials);
    // Until their origins are known, the journal must not keep the headers at all.
    const journaled = { ...input, ...(kept && { httpCredentials: kept }), ...(headers && { headers: {} }) };
    context.journalAs(journaled);
    const byOrigin = headers && headersByOrigin(session, headers);
    if (byOrigin) context.journalAs({ ...journaled, headers: keptHeaders(session, byOrigin) });
    const sent = byOrigin && sentHeaders(session, byOrigin);
    if (input.cpu) refuseInPersonsBrowser(session, 'slow the CPU');
    if (kept && !kept.origin)
      throw new TabwrightError('BAD_INPUT', 'httpCredentials needs the origin that may have them.');
    const credentials = httpCredentials && credentialsFor(session, kept?.origin ?? '', httpCredentials);
    const emulation: Emulation = { ...session.emulation, ...(device && deviceNamed(device)), ...rest };
    if (width || height) {
      const screen = emulation.screen ?? { ...session.config.viewport, deviceScaleFactor: 1, mobile: false };
      emulation.screen = { ...screen, width: width ?? screen.width, height: height ?? screen.height };
    }
    const turn = await context.turn(session.active ?? (await session.openTab()));
    if (permissions || input.geolocation)
      emulation.permissions = permissionsOf(session, turn.tab, permissions, input.geolocation !== undefined);
    beginTracking(turn);
    await turn.guard(Promise.all(session.tabs.map((tab) => tab.emulate(emulation))));
    session.emulation = emulation;
    if (credentials && kept?.origin) await turn.guard(session.gate.signIn(kept.origin, credentials));
    if (sent) await turn.guard(session.gate.addHeaders(sent));
    const settings = [...(device ? [`device ${device}`] : []), ...settingsInForce(session)];
    return { ...(await settle(turn, { frame: true })), summary: `Emulating ${settings.join(', ') || 'nothing'}` };
  },
  render: renderEffect,
});
