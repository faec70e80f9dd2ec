import { expect, test } from 'vitest';
import { servePlain, shake, useShopCapsules } from '../shake/planted.js';
import { useSite } from '../support/site.js';
import { serveBundled } from './bundled.js';
import { PROOF } from './proof.js';

const site = useSite();
const captureShop = useShopCapsules(site);

const APPS = {
  plain: () => servePlain(site),
  React: () => serveBundled(site, 'shake/react-shop.jsx'),
  Vue: () => serveBundled(site, 'shake/vue-shop.js'),
};
const COMMON = ['race', 'crash', 'stuck', 'double-submit'];
const SWALLOWED = ['swallowed-failure', 'swallowed-failure/optimistic'];
const SCREENS = {
  React: [...COMMON, ...SWALLOWED],
  Vue: [...COMMON, 'race/typing', 'crash/session'],
  plain: [...COMMON, ...SWALLOWED, 'stuck/spinner', 'double-submit/key'],
};
const cases = Object.entries(SCREENS).flatMap(([app, screens]) => screens.map((screen) => [app, screen]));

test.each(cases)('%s, %s: the planted bug is found, and nothing in its mended twin', PROOF, async (app, screen) => {
  const page = await APPS[app]();
  const planted = await shake(await captureShop(page, screen, false));
  const mended = await shake(await captureShop(page, screen, true));
  const summaries = planted.findings.map(({ summary, source }) => `${summary} ${source}`);
  console.log(
    app,
    screen,
    summaries,
    mended.tried,
    [...planted.skipped, ...mended.skipped].map(({ reason }) => reason),
  );
  expect.soft(planted.findings.map(({ kind }) => kind)).toEqual([screen.split('/')[0]]);
  expect.soft(mended.findings).toEqual([]);
  expect(mended.tried).toBeGreaterThan(0);
});
