/** What keeps an element from being seen or used, and the style that is to blame. */
import { quote } from '../../protocol/text.js';
import { type Dom, isDisabled } from '../dom.js';
import { isFaded } from '../see/paint/visibility.js';

export type Namer = (element: Element) => string;

export interface Blame {
  text: string;
  style?: [element: Element, property: string];
}

export function obstaclesOf(dom: Dom, element: Element, name: Namer): Blame[] {
  const lineage = dom.lineage(element);
  const blame = (verb: string, culprit: Element, property: string): Blame => {
    const value = getComputedStyle(culprit).getPropertyValue(property);
    const where = culprit === element ? '' : ` on ${name(culprit)}`;
    return { text: `${verb} by ${property}: ${value}${where}`, style: [culprit, property] };
  };
  const having = (property: string, test: (value: string) => boolean): Element | undefined =>
    lineage.find((each) => test(getComputedStyle(each).getPropertyValue(property)));
  /** The outermost of the unbroken line of ancestors that hand an inherited value down. */
  const sourceOf = (property: string): Element => {
    const own = getComputedStyle(element).getPropertyValue(property);
    const differing = having(property, (value) => value !== own);
    return lineage.at(differing ? lineage.indexOf(differing) - 1 : -1) ?? element;
  };

  const undisplayed = having('display', (value) => value === 'none');
  if (undisplayed) return [blame('Hidden', undisplayed, 'display')];
  const style = getComputedStyle(element);
  if (style.display !== 'contents' && !element.checkVisibility()) {
    const holder = lineage.slice(1).find((each) => each.checkVisibility());
    return [
      { text: `Hidden: ${holder ? name(holder) : 'its parent'} does not draw it, as when closed or without a slot` },
    ];
  }
  const found: Blame[] = [];
  const faded = having('opacity', isFaded);
  if (faded) found.push(blame('Hidden', faded, 'opacity'));
  if (style.visibility !== 'visible') found.push(blame('Hidden', sourceOf('visibility'), 'visibility'));
  if (style.pointerEvents === 'none')
    found.push(blame('Closed to the pointer', sourceOf('pointer-events'), 'pointer-events'));
  if (isDisabled(element)) found.push({ text: 'Disabled' });
  const inert = lineage.find((each) => each.hasAttribute('inert'));
  if (inert) found.push({ text: `Made inert by ${name(inert)}` });
  if (element instanceof HTMLInputElement && element.validationMessage && element.type !== 'password')
    found.push({ text: `Invalid: ${quote(element.validationMessage)}` });
  if (style.display === 'contents') return found;

  const box = element.getBoundingClientRect();
  if (!box.width || !box.height) return [...found, blame('Collapsed', element, box.width ? 'height' : 'width')];
  for (const property of ['clip-path', 'clip']) {
    const shaped = having(property, (value) => value !== 'none' && value !== 'auto');
    if (shaped) found.push(blame('Shaped, and perhaps clipped,', shaped, property));
  }
  const clip = clipOf(dom, element, box);
  if (clip?.scrolls) found.push({ text: `${clip.isWhole ? 'Scrolled' : 'Partly scrolled'} out of ${name(clip.by)}` });
  else if (clip) found.push(blame(clip.isWhole ? 'Clipped away' : 'Partly clipped', clip.by, clip.property));
  const cut = cutAxisOf(element);
  if (cut) found.push(blame('Its content is cut off', element, cut));

  const x = box.left + box.width / 2;
  const y = box.top + box.height / 2;
  if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight)
    return [...found, { text: 'Its centre is outside the viewport, so what covers it was not checked' }];
  const cover = coverOf(dom, element, x, y);
  if (cover) {
    const { position, zIndex } = getComputedStyle(cover);
    const text = `Covered by ${name(cover)} with position: ${position}, z-index: ${zIndex}`;
    found.push({ text, style: [cover, zIndex === 'auto' ? 'position' : 'z-index'] });
  }
  return found;
}

/** The layer that is over a point of an element: the nearest positioned box around what the browser hits there. */
function coverOf(dom: Dom, element: Element, x: number, y: number): Element | undefined {
  const hit = dom.elementAt(x, y);
  if (!hit || dom.contains(element, hit)) return undefined;
  const stack = (element.getRootNode() as Document | ShadowRoot).elementsFromPoint(x, y);
  if (!stack.includes(element)) return hit.matches(':modal') && !dom.contains(hit, element) ? hit : undefined;
  const apart = dom.lineage(hit).filter((each) => !dom.contains(each, element));
  return apart.findLast((each) => getComputedStyle(each).position !== 'static') ?? hit;
}

/** The overflow property that cuts off some of an element's own content. */
function cutAxisOf(element: Element): string | undefined {
  const { overflowX, overflowY } = getComputedStyle(element);
  if (element.matches('input, html, body')) return undefined;
  if (/hidden|clip/.test(overflowX) && element.scrollWidth > element.clientWidth + 1) return 'overflow-x';
  return /hidden|clip/.test(overflowY) && element.scrollHeight > element.clientHeight + 1 ? 'overflow-y' : undefined;
}

/** The boxes whose overflow applies to an element, innermost first. A positioned box escapes those that do not contain it. */
export function containersOf(dom: Dom, element: Element): Element[] {
  const found: Element[] = [];
  let { position } = getComputedStyle(element);
  for (const outer of dom.lineage(element).slice(1)) {
    const style = getComputedStyle(outer);
    const holdsFixed =
      style.transform !== 'none' || style.filter !== 'none' || /paint|layout|strict|content/.test(style.contain);
    const escapes = position === 'fixed' || (position === 'absolute' && style.position === 'static');
    if (escapes && !holdsFixed) continue;
    position = style.position;
    if (!outer.matches('html, body') && !/^(inline|contents)$/.test(style.display)) found.push(outer);
  }
  return found;
}

interface Clip {
  by: Element;
  property: string;
  isWhole: boolean;
  scrolls: boolean;
}

/** The first of some containers that a box reaches out of. */
export function clipOf(
  dom: Dom,
  element: Element,
  box: DOMRect,
  containers = containersOf(dom, element),
): Clip | undefined {
  for (const by of containers) {
    const style = getComputedStyle(by);
    if (style.overflow === 'visible') continue;
    const outer = by.getBoundingClientRect();
    const axes = [
      {
        property: 'overflow-x',
        size: box.width,
        shown: Math.min(box.right, outer.right) - Math.max(box.left, outer.left),
      },
      {
        property: 'overflow-y',
        size: box.height,
        shown: Math.min(box.bottom, outer.bottom) - Math.max(box.top, outer.top),
      },
    ];
    for (const { property, size, shown } of axes) {
      const overflow = style.getPropertyValue(property);
      if (overflow !== 'visible' && shown < size - 2)
        return { by, property, isWhole: shown <= 0, scrolls: /auto|scroll/.test(overflow) };
    }
  }
  return undefined;
}
