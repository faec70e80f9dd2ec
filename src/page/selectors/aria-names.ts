/**
 * Accessible names by the W3C's accname algorithm, as Playwright reads it. They can hold hidden text and the values of
 * fields, so they are for matching; a snapshot's names come from `see/names.ts`.
 */
import type { Dom } from '../dom.js';
import { ariaRole, isAriaHidden, isPresentational, roleSet } from './aria-roles.js';
import { CSS_STRING, cssStringValue } from './scanner.js';
import { normalize } from './text.js';
import { referencedBy } from './tree.js';

const NAMELESS = roleSet(`caption code definition deletion emphasis generic insertion mark paragraph presentation strong
  subscript superscript term time`);
const NAMED_BY_CONTENT = roleSet(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);
/** Roles whose content counts towards the name of an element around them. */
const LENDS_CONTENT = roleSet(`caption code contentinfo definition deletion emphasis insertion list listitem mark none
  paragraph presentation region rowgroup strong subscript superscript table term time`);
const RANGES = roleSet('meter progressbar scrollbar slider spinbutton');
const CAPTIONS = new Map([
  ['fieldset', 'legend'],
  ['figure', 'figcaption'],
  ['table', 'caption'],
]);
const BUTTON_DEFAULTS = new Map([
  ['submit', 'Submit'],
  ['reset', 'Reset'],
]);
const TAKES_PLACEHOLDER = /^(textarea|text|password|number|search|tel|email|url)$/;

/** How the computation reached an element. */
interface Path {
  visited: Set<Element>;
  /** Whether hidden elements count: on request, or inside a label that is itself hidden. */
  withHidden: boolean;
  /** Inside the named element or its label, where a field stands for its value. */
  embedded?: boolean;
  /** Inside a label, caption or description, where the content of any role counts. */
  referenced?: boolean;
  /** `aria-labelledby` is followed only once. */
  labelledBy?: boolean;
}

/**
 * The role and name by which Playwright's `getByRole` finds an element, or undefined where it cannot find it. A name
 * that holds what was typed into a field is withheld, since that changes and may be a password.
 */
export function roleAndName(dom: Dom, element: Element): { role: string; name: string | undefined } | undefined {
  const role = ariaRole(element);
  if (!role || isAriaHidden(element)) return undefined;
  const names = new AriaNames(dom);
  const name = names.name(element);
  return { role, name: names.hasReadField ? undefined : name };
}

/** Holds a cache that is right only while the page stands still. */
export class AriaNames {
  hasReadField = false;
  readonly #labels = new Map<Node, Map<Element | null, HTMLLabelElement[]>>();

  constructor(private readonly dom: Dom) {}

