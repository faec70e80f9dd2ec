/** The points at which a press on an element may be tried, the likeliest first. */
import type { Point } from '../../protocol/page.js';
import { imageOf } from '../dom.js';

type Shares = [x: number, y: number][];

const USUAL: Shares = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.05],
  [0.95, 0.95],
];
const STEPS = [0.5, 0.3, 0.7, 0.1, 0.9, 0.02, 0.98];
const GRID: Shares = STEPS.flatMap((y) => STEPS.map((x): [number, number] => [x, y]));
const LINES_TRIED = 3;

export function spotsOn(node: Node): Point[] {
  // A wire or a region of a map fills little of its box.
  if (node instanceof SVGGeometryElement) return [...spotsIn(boxesOf(node), USUAL), ...spotsAlong(node)];
  return spotsIn(boxesOf(node), node instanceof HTMLAreaElement ? GRID : USUAL);
}

export function middleOf({ x, y, width, height }: DOMRect): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

export function isWithin({ x, y }: Point, { left, top, right, bottom }: DOMRect): boolean {
  return x >= Math.floor(left) && x <= right && y >= Math.floor(top) && y <= bottom;
}

/** The boxes in which a node is drawn. One that has none of its own is drawn where its content is. */
export function boxesOf(node: Node): DOMRect[] {
  if (node instanceof HTMLAreaElement) return boxesOfArea(node);
  const own = [...rectsOf(node)].filter(({ width, height }) => width > 0 && height > 0);
  if (own.length) return own.slice(0, LINES_TRIED);
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  const content = (node instanceof Element && node.shadowRoot) || node;
  return (slotted.length ? slotted : [...content.childNodes]).flatMap(boxesOf);
}

function rectsOf(node: Node): Iterable<DOMRect> {
  if (node instanceof Element) return node.getClientRects();
  const range = new Range();
  range.selectNodeContents(node);
  return range.getClientRects();
}

function boxesOfArea(area: HTMLAreaElement): DOMRect[] {
  const image = imageOf(area)?.getBoundingClientRect();
  if (!image) return [];
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  if (numbers.length < 3) return [image];
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const xs = corners.filter((_, index) => index % 2 === 0);
  const ys = corners.filter((_, index) => index % 2 === 1);
  const left = Math.min(...xs);
  const top = Math.min(...ys);
  return [new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}

function spotsIn(boxes: DOMRect[], shares: Shares): Point[] {
  return boxes.flatMap((box) => {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) return [];
    return shares.map(([x, y]) => ({ x: Math.floor(left + width * x), y: Math.floor(top + height * y) }));
  });
}

function spotsAlong(shape: SVGGeometryElement): Point[] {
  const toViewport = shape.getScreenCTM();
  const length = shape.getTotalLength();
  if (!toViewport || !length) return [];
  return STEPS.map((share) => {
    const { x, y } = shape.getPointAtLength(length * share).matrixTransform(toViewport);
    return { x: Math.round(x), y: Math.round(y) };
  });
}
