/** Describes an element so that a test finds it again, in another run and in a later build. */

import { type LocateRequest, type Locator, type LocatorStep, selectorOf } from '../../protocol/locator.js';
import { refNumber } from '../../protocol/text.js';
import { inputTypeOf } from '../aim/fields.js';
import type { Finder } from '../aim/finder.js';
import { checkedStateOf } from '../aim/toggles.js';
import { type Dom, isToggle } from '../dom.js';
import { drawnValueOf } from '../fields/drawn-value.js';
import { wrapperOf } from '../see/fields/stand-ins.js';
import { Names } from '../see/names.js';
import type { Ref } from '../see/refs/refs.js';
import { attributeSteps, classSteps, css, cssPath, idSteps } from './css-steps.js';
import { Describer, upwards } from './describer.js';
import { escapePattern, isFleeting, isPositional, steadyPattern } from './stability.js';

type Found = Omit<Locator, 'frames'>;

/** In a frame, the best may also find something in a frame that is searched before it. */
const LOCATORS_OFFERED = 3;

const isInput = ({ use, checks }: LocateRequest): boolean => use !== 'look' && !checks;

const written = (value: string): LocatorStep => ({ by: 'selector', value });

/** A check's selector is part of what it claims, its position included. Input is better aimed by a name. */
function callersWays(finder: Finder, request: LocateRequest): LocatorStep[][] {
  const { selector, checks } = request;
  if (!selector || refNumber(selector) !== undefined || isFleeting(selector)) return [];
  if (checks !== 'text' && finder.read(selector).reading !== 'selector') return [];
  if (!isInput(request)) return [[written(selector)]];
  return isPositional(selector) ? [] : [[written(selector)], [written(selector), written('visible=true')]];
}

function hasChangingText(steps: LocatorStep[]): boolean {
  return steps.some((step) => {
    const words = step.by === 'role' ? step.name : step.by === 'row' ? step.text : step.value;
    return !('pattern' in step) && steadyPattern(words ?? '', false) !== undefined;
  });
}

/** From the most durable to the least. Position comes last, and never without the name of what has one. */
function* ways(dom: Dom, finder: Finder, element: Element, request: LocateRequest): Generator<LocatorStep[]> {
  yield* callersWays(finder, request);
  const { checks } = request;
  const describer = new Describer(dom, element, checks, isInput(request));
  const named = describer.named();
  const scopes = describer.scopes();
  const markup = describer.markupScopes();
  const alone = (steps: LocatorStep[]): LocatorStep[][] => steps.map((step) => [step]);
  const scoped = (steps: LocatorStep[]): LocatorStep[][] =>
    scopes.flatMap((scope) => steps.map((step) => [...scope.steps, step]));
  const inMarkup = (steps: LocatorStep[]): LocatorStep[][] =>
    markup.flatMap((scope) => steps.map((step) => [scope, step]));
  const byName = [
    ...alone(named),
    ...describer.throughField(),
    ...scoped(named),
    ...alone(idSteps(element, checks)),
    ...inMarkup(named),
  ];
  yield* byName.filter((steps) => !hasChangingText(steps));
  const attributes = attributeSteps(element, checks);
  const kinds = [...describer.unnamed(), ...classSteps(element, checks)];
  if (!named.length) {
    // "The only badge" is another's once there are two, so its row is named even if it need not be yet.
    const byRow = scoped([...attributes, ...kinds, describer.tag()]);
    const inRow = scopes.map(({ steps, root }) => [...steps, css(cssPath(element, root))]);
    const byKind = [...alone([...attributes, ...describer.unnamed()]), ...byRow, ...inRow, ...alone(kinds)];
    yield* [...byKind, ...inMarkup([...kinds, describer.tag()])].filter((steps) => !hasChangingText(steps));
    yield [css(cssPath(element))];
    return;
  }
  yield* byName.filter(hasChangingText);
  for (const step of named) {
    yield [step, written('visible=true')];
    for (const outer of dom.lineage(element).slice(1).reverse()) yield [css(cssPath(outer)), step];
  }
  for (const step of named) {
    const index = finder.all(selectorOf([step])).indexOf(element);
    if (index >= 0) yield [step, written(`nth=${index}`)];
  }
  // None of its names finds it, as where its text is spread over several children.
  yield* alone(attributes);
  yield [css(cssPath(element))];
}

/** Text finds the innermost element that holds it. A click may go there; all else must get back to the element itself. */
function leadingTo(
  dom: Dom,
  element: Element,
  steps: LocatorStep[],
  match: Element,
  { use }: LocateRequest,
): LocatorStep[] | undefined {
  if (match === element) return steps;
  if (steps.at(-1)?.by !== 'text' || !element.contains(match)) return undefined;
  const takesClicks = getComputedStyle(match).pointerEvents !== 'none';
  return use === 'click' && takesClicks ? steps : [...steps, upwards(dom.lineage(match).indexOf(element))];
}

function isOverlaid(dom: Dom, element: Element): boolean {
  const { x, y, width, height } = element.getClientRects()[0] ?? new DOMRect();
  const hit = dom.elementAt(x + width / 2, y + height / 2);
  return hit !== undefined && !dom.contains(element, hit);
}

/** Each of these finds the element and nothing else in its document. The most durable comes first. */
export function locate(dom: Dom, finder: Finder, given: Element, request: LocateRequest): Found[] {
  const isUndrawn = isToggle(given) && given.getBoundingClientRect().width <= 1;
  const drawn = (isUndrawn && new Names(dom).labelsOf(given)[0]) || wrapperOf(dom, given);
  const element = (isInput(request) && drawn) || given;
  const found: LocatorStep[][] = [];
  for (const steps of ways(dom, finder, element, request)) {
    const matches = finder.all(selectorOf(steps));
    const exact = matches.length === 1 && matches[0] && leadingTo(dom, element, steps, matches[0], request);
    if (exact && found.push(exact) === (window === top ? 1 : LOCATORS_OFFERED)) break;
  }
  const checked = checkedStateOf(dom, given);
  const overlaid = (isInput(request) && isOverlaid(dom, element)) || undefined;
  const inputType = (request.use === 'look' && drawnValueOf(dom, element)?.kind) || inputTypeOf(element);
  return found.map((steps) => ({ steps, inputType, checked, overlaid }));
}

/** For a check that a ref's element has gone. The looser way comes first, since it is the harder to pass. */
export function locateGone(finder: Finder, { role, name, words }: Ref): Found[] {
  const pattern = (name || words).split(/\s+/).map(escapePattern).join('.*');
  if (!pattern) return [];
  const hasRole = name && role !== 'clickable' && role !== 'generic';
  const ways: LocatorStep[] = hasRole
    ? [
        { by: 'role', role, name: pattern, pattern: true },
        { by: 'role', role, name },
      ]
    : [{ by: 'text', value: pattern, pattern: true }];
  return ways.filter((step) => !finder.all(selectorOf([step])).length).map((step) => ({ steps: [step] }));
}
