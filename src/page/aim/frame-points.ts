/** Carries points between a frame and the document around it, through whatever transforms lie between them. */
import type { Box, Point } from '../../protocol/page.js';
import { middleOf } from './spots.js';

const ROUNDS = 8;
const PROBE_PX = 16;
const TOLERANCE_PX = 0.05;

/** Where a point of this document lies in a child frame. An event's offset is the browser's own answer to that. */
export function intoFrame(frame: Element, { x, y }: Point): Point {
  const probe = new PointerEvent('tabwright:probe', { clientX: x, clientY: y, view: window });
  frame.dispatchEvent(probe);
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return {
    x: probe.offsetX / frame.currentCSSZoom - Number.parseFloat(paddingLeft),
    y: probe.offsetY / frame.currentCSSZoom - Number.parseFloat(paddingTop),
  };
}

/** Where a point of a child frame lies in this document: `intoFrame` inverted by Newton's method. */
export function outOfFrame(frame: Element, inner: Point): Point {
  let { x, y } = middleOf(frame.getBoundingClientRect());
  for (let round = 0; round < ROUNDS; round++) {
    const here = intoFrame(frame, { x, y });
    const miss = minus(inner, here);
    if (Math.hypot(miss.x, miss.y) < TOLERANCE_PX) break;
    const across = minus(intoFrame(frame, { x: x + PROBE_PX, y }), here);
    const down = minus(intoFrame(frame, { x, y: y + PROBE_PX }), here);
    const area = cross(across, down);
    if (!area) break;
    x += (PROBE_PX * cross(miss, down)) / area;
    y += (PROBE_PX * cross(across, miss)) / area;
  }
  return { x: toHundredths(x), y: toHundredths(y) };
}

/** The smallest upright box of this document that holds a box of a child frame. */
export function boxOutOfFrame(frame: Element, { x, y, width, height }: Box): Box {
  const corners = [x, x + width].flatMap((x) => [y, y + height].map((y) => outOfFrame(frame, { x, y })));
  const bounds = new DOMQuad(...corners).getBounds();
  return { x: bounds.x, y: bounds.y, width: bounds.width, height: bounds.height };
}

const minus = (a: Point, b: Point): Point => ({ x: a.x - b.x, y: a.y - b.y });
const cross = (a: Point, b: Point): number => a.x * b.y - a.y * b.x;
const toHundredths = (value: number): number => Math.round(value * 100) / 100;
