/** The pictures that `BROWSER_SCREENSHOT_ON_ACTION` asks for. */
import { createHash } from 'node:crypto';
import { capture } from '../browser/reading/screenshot.js';
import { retryOnNavigation } from '../browser/reading/snapshots.js';
import type { Session } from '../browser/session.js';
import { TabCall } from '../browser/tab-call.js';
import { messageOf } from '../errors.js';
import { saveFile } from '../files/data-directory.js';
import { generatedStem } from '../files/names.js';
import type { Action } from './action.js';

const CAPTURE_MS = 5000;

const lastSaved = (): { digest?: string } => ({});

/** Never throws: the action has been done, and a missing picture must not make it look as if it had not. */
export async function screenshotAfter(session: Session, action: Action): Promise<{ path?: string; note?: string }> {
  const { active: tab, config } = session;
  // An `open` action's steps each have a picture of their own.
  if (config.screenshotOnAction === 'manual' || action.effect !== 'act' || action.timing === 'open' || !tab) return {};
  try {
    const turn = new TabCall(session, tab, AbortSignal.timeout(CAPTURE_MS));
    const png = await retryOnNavigation(turn, () => capture(turn, { area: 'viewport' }));
    const digest = createHash('sha256').update(png).digest('hex');
    const last = session.state(lastSaved);
    if (config.screenshotOnAction === 'on-change' && digest === last.digest) return {};
    const { path } = await saveFile(config.dataDir, 'screenshots', `${generatedStem('screenshot')}.png`, png);
    last.digest = digest;
    return { path, note: `Screenshot: ${path}` };
  } catch (error) {
    return { note: `No screenshot: ${messageOf(error)}` };
  }
}
