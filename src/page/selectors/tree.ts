import type { Dom } from '../dom.js';

export type Root = Document | Element;

/** The parent in the markup, or the host of a shadow root. Slots play no part. */
export function parentOf(element: Element): Element | undefined {
  const parent = Reflect.get(Node.prototype, 'parentNode', element);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : undefined;
}

export function closestAround(element: Element, css: string): Element | undefined {
  let outer = parentOf(element);
  while (outer && !outer.matches(css)) outer = parentOf(outer);
  return outer;
}

/** The elements that an attribute such as `aria-owns` names by id. */
export function referencedBy(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = new Set(element.getAttribute(attribute)?.split(/\s+/));
  return [...ids].flatMap((id) => root.getElementById(id) ?? []);
}

export function hasBox(text: Text): boolean {
  const range = new Range();
  range.selectNode(text);
  const { width, height } = range.getBoundingClientRect();
  return width > 0 && height > 0;
}

/** What `:visible` means: a box with an area, not hidden by `display` or `visibility`. */
export function hasVisibleBox(element: Element): boolean {
  if (getComputedStyle(element).display === 'contents') {
    return [...element.childNodes].some((child) =>
      child instanceof Element ? hasVisibleBox(child) : child instanceof Text && hasBox(child),
    );
  }
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** Searches through shadow roots, in the order that `nth=` counts. It is right only while the page stands still. */
export class Tree {
  #hasShadows: boolean | undefined;

  constructor(private readonly dom: Dom) {}

  /** The matches under `root` itself, then those in each shadow root. */
  find(root: Root | ShadowRoot, css = '*'): Element[] {
    this.#hasShadows ??= this.#shadowsIn(document).length > 0;
    const found: Element[][] = [];
    // Shadow roots can nest deeper than the call stack goes.
    const waiting = [root];
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      found.push([...next.querySelectorAll(css)]);
      if (this.#hasShadows) for (const shadow of this.#shadowsIn(next).reverse()) waiting.push(shadow);
    }
    return found.flat();
  }

  /** In document order, with a host's shadow root after its children. */
  sorted(elements: Iterable<Element>): Element[] {
    const paths = new Map([...new Set(elements)].map((element) => [element, pathTo(element)]));
    return [...paths].sort(([, first], [, second]) => comparePaths(first, second)).map(([element]) => element);
  }

  #shadowsIn(root: Root | ShadowRoot): ShadowRoot[] {
    const own = root instanceof Element && this.dom.shadowOf(root);
    const shadows = own ? [own] : [];
    for (const element of root.querySelectorAll('*')) {
      const shadow = this.dom.shadowOf(element);
      if (shadow) shadows.push(shadow);
    }
    return shadows;
  }
}

function pathTo(element: Element): Element[] {
  const path: Element[] = [];
  for (let at: Element | undefined = element; at; at = parentOf(at)) path.push(at);
  return path.reverse();
}

function comparePaths(first: Element[], second: Element[]): number {
  const fork = first.findIndex((element, depth) => element !== second[depth]);
  const left = first[fork];
  const right = second[fork];
  if (!left || !right) return first.length - second.length;
  if (left.parentNode !== right.parentNode) return left.parentNode instanceof ShadowRoot ? 1 : -1;
  return left.compareDocumentPosition(right) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}
