/** The signs by which a page tells a person to wait. */
import type { Dom } from '../dom.js';
import { hasArea } from '../receipts/redraws.js';

const BUSY_MARKUP = '[aria-busy=true], progress:indeterminate, [role=progressbar]:not([aria-valuenow])';
const BUSY_NAME = /(?<![a-z])(loading|loader|preloader|splash|spinner|skeleton)/i;
const BUSY_WORDS = /(…|\.\.\.)$|^(?!.*ed\b)\w{3,}ing\b|\b(wait|queued|pending|in progress)\b/i;
const PLACEHOLDER_TEXTS = 3;

function isBusySign(element: Element): boolean {
  const isNamed = BUSY_NAME.test(`${element.getAttribute('id')} ${element.getAttribute('class')}`);
  return (isNamed || element.matches(BUSY_MARKUP)) && hasArea(element);
}

/** Whether any of these elements, or what is in it, says that more is to come. */
export function asksToWait(elements: Element[]): boolean {
  const isEndless = (animation: Animation): boolean => animation.effect?.getComputedTiming().endTime === Infinity;
  const saysSo = (element: Element): boolean =>
    isBusySign(element) ||
    element.getAnimations().some(isEndless) ||
    (!element.firstElementChild && BUSY_WORDS.test(element.textContent.trim()));
  return elements.some((element) => [element, ...element.querySelectorAll('*')].slice(0, 30).some(saysSo));
}

/** What a tab's document with scripts shows as it starts: no words, a sign that it is loading, or its content. */
export function startUpState(dom: Dom): 'blank' | 'loading' | 'drawn' {
  if (window !== top || !document.scripts.length) return 'drawn';
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  const texts: string[] = [];
  for (let text = walker.nextNode(); text && texts.length <= PLACEHOLDER_TEXTS; text = walker.nextNode())
    if (text.nodeValue?.trim() && text.parentElement?.checkVisibility()) texts.push(text.nodeValue.trim());
  const middle = dom.elementAt(innerWidth / 2, innerHeight / 2);
  // A name on the page's outermost elements often stays for good.
  const layers = middle ? dom.lineage(middle).slice(0, -2) : [];
  const isCover = (layer: Element): boolean => isBusySign(layer) && layer.textContent.trim().length < 100;
  if (layers.some(isCover)) return 'loading';
  if (texts.length <= PLACEHOLDER_TEXTS && texts.some((text) => /^loading\b\W*$/i.test(text))) return 'loading';
  return texts.length ? 'drawn' : 'blank';
}
