import * as z from 'zod';
import { emulate as apply, type Emulation } from '../browser/emulation.js';
import { playwrightData } from '../browser/playwright-data.js';
import { arm, settle } from '../browser/settle.js';
import { TabwrightError } from '../errors.js';
import { defineAction } from './action.js';
import { literal } from './playwright.js';
import { type Report, renderEffect } from './report.js';

const side = z.int().min(100).max(10_000).optional();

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

export const emulate = defineAction({
  name: 'browser_emulate',
  description: 'Set the viewport, a device such as "iPhone 15", and more.',
  manual: {
    about: 'It applies to all tabs.',
    width: "The viewport's, in pixels",
    height: "The viewport's, in pixels",
    device: "A name from Playwright's list",
    colorScheme: 'What `prefers-color-scheme` matches',
    offline: 'Cut the network off',
    locale: 'Such as `de-DE`',
    timezone: 'Such as `Europe/Berlin`',
  },
  input: z
    .strictObject({
      width: side,
      height: side,
      device: z.string().optional(),
      colorScheme: z.enum(['light', 'dark']).optional(),
      offline: z.boolean().optional(),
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
    })
    .refine((input) => Object.keys(input).length > 0, 'Give at least one setting'),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ width, height, device, colorScheme, offline, locale, timezone }, code) {
      if (device) code.use(`...devices[${literal(device)}], defaultBrowserType: "chromium"`);
      if (locale) code.use(`locale: ${literal(locale)}`);
      if (timezone) code.use(`timezoneId: ${literal(timezone)}`);
      return [
        ...(width || height
          ? [`await page.setViewportSize({ ...page.viewportSize(), ...${literal({ width, height })} });`]
          : []),
        ...(colorScheme ? [`await page.emulateMedia(${literal({ colorScheme })});`] : []),
        ...(offline === undefined ? [] : [`await context.setOffline(${offline});`]),
      ];
    },
  },
  async run(context, input): Promise<Report> {
    const { session } = context;
    const { width, height, device, ...rest } = input;
    const emulation = { ...session.emulation, ...rest, ...(device && deviceNamed(device)) };
    if (width || height) {
      const screen = emulation.screen ?? { ...session.config.viewport, deviceScaleFactor: 1, mobile: false };
      emulation.screen = { ...screen, width: width ?? screen.width, height: height ?? screen.height };
    }
    const turn = await context.turn(session.active ?? (await session.openTab()));
    arm(turn);
    await turn.guard(
      Promise.all(
        session.tabs.flatMap((tab) => [...tab.processes].map((cdp) => apply(cdp, emulation, cdp === tab.cdp))),
      ),
    );
    session.emulation = emulation;
    const settings = Object.entries(input).map(([name, value]) => `${name} ${value}`);
    return { ...(await settle(turn, { frame: true })), summary: `Emulating ${settings.join(', ')}` };
  },
  render: renderEffect,
});
