/** CSS for an element, for where nothing that a person sees tells it apart. */
import type { Checked, LocatorStep } from '../../protocol/locator.js';
import { isGenerated, steadyPattern } from './stability.js';

const TELLING = ['name', 'href', 'title', 'aria-placeholder', 'data-placeholder', 'type', 'contenteditable'];
const STATE_CLASS =
  /active|selected|checked|focus|hover|open|show|hid|disabled|current|expanded|valid|error|success|^(is|has)-/i;
const CLASSES_TRIED = 3;

export const css = (value: string): LocatorStep => ({ by: 'css', value });

export const tagOf = (element: Element): string => CSS.escape(element.localName);

export function idSteps(element: Element, checks?: Checked): LocatorStep[] {
  // A form's `id` property is its field of that name, if it has one.
  const id = element.getAttribute('id');
  return id && !isGenerated(id) && checks !== '@id' ? [css(`#${CSS.escape(id)}`)] : [];
}

export function attributeSteps(element: Element, checks?: Checked): LocatorStep[] {
  return TELLING.flatMap((name) => {
    const value = element.getAttribute(name);
    if (value === null || checks === `@${name}` || steadyPattern(value, false)) return [];
    const quoted = value.replace(/["\\]/g, '\\$&').replace(/\n/g, '\\a ');
    return value || name === 'contenteditable' ? css(`${tagOf(element)}[${name}="${quoted}"]`) : [];
  });
}

/** A class that names a state, or repeats the element's text as in `badge-paid`, changes with what is checked. */
export function classSteps(element: Element, checks?: Checked): LocatorStep[] {
  const text = checks === 'text' ? element.textContent.trim().toLowerCase() : '';
  const isSteady = (name: string): boolean =>
    !isGenerated(name) && !STATE_CLASS.test(name) && !(text && name.toLowerCase().includes(text));
  const names = checks === '@class' ? [] : [...element.classList].filter(isSteady).slice(0, CLASSES_TRIED);
  return names.map((name) => css(`${tagOf(element)}.${CSS.escape(name)}`));
}

/** The element's place below `top`, or else below the nearest steady id. */
export function cssPath(element: Element, top?: Element): string {
  const parent = element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  const tag = tagOf(element);
  if (!parent || tag === 'body') return tag;
  const twins = [...(element.parentNode?.children ?? [])].filter(({ localName }) => localName === element.localName);
  const own = `${tag}${twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : ''}`;
  if (parent === top) return `:scope > ${own}`;
  const id = `#${CSS.escape(parent.getAttribute('id') ?? '')}`;
  const isAnchor = !top && idSteps(parent).length > 0 && document.querySelectorAll(id).length === 1;
  return `${isAnchor ? id : cssPath(parent, top)} > ${own}`;
}

export function frameCss(frame: Element): string {
  const candidates = [...attributeSteps(frame), ...idSteps(frame)].flatMap((step) =>
    'value' in step ? step.value : [],
  );
  return candidates.find((each) => document.querySelectorAll(each).length === 1) ?? cssPath(frame);
}
