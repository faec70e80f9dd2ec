/** Faults of layout: sideways overflow, text that is cut off or lies on other text, and broken images. */
import type { Audited, Finding } from '../../protocol/debug.js';
import { quote } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import { TRANSPARENT } from '../see/paint/visibility.js';
import { findingOf } from './findings.js';
import { clipOf, containersOf, type Namer } from './obstacles.js';

const ELEMENTS_READ = 10_000;
/** Lines of text overlap a little wherever they are set tight. */
const OVERLAP_SHARE = 0.4;

interface TextLine {
  element: Element;
  box: DOMRect;
  clip: ReturnType<typeof clipOf>;
}

export function auditLayout(dom: Dom, name: Namer): Audited {
  const all = dom.descendants(document);
  const isShown = (each: Element): boolean => each.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const elements = all.slice(0, ELEMENTS_READ).filter(isShown);
  const lines = elements.flatMap((element) => linesOf(dom, element));
  const images = elements.filter((each) => each instanceof HTMLImageElement);
  const broken = images.filter((image) => image.complete && image.currentSrc && !image.naturalWidth);
  const findings = [
    ...sidewaysOverflow(dom, all.slice(0, ELEMENTS_READ), lines, name),
    ...findingOf('serious', 'Broken image', broken, (image) => `${name(image)} from ${quote(image.currentSrc, 120)}`),
    ...findingOf('serious', 'Text overlaps text', overlaps(dom, lines), (pair) => pair.map(name).join(' and ')),
    ...findingOf('moderate', 'Text is cut off', cutOff(lines), ([element, by]) =>
      by === element ? name(element) : `${name(element)} by ${name(by)}`,
    ),
  ];
  const notes = all.length > ELEMENTS_READ ? [`Layout was checked in ${ELEMENTS_READ} of ${all.length} elements.`] : [];
  return { findings, notes };
}

function linesOf(dom: Dom, element: Element): TextLine[] {
  const range = new Range();
  const boxes = [...element.childNodes].flatMap((node) => {
    if (!(node instanceof Text) || !node.data.trim()) return [];
    range.selectNodeContents(node);
    return [...range.getClientRects()].filter(({ width, height }) => width > 1 && height > 1);
  });
  if (!boxes.length) return [];
  const own = element.matches('body') || getComputedStyle(element).display === 'inline' ? [] : [element];
  const containers = [...own, ...containersOf(dom, element)];
  // The top and bottom of a line's box are mostly blank.
  const inked = boxes.map(({ x, y, width, height }) => new DOMRect(x, y + height / 6, width, (height * 2) / 3));
  return inked.map((box) => ({ element, box, clip: clipOf(dom, element, box, containers) }));
}

function sidewaysOverflow(dom: Dom, elements: Element[], lines: TextLine[], name: Namer): Finding[] {
  const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
  const roots = [document.documentElement, document.body ?? document.documentElement];
  if (scrollWidth <= clientWidth + 1 || roots.some((each) => /hidden|clip/.test(getComputedStyle(each).overflowX)))
    return [];
  const excess = ({ left, right }: DOMRect): number =>
    getComputedStyle(document.documentElement).direction === 'rtl' ? -left - scrollX : right + scrollX - clientWidth;
  const isHeldIn = (element: Element): boolean =>
    dom.lineage(element).some((each) => getComputedStyle(each).position === 'fixed') ||
    containersOf(dom, element).some((each) => getComputedStyle(each).overflowX !== 'visible');
  const boxes = [
    ...elements.map((element) => ({ element, box: element.getBoundingClientRect() })),
    ...lines.filter(({ clip }) => !clip),
  ];
  const reaching = new Map<Element, number>();
  for (const { element, box } of boxes)
    if (excess(box) > 1 && !isHeldIn(element)) reaching.set(element, Math.max(excess(box), reaching.get(element) ?? 0));
  const outermost = [...reaching].filter(
    ([element, by]) => by > (reaching.get(dom.parentOf(element) ?? document.head) ?? 0) + 1,
  );
  const causes = outermost.sort((a, b) => b[1] - a[1]);
  const problem = `The page scrolls sideways by ${scrollWidth - clientWidth} px`;
  const found = findingOf(
    'serious',
    problem,
    causes,
    ([element, by]) => `${name(element)}: ${Math.round(by)} px too far`,
  );
  return found.length ? found : [{ severity: 'serious', problem, elements: [], count: 0 }];
}

/** An ellipsis, a line clamp and a box too small to read in, as for screen readers, are all meant. So is a hidden slide. */
function cutOff(lines: TextLine[]): [Element, Element][] {
  const partlyShown = new Set(lines.filter(({ clip }) => !clip?.isWhole).map(({ element }) => element));
  const cut = lines.flatMap(({ element, clip }): [Element, Element][] => {
    if (!clip || clip.scrolls || !partlyShown.has(element)) return [];
    const isMeant = [element, clip.by].some((each) => {
      const { textOverflow, webkitLineClamp } = getComputedStyle(each);
      return textOverflow === 'ellipsis' || webkitLineClamp !== 'none';
    });
    return isMeant || clip.by.clientWidth <= 2 || clip.by.clientHeight <= 2 ? [] : [[element, clip.by]];
  });
  return [...new Map(cut)];
}

function overlaps(dom: Dom, lines: TextLine[]): Element[][] {
  const sorted = lines.filter(({ clip }) => !clip).sort((a, b) => a.box.top - b.box.top);
  const pairs = new Map<Element, Element>();
  for (const [index, one] of sorted.entries()) {
    for (let next = index + 1; (sorted[next]?.box.top ?? Infinity) < one.box.bottom; next++) {
      const other = sorted[next] as TextLine;
      const width = Math.min(one.box.right, other.box.right) - Math.max(one.box.left, other.box.left);
      const height = Math.min(one.box.bottom, other.box.bottom) - other.box.top;
      const meet = width > 4 && height > OVERLAP_SHARE * Math.min(one.box.height, other.box.height);
      if (meet && one.element !== other.element && !isLayered(dom, one, other) && !isLayered(dom, other, one))
        pairs.set(one.element, other.element);
    }
  }
  return [...pairs];
}

/** Whether a line is on a layer with a background of its own, as in a menu or a dialog, which hides the other. */
function isLayered(dom: Dom, line: TextLine, other: TextLine): boolean {
  const apart = dom.lineage(line.element).filter((each) => !dom.contains(each, other.element));
  const styles = apart.map((each) => getComputedStyle(each));
  const isFilled = styles.some((style) => !TRANSPARENT.test(style.backgroundColor) || style.backgroundImage !== 'none');
  return isFilled && styles.some(({ position }) => position !== 'static');
}
