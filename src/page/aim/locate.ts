/** Describes an element by what a person sees of it, so that the description outlives its ids and class names. */

import { type Locator, type LocatorStep, selectorOf } from '../../protocol/locator.js';
import { tidy } from '../../protocol/text.js';
import { type Dom, isToggle } from '../dom.js';
import { Names } from '../see/names.js';
import { Records } from '../see/records.js';
import { CELLS, CONTROLS, roleOf } from '../see/roles.js';
import { wrapperOf } from '../see/stand-ins.js';
import { inputTypeOf } from './fields.js';
import type { Finder } from './finder.js';
import { checkedStateOf } from './toggles.js';

const LONGEST_TEXT = 100;
const LOCATORS_OFFERED = 3;
/** Other tools give these another role than we do, or none. */
const DISPUTED_ROLE =
  'summary, canvas, iframe, svg, section, aside, form, th, [role$=grid] td, [contenteditable], [type=file], select:is([multiple], [size])';
const NAMED_BY_CONTENT = new Set([...CONTROLS, ...CELLS, 'heading', 'img']);

/** Each of these finds the element and nothing else in its document. The most durable comes first. */
export function locate(dom: Dom, finder: Finder, given: Element): Omit<Locator, 'frames'>[] {
  const names = new Names(dom);
  const isUndrawn = isToggle(given) && given.getBoundingClientRect().width <= 1;
  const element = (isUndrawn && names.labelsOf(given)[0]) || wrapperOf(dom, given) || given;
  const own = ownSteps(names, element);
  const ways = [
    ...own.map((step) => [step]),
    ...scopes(dom, names, element).flatMap((scope) => [...own, tagStep(element)].map((step) => [...scope, step])),
    ...cssSteps(dom, element).map((step) => [step]),
  ];
  const found: LocatorStep[][] = [];
  for (const steps of ways) {
    const matches = finder.all(selectorOf(steps));
    const [match] = matches;
    const isSame = match === element || (steps.at(-1)?.by === 'text' && match && element.contains(match));
    if (matches.length === 1 && isSame && found.push(steps) === LOCATORS_OFFERED) break;
  }
  return found.map((steps) => ({
    steps,
    inputType: inputTypeOf(element),
    checked: checkedStateOf(dom, given),
  }));
}

function ownSteps(names: Names, element: Element): LocatorStep[] {
  const role = roleOf(element);
  const hasRole = role !== 'generic' && (element.hasAttribute('role') || !element.matches(DISPUTED_ROLE));
  // A cell's buttons are part of its name, and come and go with the pointer.
  const isSteady = !CELLS.has(role) || !element.querySelector('button, input, [role=button]');
  const name = NAMED_BY_CONTENT.has(role) && isSteady ? names.of(element, role) : names.given(element);
  const [label] = names.labelsOf(element);
  const isField = element.matches('input, textarea, select, [contenteditable]');
  const valued = (by: 'label' | 'placeholder' | 'testid' | 'text', value: string | null): LocatorStep[] =>
    value && value.length <= LONGEST_TEXT ? [{ by, value }] : [];
  return [
    ...(hasRole && name && name.length <= LONGEST_TEXT ? [{ by: 'role', role, name } as const] : []),
    ...valued('label', label ? names.content(label) : names.given(element)),
    ...valued('testid', element.getAttribute('data-testid')),
    ...valued('placeholder', element.getAttribute('placeholder')),
    // A status line is better found by its role, since its text is what a test is about to check.
    ...(hasRole && !name && isSteady ? [{ by: 'role', role } as const] : []),
    // The text of a whole page changes with all that is in it.
    ...valued('text', isField || element.matches('body, main') ? null : tidy(element.textContent)),
  ];
}

/** Things around the element that tell it from its twins: its row, or a named region. */
function scopes(dom: Dom, names: Names, element: Element): LocatorStep[][] {
  const row = new Records(dom).rowOf(element)?.row;
  const leaves = [row ?? [], ...(row?.querySelectorAll('*') ?? [])].flat();
  const byWords = leaves.slice(0, 30).flatMap((leaf): LocatorStep[][] => {
    const text = tidy([...leaf.childNodes].find((node) => node instanceof Text && node.data.trim())?.textContent ?? '');
    if (!row || !text || text.length > LONGEST_TEXT || element.contains(leaf)) return [];
    const ups = dom.lineage(leaf).indexOf(row);
    const fromWords: LocatorStep[] = [
      { by: 'text', value: text },
      { by: 'xpath', value: Array(ups).fill('..').join('/') },
    ];
    return [[{ by: 'row', tag: row.localName, text }], ...(ups > 0 ? [fromWords] : [])];
  });
  const regions = dom
    .lineage(element)
    .slice(1)
    .flatMap((outer) => ownSteps(names, outer).filter(({ by }) => by !== 'text'));
  return [...byWords.slice(0, 6), ...regions.slice(0, 4).map((step) => [step]), ...panelScope(dom, names, element)];
}

/** An open panel, found from the button that opened it. */
function panelScope(dom: Dom, names: Names, element: Element): LocatorStep[][] {
  for (const panel of dom.lineage(element).slice(1)) {
    const opener = panel.querySelector('[aria-expanded=true]:not([aria-haspopup])');
    if (!opener) continue;
    if (opener.contains(element) || panel.contains(document.body) || !panel.firstElementChild?.contains(opener)) break;
    const up: LocatorStep = { by: 'xpath', value: Array(dom.lineage(opener).indexOf(panel)).fill('..').join('/') };
    return ownSteps(names, opener)
      .slice(0, 1)
      .map((step) => [step, up]);
  }
  return [];
}

function tagStep(element: Element): LocatorStep {
  return { by: 'css', value: CSS.escape(element.localName) };
}

function cssSteps(dom: Dom, element: Element): LocatorStep[] {
  const byAttribute = [
    'name',
    'href',
    'title',
    'aria-placeholder',
    'data-placeholder',
    'type',
    'contenteditable',
    'id',
  ].flatMap((name) => {
    const value = element.getAttribute(name);
    return value !== null && (value || name === 'contenteditable')
      ? `${CSS.escape(element.localName)}[${name}="${CSS.escape(value)}"]`
      : [];
  });
  return [...byAttribute, cssPath(dom, element)].map((value) => ({ by: 'css', value }));
}

function cssPath(dom: Dom, element: Element): string {
  const parent = element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  const tag = CSS.escape(element.localName);
  if (!parent || tag === 'body') return tag;
  const twins = [...(element.parentNode?.children ?? [])].filter(({ localName }) => localName === element.localName);
  return `${cssPath(dom, parent)} > ${tag}${twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : ''}`;
}

export function frameCss(dom: Dom, frame: Element): string {
  const unique = cssSteps(dom, frame).find(
    (step) => 'value' in step && document.querySelectorAll(step.value).length === 1,
  );
  return unique && 'value' in unique ? unique.value : cssPath(dom, frame);
}
