/** Whether a change of content can be seen, where it brought no words for a view to show. */
import type { ContentChange } from './change-log.js';

const NEVER_DRAWN = 'script, style, link, meta, template, title, a:empty, input, textarea, [hidden]';
const PICTURES = 'img, svg, svg *, canvas, video, iframe, hr, progress, meter';
const SEARCHED = 20;
const PAIRED = 200;

export function isRedrawn({ added, removed, texts }: ContentChange): boolean {
  if ([...texts].some(([node, before]) => node.nodeValue !== before)) return true;
  const before = [...removed].slice(0, PAIRED);
  const after = [...added].slice(0, PAIRED);
  // A page that draws a part again often puts equal nodes in place of the old ones.
  const come = after.filter((node, index) => removed.has(node) || !node.isEqualNode(before[index] ?? null));
  const left = before.filter((node, index) => !node.isEqualNode(after[index] ?? null));
  return come.some(isPainted) || left.some(mayHavePainted);
}

function isPainted(node: Node): boolean {
  if (!(node instanceof Element)) return hasWords(node);
  return [node, ...node.querySelectorAll('*')].slice(0, SEARCHED).some((each) => hasArea(each) && hasInk(each));
}

/** What has left the page can no longer be measured. */
function mayHavePainted(node: Node): boolean {
  if (!(node instanceof Element)) return hasWords(node);
  return !node.matches(NEVER_DRAWN) && (node as HTMLElement).style?.display !== 'none';
}

function hasWords(node: Node): boolean {
  return node instanceof Text && node.data.trim() !== '';
}

/** Text for screen readers alone is given a box of one pixel. */
export function hasArea(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 1 || height > 1;
}

function hasInk(element: Element): boolean {
  if (element.matches(PICTURES) || [...element.childNodes].some(hasWords)) return true;
  const { backgroundColor, backgroundImage, borderWidth, boxShadow } = getComputedStyle(element);
  const isFilled = !backgroundColor.endsWith(', 0)') || backgroundImage !== 'none';
  const isGenerated = ['::before', '::after'].some((pseudo) => getComputedStyle(element, pseudo).content !== 'none');
  return isFilled || borderWidth !== '0px' || boxShadow !== 'none' || isGenerated;
}
