import { pause, poll } from '../../async/waiting.js';
import { hasCode, type TabwrightError } from '../../errors.js';
import type { Aimed, AimRequest, Box, PickRequest, Point, Pointed } from '../../protocol/page.js';
import { refNumber } from '../../protocol/text.js';
import type { Frame } from '../frames.js';
import { noteLocator } from '../reading/locate.js';
import { fromChild, inFrameOf, linkFrames } from '../reading/snapshots.js';
import { beginTracking } from '../settling/settle.js';
import { DocumentGone, type TabCall } from '../tab-call.js';

/** An element that input can reach, with its point in the tab's viewport. */
export interface Target extends Aimed {
  frame: Frame;
}

/** Tries until the element is there, enabled, still and uncovered, or fails with what stood in the way last. */
export async function retryUntilActionable<Value>(
  turn: TabCall,
  selector: string,
  ms: number,
  attempt: (isRetry: boolean) => Promise<Value>,
): Promise<Value> {
  const { clock } = turn;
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
  const rest = (gap: number): Promise<void> => clock.whileClockRuns(() => pause(clock.waitBudget(gap), turn.signal));
  const last = await poll(once, (result) => 'value' in result || !clock.mayRetry(), ms, turn.signal, rest);
  if ('error' in last) throw last.error;
  return last.value;
}

/** One attempt: scrolls the element into view and hit-tests it through every frame around it. */
export async function aimOnce(turn: TabCall, request: AimRequest): Promise<Target> {
  // A locator must describe the field as it is before it has the focus.
  const asked = turn.session.locating ? { ...request, focus: undefined } : request;
  const [frame, aimed] = await inFrameOf(turn, request.selector, (each) => turn.call(each, 'aim', asked));
  turn.target ??= aimed.label;
  await noteLocator(turn, frame, request.selector, request.purpose === 'click' ? 'click' : 'other');
  const { point, scrolled } = await reachThroughFrames(turn, frame, aimed.point, request.purpose === 'click');
  beginTracking(turn, frame.lineage());
  return { ...aimed, frame, point, scrolled: aimed.scrolled || scrolled };
}

/** Scrolls each frame around a point until the pointer can reach it, and gives the point in the tab's viewport. */
export async function reachThroughFrames(
  turn: TabCall,
  frame: Frame,
  inner: Point,
  guard = false,
): Promise<{ point: Point; scrolled: boolean }> {
  let point = inner;
  let scrolled = false;
  if (frame.parent) await linkFrames(turn);
  for (let child = frame; child.parent; child = child.parent) {
    const outer = await turn.call(child.parent, 'aimThrough', child.id, point, guard);
    point = outer.point;
    scrolled ||= outer.scrolled;
  }
  return { point, scrolled };
}

/** What lies under a point of the tab's viewport, in the innermost frame there. */
export async function pointAt(
  turn: TabCall,
  point: Point,
): Promise<Omit<Pointed, 'frame'> & { frame: Frame; inner: Point }> {
  let frame = turn.tab.frames.main;
  let inner = point;
  await turn.arrived(frame);
  await linkFrames(turn);
  let pointed = await turn.call(frame, 'describePoint', inner);
  while (pointed.frame) {
    const child = turn.tab.frames.get(pointed.frame.id);
    const deeper =
      child && (await fromChild(turn.call(child, 'describePoint', pointed.frame.point).catch(unlessOnBorder)));
    if (!child || !deeper) break;
    frame = child;
    inner = pointed.frame.point;
    pointed = deeper;
  }
  turn.target ??= pointed.label;
  return { ...pointed, frame, inner };
}

/** A point on a frame's border lies outside its viewport. */
function unlessOnBorder(error: unknown): undefined {
  if (!hasCode(error, 'BAD_INPUT')) throw error;
}

export function aim(turn: TabCall, request: Omit<AimRequest, 'careful'>, ms: number): Promise<Target> {
  return retryUntilActionable(turn, request.selector, ms, (careful) => aimOnce(turn, { ...request, careful }));
}

/** Finds an element without needing to reach it. */
export async function pick(turn: TabCall, request: PickRequest, ms: number): Promise<{ frame: Frame; label: string }> {
  const [frame, label] = await retryUntilActionable(turn, request.selector, ms, () =>
    inFrameOf(turn, request.selector, (each) => turn.call(each, 'pick', request)),
  );
  turn.target ??= label;
  await noteLocator(turn, frame, request.selector, 'other');
  return { frame, label };
}

/** The box of the element last picked or aimed at in a frame, in the tab's viewport. */
export async function boxOf(turn: TabCall, frame: Frame): Promise<Box> {
  const box = await turn.call(frame, 'box');
  const [outer = box] = await boxesInTab(turn, frame, [box]);
  return outer;
}

/** Carries boxes from a frame's viewport to the tab's. */
export async function boxesInTab(turn: TabCall, frame: Frame, boxes: Box[]): Promise<Box[]> {
  let carried = boxes;
  if (frame.parent) await linkFrames(turn);
  for (let child = frame; carried.length && child.parent; child = child.parent) {
    carried = await turn.call(child.parent, 'boxesOutOf', child.id, carried);
  }
  return carried;
}

export async function pointsInTab(turn: TabCall, frame: Frame, points: Point[]): Promise<Point[]> {
  const boxes = points.map((point) => ({ ...point, width: 0, height: 0 }));
  return (await boxesInTab(turn, frame, boxes)).map(({ x, y }) => ({ x, y }));
}
