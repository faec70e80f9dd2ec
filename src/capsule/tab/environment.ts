/** What a page can tell of the browser around it. */
import { type Emulation, emulate } from '../../browser/emulation.js';
import type { Turn } from '../../browser/turn.js';
import type { Environment } from '../file/format.js';

export async function readEnvironment(turn: Turn): Promise<Environment> {
  const [{ product }, { platform, screen, ...seen }] = await Promise.all([
    turn.send('Browser.getVersion'),
    turn.call(turn.tab.frames.main, 'surroundings'),
  ]);
  const { width, height, deviceScaleFactor, mobile } = turn.session.emulation.screen ?? { ...screen, mobile: false };
  return {
    ...seen,
    browserBuild: `${product} (${platform})`,
    browserFlags: [],
    viewport: { width, height },
    deviceScaleFactor,
    mobile,
  };
}

/** Sets only what differs, since an override also changes what goes with it, such as client hints. Returns the build. */
export async function restoreEnvironment(turn: Turn, wanted: Environment): Promise<string> {
  const { session, tab } = turn;
  const found = await readEnvironment(turn);
  const { viewport, deviceScaleFactor, mobile } = wanted;
  const emulation: Emulation = { ...session.emulation, screen: { ...viewport, deviceScaleFactor, mobile } };
  for (const key of ['userAgent', 'locale', 'timezone', 'colorScheme', 'offline'] as const)
    if (found[key] !== wanted[key]) Object.assign(emulation, { [key]: wanted[key] });
  await turn.guard(emulate(tab.cdp, emulation, true));
  session.emulation = emulation;
  return found.browserBuild;
}
