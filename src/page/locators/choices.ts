import { type Choices, selectorOf } from '../../protocol/locator.js';
import type { Finder } from '../aim/finder.js';
import { type Dom, isRendered } from '../dom.js';
import { Refusal } from '../refusal.js';
import { locate } from './locate.js';

const CHOICES_SHOWN = 8;

/** A selector of its own for each element that one selector matches. */
export function choicesOf(dom: Dom, finder: Finder, selector: string): Choices {
  const all = finder.all(selector);
  if (!all.length) throw new Refusal('NOT_FOUND', 'Nothing matches.');
  const likely = all.some(isRendered) ? all.filter(isRendered) : all;
  const choices = likely.slice(0, CHOICES_SHOWN).flatMap((element) => {
    const [found] = locate(dom, finder, element, { selector: '', use: 'click' });
    return found ? { label: finder.label(element), selector: selectorOf(found.steps) } : [];
  });
  return { count: likely.length, choices };
}
