import type { Point, Scrolled, ScrollRequest } from '../../protocol/page.js';
import type { Dom } from '../dom.js';
import { whenAtRest } from './rest.js';

type Axis = ScrollRequest['axis'];

const GRID = [0.5, 0.25, 0.75, 0.1, 0.9];

function positionOf(pane: Element, axis: Axis): number {
  return Math.round(axis === 'y' ? pane.scrollTop : pane.scrollLeft);
}

function rangeOf(pane: Element, axis: Axis): number {
  return axis === 'y' ? pane.scrollHeight - pane.clientHeight : pane.scrollWidth - pane.clientWidth;
}

function movementOf(pane: Element, axis: Axis, moved: number): Scrolled {
  const whole = window === top ? 'the page' : 'a frame';
  const label = pane === document.scrollingElement ? whole : 'an inner pane';
  return { label, moved, position: positionOf(pane, axis), range: rangeOf(pane, axis) };
}

/** Notes the panes under a point. The function that it returns waits until they rest, and says which has moved. */
export function watchPanes(dom: Dom, { x, y }: Point, axis: Axis): () => Promise<Scrolled | undefined> {
  const panes = dom.lineage(dom.elementAt(x, y) ?? document.documentElement);
  const positions = (): number[] => panes.map((pane) => positionOf(pane, axis));
  const before = positions();
  return async () => {
    await whenAtRest(() => String(positions()));
    const distances = positions().map((position, index) => Math.abs(position - (before[index] ?? 0)));
    const index = distances.findIndex(Boolean);
    const pane = panes[index];
    return pane && movementOf(pane, axis, distances[index] ?? 0);
  };
}

/** Scrolls what a wheel over the main part of the window would, or else the largest pane that can move. */
export function scrollPane(dom: Dom, { axis, pixels }: ScrollRequest): Scrolled {
  const page = document.scrollingElement ?? document.documentElement;
  const overflowOf = (pane: Element): string => getComputedStyle(pane).getPropertyValue(`overflow-${axis}`);
  const scrolls = (pane: Element): boolean => {
    if (rangeOf(pane, axis) < 1) return false;
    if (pane !== page) return /auto|scroll/.test(overflowOf(pane));
    return ![page, document.body].some((root) => root && overflowOf(root) === 'hidden');
  };
  const share = (pane: Element): number => (pane.clientWidth * pane.clientHeight) / (innerWidth * innerHeight);
  const under = (x: number, y: number): Element[] =>
    dom.lineage(dom.elementAt(innerWidth * x, innerHeight * y) ?? page);
  const isModal = (pane: Element): boolean => pane.closest('dialog, [role=dialog]') !== null;

  const candidates = function* (): Iterable<Element> {
    yield* under(0.5, 0.5).filter((pane) => scrolls(pane) && (share(pane) > 0.3 || isModal(pane)));
    const panes = new Set(GRID.flatMap((x) => GRID.flatMap((y) => under(x, y))));
    yield* [...panes].filter(scrolls).sort((a, b) => share(b) - share(a));
    if (![...panes].some(scrolls)) yield* dom.descendants(document).filter(scrolls);
  };
  let first: Element | undefined;
  for (const pane of candidates()) {
    first ??= pane;
    const before = positionOf(pane, axis);
    pane.scrollBy({ [axis === 'y' ? 'top' : 'left']: pixels, behavior: 'instant' });
    const position = positionOf(pane, axis);
    if (position !== before) return movementOf(pane, axis, Math.abs(position - before));
  }
  const pane = first ?? page;
  return movementOf(pane, axis, 0);
}
