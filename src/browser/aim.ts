import { hasCode, type TabwrightError } from '../errors.js';
import type { Aimed, AimRequest, Box, PickRequest } from '../protocol/page.js';
import { refNumber } from '../protocol/text.js';
import type { Frame } from './frames.js';
import { noteLocator } from './locate.js';
import { inFrameOf, linkFrames } from './see.js';
import { arm } from './settle.js';
import { DocumentGone, type Turn } from './turn.js';
import { pause, poll } from './waiting.js';

/** An element that input can reach, with its point in the tab's viewport. */
export interface Target extends Aimed {
  frame: Frame;
}

/** Tries until the element is there, enabled, still and uncovered, or fails with what stood in the way last. */
export async function patiently<Value>(
  turn: Turn,
  selector: string,
  ms: number,
  attempt: (isRetry: boolean) => Promise<Value>,
): Promise<Value> {
  const { pace } = turn;
  let attempts = 0;
  const mayPass = (error: unknown): error is TabwrightError =>
    hasCode(error, 'NOT_FOUND', 'NOT_INTERACTABLE', 'COVERED') ||
    (error instanceof DocumentGone && refNumber(selector) === undefined);
  const once = (): Promise<{ value: Value } | { error: TabwrightError }> =>
    attempt(attempts++ > 0).then(
      (value) => ({ value }),
      (error) => {
        if (mayPass(error)) return { error };
        throw error;
      },
    );
  const rest = (gap: number): Promise<void> => pace.lapse(() => pause(pace.patience(gap), turn.signal));
  const last = await poll(once, (result) => 'value' in result || !pace.mayRetry(), ms, turn.signal, rest);
  if ('error' in last) throw last.error;
  return last.value;
}

/** One attempt: scrolls the element into view and hit-tests it through every frame around it. */
export async function aimOnce(turn: Turn, request: AimRequest): Promise<Target> {
  // A locator must describe the field as it is before it has the focus.
  const asked = turn.session.locating ? { ...request, focus: undefined } : request;
  const [frame, aimed] = await inFrameOf(turn, request.selector, (each) => turn.call(each, 'aim', asked));
  turn.target ??= aimed.label;
  await noteLocator(turn, frame, request.selector, true);
  let { point, scrolled } = aimed;
  if (frame.parent) await linkFrames(turn);
  for (let child = frame; child.parent; child = child.parent) {
    const outer = await turn.call(child.parent, 'aimThrough', child.id, point, request.purpose === 'click');
    point = outer.point;
    scrolled ||= outer.scrolled;
  }
  arm(turn, frame.lineage());
  return { ...aimed, frame, point, scrolled };
}

export function aim(turn: Turn, request: Omit<AimRequest, 'careful'>, ms: number): Promise<Target> {
  return patiently(turn, request.selector, ms, (careful) => aimOnce(turn, { ...request, careful }));
}

/** Finds an element without needing to reach it. */
export async function pick(turn: Turn, request: PickRequest, ms: number): Promise<{ frame: Frame; label: string }> {
  const [frame, label] = await patiently(turn, request.selector, ms, () =>
    inFrameOf(turn, request.selector, (each) => turn.call(each, 'pick', request)),
  );
  turn.target ??= label;
  await noteLocator(turn, frame, request.selector, true);
  return { frame, label };
}

/** The box of the element last picked or aimed at in a frame, in the tab's viewport. */
export async function boxOf(turn: Turn, frame: Frame): Promise<Box> {
  const box = await turn.call(frame, 'box');
  await linkFrames(turn);
  for (let child = frame; child.parent; child = child.parent) {
    const origin = await turn.call(child.parent, 'frameOrigin', child.id);
    box.x += origin.x;
    box.y += origin.y;
  }
  return box;
}
