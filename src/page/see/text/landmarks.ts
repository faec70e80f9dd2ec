/** Finds a view's navigation bars, sidebars, headers and footers, which are rarely what an agent came for. */
import { type Item, type Line, newItem } from '../item.js';

export interface LandmarkRun {
  element: Element;
  role: string;
  /** Its lines are those from this place up to, but not including, `to`. */
  from: number;
  to: number;
}

const ROLES = new Map([
  ['nav, [role=navigation]', 'navigation'],
  ['aside, [role=complementary]', 'complementary'],
  ['header, [role=banner]', 'banner'],
  ['footer, [role=contentinfo]', 'contentinfo'],
]);
const LANDMARK = [...ROLES.keys()].join(', ');
/** What lies in these belongs to the content, except for navigation, which many sites put in `main`. */
const CONTENT = 'article, dialog, [role=dialog], [role=alertdialog]';
const MAIN = 'main, [role=main]';
const SHORTEST = 4;
const KEPT_OF_LONG = 10;
const FOLDED = 'more lines are folded; a snapshot of this ref has them';

/** Such a line belongs to one view and not to the page, so its coming and going is no change. */
export const isFold = ({ item }: { item: Item }): boolean => item.value === FOLDED && item.node !== item.element;

export function landmarkOf(element: Element): Element | undefined {
  const nearest = element.closest(LANDMARK);
  if (!nearest || nearest.closest(CONTENT) || nearest.querySelector(MAIN)) return undefined;
  if (nearest.closest(MAIN) && roleOfLandmark(nearest) !== 'navigation') return undefined;
  return (nearest.parentElement && landmarkOf(nearest.parentElement)) ?? nearest;
}

/** A landmark that holds a frame or a message is left alone. */
export function landmarkRuns(lines: Line[]): LandmarkRun[] {
  const runs: LandmarkRun[] = [];
  let element: Element | undefined;
  for (const [place, { item, parent }] of lines.entries()) {
    if (!parent) element = landmarkOf(item.element);
    if (!element) continue;
    const last = runs.at(-1);
    if (last?.element === element && last.to === place) last.to++;
    else runs.push({ element, role: roleOfLandmark(element), from: place, to: place + 1 });
  }
  const mustShow = ({ item }: Line): boolean => /^(iframe|alert|status|dialog|alertdialog)$/.test(item.role);
  return runs.filter(({ from, to }) => to - from >= SHORTEST && !lines.slice(from, to).some(mustShow));
}

export function roleOfLandmark(element: Element): string {
  return [...ROLES].find(([selector]) => element.matches(selector))?.[1] ?? 'region';
}

export function itemOfLandmark({ element, role }: LandmarkRun): Item {
  return { ...newItem(element, element, role, 0), name: element.ariaLabel ?? '', usable: true };
}

/** Leaves the budget to the content: each long landmark keeps its first lines, and one more stands for the rest. */
export function withShortLandmarks(lines: Line[]): Line[] {
  const runs = landmarkRuns(lines).filter(({ from, to }) => to - from > KEPT_OF_LONG * 2 && to - from < lines.length);
  return runs.reduceRight((shorter, run) => {
    const start = run.from + KEPT_OF_LONG;
    const { node, top } = (lines[start] as Line).item;
    const item = { ...itemOfLandmark(run), node, top, value: FOLDED };
    return shorter.toSpliced(start, run.to - start, { item, parent: undefined });
  }, lines);
}
