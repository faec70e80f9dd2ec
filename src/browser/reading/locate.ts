import { type LocateRequest, type Locator, selectorOf } from '../../protocol/locator.js';
import { refNumber } from '../../protocol/text.js';
import type { Frame } from '../frames.js';
import type { TabCall } from '../tab-call.js';
import { linkFrames } from './snapshots.js';

/** While a session is being recorded, notes a durable way to find the element that a selector has just found. */
export async function noteLocator(
  turn: TabCall,
  frame: Frame,
  selector: string,
  use: LocateRequest['use'],
): Promise<void> {
  // A check looks again and again, a drag follows its target, and the page as it first was describes the element best.
  if (!turn.session.locating || turn.locators.has(selector)) return;
  const all = turn.tab.frames.all();
  const earlier = all.slice(0, all.indexOf(frame));
  for (const locator of await turn.call(frame, 'locate', {
    selector,
    use,
    checks: turn.checks,
  })) {
    // A selector is tried frame by frame, so it must find nothing in those that come first.
    const elsewhere = await Promise.all(
      earlier.map((other) => turn.call(other, 'inspect', selectorOf(locator.steps), 0)),
    );
    if (elsewhere.some(({ count }) => count > 0)) continue;
    if (frame.parent) await linkFrames(turn);
    const frames: Locator['frames'] = [];
    for (let child = frame; child.parent; child = child.parent)
      frames.unshift(await turn.call(child.parent, 'frameCss', child.id));
    // Input keeps the caller's own selector only if the page did not take it for text.
    if (locator.steps[0]?.by === 'selector' && !turn.readings.has(selector)) turn.readings.set(selector, 'selector');
    turn.locators.set(selector, { ...locator, frames });
    turn.located = { frame, world: frame.world };
    return;
  }
}

/** Locates a check's refs before it begins, since their elements may go meanwhile or be gone already. */
export async function noteRefs(turn: TabCall, selectors: string[]): Promise<void> {
  for (const selector of selectors) {
    const ref = refNumber(selector);
    const frame = ref === undefined ? undefined : turn.tab.frames.ownerOfRef(ref);
    // The check itself meets whatever stands in the way here, and reports it.
    if (frame) await noteLocator(turn, frame, selector, 'look').catch(() => undefined);
  }
}

/** During a recording: the state that a click has just put a checkbox, switch or radio button in. */
export async function toggledTo(turn: TabCall, selector: string): Promise<boolean | undefined> {
  const before = turn.locators.get(selector)?.checked;
  const { located } = turn;
  if (before === undefined || !located || located.frame.world !== located.world || turn.tab.dialog) return undefined;
  // The click has been made, so a page that goes away now must not fail it.
  const after = await turn.call(located.frame, 'checkedState', selector).catch(() => undefined);
  return after === before || after === 'mixed' ? undefined : after;
}
