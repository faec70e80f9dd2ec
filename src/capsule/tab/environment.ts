/** What a page can tell of the browser around it. */
import { type Emulation, emulate } from '../../browser/emulation.js';
import type { TabCall } from '../../browser/tab-call.js';
import { type Environment, sha256 } from '../file/format.js';

/** Draws sample text in the families that most pages fall back on. */
const FONT_SAMPLE = `(() => {
  const canvas = Object.assign(document.createElement('canvas'), { width: 300, height: 200 });
  const pen = canvas.getContext('2d', { willReadFrequently: true });
  const families = ['serif', 'sans-serif', 'monospace', 'system-ui', 'Arial', 'Helvetica', 'Roboto', '"Segoe UI"', 'Inter'];
  families.forEach((family, row) => {
    pen.font = '16px ' + family;
    pen.fillText('Hamburg 0123 é ✓ → 漢 😀', 0, 20 * (row + 1));
  });
  return canvas.toDataURL();
})()`;

/** Call it on a blank page. */
export async function readEnvironment(turn: TabCall): Promise<Environment> {
  const [{ product }, { platform, screen, ...seen }, sample] = await Promise.all([
    turn.send('Browser.getVersion'),
    turn.call(turn.tab.frames.main, 'surroundings'),
    turn.send('Runtime.evaluate', { expression: FONT_SAMPLE }),
  ]);
  const { width, height, deviceScaleFactor, mobile } = turn.session.emulation.screen ?? { ...screen, mobile: false };
  return {
    ...seen,
    browserBuild: `${product} (${platform})`,
    fonts: sha256(String(sample.result.value)).slice(0, 16),
    browserFlags: [],
    viewport: { width, height },
    deviceScaleFactor,
    mobile,
  };
}

/** Sessions that start alike in one browser can share this, and then only the first reads its environment. */
export function environmentCache(): { shared: { found?: Environment } | undefined } {
  return { shared: undefined };
}

/** Sets only what differs, since an override also changes what goes with it, such as client hints. Returns what it found. */
export async function restoreEnvironment(turn: TabCall, wanted: Environment): Promise<Environment> {
  const { session, tab } = turn;
  const { shared = {} } = session.state(environmentCache);
  shared.found ??= await readEnvironment(turn);
  const { found } = shared;
  const { viewport, deviceScaleFactor, mobile } = wanted;
  const emulation: Emulation = { ...session.emulation, screen: { ...viewport, deviceScaleFactor, mobile } };
  for (const key of ['userAgent', 'locale', 'timezone', 'colorScheme', 'offline'] as const)
    if (found[key] !== wanted[key]) Object.assign(emulation, { [key]: wanted[key] });
  await turn.guard(emulate(tab.cdp, emulation, true));
  session.emulation = emulation;
  return found;
}

/** Says why one page may have other pixels here than where it was captured, if it may. */
export function drawsOtherwise(captured: Environment, here: Environment): string | undefined {
  if (captured.browserBuild !== here.browserBuild)
    return `The browser build differs: captured with ${captured.browserBuild}, replayed with ${here.browserBuild}.`;
  return captured.fonts && captured.fonts !== here.fonts ? "The fonts differ from the capture's." : undefined;
}
