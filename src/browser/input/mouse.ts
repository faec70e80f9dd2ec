import type { Protocol } from 'devtools-protocol';
import { pause } from '../../async/waiting.js';
import type { Point } from '../../protocol/page.js';
import { ignoreGone } from '../cdp.js';
import type { TabCall } from '../tab-call.js';
import { type Modifier, modifierBits } from './keyboard.js';

export interface Press {
  button?: 'left' | 'right' | 'middle' | undefined;
  count?: number | undefined;
  modifiers?: Modifier[] | undefined;
}

export const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const HELD = { button: 'left', buttons: 1, force: 0.5 } as const;
const DRAG_STEPS = 5;
const PATH_STEP_PIXELS = 20;
/** Far enough to pass the distance at which browsers and libraries start a drag. */
const DRAG_START_PIXELS = [4, 12];

export async function moveMouse(turn: TabCall, point: Point): Promise<void> {
  await turn.send('Input.dispatchMouseEvent', { type: 'mouseMoved', ...point });
}

export async function turnWheel(turn: TabCall, point: Point, axis: 'x' | 'y', pixels: number): Promise<void> {
  const delta = axis === 'x' ? { deltaX: pixels, deltaY: 0 } : { deltaX: 0, deltaY: pixels };
  await moveMouse(turn, point);
  await turn.send('Input.dispatchMouseEvent', { type: 'mouseWheel', ...point, ...delta });
}

/** Move, press and release go out together. Waiting on the move would cost a frame. */
export async function clickAt(
  turn: TabCall,
  point: Point,
  { button = 'left', count = 1, modifiers = [] }: Press,
): Promise<void> {
  const base = { ...point, modifiers: await modifierBits(turn, modifiers) };
  const events: Protocol.Input.DispatchMouseEventRequest[] = [{ ...base, type: 'mouseMoved' }];
  for (let clickCount = 1; clickCount <= count; clickCount++) {
    events.push({ ...base, type: 'mousePressed', button, buttons: BUTTON_BITS[button], force: 0.5, clickCount });
    events.push({ ...base, type: 'mouseReleased', button, buttons: 0, clickCount });
  }
  await Promise.all(events.map((event) => turn.send('Input.dispatchMouseEvent', event)));
}

/** Moves the pointer to a point in even steps, with the button held. */
type Glide = (to: Point, steps: number) => Promise<void>;

/** Pages follow a drag with timers, which a capsule holds except in a wait. */
function letPageRun({ clock, signal }: TabCall): Promise<void> {
  return clock.whileClockRuns(() => pause(clock.waitBudget(1), signal));
}

/** Drags through each point of a path, and never leaves it. */
export function dragAlong(turn: TabCall, [from, ...rest]: [Point, ...Point[]]): Promise<void> {
  return drag(turn, from, async (glide) => {
    let at = from;
    for (const to of rest) {
      const steps = Math.ceil(Math.hypot(to.x - at.x, to.y - at.y) / PATH_STEP_PIXELS);
      await glide(to, Math.max(2, Math.min(steps, DRAG_STEPS)));
      await letPageRun(turn);
      at = to;
    }
  });
}

/**
 * Drags to a place that is asked for once the drag has begun, since pages shift to make room.
 * @param nextStop is given where the pointer has arrived, and says where to go on to, if anywhere
 * @param isSorting whether the page must keep up with each move, as a list that makes room does
 */
export function dragTo(
  turn: TabCall,
  from: Point,
  nextStop: (at?: Point) => Promise<Point | undefined>,
  isSorting: boolean,
): Promise<void> {
  const travel = async (glide: Glide): Promise<void> => {
    for (const pixels of DRAG_START_PIXELS) await glide({ x: from.x + pixels, y: from.y + pixels / 2 }, 1);
    for (let to = await nextStop(); to; to = await nextStop(to)) {
      await glide(to, DRAG_STEPS);
      // Some libraries act on where the pointer was at the move before.
      await glide(to, 1);
    }
  };
  return drag(turn, from, travel, isSorting);
}

/** Drags by the pointer, and hands over to drag events if the page starts an HTML5 drag. */
async function drag(
  turn: TabCall,
  from: Point,
  travel: (glide: Glide) => Promise<void>,
  waitsAtEachMove = false,
): Promise<void> {
  const { cdp } = turn.tab;
  let data: Protocol.Input.DragData | undefined;
  let at = from;
  let entered = false;
  const stop = cdp.on('Input.dragIntercepted', (event) => {
    data = event.data;
  });
  const move = async (point: Point): Promise<void> => {
    at = point;
    if (data) {
      await turn.send('Input.dispatchDragEvent', { type: entered ? 'dragOver' : 'dragEnter', ...point, data });
      entered = true;
    } else await turn.send('Input.dispatchMouseEvent', { type: 'mouseMoved', ...point, ...HELD });
  };
  const glide: Glide = async (to, steps) => {
    const { x, y } = at;
    for (let step = 1; step <= steps; step++) {
      await move({ x: x + ((to.x - x) * step) / steps, y: y + ((to.y - y) * step) / steps });
      if (waitsAtEachMove) await letPageRun(turn);
    }
  };
  const release = { type: 'mouseReleased', button: 'left', buttons: 0, clickCount: 1 } as const;
  try {
    await Promise.all([turn.send('Input.setInterceptDrags', { enabled: true }), moveMouse(turn, from)]);
    await turn.send('Input.dispatchMouseEvent', { type: 'mousePressed', ...from, ...HELD, clickCount: 1 });
    await travel(glide);
    if (data) {
      // A zone takes a drop only once it has accepted a `dragover`.
      if (!entered) await glide(at, 2);
      await turn.send('Input.dispatchDragEvent', { type: 'drop', ...at, data });
    } else await turn.send('Input.dispatchMouseEvent', { ...release, ...at });
  } catch (error) {
    // Letting go where the drag began drops nothing, and leaves no button held.
    if (data) cdp.send('Input.dispatchDragEvent', { type: 'dragCancel', ...at, data }).catch(ignoreGone);
    else cdp.send('Input.dispatchMouseEvent', { ...release, ...from }).catch(ignoreGone);
    throw error;
  } finally {
    stop();
    cdp.send('Input.setInterceptDrags', { enabled: false }).catch(ignoreGone);
  }
}