  name(element: Element, withHidden = false): string {
    if (NAMELESS.has(ariaRole(element))) return '';
    return normalize(this.#text(element, { visited: new Set(), withHidden }));
  }

  description(element: Element, withHidden = false): string {
    if (!element.hasAttribute('aria-describedby'))
      return normalize(element.getAttribute('aria-description') ?? element.getAttribute('title') ?? '');
    const sources = referencedBy(element, 'aria-describedby');
    return normalize(sources.map((source) => this.#follow(source, { visited: new Set(), withHidden })).join(' '));
  }

  /** `element.labels` searches the whole document each time, which makes long forms quadratic. */
  labelsOf(element: Element): HTMLLabelElement[] {
    const root = element.getRootNode() as Document | ShadowRoot;
    let byControl = this.#labels.get(root);
    if (!byControl) {
      byControl = new Map();
      for (const label of root.querySelectorAll('label'))
        byControl.set(label.control, [...(byControl.get(label.control) ?? []), label]);
      this.#labels.set(root, byControl);
    }
    return byControl.get(element) ?? [];
  }

  #follow(source: Element, path: Path): string {
    return this.#text(source, { ...path, referenced: true, withHidden: path.withHidden || isAriaHidden(source) });
  }

  #text(element: Element, path: Path): string {
    if (path.visited.has(element) || (!path.withHidden && isAriaHidden(element))) return '';
    const sources = element.ariaLabelledByElements ?? [];
    if (!path.labelledBy) {
      const linked = sources.map((source) => this.#follow(source, { ...path, embedded: true, labelledBy: true }));
      if (linked.join(' ')) return linked.join(' ');
    }
    path.visited.add(element);
    const role = ariaRole(element);
    const value = path.embedded && !sources.includes(element) ? this.#value(element, role, path) : undefined;
    const given = value ?? attribute(element, 'aria-label');
    if (given !== undefined) return given;
    const native = isPresentational(role) ? undefined : this.#native(element, sources.length > 0, path);
    if (native !== undefined) return native;
    const content = readsContent(element, role, path) ? this.#content(element, { ...path, embedded: true }) : '';
    if (path.embedded || path.referenced ? content : content.trim()) return content;
    return (isPresentational(role) ? undefined : attribute(element, 'title')) ?? '';
  }

  #value(element: Element, role: string, path: Path): string | undefined {
    const typed =
      element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : undefined;
    this.hasReadField ||= /^(textbox|searchbox|combobox)$/.test(role);
    if (role === 'textbox' || role === 'searchbox') return typed ?? element.textContent;
    if (role === 'combobox' || role === 'listbox') {
      const chosen = chosenOptions(element, role);
      if (!chosen.length && element instanceof HTMLInputElement) return element.value;
      return chosen.map((option) => this.#text(option, path)).join(' ');
    }
    if (!RANGES.has(role)) return role === 'menu' ? '' : undefined;
    return (
      element.getAttribute('aria-valuetext') ??
      element.getAttribute('aria-valuenow') ??
      element.getAttribute('value') ??
      ''
    );
  }

  /** The name that HTML or SVG gives. Undefined leaves it to the content. */
  #native(element: Element, isLinked: boolean, path: Path): string | undefined {
    const tag = element.localName;
    const title = attribute(element, 'title');
    const type = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.type : '';
    if (/^(button|submit|reset)$/.test(type))
      return attribute(element, 'value') ?? BUTTON_DEFAULTS.get(type) ?? title ?? '';
    const isPicker = type === 'file' || type === 'image';
    const labels = (isPicker ? path.labelledBy : isLinked) ? [] : this.labelsOf(element);
    if (labels.length) {
      const inLabel = { ...path, embedded: true, labelledBy: false };
      return labels.map((label) => this.#follow(label, inLabel)).join(' ');
    }
    if (type === 'file') return 'Choose File';
    if (type === 'image') return attribute(element, 'alt') ?? title ?? 'Submit';
    if (tag === 'img' || tag === 'area') return attribute(element, 'alt') ?? title ?? '';
    if (tag === 'option' || tag === 'optgroup') return attribute(element, 'label');
    if (element instanceof SVGElement) {
      const caption = element.querySelector(':scope > title');
      if (caption) return this.#follow(caption, { ...path, embedded: true, labelledBy: true });
      return tag === 'a' ? attribute(element, 'xlink:title') : undefined;
    }
    if (isLinked && tag !== 'table') return undefined;
    const caption = CAPTIONS.has(tag) && element.querySelector(`:scope > ${CAPTIONS.get(tag)}`);
    if (caption) return this.#follow(caption, { ...path, embedded: true });
    if (tag === 'table') return attribute(element, 'summary');
    if (TAKES_PLACEHOLDER.test(type)) return title ?? element.getAttribute('placeholder') ?? '';
    return /^(input|select|meter|progress|output|fieldset|figure)$/.test(tag) ? (title ?? '') : undefined;
  }

  #content(element: Element, path: Path): string {
    const hidesOwnText = !path.withHidden && element.matches('details:not([open])');
    const textOf = (node: Node): string => {
      if (!(node instanceof Element)) return node instanceof Text && !hidesOwnText ? node.data : '';
      const text = this.#text(node, path);
      const isInline = ['inline', ''].includes(getComputedStyle(node).display) && node.localName !== 'br';
      return isInline ? text : ` ${text} `;
    };
    const owned = referencedBy(element, 'aria-owns').filter(({ assignedSlot }) => !assignedSlot);
    const children = [...this.dom.childrenOf(element), ...owned];
    const own = generated(element) ?? children.map(textOf).join('');
    return `${generated(element, '::before') ?? ''}${own}${generated(element, '::after') ?? ''}`;
  }
}

function attribute(element: Element, name: string): string | undefined {
  const value = element.getAttribute(name);
  return value?.trim() ? value : undefined;
}

function readsContent(element: Element, role: string, { embedded, referenced }: Path): boolean {
  if (referenced || NAMED_BY_CONTENT.has(role)) return true;
  if (element.localName === 'summary' && !isPresentational(role)) return true;
  return Boolean(embedded) && (!role || LENDS_CONTENT.has(role));
}

function chosenOptions(field: Element, role: string): Element[] {
  if (field instanceof HTMLSelectElement)
    return field.selectedOptions.length ? [...field.selectedOptions] : [...field.options].slice(0, 1);
  const within = (owner: Element): Element[] => [
    ...owner.querySelectorAll('*'),
    ...referencedBy(owner, 'aria-owns').flatMap((owned) => [owned, ...owned.querySelectorAll('*')]),
  ];
  const list = role === 'listbox' ? field : within(field).find((each) => ariaRole(each) === 'listbox');
  return list
    ? within(list).filter((each) => each.matches('[aria-selected=true i]') && ariaRole(each) === 'option')
    : [];
}

/** The text of CSS `content`, or its alternative after a slash. Counters, quotes and images give none. */
function generated(element: Element, pseudo?: string): string | undefined {
  const { content, display, visibility } = getComputedStyle(element, pseudo);
  if (display === 'none' || visibility === 'hidden') return undefined;
  const tokens = content.match(new RegExp(`${CSS_STRING.source}|\\S`, 'gs')) ?? ([] as string[]);
  const slash = tokens.indexOf('/');
  const strings = tokens.slice(slash + 1);
  if ((!pseudo && slash < 0) || !strings.length || strings.some((token) => !token.startsWith('"'))) return undefined;
  const text = strings.map(cssStringValue).join('');
  return pseudo && display !== 'inline' ? ` ${text} ` : text;
}
