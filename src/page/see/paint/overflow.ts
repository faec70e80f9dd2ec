/** The area in which a clipping box can show its content, at some position that a person can scroll it to. */
import { type Clip, intersection, NOWHERE } from './clip.js';
import type { Look } from './look.js';
import type { Size } from './shapes.js';
import { toViewport } from './transforms.js';

/** Stands for "no limit" where a rectangle is yet to be transformed. */
const FAR = 1e7;

interface Axis {
  overflow: string;
  /** How far it can be scrolled in all, and how far it has been. */
  range: number;
  offset: number;
}

const scrolls = ({ overflow }: Axis): boolean => overflow === 'auto' || overflow === 'scroll';

function paddingBox(style: CSSStyleDeclaration, { width, height }: Size, x: Axis, y: Axis): Clip {
  const takesMargin = style.overflow === 'clip' || style.overflow === 'visible';
  const margin = takesMargin ? Number(/([\d.]+)px/.exec(style.overflowClipMargin)?.[1] ?? 0) : 0;
  const inset = (border: string, axis: Axis): number =>
    axis.overflow === 'visible' ? -FAR : Number.parseFloat(border) - margin;
  return {
    top: inset(style.borderTopWidth, y),
    bottom: height - inset(style.borderBottomWidth, y),
    left: inset(style.borderLeftWidth, x),
    right: width - inset(style.borderRightWidth, x),
  };
}

export function overflowClip(element: Element, look: Look, size: Size, turn: DOMMatrix | undefined, outer: Clip): Clip {
  const { style, rect } = look;
  const isContained = style.contentVisibility === 'auto' || /paint|strict|content/.test(style.contain);
  const overflow = (given: string): string => (given === 'visible' && isContained ? 'clip' : given);
  const x = { overflow: overflow(style.overflowX), range: 0, offset: element.scrollLeft };
  const y = { overflow: overflow(style.overflowY), range: 0, offset: element.scrollTop };
  const padding = paddingBox(style, size, x, y);
  if (intersection(padding, padding) === NOWHERE) return NOWHERE;
  const box = toViewport(padding, size, rect, turn);
  const shown = intersection(box, outer);
  if (shown === NOWHERE || !(element instanceof HTMLElement)) return shown;
  x.range = element.scrollWidth - element.clientWidth;
  y.range = element.scrollHeight - element.clientHeight;

  const isUpright = !turn || (turn.a > 0 && turn.d > 0 && turn.b === 0 && turn.c === 0);
  const isPlain = style.writingMode === 'horizontal-tb' && style.flexWrap !== 'wrap-reverse';
  const flow = style.display.endsWith('flex') ? style.flexDirection : '';
  const scale = Math.max(rect.width / size.width, rect.height / size.height) || 1;
  /** How much further content can be brought in from before and from after what shows now. */
  const reach = (axis: Axis, isReversed: boolean, isEndShown: boolean): [number, number] => {
    // Only a box that a script could scroll reports all of its overflow.
    const holdsAll = scrolls(axis) || (axis.overflow === 'hidden' && axis.range === 0);
    const range = scrolls(axis) ? axis.range * scale : 0;
    if (!isPlain) return [range, range];
    const passed = scrolls(axis) ? axis.offset * scale : 0;
    if (isReversed) return [range + passed, -passed];
    return [passed, holdsAll && isEndShown && isUpright ? Infinity : range - passed];
  };
  const [up, down] = reach(y, flow === 'column-reverse', shown.bottom === box.bottom);
  const [left, right] = reach(x, (style.direction === 'rtl') !== (flow === 'row-reverse'), shown.right === box.right);
  const any = isUpright ? 0 : Math.max(up, down, left, right);
  return {
    top: shown.top - Math.max(up, any),
    bottom: shown.bottom + Math.max(down, any),
    left: shown.left - Math.max(left, any),
    right: shown.right + Math.max(right, any),
  };
}
