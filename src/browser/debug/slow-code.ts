/** Names the code behind a script that held the page up. */
import type { ScriptRun } from '../../protocol/debug.js';
import type { Frame } from '../frames.js';
import { observe } from '../person/observer.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';
import { listenersOf } from './listeners.js';
import { PageObjects } from './page-objects.js';
import { type Place, sourcesOf } from './sources.js';

export interface SlowCode {
  place: Place | undefined;
  /** Whether a framework called it, and so may have spent the time on rendering afterwards. */
  isThroughFramework: boolean;
}

/** The browser names only the function that it called. If that is a framework's, the app's handler is on the action's target. */
export async function slowCode(
  session: Session,
  tab: Tab,
  run: ScriptRun,
  frame: Frame | undefined,
): Promise<SlowCode> {
  const sources = sourcesOf(session, tab);
  const place = await sources.placeOfRun(run);
  if (place?.isOwn || !run.event || !frame || session.source.isPersonal) return { place, isThroughFramework: false };
  const listeners = await observe(session, tab, async (turn) => {
    const objects = new PageObjects(turn, frame);
    try {
      return await listenersOf(objects, sources, await objects.targetInPage());
    } finally {
      objects.release();
    }
  });
  // React calls `onChange` for an `input` event.
  const types = run.event === 'input' ? ['input', 'change'] : [run.event];
  const handler = listeners?.find((each) => each.place.isOwn && types.includes(each.type));
  return { place: handler?.place ?? place, isThroughFramework: handler !== undefined };
}
