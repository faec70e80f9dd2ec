/** Answers for input that is given by points: in the viewport, in an element, or in a frame of this document. */
import type { Box, Point, Pointed } from '../../protocol/page.js';
import type { Dom } from '../dom.js';
import { watchHover } from '../refs/hover.js';
import { Refusal } from '../refusal.js';
import type { Aim, Shot } from './aim.js';
import type { Finder } from './finder.js';
import { intoFrame, outOfFrame } from './frame-points.js';
import { hitAt, isControl, isOwnLayer } from './hits.js';
import { boxesOf, isWithin } from './spots.js';
import { scrollClear } from './uncover.js';

type Check = (point: Point) => boolean;

export const EMBEDDER = 'iframe, frame, object, embed, fencedframe';

export class Pointing {
  constructor(
    private readonly dom: Dom,
    private readonly finder: Finder,
    private readonly aim: Aim,
  ) {}

  describe(point: Point): Pointed {
    const hit = hitAt(this.dom, point);
    if (!hit) {
      const viewport = `${innerWidth}x${innerHeight} viewport`;
      throw new Refusal('BAD_INPUT', `The point ${point.x},${point.y} is outside the ${viewport}.`);
    }
    const lineage = this.dom.lineage(hit);
    const named = lineage.find(isControl) ?? lineage.find((each) => this.finder.isListedAsClickable(each)) ?? hit;
    const id = this.dom.frameIds.get(hit);
    return {
      label: named.matches('html, body') ? 'the page' : this.finder.label(named),
      isEmbedded: hit.matches(EMBEDDER),
      frame: id ? { id, point: intoFrame(hit, point) } : undefined,
    };
  }

  /** For the guard: whether a press would reach what was aimed at, and whether that has moved from under a release. */
  checksFor(element: Element, { reaches, point }: Shot, ref: string | undefined): [accepts: Check, hasLeft: Check] {
    const hover = watchHover(this.dom, element);
    const isMeant = (): boolean => !ref || hover.keepsRecord() || this.finder.all(ref).length > 0;
    const isUnder = (at: Point): boolean => boxesOf(element).some((box) => isWithin(at, box));
    const wasUnder = isUnder(point);
    return [
      (at) => (reaches(at) && isMeant()) || hover.isInCopy(hitAt(this.dom, at)),
      (at) => wasUnder && boxesOf(element).length > 0 && !isUnder(at) && !reaches(at),
    ];
  }

  /** Brings a point of a child frame to where the pointer can reach it. */
  throughFrame(frame: Element, inner: Point): { point: Point; scrolled: boolean } {
    const spot = (): Point => outOfFrame(frame, inner);
    const isClear = (): boolean => hitAt(this.dom, spot()) === frame;
    const scrolled = !isClear();
    if (scrolled && !scrollClear(this.dom, frame, spot, isClear)) throw this.aim.covered(frame, spot());
    return { point: spot(), scrolled };
  }

  /** Scrolls until a path that is measured from an element's corner can be drawn, and gives that corner. */
  pathOrigin(element: Element, path: Point[]): { point: Point; scrolled: boolean } {
    const corner = (): Box => element.getBoundingClientRect();
    const placed = ({ x, y }: Point): Point => ({ x: corner().x + x, y: corner().y + y });
    const start = (): Point => placed(path[0] ?? { x: 0, y: 0 });
    const startsOnIt = isWithin(start(), element.getBoundingClientRect());
    const isClear = (): boolean => {
      const hit = hitAt(this.dom, start());
      return (
        hit !== undefined && (!startsOnIt || this.dom.contains(element, hit) || isOwnLayer(this.dom, hit, element))
      );
    };
    const isShown = (point: Point): boolean => isWithin(placed(point), new DOMRect(0, 0, innerWidth, innerHeight));
    const scrolled = !isClear() || !path.every(isShown);
    if (scrolled && !scrollClear(this.dom, element, start, isClear)) {
      if (startsOnIt) throw this.aim.covered(element, start());
      throw new Refusal('BAD_INPUT', 'The path starts outside the viewport.', "Measure it from the element's corner.");
    }
    return { point: placed({ x: 0, y: 0 }), scrolled };
  }
}
